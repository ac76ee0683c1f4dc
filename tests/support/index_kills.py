"""The trial that kills builders of segment files. It forks each, so it needs a process without other threads."""

import asyncio
import os
import random
import time
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from remember.model.built_in import MEMORY
from remember.model.query import Keyword
from remember.stores.columnar.reads import Reader
from remember.stores.embedded import Database, EmbeddedIndex, building
from remember.stores.embedded.lookup import tables_with
from remember.stores.embedded.segment_list import listed
from remember.stores.index import RowRemoval
from support.generated_reads import plain
from support.indexes import grantees_scope, id_of, memory, owners_scope
from support.segments import segment_files, use_small_segments
from support.trials import report

ROWS = 120
WORDS = Keyword({"w1": 1.0, "w2": 1.0}, {"content": 1.0})
EAST = np.array([1, 0, 0], np.float32)


def note(chance, number, mark=""):
    text = " ".join(f"w{chance.randrange(9)}" for _ in range(chance.randint(1, 6)))
    vector = [chance.uniform(-1, 1) for _ in range(3)]
    return memory(number, f"{text} {mark}", trust=chance.choice([0.0, 1.0]), tags=text.split()[:2], vector=vector)


def build_until_killed(folder, delay):
    """Whether the kill came before the work was done."""
    ready, tell = os.pipe()
    if not (child := os.fork()):
        try:
            index = EmbeddedIndex(Database(folder))
            os.write(tell, b".")
            index.builder.clear_removed()
            index.builder.build("ann")
        finally:
            os._exit(0)
    os.close(tell)
    os.read(ready, 1)
    os.close(ready)
    time.sleep(delay)
    os.kill(child, 9)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


async def write(folder, writes):
    with closing(Database(folder)) as database:
        (index := EmbeddedIndex(database)).builder.close()
        await index.write("ann", writes)


async def verify(folder, purged):
    """Gives what the kill had left."""
    with closing(Database(folder)) as database:
        with database.snapshot() as connection:
            has_leftover = not listed(connection).keys() >= {file.name for file in segment_files(folder)}
        (index := EmbeddedIndex(database)).builder.close()
        truth = tables_with(database, "ann", MEMORY, map(id_of, range(ROWS + 1)))
        for scope in (owners_scope(), grantees_scope()):
            reader = Reader(truth, scope)
            assert plain("", await index.select(scope, limit=999)) == plain("", reader.select(999, 0, (), False))
            assert plain("", await index.keyword(scope, WORDS, limit=9)) == plain("", reader.keyword(WORDS, 9, False))
            assert plain("", await index.nearest(scope, EAST, limit=9)) == plain(
                "", reader.nearest(EAST, 9, None, False)
            )
        if purged:
            await index.compact()
            assert [file.name for file in folder.iterdir() if b"quinc" in file.read_bytes()] == []
    return "with a file that was not listed" if has_leftover else "between files"


def run_trial(folder, kills):
    chance, tally, longest = random.Random(1), Counter(), 0.1
    with pytest.MonkeyPatch.context() as monkeypatch:
        use_small_segments(monkeypatch, tail_rows=10, piece_rows=20)
        monkeypatch.setattr(building, "MERGE_RATIO", 4)
        while tally["kills"] < kills:
            is_purge = tally["rounds"] % 4 == 3
            secret = RowRemoval(MEMORY, id_of(ROWS)) if is_purge else note(chance, ROWS, "quince")
            asyncio.run(write(folder, [secret, *(note(chance, chance.randrange(ROWS)) for _ in range(25))]))
            was_killed = build_until_killed(folder, chance.uniform(0, longest))
            left = asyncio.run(verify(folder, is_purge))
            tally.update(["rounds", *(["kills", left] if was_killed else [])])
            longest *= 1.05 if was_killed else 0.85  # So that most kills come in time, and some builds finish.
    report("index kills", **tally)
