"""Requests that read the same thing at once share a call, as one user's do for their key and their preferences."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")


@dataclass
class _Calls(Generic[T]):
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    begun: int = 0
    latest: tuple[int, T] | None = None
    """The number of the last call that was answered, and its answer."""


class SharedReads(Generic[T]):
    """Nothing is stale: a reader never takes the answer of a call that began before it asked."""

    def __init__(self) -> None:
        self._by_key: WeakValueDictionary[Hashable, _Calls[T]] = WeakValueDictionary()

    async def read(self, key: Hashable, call: Callable[[], Awaitable[T]]) -> T:
        calls = self._by_key.setdefault(key, _Calls())
        earlier = calls.begun
        async with calls.lock:
            if calls.latest is None or calls.latest[0] <= earlier:
                calls.begun += 1
                calls.latest = calls.begun, await call()
            return calls.latest[1]
