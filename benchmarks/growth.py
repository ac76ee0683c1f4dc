"""What a user's size costs on the embedded engine: a new process's first search, its later ones, and its memory.

python benchmarks/growth.py FOLDER [ROWS]

The store in FOLDER is kept, and a second run uses it again. The model is a toy that costs nothing. Times are processor
time, and memory is the peak that Linux reports, which counts the mapped pages that were touched.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import time
import zlib
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from pathlib import Path
from statistics import median

import numpy as np
from speed.corpus import DIMENSIONS, Corpus

from remember.model.actor import Actor
from remember.model.built_in import MEMORY
from remember.model.rows import Vector, make_row
from remember.resolvers.confirm import confirm
from remember.resolvers.core.context import RequestContext
from remember.resolvers.core.services import Services
from remember.resolvers.memories.purging import ask_to_purge
from remember.resolvers.search.search import search_memories
from remember.server.config import Settings
from remember.stores.embedded import Database, EmbeddedIndex, SqliteRecords
from remember.stores.embedder import Embedder, Progress
from remember.stores.index import RowWrite
from remember.stores.records import Expect

SMALL, BATCH, STARTS, SEARCHES = 1000, 50_000, 3, 20


class ToyModel(Embedder):
    name = "toy"

    async def load(self) -> None: ...

    async def close(self) -> None: ...

    async def embed_documents(self, texts: Sequence[str], progress: Progress | None = None) -> Vector:
        vectors = np.array([np.random.default_rng(zlib.crc32(each.encode())).normal(size=DIMENSIONS) for each in texts])
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)

    async def embed_queries(self, texts: Sequence[str]) -> Vector:
        return await self.embed_documents(texts)


@asynccontextmanager
async def opened(folder: Path) -> AsyncIterator[Services]:
    with closing(Database(folder)) as database:
        index = EmbeddedIndex(database)
        await index.upgrade(index.catalog)
        services = Services(index, SqliteRecords(database), ToyModel(), limits=Settings(data_dir=folder))
        yield services
        await services.flush()
        await index.close()


async def fill(folder: Path, size: int) -> None:
    user, corpus = f"user-{size}", Corpus(size)
    async with opened(folder) as services:
        stored = len(await services.index.row_ids(user, MEMORY))
        for start in range(-(-stored // BATCH) * BATCH, size, BATCH):
            writes = []
            for row in corpus.rows(np.random.default_rng(start), min(BATCH, size - start)):
                vector, fields = row.pop("vector"), {"user_id": user, "updated_at": row["created_at"]}
                writes.append(RowWrite(MEMORY, make_row(MEMORY, row | fields), vector, Expect.ABSENT))
            await services.index.write(user, writes)


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


async def search(folder: Path, size: int) -> dict[str, float]:
    user, corpus, random = f"user-{size}", Corpus(size), np.random.default_rng()
    async with opened(folder) as services:

        async def one() -> float:
            start = time.process_time()
            await search_memories(RequestContext(services, Actor(user)), corpus.words(random, 4))
            await services.flush()
            return time.process_time() - start

        await one()
        first, times = time.process_time(), [await one() for _ in range(SEARCHES)]
    return {"first answer, s": first, "later ones, ms": 1000 * median(times), "peak memory, MB": peak_megabytes()}


async def purge(folder: Path, size: int) -> dict[str, float]:
    user, figures = f"user-{size}", {}
    async with opened(folder) as services:
        ctx = RequestContext(services, Actor(user))
        asked = await ask_to_purge(ctx, (await services.index.row_ids(user, MEMORY))[:1], None)
        start = time.process_time()
        await confirm(ctx, asked.token)
        figures["purge, s"], start = time.process_time() - start, time.process_time()
        await search_memories(RequestContext(services, Actor(user)), "w1 w20 w300")
        return figures | {"search after it, ms": 1000 * (time.process_time() - start)}


def in_new_process(job: str, folder: Path, size: int) -> dict[str, float]:
    env = {"OPENBLAS_NUM_THREADS": "1"} | os.environ  # As the `remember` command sets it.
    return json.loads(subprocess.check_output([sys.executable, __file__, str(folder), str(size), job], env=env))


def main(folder: Path, size: int) -> None:
    for each in (SMALL, size):
        asyncio.run(fill(folder, each))
    runs = [[in_new_process("search", folder, each) for each in (SMALL, size)] for _ in range(STARTS)]
    small, large = (
        {name: median(run[side][name] for run in runs) for name in runs[0][side]}
        | in_new_process("purge", folder, each)
        for side, each in enumerate((SMALL, size))
    )
    print(f"{'':<24}{SMALL:>10,}{size:>10,}{'ratio':>7}")
    for name in small:
        print(f"{name:<24}{small[name]:>10.3g}{large[name]:>10.4g}{large[name] / small[name]:>7.2f}")
    print(f"{(large['peak memory, MB'] - small['peak memory, MB']) * 1024 / (size - SMALL):.2f} KB a row")


if __name__ == "__main__":
    store, rows = Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100_000
    if sys.argv[3:]:
        job = {"search": search, "purge": purge}[sys.argv[3]]
        print(json.dumps(asyncio.run(job(store, rows))))
    else:
        main(store, rows)
