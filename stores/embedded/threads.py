import asyncio
from collections.abc import Callable
from contextvars import Context
from typing import TypeVar

T = TypeVar("T")


async def in_any_thread(work: Callable[[], T]) -> T:
    """For work that is short, or that an owner waits for: it must not queue behind the caller's other long work.

    The server knows whose work it is by the context, so it is handed over from an empty one.
    """
    return await Context().run(asyncio.get_running_loop().run_in_executor, None, work)
