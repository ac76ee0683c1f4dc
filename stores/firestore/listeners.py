"""Answers a repeated read from memory, for as long as a listener hears of no change. Firestore bills every read.

A listener only says when to read again. All of them share one stream, since a connection carries about 100 streams.
"""

import asyncio
import itertools
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from google.cloud.firestore_v1 import types

from ...model.base import Json
from ...model.errors import Unavailable
from .connection import Connection

T = TypeVar("T")
Change = types.TargetChange.TargetChangeType

UNUSED_SECONDS = 600  # Longer than the pause of any job, since to listen again costs reads.
START_SECONDS = 1
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.25, 30


@dataclass
class _Listener:
    id: int
    target: Json
    is_current: asyncio.Event = field(default_factory=asyncio.Event)
    changes: int = 0
    answer: tuple[int, Any] | None = None
    """What was read, and how many changes had been heard of before that."""
    used_at: float = 0.0

    def request(self) -> Json:
        return {"add_target": self.target | {"target_id": self.id}}

    def fall_behind(self) -> None:
        self.is_current.clear()
        self.changes += 1


class Listeners:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._by_key: dict[Hashable, _Listener] = {}
        self._by_id: dict[int, _Listener] = {}
        self._ids = itertools.count(1)
        self._requests = asyncio.Queue[Json]()
        self._stream: asyncio.Task[None] | None = None
        self._pruned_at = time.monotonic()

    async def cached(self, key: Hashable, target: Json, read: Callable[[], Awaitable[T]]) -> T:
        """`target` covers all that `read` depends on. While its listener is not up to date, each call reads."""
        listener = self._by_key.get(key) or await self._add(key, target)
        listener.used_at = time.monotonic()
        if listener.used_at > self._pruned_at + UNUSED_SECONDS / 10:
            self._prune()
        if not listener.is_current.is_set():
            return await read()
        if not listener.answer or listener.answer[0] != listener.changes:
            listener.answer = (listener.changes, await read())
        return listener.answer[1]

    async def _add(self, key: Hashable, target: Json) -> _Listener:
        listener = _Listener(next(self._ids), target, used_at=time.monotonic())
        self._by_key[key] = self._by_id[listener.id] = listener
        self._requests.put_nowait(listener.request())
        self._stream = self._stream or asyncio.create_task(self._keep_listening())
        with suppress(TimeoutError):
            await asyncio.wait_for(listener.is_current.wait(), START_SECONDS)
        return listener

    def _prune(self) -> None:
        self._pruned_at = time.monotonic()
        for key, listener in list(self._by_key.items()):
            if listener.used_at < self._pruned_at - UNUSED_SECONDS:
                del self._by_key[key], self._by_id[listener.id]
                self._requests.put_nowait({"remove_target": listener.id})

    async def _keep_listening(self) -> None:
        """Firestore ends a stream now and then, also when nothing is wrong."""
        pause = FIRST_PAUSE_SECONDS
        while True:
            began = time.monotonic()
            try:
                with suppress(Unavailable):
                    async for response in self._connection.listen(self._new_requests()):
                        self._hear(response)
            finally:
                for listener in self._by_id.values():
                    listener.fall_behind()
            has_lasted = time.monotonic() - began > LONGEST_PAUSE_SECONDS
            pause = FIRST_PAUSE_SECONDS if has_lasted else min(2 * pause, LONGEST_PAUSE_SECONDS)
            await asyncio.sleep(pause)

    def _new_requests(self) -> AsyncIterator[Json]:
        requests = self._requests = asyncio.Queue[Json]()
        for listener in self._by_id.values():
            requests.put_nowait(listener.request())

        async def endless() -> AsyncIterator[Json]:
            while True:
                yield await requests.get()

        return endless()

    def _named(self, *ids: int) -> list[_Listener]:
        return [self._by_id[id] for id in ids if id in self._by_id]

    def _hear(self, response: Any) -> None:
        kind = response.WhichOneof("response_type")
        if kind == "target_change":
            change = response.target_change
            for listener in self._named(*change.target_ids or self._by_id):  # One that names no target is for all.
                if change.target_change_type in (Change.RESET, Change.REMOVE):
                    listener.fall_behind()
                elif change.target_change_type == Change.CURRENT:
                    listener.is_current.set()
        elif kind:
            news = getattr(response, kind)
            ids = [news.target_id] if kind == "filter" else [*getattr(news, "target_ids", ()), *news.removed_target_ids]
            for listener in self._named(*ids):
                listener.changes += 1

    async def close(self) -> None:
        if stream := self._stream:
            self._stream = None
            stream.cancel()
            await asyncio.gather(stream, return_exceptions=True)
