"""Work that is kept off a request's path: access counts and audit entries.

Each owner has a queue and a task of their own. One queue for all falls behind once there are many owners, since each
takes a write, and then one owner's fault or backlog is everyone's.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import structlog

from ...model.errors import Unavailable

Sink = Callable[[Any, str, list[Any]], Awaitable[None]]

FLUSH_SECONDS = 1.0
SLOWER_IN_AN_OUTAGE = 5
MAX_KEPT_FOR_RETRY = 10_000


@dataclass(slots=True)
class _Queue:
    items: dict[Sink, list[Any]] = field(default_factory=dict)
    storing: asyncio.Lock = field(default_factory=asyncio.Lock)
    task: asyncio.Task[None] | None = None
    kept_for_retry: int = 0


class Deferred:
    """`context` is the first argument of every sink."""

    def __init__(self, context: object) -> None:
        self._context = context
        self._queues: dict[str, _Queue] = {}
        self._kept_for_retry = 0

    def add(self, sink: Sink, tenant: str, item: object) -> None:
        if (queue := self._queues.get(tenant)) is None:
            queue = self._queues[tenant] = _Queue()
            queue.task = asyncio.create_task(self._work_off(tenant, queue))
        queue.items.setdefault(sink, []).append(item)

    async def flush(self, tenant: str | None) -> None:
        tenants = list(self._queues) if tenant is None else [tenant] if tenant in self._queues else []
        # Shielded, since a request that is cancelled would otherwise take the items with it.
        await asyncio.shield(asyncio.gather(*(self._store(each, self._queues[each]) for each in tenants)))

    async def _work_off(self, tenant: str, queue: _Queue) -> None:
        while True:
            await asyncio.sleep(FLUSH_SECONDS * (SLOWER_IN_AN_OUTAGE if queue.kept_for_retry else 1))
            await self._store(tenant, queue)

    async def _store(self, tenant: str, queue: _Queue) -> None:
        async with queue.storing:
            waiting, queue.items = queue.items, {}
            self._kept_for_retry -= queue.kept_for_retry
            queue.kept_for_retry = 0
            for sink, items in waiting.items():
                try:
                    await sink(self._context, tenant, items)
                except Exception as error:
                    structlog.get_logger().exception("deferred work failed", sink=sink.__name__, items=len(items))
                    if isinstance(error, Unavailable):
                        self._keep(queue, sink, items)
            if not queue.items and queue.task:
                del self._queues[tenant]
                queue.task.cancel()
                queue.task = None

    def _keep(self, queue: _Queue, sink: Sink, items: list[Any]) -> None:
        if kept := items[: MAX_KEPT_FOR_RETRY - self._kept_for_retry]:
            queue.items[sink] = kept + queue.items.get(sink, [])
            queue.kept_for_retry += len(kept)
            self._kept_for_retry += len(kept)
