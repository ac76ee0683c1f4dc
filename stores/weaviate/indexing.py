"""Waits until new vectors can be found. With ASYNC_INDEXING, Weaviate answers a write before it has indexed them."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count

import numpy as np

from ...model.errors import Unavailable
from ...model.rows import Vector
from ..index import PAGE
from .filters import having
from .ordering import near_vector
from .selection import Selection

ROUND_SECONDS = 1.2
"""Each node indexes its queue once a second, and we can ask only one of them."""


def _pages(vectors: Mapping[str, Vector]) -> Iterator[tuple[list[str], int]]:
    for length in {len(vector) for vector in vectors.values()}:
        ids = [id for id, vector in vectors.items() if len(vector) == length]
        yield from ((ids[start : start + PAGE], length) for start in range(0, len(ids), PAGE))


async def _lags(rows: Selection, ids: list[str], length: int) -> bool:
    """A row that has gone, or lost its vector, since it was written is not waited for."""
    near = near_vector(np.ones(length, np.float32))
    found = await rows.narrowed(having("id", ids)).search(len(ids), (), near_vector=near)
    unfound = await rows.among(list({*ids} - {each.metadata.id for each in found}), (), vectors=True)
    return any(vector.name == near.vectors[0].name for each in unfound.values() for vector in each.metadata.vectors)


async def until_indexed(rows: Selection, vectors: Mapping[str, Vector], has_replicas: bool, deadline: float) -> None:
    """The rows are stored whatever comes of this, so it raises nothing."""
    loop = asyncio.get_running_loop()
    began, has_lagged = loop.time(), False
    with suppress(TimeoutError, Unavailable):
        async with asyncio.timeout(deadline):
            for ids, length in _pages(vectors):
                for look in count(1):
                    if not await _lags(rows, ids, length):
                        break
                    has_lagged = True
                    await asyncio.sleep(min(0.05 * look, 0.15))
            if has_lagged and has_replicas:
                await asyncio.sleep(began + ROUND_SECONDS - loop.time())
