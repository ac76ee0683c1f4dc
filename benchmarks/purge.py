"""What a purge costs on the embedded store, and how long another user's writes wait, beside a `VACUUM`.

python benchmarks/purge.py [ROWS]
"""

import asyncio
import sys
import tempfile
import time
import uuid
from collections.abc import Awaitable
from pathlib import Path
from unittest.mock import patch

import numpy as np

from remember.model.actor import Actor
from remember.model.built_in import MEMORY
from remember.model.memory import MemoryInput
from remember.model.rows import make_row
from remember.resolvers.confirm import confirm
from remember.resolvers.core.context import RequestContext
from remember.resolvers.core.services import Services
from remember.resolvers.memories.creating import create_memories
from remember.resolvers.memories.purging import ask_to_purge
from remember.server.config import Settings
from remember.server.wiring import open_services
from remember.stores.embedded import database
from remember.stores.index import PAGE, RowWrite

TIMES = dict.fromkeys(("created_at", "updated_at"), "2025-01-01T00:00:00Z")
VECTOR = np.ones(384, np.float32)


def filler() -> RowWrite:
    fields = {"id": str(uuid.uuid4()), "user_id": "large", "content": "Some words of a note. " * 8}
    return RowWrite(MEMORY, make_row(MEMORY, fields | TIMES), VECTOR)


async def create(services: Services, user_id: str) -> str:
    return (await create_memories(RequestContext(services, Actor(user_id)), [MemoryInput(content="A note")]))[0]["id"]


async def seconds(work: Awaitable[object]) -> float:
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def measure(services: Services, name: str) -> None:
    ctx = RequestContext(services, Actor("ann"))
    asked = await ask_to_purge(ctx, [await create(services, "ann")], None)
    purging, longest = asyncio.create_task(seconds(confirm(ctx, asked.token))), 0.0
    while not purging.done():
        longest = max(longest, await seconds(create(services, "bob")))
        await asyncio.sleep(0.01)
    print(f"{name}: {await purging:.2f} s, and another user's slowest write took {longest:.3f} s")


async def main(size: int, folder: Path) -> None:
    settings = Settings(data_dir=folder, embedding_model="none", weaviate_url=None, firestore_project=None)
    async with open_services(settings) as services:
        for _ in range(size // PAGE):
            await services.index.write("large", [filler() for _ in range(PAGE)])
        print(f"{size:,} rows in {(folder / database.FILE_NAME).stat().st_size / 2**20:.0f} MiB")
        await measure(services, "The first purge")
        await measure(services, "The next")
        with patch.object(database, "can_scrub", return_value=False):
            await measure(services, "One that ends in a VACUUM")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 100_000, Path(temporary)))
