"""The writing half of a `MemoryIndex` whose rows and records cannot share a transaction."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Sequence

import structlog

from ...fairness.share import waiting_outside
from ...model.collection import Collection
from ...model.errors import Unavailable
from .. import paths
from ..index import Amendment, Write
from ..records import RecordStore, RecordWrite
from .lease import Key, abandoned_tenants, edition_of, is_open
from .queues import POLL_SECONDS
from .rows import IndeterminateWrite, RowStore
from .writer import Writer

MAX_WRITE_SIZE = 2000


class Journal:
    """Every `deadline` seconds it looks for writes whose writers have vanished, and finishes them."""

    def __init__(self, rows: RowStore, records: RecordStore, deadline: float) -> None:
        self._rows = rows
        self._records = records
        self._writer = Writer(rows, records, deadline)
        self._writes: set[asyncio.Task[None]] = set()
        self._watch = asyncio.create_task(self._keep_recovering(deadline))

    async def write(self, tenant: str, rows: Sequence[Write], along: Sequence[RecordWrite]) -> None:
        await (self._to_its_end(self._writer.write(tenant, rows, along)) if rows else self._records.commit(along))

    async def amend(
        self, tenant: str, collection: Collection, ids: Sequence[str], change: Amendment, is_access: bool = False
    ) -> None:
        await self._to_its_end(self._writer.amend(tenant, collection, ids, change, is_access))

    async def store_again(self, tenant: str, keys: Sequence[Key]) -> None:
        await self._to_its_end(self._writer.store_again(tenant, keys))

    async def erase(self, tenant: str) -> None:
        await self._to_its_end(self._writer.erase(tenant))

    async def revision(self, tenant: str) -> object:
        """Equals nothing while a write is under way."""
        head = await self._records.get(paths.LEASE(tenant))
        return object() if is_open(head) else head

    async def edition(self, tenant: str) -> object:
        """As `revision`, but it outlasts the notes of access that every ranked search leaves."""
        return edition_of(await self._records.get(paths.LEASE(tenant)))

    async def looks(self, tenant: str, maximum: int) -> AsyncIterator[None]:
        """Yields for a read, and again for as long as a write may have disturbed the last one."""
        revision = await self.revision(tenant)
        for look in range(maximum):
            await asyncio.sleep(look * POLL_SECONDS)
            yield
            earlier, revision = revision, await self.revision(tenant)
            if revision == earlier:
                return

    async def recover(self) -> None:
        """Finishes the abandoned writes that the stores allow now. The others wait for the next time."""
        try:
            await self._rows.check()
            for tenant in await abandoned_tenants(self._records):
                await self._recover(tenant)
        except Unavailable as fault:
            structlog.get_logger().warning("a store is not ready", cause=fault.message)

    async def _recover(self, tenant: str) -> None:
        try:
            await self._to_its_end(self._writer.recover(tenant))
            if keys := await self._rows.to_store_again(tenant):
                await self.store_again(tenant, keys)
        except IndeterminateWrite:
            raise
        except Unavailable as fault:  # One user's trouble must not hold up the others.
            structlog.get_logger().warning("an abandoned write was not finished", cause=fault.message)

    async def _keep_recovering(self, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            try:
                with self._records.polling():
                    is_needed = await abandoned_tenants(self._records)
                await (self.recover() if is_needed else self._rows.check())
            except Unavailable as fault:
                structlog.get_logger().warning("a store is not ready", cause=fault.message)
            except Exception:
                structlog.get_logger().exception("abandoned writes were not finished")

    async def _to_its_end(self, write: Coroutine[None, None, None]) -> None:
        """A request that is cancelled must not leave its user locked until the lease runs out."""
        with self._records.polling(False):
            task = asyncio.create_task(write)
        self._writes.add(task)
        task.add_done_callback(self._writes.discard)
        with waiting_outside():  # The more of a user's writes wait together, the fewer commits they take.
            await asyncio.shield(task)

    async def close(self) -> None:
        self._watch.cancel()
        await asyncio.gather(self._watch, *self._writes, return_exceptions=True)
