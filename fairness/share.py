"""Whom the code is working for, and how many of their requests run at once."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from ..model.actor import Actor
from .budget import Budget
from .pace import Pace


@dataclass(eq=False)
class Share:
    """A user's agents have one of their own, so that they cannot keep the person waiting. Both have one `pace`."""

    user_id: str
    pace: Pace
    memory: Budget
    """The bytes in flight, of the person and their agents together."""
    slots: Budget = field(default_factory=Budget)
    open_requests: int = 0
    outside_calls: dict[str, asyncio.Semaphore] = field(default_factory=dict)


working_for: ContextVar[Share | None] = ContextVar("working_for", default=None)


class Shares:
    """Those of one process. Each lasts only while it is in use."""

    def __init__(self) -> None:
        self.memory = Budget()
        self.running: dict[str, int] = {}
        """By user, the requests that hold a slot."""
        self._shares: WeakValueDictionary[tuple[str, bool], Share] = WeakValueDictionary()
        self._paces: WeakValueDictionary[str, Pace] = WeakValueDictionary()

    def of(self, actor: Actor) -> Share:
        user, running = actor.user_id, self.running
        if (share := self._shares.get((user, actor.is_agent))) is None:
            twin = self._shares.get((user, not actor.is_agent))
            pace = self._paces.setdefault(user, Pace(lambda: len(running) > (user in running)))
            share = self._shares[user, actor.is_agent] = Share(user, pace, twin.memory if twin else Budget())
        return share


class Slot:
    """A running request's place among its user's. It must have been taken from `share.slots`."""

    def __init__(self, shares: Shares, share: Share, capacity: int) -> None:
        self.share = share
        self.capacity = capacity
        self.has_ended = False
        self._running = shares.running
        self._waits = 0
        self._count(1)

    def _count(self, change: int) -> None:
        if running := self._running.pop(self.share.user_id, 0) + change:
            self._running[self.share.user_id] = running

    def step_out(self) -> None:
        if not self._waits and not self.has_ended:
            self.share.slots.give_back(1)
            self._count(-1)
        self._waits += 1

    def step_in(self) -> None:
        """It does not wait, since it may hold a lock that those with the slots are waiting for."""
        self._waits -= 1
        if not self._waits and not self.has_ended:
            self.share.slots.used += 1
            self._count(1)

    def end(self) -> None:
        self.step_out()
        self.has_ended = True


current_slot: ContextVar[Slot | None] = ContextVar("current_slot", default=None)


def waiting_outside() -> AbstractContextManager[None]:
    """While a request waits for a model or another server, its slot is free for the user's next request."""
    return _outside_of(slot) if (slot := current_slot.get()) else nullcontext()


@contextmanager
def _outside_of(slot: Slot) -> Iterator[None]:
    slot.step_out()
    try:
        yield
    finally:
        slot.step_in()


@asynccontextmanager
async def outside_call(service: str) -> AsyncIterator[None]:
    """Waits outside, with no more of the user's calls to that service at once than the user has slots."""
    if not (slot := current_slot.get()):
        yield
        return
    with waiting_outside():
        async with slot.share.outside_calls.setdefault(service, asyncio.Semaphore(slot.capacity)):
            yield
