"""A search waits only a few seconds for an embedding endpoint."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any, TypeVar

from ...model.errors import Unavailable
from .services import Services

T = TypeVar("T")


@dataclass
class _Overdue:
    """One call goes on past its deadline: an endpoint that is loading its model gives up when its client does."""

    call: asyncio.Future[Any] | None = None


async def in_time(services: Services, embedding: Awaitable[T]) -> T:
    """Raises `Unavailable` if an endpoint takes longer than `max_query_embedding_seconds`."""
    if not services.embedder.is_remote:
        return await embedding
    seconds, overdue = services.limits.max_query_embedding_seconds, services.state.of(_Overdue)
    call = asyncio.ensure_future(embedding)
    try:
        await asyncio.wait([call], timeout=seconds)
        if call.done():
            return call.result()
        if overdue.call is None or overdue.call.done():
            overdue.call = call
            call.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
        raise Unavailable(
            f"The embedding endpoint did not answer within {seconds:g} s. "
            "Check that it is running, or raise REMEMBER_MAX_QUERY_EMBEDDING_SECONDS."
        )
    finally:
        if call is not overdue.call:
            call.cancel()
