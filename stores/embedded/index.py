"""`MemoryIndex` on SQLite and numpy."""

import asyncio
import sqlite3
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar
from weakref import WeakValueDictionary

import orjson

from ...model.properties import Collection
from ...model.query import Keyword, Sort
from ...model.rows import Vector, accessed
from ...policy.scope import Scope
from ..columnar.reads import Reader
from ..hits import Group, Hit
from ..index import MemoryIndex, RowWrite
from ..records import Expect, RecordWrite
from .bulk_insert import PART, bulk_insert_rows
from .database import Database
from .records import apply_writes
from .rows import AT_ID, count_changes, erase_rows, store_rows, stored_rows
from .shard import VERSION_SQL, Shard

T = TypeVar("T")


class EmbeddedIndex(MemoryIndex):
    """The records that go with a write are stored in the same database, by the same transaction.

    Users who were idle longest leave memory once all of them together take more than `memory_budget` bytes.
    """

    def __init__(self, database: Database, memory_budget: int = 2**30) -> None:
        self.database = database
        self._memory_budget = memory_budget
        self._shards: OrderedDict[str, Shard] = OrderedDict()
        self._counted: dict[str, int] = {}
        self._reading: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
        self._writing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.resident_bytes = 0

    async def _read(self, scope: Scope, read: Callable[[Reader], T]) -> T:
        tenant = scope.tenant
        shard = self._shards[tenant] = self._shards.pop(tenant, None) or Shard(self.database, tenant)
        reader = tenant if scope.view.is_owner else scope.view.grants[0].accessor_user_id
        # Each reader has one place in the shard's line, so many slow reads of theirs delay the others as one does.
        async with self._reading.setdefault((tenant, reader), asyncio.Lock()):
            found = await shard.read(lambda tables, budget: read(Reader(tables, scope, budget)))
        if self._shards.get(tenant) is shard:
            self.resident_bytes += shard.nbytes - self._counted.get(tenant, 0)
            self._counted[tenant] = shard.nbytes
        while self.resident_bytes > self._memory_budget and len(self._shards) > 1:
            self._drop(next(iter(self._shards)))
        return found

    def _drop(self, tenant: str) -> None:
        self._shards.pop(tenant, None)
        self.resident_bytes -= self._counted.pop(tenant, 0)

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

    async def aggregate(
        self, scope: Scope, *, statistics: Mapping[str, int], group_by: str | None = None, limit: int = 100
    ) -> list[Group]:
        return await self._read(scope, lambda reader: reader.aggregate(statistics, group_by, limit))

    async def write(self, tenant: str, rows: Sequence[RowWrite], along: Sequence[RecordWrite] = ()) -> None:
        def store(connection: sqlite3.Connection, rows: Sequence[RowWrite]) -> None:
            store_rows(connection, tenant, rows)
            apply_writes(connection, along)

        new = [write for write in rows if write.expect is Expect.ABSENT]
        if len(new) <= PART:
            # One owner queues one transaction at a time, so that others' writes go in between.
            async with self._writing.setdefault(tenant, asyncio.Lock()):
                return await self.database.write(lambda connection: store(connection, rows))
        others = [write for write in rows if write.expect is not Expect.ABSENT]
        return await bulk_insert_rows(self.database, tenant, new, lambda connection: store(connection, others))

    async def record_access(self, tenant: str, times: Mapping[str, Sequence[str]]) -> None:
        def transaction(connection: sqlite3.Connection) -> None:
            rows = stored_rows(connection, tenant, Collection.MEMORY, times).values()
            for change, row in enumerate(rows, count_changes(connection, tenant, len(rows))):
                values = (change, orjson.dumps(accessed(row, times[row["id"]])), tenant, Collection.MEMORY, row["id"])
                connection.execute(f"UPDATE rows SET change = ?, document = ? WHERE {AT_ID}", values)

        await self.database.write(transaction)

    async def revision(self, tenant: str) -> object:
        return self.database.query(VERSION_SQL, tenant)

    async def tenants(self) -> list[str]:
        return [tenant for (tenant,) in self.database.query("SELECT owner FROM owners ORDER BY owner")]

    async def erase(self, tenant: str) -> None:
        await erase_rows(self.database, tenant)
        self._drop(tenant)

    async def compact(self) -> None:
        await self.database.compact()

    async def check(self) -> None:
        self.database.query("SELECT 1 FROM owners LIMIT 1")

    async def close(self) -> None:
        for tenant in list(self._shards):
            self._drop(tenant)
