"""What a query on a key of `structured_content` costs, beside the same query on a property with the same values.

python benchmarks/json_filters.py [ROWS] [WEAVIATE_URL WEAVIATE_GRPC_URL]

Every row also has a key that no other row has. On Weaviate it writes, and then erases, the user `json-benchmark`.
"""

import asyncio
import random
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from remember.gql.execution import run
from remember.gql.parsing import Request
from remember.model.actor import Actor
from remember.model.built_in import MEMORY
from remember.model.rows import make_row
from remember.resolvers.core.context import RequestContext
from remember.resolvers.core.services import Services
from remember.server.config import Settings
from remember.server.wiring import open_services
from remember.stores.index import PAGE, RowWrite
from remember.stores.records import Expect

USER = "json-benchmark"
MOMENT = "2025-01-01T00:00:00Z"
SECONDS_EACH = 3
CATEGORY, PROJECT = '["category"]', '["structured_content", "project"]'
WEIGHT, SHARE = '["weight"]', '["structured_content", "share"]'
chance = random.Random(1)


def new_row(number: int) -> RowWrite:
    project, share = f"p{chance.randrange(50)}", round(chance.random(), 3)
    fields = {"id": str(uuid.uuid4()), "user_id": USER, "created_at": MOMENT, "updated_at": MOMENT, "content": "A note"}
    fields |= {"category": project, "weight": share}
    own = {"project": project, "share": share, f"key {number}": True}
    return RowWrite(MEMORY, make_row(MEMORY, fields | {"structured_content": own}), None, Expect.ABSENT)


def equal(path: str) -> str:
    return f'where: {{path: {path}, operator: Equal, valueText: "p{chance.randrange(50)}"}}'


def above(path: str) -> str:
    return f"where: {{path: {path}, operator: GreaterThan, valueNumber: {chance.random():.3f}}}"


def listing(arguments: str) -> str:
    return f"{{ Get {{ Memory({arguments}, limit: 10) {{ content }} }} }}"


def counting(arguments: str) -> str:
    return f"{{ Aggregate {{ Memory({arguments}) {{ meta {{ count }} }} }} }}"


WORKLOADS: dict[str, tuple[Callable[[str], str], str, str]] = {
    "Equal, ten rows": (lambda path: listing(equal(path)), CATEGORY, PROJECT),
    "Equal, counted": (lambda path: counting(equal(path)), CATEGORY, PROJECT),
    "A range of numbers, ten rows": (lambda path: listing(above(path)), WEIGHT, SHARE),
    "The same, beside Equal on category": (
        lambda path: listing(equal(path) if path == CATEGORY else above(path)),
        CATEGORY,
        SHARE,
    ),
    "A sort of one project": (lambda path: listing(f"{equal(PROJECT)}, sort: {{path: {path}}}"), WEIGHT, SHARE),
    "A sort of all rows": (lambda path: listing(f"sort: {{path: {path}}}"), WEIGHT, SHARE),
    "Groups of all rows": (lambda path: counting(f"groupBy: {path}"), CATEGORY, PROJECT),
}


async def milliseconds(services: Services, query: str) -> float:
    start = time.perf_counter()
    answer = await run(RequestContext(services, Actor(USER)), Request(query, {}))
    assert "errors" not in answer, answer
    return (time.perf_counter() - start) * 1000


async def main(size: int, urls: list[str], folder: Path) -> None:
    weaviate_url, grpc_url = urls or (None, None)
    stores = {"weaviate_url": weaviate_url, "weaviate_grpc_url": grpc_url, "firestore_project": None}
    async with open_services(Settings(data_dir=folder, embedding_model="none", **stores)) as services:
        try:
            for start in range(0, size, PAGE):
                await services.index.write(USER, [new_row(number) for number in range(start, min(start + PAGE, size))])
            print("| Query | A property, ms | A key, ms | Ratio | A key's first query, ms |")
            for name, (query, *paths) in WORKLOADS.items():
                pairs = [[await milliseconds(services, query(path)) for path in paths]]  # These build the columns.
                end = time.perf_counter() + SECONDS_EACH
                while len(pairs) < 2 or (time.perf_counter() < end and len(pairs) < 200):
                    pairs.append([await milliseconds(services, query(path)) for path in paths])
                plain, keyed = map(statistics.median, zip(*pairs[1:], strict=True))
                print(f"| {name} | {plain:.1f} | {keyed:.1f} | {keyed / plain:.2f} | {pairs[0][1]:.0f} |", flush=True)
        finally:
            await services.index.erase(USER)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 100_000, sys.argv[2:], Path(temporary)))
