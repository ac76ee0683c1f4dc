"""Writes that happen whole or not at all, one at a time for each user, in any number of processes.

A writer reads the user's head (see `lease`), checks its expectations against the stored rows, and then takes the lease
on the condition that the head is unchanged. That commit holds the new rows and the records that go with them, so once
it is made, anyone can finish the write. Writes that have waited together share these steps.
"""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from weakref import WeakValueDictionary

from ...model.collection import Collection
from ...model.errors import LimitExceeded, Unavailable
from ...model.rows import upgraded
from .. import paths
from ..index import Amendment, Write
from ..records import Expect, Path, Record, RecordStore, RecordWrite, WriteConflict, unchanged_since
from .changes import Change, change_of, pending
from .lease import Key, Lease, RowImage, is_abandoned, is_open
from .queues import Patience, WriteQueue
from .rows import IndeterminateWrite, NoRoom, RowsRefused, RowStore

UNFINISHED = "The memory store refuses to finish an earlier change. Tell the operator."


class _GroupRefused(Exception):
    """Nothing of a group is stored, and some of its changes might be if they went alone."""


class Writer:
    def __init__(self, rows: RowStore, records: RecordStore, deadline: float) -> None:
        self._rows = rows
        self._deadline = deadline
        self._records = records
        self._queues: WeakValueDictionary[str, WriteQueue] = WeakValueDictionary()

    async def write(self, tenant: str, rows: Sequence[Write], along: Sequence[RecordWrite]) -> None:
        await self._change(tenant, change_of(rows, along))

    async def amend(
        self, tenant: str, collection: Collection, ids: Sequence[str], change: Amendment, is_access: bool
    ) -> None:
        def plan(stored: Mapping[Key, RowImage]) -> list[RowImage]:
            return [replace(old, row=change(old.row)) for old in stored.values() if old.row]

        await self._change(tenant, Change([(collection.name, id) for id in ids], plan, is_access=is_access))

    async def store_again(self, tenant: str, keys: Sequence[Key]) -> None:
        await self._change(tenant, Change(keys, lambda stored: list(stored.values())))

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
        async with self._queue_of(tenant).turn() as patience:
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

    def _queue_of(self, tenant: str) -> WriteQueue:
        return self._queues.setdefault(tenant, WriteQueue(self._deadline))

    async def _change(self, tenant: str, change: Change) -> None:
        await self._queue_of(tenant).submit(change, partial(self._store, tenant))

    async def _store(self, tenant: str, group: Sequence[Change], patience: Patience) -> None:
        try:
            while (images := await self._attempt(tenant, pending(group))) is None:
                await patience()
        except _GroupRefused:
            for change in pending(group):
                await patience()
                try:
                    await self._store(tenant, [change], patience)
                except (RowsRefused, NoRoom, LimitExceeded) as fault:
                    change.outcome.set_exception(fault)
            return
        searchable = asyncio.create_task(self._rows.until_searchable(tenant, images))
        for change in pending(group):
            change.outcome.set_result(searchable)

    async def _attempt(self, tenant: str, group: Sequence[Change]) -> list[RowImage] | None:
        """Gives the rows that searches have yet to learn of, or None if another writer was in the way.

        A change whose own expectations fail is told so, and left out.
        """
        record_paths = [write.path for change in group for write in change.along]
        head, *found = await self._records.get_many([paths.LEASE(tenant), *record_paths])
        if is_open(head):
            await self.recover(tenant)
            return None
        earlier = dict(zip(record_paths, found, strict=True))
        stored = await self._rows.read(tenant, [key for change in group for key in change.keys])
        images: list[RowImage] = []
        for change in group:
            try:
                if any(w.expect not in (Expect.ANYTHING, unchanged_since(earlier[w.path])) for w in change.along):
                    raise WriteConflict
                images += change.plan({key: stored[key] for key in change.keys})
            except WriteConflict as conflict:
                change.outcome.set_exception(conflict)
        undo = [stored[each.key] for each in images]
        is_access = all(change.is_access for change in group)
        lease = Lease(self._records, tenant, head, self._deadline, keeps_edition=is_access)
        if not await self._commit(lease, pending(group), images, undo, earlier):
            return None
        return [] if is_access else images

    async def _commit(
        self,
        lease: Lease,
        group: Sequence[Change],
        images: Sequence[RowImage],
        undo: Sequence[RowImage],
        earlier: Mapping[Path, Record | None],
    ) -> bool:
        along = [write for change in group for write in change.along]
        if not images and not along:
            return True
        # New rows alone are cheaper to take back than to write down twice, which keeps imports fast.
        forward = bool(along) or any(each.row for each in undo)
        try:
            await self._rows.require_room(lease.tenant, [each.key for each in images])
            await lease.promise(images if forward else undo, along)
        except WriteConflict:
            return False
        except (NoRoom, LimitExceeded):
            if len(group) > 1:
                raise _GroupRefused from None
            raise
        try:
            refused, _ = await asyncio.gather(self._rows.apply(lease, images), lease.read_back())
            if refused:
                raise RowsRefused([key for change in group for key in change.keys], refused)
            with suppress(WriteConflict, Unavailable) if forward else nullcontext():
                await lease.finish()
        except WriteConflict:
            raise Unavailable("The change took too long to be confirmed. See whether it was stored.") from None
        except Unavailable as fault:
            answered = not isinstance(fault, IndeterminateWrite)
            is_undone = await self._take_back(lease, undo, along, earlier, answered)
            if isinstance(fault, RowsRefused) and len(group) > 1:
                raise (_GroupRefused if is_undone else Unavailable(UNFINISHED)) from None
            raise
        return True

    async def _take_back(
        self,
        lease: Lease,
        undo: Sequence[RowImage],
        along: Sequence[RecordWrite],
        earlier: Mapping[Path, Record | None],
        answered: bool,
    ) -> bool:
        """The caller is told of a failure and will send it all again, so none of it may be stored later.

        A call that was not answered may yet arrive. Its rows are put back only when the lease has run out. True means
        that all is as it was.
        """
        with suppress(WriteConflict, Unavailable):
            current = await self._records.get_many([each.path for each in along])
            restored = [
                RecordWrite(each.path, (old := earlier[each.path]) and old.data, unchanged_since(now))
                for each, now in zip(along, current, strict=True)
                if (now and now.data) == each.data
            ]
            await lease.promise(undo, restored)
            if answered:
                await self._settle(lease, self._put_back(lease, undo))
                return True
        return False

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
                raise Unavailable(UNFINISHED)
        except IndeterminateWrite:
            raise
        except Unavailable:
            await lease.abandon()
            raise
        await lease.finish()
