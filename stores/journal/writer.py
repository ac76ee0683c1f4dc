"""Writes that happen whole or not at all, one at a time for each user, in any number of processes.

A writer reads the user's head (see `lease`), checks its expectations against the stored rows, and then takes the lease
on the condition that the head is unchanged. That commit holds the new rows and the records that go with them, so once
it is made, anyone can finish the write.
"""

import asyncio
import random
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import replace
from weakref import WeakValueDictionary

from ...model.collection import Collection
from ...model.errors import Unavailable
from ...model.rows import upgraded
from .. import paths
from ..index import Amendment, RowWrite, Write, row_after
from ..records import Expect, Record, RecordStore, RecordWrite, WriteConflict, unchanged_since
from .lease import Key, Lease, RowImage, is_abandoned, is_open
from .rows import IndeterminateWrite, RowStore

Plan = Callable[[Mapping[Key, RowImage]], list[RowImage]]

POLL_SECONDS = 0.02


class RowsRefused(Unavailable):
    """`failed` has the place in the batch, and the id, of each row that the store would not take."""

    def __init__(self, failed: list[dict[str, object]], total: int) -> None:
        words = f"The memory store refused {len(failed)} of {total} items, so none was stored. Send them all again."
        super().__init__(words, failed=failed)


class Writer:
    def __init__(self, rows: RowStore, records: RecordStore, deadline: float) -> None:
        self._rows = rows
        self._deadline = deadline
        self._records = records
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def write(self, tenant: str, rows: Sequence[Write], along: Sequence[RecordWrite]) -> None:
        keys = [(write.collection.name, write.id) for write in rows]

        def plan(stored: Mapping[Key, RowImage]) -> list[RowImage]:
            after = dict(stored)
            for key, write in zip(keys, rows, strict=True):
                vector = write.vector if isinstance(write, RowWrite) else None
                after[key] = RowImage(*key, row_after(write, after[key].row), vector)
            return list(after.values())

        await self._change(tenant, keys, plan, along)

    async def amend(self, tenant: str, collection: Collection, ids: Sequence[str], change: Amendment) -> None:
        def plan(stored: Mapping[Key, RowImage]) -> list[RowImage]:
            return [replace(old, row=change(old.row)) for old in stored.values() if old.row]

        await self._change(tenant, [(collection.name, id) for id in ids], plan, ())

    async def store_again(self, tenant: str, keys: Sequence[Key]) -> None:
        await self._change(tenant, keys, lambda stored: list(stored.values()), ())

    async def _promised(self, lease: Lease) -> list[RowImage]:
        """An earlier release may have left them, or a process that knew of other classes."""
        catalog = await self._rows.current_catalog(self._records)
        return [
            replace(each, row=each.row and upgraded(catalog[each.collection], each.row))
            for each in lease.promised()
            if each.collection in catalog.by_name
        ]

    async def recover(self, tenant: str) -> None:
        if is_abandoned(head := await self._records.get(paths.LEASE(tenant))):
            with suppress(WriteConflict):
                await (lease := self._lease_of(tenant, head)).hold()
                await self._settle(lease, self._rows.repair(lease, await self._promised(lease)))

    async def erase(self, tenant: str) -> None:
        """A write that was abandoned is dropped with the rest."""
        async with self._queued(tenant) as patience:
            while True:
                head = await self._records.get(paths.LEASE(tenant))
                if is_abandoned(head) or not is_open(head):
                    with suppress(WriteConflict):
                        await (lease := self._lease_of(tenant, head)).promise([])
                        break
                await patience()
            await self._rows.erase(lease)
            await lease.finish()
            await self._records.put(paths.LEASE(tenant), None)

    def _lease_of(self, tenant: str, head: Record | None) -> Lease:
        return Lease(self._records, tenant, head, self._deadline)

    @asynccontextmanager
    async def _queued(self, tenant: str) -> AsyncIterator[Callable[[], Awaitable[None]]]:
        """Queues this process's writers. It gives a pause for waiting on others, which ends with the deadline."""
        queue, loop = self._queues.setdefault(tenant, asyncio.Lock()), asyncio.get_running_loop()
        end = loop.time() + self._deadline
        busy = Unavailable("An earlier change to these memories is still being stored. Try again in a moment.")

        async def patience() -> None:
            if loop.time() >= end:
                raise busy
            await asyncio.sleep(random.uniform(0, POLL_SECONDS))

        try:
            async with asyncio.timeout_at(end):
                await queue.acquire()
        except TimeoutError:
            raise busy from None
        try:
            yield patience
        finally:
            queue.release()

    async def _change(self, tenant: str, keys: Sequence[Key], plan: Plan, along: Sequence[RecordWrite]) -> None:
        async with self._queued(tenant) as patience:
            while not await self._attempt(tenant, keys, plan, along):
                await patience()

    async def _attempt(self, tenant: str, keys: Sequence[Key], plan: Plan, along: Sequence[RecordWrite]) -> bool:
        """False if another writer was in the way."""
        head, *earlier = await self._records.get_many([paths.LEASE(tenant), *(each.path for each in along)])
        if is_open(head):
            await self.recover(tenant)
            return False
        if any(
            each.expect not in (Expect.ANYTHING, unchanged_since(old)) for each, old in zip(along, earlier, strict=True)
        ):
            raise WriteConflict
        stored = await self._rows.read(tenant, keys)
        changes = plan(stored)
        if not changes and not along:
            return True
        await self._rows.require_room(tenant, [each.key for each in changes])
        undo = [stored[each.key] for each in changes]
        lease = self._lease_of(tenant, head)
        # New rows alone are cheaper to take back than to write down twice, which keeps imports fast.
        forward = bool(along) or any(each.row for each in undo)
        try:
            await lease.promise(changes if forward else undo, along)
        except WriteConflict:
            return False
        try:
            if refused := await self._rows.apply(lease, changes):
                failed = [{"index": index, "id": key[1]} for index, key in enumerate(keys) if key in refused]
                raise RowsRefused(failed, len(keys))
            with suppress(WriteConflict, Unavailable) if forward else nullcontext():
                await lease.finish()
        except WriteConflict:
            raise Unavailable("The change took too long to be confirmed. See whether it was stored.") from None
        except Unavailable as fault:
            await self._take_back(lease, undo, along, earlier, answered=not isinstance(fault, IndeterminateWrite))
            raise
        return True

    async def _take_back(
        self,
        lease: Lease,
        undo: Sequence[RowImage],
        along: Sequence[RecordWrite],
        earlier: Sequence[Record | None],
        answered: bool,
    ) -> None:
        """The caller is told of a failure and will send it all again, so none of it may be stored later.

        A call that was not answered may yet arrive. Its rows are put back only when the lease has run out.
        """
        with suppress(WriteConflict, Unavailable):
            current = await self._records.get_many([each.path for each in along])
            restored = [
                RecordWrite(each.path, old and old.data, unchanged_since(now))
                for each, old, now in zip(along, earlier, current, strict=True)
                if (now and now.data) == each.data
            ]
            await lease.promise(undo, restored)
            if answered:
                await self._settle(lease, self._put_back(lease, undo))

    async def _put_back(self, lease: Lease, undo: Sequence[RowImage]) -> set[Key]:
        """Stores only what differs, since a store that is full refuses even a row that it has."""
        stored = await self._rows.read(lease.tenant, [each.key for each in undo])
        return await self._rows.apply(
            lease, [each for each in undo if not (each.row and each.equals(stored[each.key]))]
        )

    async def _settle(self, lease: Lease, step: Awaitable[set[Key]]) -> None:
        """Ends the lease once the step has kept its promise. If that is refused, the next writer tries at once."""
        try:
            if await step:
                raise Unavailable("The memory store refuses to finish an earlier change. Tell the operator.")
        except IndeterminateWrite:
            raise
        except Unavailable:
            await lease.abandon()
            raise
        await lease.finish()
