"""This process's writers of one user take turns, and whoever has the turn stores the changes of those who wait too."""

import asyncio
import random
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager

from ...model.errors import Unavailable
from .changes import Change, first_group, pending

POLL_SECONDS = 0.02

Patience = Callable[[], Awaitable[None]]
"""A pause for waiting on other processes. It raises `Unavailable` once the deadline has passed."""


class WriteQueue:
    def __init__(self, deadline: float) -> None:
        self._deadline = deadline
        self._lock = asyncio.Lock()
        self._waiting: list[Change] = []

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[Patience]:
        loop = asyncio.get_running_loop()
        end = loop.time() + self._deadline
        busy = Unavailable("An earlier change to these memories is still being stored. Try again in a moment.")

        async def patience() -> None:
            if loop.time() >= end:
                raise busy
            await asyncio.sleep(random.uniform(0, POLL_SECONDS))

        try:
            async with asyncio.timeout_at(end):
                await self._lock.acquire()
        except TimeoutError:
            raise busy from None
        try:
            yield patience
        finally:
            self._lock.release()

    async def submit(self, change: Change, store: Callable[[Sequence[Change], Patience], Awaitable[None]]) -> None:
        """`store` settles the outcomes of a group. What it raises is the outcome of those that it has not."""
        self._waiting.append(change)
        try:
            async with self.turn() as patience:
                while change in self._waiting:
                    group = first_group(self._waiting)
                    del self._waiting[: len(group)]
                    try:
                        await store(group, patience)
                    except BaseException as fault:
                        for each in pending(group):
                            each.outcome.set_exception(fault)
        except Unavailable:
            if change in self._waiting:  # Otherwise an earlier writer is storing it, and has the last word.
                raise
        finally:
            if change in self._waiting:
                self._waiting.remove(change)
        searchable = await change.outcome
        await searchable
