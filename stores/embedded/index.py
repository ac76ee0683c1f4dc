"""`MemoryIndex` on SQLite and numpy."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from ...fairness.checkpoints import within_deadline
from ...model.built_in import BUILT_IN
from ...model.collection import Catalog, Collection
from ...model.json_paths import PropertyPath
from ...model.query import Hybrid, Keyword, Sort
from ...model.rows import Vector
from ...policy.scope import Scope
from ..columnar.reads import Reader
from ..hits import Group, Hit
from ..index import PAGE, Amendment, MemoryIndex, RowWrite, Write
from ..layouts import Layout, require_known
from ..records import Expect, RecordWrite
from .builder import Builder
from .bulk_insert import PART, bulk_insert_rows
from .database import Database
from .layouts import read_layouts, write_layout
from .lookup import tables_with
from .records import apply_writes
from .residents import Residents
from .rows import amend_rows, drop_rows, erase_rows, store_rows
from .shard import Shard
from .survey import VERSION_SQL
from .threads import in_any_thread

T = TypeVar("T")

OWNERS_OF_KIND = "SELECT owner FROM owners o WHERE EXISTS (SELECT 1 FROM rows WHERE owner = o.owner AND kind = ?)"


class EmbeddedIndex(MemoryIndex):
    """The records that go with a write are stored in the same database, by the same transaction."""

    def __init__(self, database: Database, memory_budget: int = 2**30, catalog: Catalog = BUILT_IN) -> None:
        self.catalog = catalog
        self.database = database
        self.builder = Builder(database, self)
        self.residents = Residents(partial(Shard, database, self.builder), memory_budget)
        self._writing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def _read(self, scope: Scope, read: Callable[[Reader], T]) -> Awaitable[T]:
        return self.residents.read(scope.tenant, lambda tables: read(Reader(tables, scope)))

    async def select(
        self, scope: Scope, *, limit: int, offset: int = 0, sort: Sequence[Sort] = (), vectors: bool = False
    ) -> list[Hit]:
        return await self._read(scope, lambda reader: reader.select(limit, offset, sort, vectors))

    async def nearest(
        self, scope: Scope, vector: Vector, *, limit: int, max_distance: float | None = None, vectors: bool = False
    ) -> list[Hit]:
        return await self._read(scope, lambda reader: reader.nearest(vector, limit, max_distance, vectors))

    async def keyword(self, scope: Scope, keyword: Keyword, *, limit: int, vectors: bool = False) -> list[Hit]:
        return await self._read(scope, lambda reader: reader.keyword(keyword, limit, vectors))

    async def hybrid(
        self, scope: Scope, search: Hybrid, vector: Vector | None, *, limit: int, vectors: bool = False
    ) -> list[Hit]:
        return await self._read(scope, lambda reader: reader.hybrid(search, vector, limit, vectors))

    async def aggregate(
        self, scope: Scope, *, statistics: Mapping[str, int], group_by: PropertyPath | None = None, limit: int = 100
    ) -> list[Group]:
        return await self._read(scope, lambda reader: reader.aggregate(statistics, group_by, limit))

    async def fetch(self, scope: Scope, ids: Iterable[str], *, vectors: bool = False) -> dict[str, Hit]:
        wanted = list(dict.fromkeys(ids))
        if not wanted or len(wanted) > PAGE or self.residents.is_loaded(scope.tenant):
            return await super().fetch(scope, wanted, vectors=vectors)

        def read() -> list[Hit]:
            tables = tables_with(self.database, scope.tenant, scope.collection, wanted)
            return Reader(tables, scope).select(PAGE, 0, (), vectors)

        return {hit.id: hit for hit in await asyncio.to_thread(within_deadline, read)}

    async def transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """One transaction, unless a newer Remember has upgraded the store since this one opened it."""

        def checked(connection: sqlite3.Connection) -> T:
            require_known(read_layouts(connection), self.catalog)
            return work(connection)

        return await self.database.write(checked)

    async def write(self, tenant: str, rows: Sequence[Write], along: Sequence[RecordWrite] = ()) -> None:
        def store(rows: Sequence[Write], connection: sqlite3.Connection) -> None:
            require_known(read_layouts(connection), self.catalog)
            store_rows(connection, tenant, rows)
            apply_writes(connection, along)

        new = [write for write in rows if isinstance(write, RowWrite) and write.expect is Expect.ABSENT]
        if len(new) <= PART:
            # One tenant queues one transaction at a time, so that others' writes go in between.
            async with self._writing.setdefault(tenant, asyncio.Lock()):
                await self.database.write(partial(store, rows))
            return self._note_write(tenant, rows)
        others = [write for write in rows if not isinstance(write, RowWrite) or write.expect is not Expect.ABSENT]
        await bulk_insert_rows(self.database, tenant, new, partial(store, others))
        # Not in the background, since `remember import` ends now, and the first search would have to wait instead.
        return await asyncio.to_thread(self.builder.build, tenant)

    def _note_write(self, tenant: str, rows: Sequence[Write]) -> None:
        if rows:
            self.builder.note_writes(tenant, len(rows))
            self.residents.follow_write(tenant)

    async def amend(self, tenant: str, collection: Collection, ids: Sequence[str], change: Amendment) -> None:
        await self.transact(lambda connection: amend_rows(connection, tenant, collection, ids, change))

    async def layouts(self) -> dict[str, Layout]:
        with self.database.snapshot() as connection:
            return read_layouts(connection)

    async def set_layout(self, collection: Collection, *, complete: bool) -> None:
        layout = Layout(collection.version, complete)
        await self.transact(lambda connection: write_layout(connection, collection.name, layout))

    async def row_ids(self, tenant: str, collection: Collection) -> list[str]:
        sql = "SELECT id FROM rows WHERE owner = ? AND kind = ?"
        return [id for (id,) in await in_any_thread(lambda: self.database.query(sql, tenant, collection.name))]

    async def revision(self, tenant: str) -> object:
        return self.database.query(VERSION_SQL, tenant)

    async def tenants(self) -> list[str]:
        return [tenant for (tenant,) in self.database.query("SELECT owner FROM owners ORDER BY owner")]

    async def tenants_of(self, collection: Collection) -> list[str]:
        found = await in_any_thread(lambda: self.database.query(OWNERS_OF_KIND, collection.name))
        return [tenant for (tenant,) in found]

    async def drop(self, collection: Collection, tenant: str | None = None) -> None:
        for each in await self.tenants_of(collection) if tenant is None else [tenant]:
            await self.transact(partial(drop_rows, each, collection))
            self.residents.drop(each)
        await asyncio.to_thread(self.builder.clear_removed)

    async def erase(self, tenant: str) -> None:
        await erase_rows(self.database, tenant)
        await self._forget(tenant)

    async def _forget(self, tenant: str) -> None:
        self.residents.drop(tenant)
        await asyncio.to_thread(self.builder.clear_removed)

    def prepare(self) -> None:
        self.builder.schedule_missing()

    async def compact(self) -> None:
        await asyncio.to_thread(self.builder.clear_removed)
        await self.database.compact()

    async def check(self) -> None:
        self.database.query("SELECT 1 FROM owners LIMIT 1")

    async def close(self) -> None:
        self.residents.clear()
        await in_any_thread(self.builder.close)
