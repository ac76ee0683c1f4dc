"""What a search of a user and five spaces costs, beside a search of the same rows in one tenant.

python benchmarks/spaces.py [ROWS] [WEAVIATE_URL WEAVIATE_GRPC_URL]

It uses the server's embedding model for the questions, which are embedded before the clock starts. The rows' words
follow Zipf's law, and their vectors lie around those of the questions. On Weaviate it erases what it writes.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import AsyncMock

import numpy as np
from speed.corpus import Corpus

from remember.gql.execution import run
from remember.gql.parsing import Request
from remember.model.actor import Actor
from remember.model.built_in import MEMORY
from remember.model.rows import Vector, make_row
from remember.model.space import SpaceInput
from remember.resolvers.core.context import RequestContext
from remember.resolvers.core.embedding import row_vectors
from remember.resolvers.core.services import Services
from remember.resolvers.spaces.members import create_space
from remember.server.config import Settings
from remember.server.wiring import open_services
from remember.stores.index import PAGE, RowWrite

ALONE, MEMBER = "spaces-benchmark-alone", "spaces-benchmark-member"
SEARCH = (
    "query($query: String!) { searchMemories(query: $query, track_access: false) { hits { memory { id content } } } }"
)
QUESTIONS, ROUNDS, SPACES = 30, 3, 5


async def store(services: Services, tenant: str, lines: list[dict], vectors: list[Vector]) -> None:
    own = {"user_id": tenant, "created_by": MEMBER, "trust": 0.5}
    rows = [
        make_row(
            MEMORY,
            {name: line[name] for name in ("id", "content", "created_at")} | own | {"updated_at": line["created_at"]},
        )
        for line in lines
    ]
    writes = [RowWrite(MEMORY, row, vector) for row, vector in zip(rows, vectors, strict=True)]
    for start in range(0, len(writes), PAGE):
        await services.index.write(tenant, writes[start : start + PAGE])


async def search(services: Services, user: str, text: str) -> tuple[float, float]:
    """Milliseconds by the clock and of this process's CPU."""
    start, cpu = time.perf_counter(), time.process_time()
    answer = await run(RequestContext(services, Actor(user)), Request(SEARCH, {"query": text}))
    spent = (time.perf_counter() - start) * 1000, (time.process_time() - cpu) * 1000
    assert "errors" not in answer, answer
    return spent


async def measure(services: Services, size: int, tenants: list[str]) -> None:
    corpus = Corpus(size)
    questions = [corpus.words(corpus.random, 4) for _ in range(QUESTIONS)]
    centres = np.array(await row_vectors(services, questions, [None] * QUESTIONS))
    embedded = {text: await services.embedder.embed_question(text) for text in questions}
    services.embedder.embed_question = AsyncMock(side_effect=embedded.__getitem__)
    noise = corpus.random.standard_normal((size, centres.shape[1]), np.float32) / centres.shape[1] ** 0.5
    lines, vectors = (
        corpus.rows(corpus.random, size),
        list(centres[corpus.random.integers(QUESTIONS, size=size)] + noise),
    )
    await store(services, ALONE, lines, vectors)
    for place, tenant in enumerate(tenants):
        await store(services, tenant, lines[place :: len(tenants)], vectors[place :: len(tenants)])
    pairs = [[await search(services, user, text) for user in (ALONE, MEMBER)] for text in questions * (ROUNDS + 1)]
    for name, column in (("clock", 0), ("CPU", 1)):
        one, six = (statistics.median(pair[side][column] for pair in pairs[QUESTIONS:]) for side in (0, 1))
        print(f"{size:,} rows, {name}: {one:.1f} ms in one tenant, {six:.1f} ms in six, ratio {six / one:.2f}")


async def main(size: int, urls: list[str], folder: Path) -> None:
    weaviate_url, grpc_url = urls or (None, None)
    stores = {"weaviate_url": weaviate_url, "weaviate_grpc_url": grpc_url, "firestore_project": None}
    async with open_services(Settings(data_dir=folder, **stores)) as services:
        ctx = RequestContext(services, Actor(MEMBER))
        tenants = [MEMBER] + [(await create_space(ctx, SpaceInput(name=f"Team {n}"))).id for n in range(SPACES)]
        try:
            await measure(services, size, tenants)
        finally:
            for tenant in (ALONE, *tenants):
                await services.index.erase(tenant)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 12_000, sys.argv[2:], Path(temporary)))
