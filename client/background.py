"""One event loop, on a thread of its own, runs every client's requests.

So a blocking call works inside another loop, as in a notebook, and one client serves any number of threads and loops.
"""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

_lock = threading.RLock()  # A finalizer may run, and submit, while it is held.
_loop: asyncio.AbstractEventLoop | None = None


def _after_fork() -> None:
    """A child has none of its parent's threads."""
    global _lock, _loop
    _lock, _loop = threading.RLock(), None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    global _loop
    with _lock:
        if _loop is None:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="remember-client", daemon=True).start()
    return asyncio.run_coroutine_threadsafe(work, _loop)


async def in_background(work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(submit(work))
