"""One tenant's tables, kept level with the database."""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar

from ...model.collection import Catalog
from ..columnar.loop_budget import LoopBudget, NeedsThread
from ..columnar.table import CHUNK, Table
from .database import Database
from .threads import in_any_thread

T = TypeVar("T")
Read = Callable[[dict[str, Table], LoopBudget], T]

VERSION_SQL = "SELECT generation, change FROM owners WHERE owner = ?"
CHANGED = "FROM rows WHERE owner = ? AND change > ? AND change <= ?"
SIZES = """SELECT kind, count(*) FROM rows WHERE owner = ?1
           AND rowid NOT IN (SELECT rowid FROM rows WHERE owner = ?1 AND change > ?2) GROUP BY kind"""
EMPTY_SHARD_BYTES = 32_768  # The objects around the data, once the usual columns exist.


class Shard:
    def __init__(self, database: Database, tenant: str, catalog: Catalog) -> None:
        self.catalog = catalog
        self._database = database
        self._tenant = tenant
        # Readers wait on the first lock, so that one user takes one thread at most. The second guards the tables
        # against a thread that outlives a cancelled request.
        self._lock = asyncio.Lock()
        self._tables_in_use = threading.Lock()
        self.nbytes = EMPTY_SHARD_BYTES
        self._reset(None)

    def _reset(self, generation: str | None) -> None:
        self._tables = {each.name: Table(each) for each in self.catalog}
        self._version = (generation, 0)

    async def read(self, read: Read[T]) -> T:
        async with self._lock:
            if not self._tables_in_use.locked():
                try:
                    return self._read(read, LoopBudget(on_loop=True))
                except NeedsThread:
                    pass
            return await in_any_thread(lambda: self._read(read, LoopBudget(on_loop=False)))

    def _read(self, read: Read[T], budget: LoopBudget) -> T:
        with self._tables_in_use:
            version = next(iter(self._database.query(VERSION_SQL, self._tenant)), (None, 0))
            if version != self._version:
                budget.spend(300 * (version[1] - self._version[1] if version[0] == self._version[0] else version[1]))
                self._catch_up()
            result = read(self._tables, budget)
            self.nbytes = EMPTY_SHARD_BYTES + sum(table.nbytes for table in self._tables.values())
            return result

    def _catch_up(self) -> None:
        try:
            with self._database.snapshot() as connection:
                version = connection.execute(VERSION_SQL, (self._tenant,)).fetchone() or (None, 0)
                if version[0] != self._version[0] or version[1] < self._version[1]:
                    self._reset(version[0])
                since = (self._tenant, self._version[1], version[1])
                # Knowing the size of a first load saves copying its vectors as they grow.
                sizes = {} if since[1] else dict(connection.execute(SIZES, (self._tenant, version[1])))
                changed = connection.execute(f"SELECT kind, id, document, vector {CHANGED} ORDER BY change", since)
                while chunk := changed.fetchmany(CHUNK):
                    for name, table in self._tables.items():
                        if stored := [row[1:] for row in chunk if row[0] == name]:
                            table.put(stored, sizes.get(name, 0))
                self._version = version
        except BaseException:
            self._reset(None)  # Tables that took in half of a change must not answer.
            raise
