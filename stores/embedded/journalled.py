"""The embedded engine beside records that are not in its SQLite file."""

import sqlite3
from collections.abc import Sequence

import numpy as np
import orjson

from ...model.built_in import BUILT_IN
from ...model.collection import Catalog, Collection
from ..classes import current_catalog
from ..index import Amendment, MemoryIndex, RowRemoval, RowWrite, Write
from ..journal.journal import MAX_WRITE_SIZE, Journal
from ..journal.lease import Key, Lease, RowImage
from ..journal.rows import RowStore
from ..records import RecordStore, RecordWrite
from .database import Database
from .index import EmbeddedIndex
from .rows import AT_ID, COUNT, erase_rows, store_rows
from .threads import in_any_thread


async def open_journalled(
    database: Database, records: RecordStore, deadline: float, memory_budget: int, catalog: Catalog = BUILT_IN
) -> MemoryIndex:
    index = JournalledIndex(database, records, deadline, memory_budget)
    try:
        await index.upgrade(catalog)
    except BaseException:
        await index.close()
        raise
    await index.journal.recover()
    return index


class JournalledIndex(EmbeddedIndex):
    max_write_size = MAX_WRITE_SIZE

    def __init__(self, database: Database, records: RecordStore, deadline: float, memory_budget: int) -> None:
        super().__init__(database, memory_budget)
        self.journal = Journal(SqliteRows(self), records, deadline)

    async def write(self, tenant: str, rows: Sequence[Write], along: Sequence[RecordWrite] = ()) -> None:
        await self.journal.write(tenant, rows, along)
        self._note_write(tenant, rows)

    async def amend(self, tenant: str, collection: Collection, ids: Sequence[str], change: Amendment) -> None:
        await self.journal.amend(tenant, collection, ids, change)

    async def revision(self, tenant: str) -> object:
        return await self.journal.revision(tenant), await super().revision(tenant)

    async def erase(self, tenant: str) -> None:
        await self.journal.erase(tenant)
        await self._forget(tenant)

    async def close(self) -> None:
        await self.journal.close()
        await super().close()


class SqliteRows(RowStore):
    def __init__(self, index: EmbeddedIndex) -> None:
        self._index = index
        self._database = index.database

    @property
    def catalog(self) -> Catalog:
        return self._index.catalog

    async def current_catalog(self, records: RecordStore) -> Catalog:
        return await current_catalog(self._index, records)

    async def read(self, tenant: str, keys: Sequence[Key]) -> dict[Key, RowImage]:
        sql = f"SELECT document, vector FROM rows WHERE {AT_ID} AND change <= {COUNT}"

        def stored(key: Key) -> RowImage:
            for row_json, vector in self._database.query(sql, tenant, *key):
                return RowImage(*key, orjson.loads(row_json), np.frombuffer(vector, "<f4") if vector else None)
            return RowImage(*key)

        return await in_any_thread(lambda: {key: stored(key) for key in keys})

    async def apply(self, lease: Lease, changes: Sequence[RowImage]) -> set[Key]:
        tenant = lease.tenant
        writes = [
            RowWrite(self.catalog[each.collection], each.row, each.vector)
            if each.row
            else RowRemoval(self.catalog[each.collection], each.id)
            for each in changes
            if each.collection in self.catalog.by_name  # Its class may have been deleted meanwhile.
        ]

        def transaction(connection: sqlite3.Connection) -> None:
            lease.require_held()  # The wait for the file may have outlasted the lease.
            store_rows(connection, tenant, writes)

        await lease.hold()
        await self._index.transact(transaction)
        return set()

    async def erase(self, lease: Lease) -> None:
        await lease.hold()
        await erase_rows(self._database, lease.tenant)

    async def check(self) -> None:
        """The file is open, or this would not have been made."""
