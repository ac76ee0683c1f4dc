"""A read is measured while it runs: it leaves the event loop, lets other readers by, and ends at its deadline."""

import asyncio
import random
import re
import threading

import pytest

from remember.fairness.checkpoints import Deadline, checkpoint, deadline, within_deadline
from remember.model.built_in import MEMORY
from remember.model.errors import LimitExceeded
from remember.model.rows import make_row
from remember.stores.columnar import wildcards
from remember.stores.columnar.wildcards import Wildcards
from remember.stores.embedded import Database, EmbeddedIndex
from remember.stores.embedded.shard import Shard
from remember.stores.index import RowWrite


@pytest.fixture
def database(tmp_path):
    yield (opened := Database(tmp_path))
    opened.close()


@pytest.fixture
def shard(database):
    return Shard(database, EmbeddedIndex(database).builder, "ann")


def endless(_):
    while True:
        checkpoint()


async def test_a_short_read_stays_on_the_loop_and_one_that_builds_a_column_does_not(shard):
    def thread_of_read(tables):
        tables.of(MEMORY).tail.postings("content")
        return threading.current_thread()

    assert await shard.read(thread_of_read) is not threading.current_thread()
    assert await shard.read(thread_of_read) is threading.current_thread()


async def test_the_reads_of_a_request_share_its_deadline(shard):
    deadline.set(Deadline(0.02))
    for read in (endless, lambda tables: (tables.of(MEMORY).tail.postings("content"), checkpoint())):
        with pytest.raises(LimitExceeded, match=r"0\.02 s"):
            await shard.read(read)


async def test_a_long_read_lets_others_by_and_starts_again_on_what_they_took_in(database, shard):
    began, released = threading.Event(), threading.Event()

    def slow(tables):
        size = len(tables["Memory"])
        while not released.wait(0.001):
            if threading.current_thread() is not threading.main_thread():
                began.set()
            tables.of(MEMORY).tail.postings("content")
            checkpoint()
        return size

    reading = asyncio.create_task(shard.read(slow))
    try:
        await asyncio.to_thread(began.wait)
        given = {"id": "00000000-0000-4000-8000-000000000001", "user_id": "ann", "content": "tea"}
        row = make_row(MEMORY, given | {"created_at": "2025-01-01", "updated_at": "2025-01-01"})
        await EmbeddedIndex(database).write("ann", [RowWrite(MEMORY, row, None)])
        assert await shard.read(lambda tables: len(tables["Memory"])) == 1
    finally:
        released.set()
    assert await reading == 1


def test_wildcards_match_as_a_regular_expression_would(monkeypatch):
    monkeypatch.setattr(wildcards, "WINDOW", 2)
    chance, matches = random.Random(0), 0
    for _ in range(1500):
        pattern = "".join(chance.choices("ab\n[.?*", [4, 4, 1, 0.2, 0.2, 2, 5], k=chance.randrange(7)))
        plain = re.compile("".join({"*": ".*", "?": "."}.get(each) or re.escape(each) for each in pattern))
        ours = Wildcards(pattern)
        for _ in range(20):
            token = "".join(chance.choices("ab\n[", [5, 5, 1, 0.2], k=chance.randrange(9)))
            assert (ours.literal in token and ours.match(token)) == bool(plain.fullmatch(token)), (pattern, token)
            matches += ours.match(token)
    assert matches > 2000


def test_a_match_on_a_long_word_has_checkpoints_all_along():
    passed = []
    assert not within_deadline(lambda: Wildcards("*a?b*").match("b" + "a" * 250_000), lambda: passed.append(1))
    assert len(passed) > 200
