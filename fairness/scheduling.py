"""Makes an event loop and its threads go by the shares."""

import asyncio
import math
from collections.abc import Coroutine, Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter
from typing import Any

from .pace import SLICE_SECONDS
from .share import working_for
from .threads import PerUserExecutor

_slice_ends: ContextVar[float] = ContextVar("slice_ends", default=math.inf)


def slice_is_over() -> bool:
    """Whether this step of the task has held the event loop long enough."""
    return perf_counter() >= _slice_ends.get()


async def give_way() -> None:
    """For a long loop to call at each round. It suspends only when it is time to."""
    if slice_is_over():
        await asyncio.sleep(0)


class _Paced(Coroutine[Any, Any, Any]):
    """Times each step of a task, from one `await` that suspends to the next, and holds it back while its user rests."""

    __slots__ = ("_inner",)

    def __init__(self, inner: Any) -> None:
        self._inner = inner

    def send(self, value: Any) -> Any:
        if (share := working_for.get()) and share.pace.is_resting:
            return next(iter(share.pace.rest()))
        return self._timed(self._inner.send, value)

    def throw(self, *error: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self._timed(self._inner.throw, *error)

    def _timed(self, step: Any, *arguments: Any) -> Any:
        before, started = working_for.get(), perf_counter()
        _slice_ends.set(started + SLICE_SECONDS)
        try:
            return step(*arguments)
        finally:
            if share := working_for.get() or before:
                share.pace.charge(started, perf_counter())

    def close(self) -> None:
        self._inner.close()

    def __await__(self) -> Generator[Any, None, Any]:
        return self._inner.__await__()

    def __getattr__(self, name: str) -> Any:
        """anyio and asyncio's own messages look at a task's coroutine."""
        return getattr(self._inner, name)


def _paced_task(loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> asyncio.Task[Any]:
    return asyncio.Task(_Paced(coroutine), loop=loop, **options)


@contextmanager
def fair_scheduling() -> Iterator[None]:
    loop = asyncio.get_running_loop()
    before = loop.get_task_factory()
    loop.set_default_executor(PerUserExecutor())
    loop.set_task_factory(_paced_task)
    try:
        yield
    finally:
        loop.set_task_factory(before)
