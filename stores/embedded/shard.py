"""One user's tables, kept level with the database."""

import asyncio
import threading
from collections.abc import Callable
from typing import TypeVar

from ...model.properties import Kind
from ..columnar.loop_budget import NeedsThread, Pace
from ..columnar.table import CHUNK, Table
from .database import Database
from .threads import in_any_thread

T = TypeVar("T")
Read = Callable[[dict[Kind, Table], Pace], T]

STANDING = "SELECT generation, change FROM owners WHERE owner = ?"
CHANGED = "FROM rows WHERE owner = ? AND change > ? AND change <= ?"
SIZES = """SELECT kind, count(*) FROM rows WHERE owner = ?1
           AND rowid NOT IN (SELECT rowid FROM rows WHERE owner = ?1 AND change > ?2) GROUP BY kind"""
EMPTY_SHARD_BYTES = 32_768  # The objects around the data, once the usual columns exist.


class Shard:
    def __init__(self, database: Database, owner: str) -> None:
        self._database = database
        self._owner = owner
        # Readers wait on the first lock, so that one user takes one thread at most. The second guards the tables
        # against a thread that outlives a cancelled request.
        self._turn = asyncio.Lock()
        self._tables_in_use = threading.Lock()
        self.nbytes = EMPTY_SHARD_BYTES
        self._reset(None)

    def _reset(self, generation: str | None) -> None:
        self._tables = {kind: Table(kind) for kind in Kind}
        self._standing = (generation, 0)

    async def read(self, read: Read[T]) -> T:
        async with self._turn:
            if not self._tables_in_use.locked():
                try:
                    return self._read(read, Pace(on_loop=True))
                except NeedsThread:
                    pass
            return await in_any_thread(lambda: self._read(read, Pace(on_loop=False)))

    def _read(self, read: Read[T], pace: Pace) -> T:
        with self._tables_in_use:
            standing = next(iter(self._database.query(STANDING, self._owner)), (None, 0))
            if standing != self._standing:
                pace.spend(300 * (standing[1] - self._standing[1] if standing[0] == self._standing[0] else standing[1]))
                self._catch_up()
            result = read(self._tables, pace)
            self.nbytes = EMPTY_SHARD_BYTES + sum(table.nbytes for table in self._tables.values())
            return result

    def _catch_up(self) -> None:
        try:
            with self._database.snapshot() as connection:
                standing = connection.execute(STANDING, (self._owner,)).fetchone() or (None, 0)
                if standing[0] != self._standing[0] or standing[1] < self._standing[1]:
                    self._reset(standing[0])
                since = (self._owner, self._standing[1], standing[1])
                # Knowing the size of a first load saves copying its vectors as they grow.
                sizes = {} if since[1] else dict(connection.execute(SIZES, (self._owner, standing[1])))
                changed = connection.execute(f"SELECT kind, id, document, vector {CHANGED} ORDER BY change", since)
                while chunk := changed.fetchmany(CHUNK):
                    for kind, table in self._tables.items():
                        if stored := [row[1:] for row in chunk if row[0] == kind]:
                            table.put(stored, sizes.get(kind, 0))
                self._standing = standing
        except BaseException:
            self._reset(None)  # Tables that took in half of a change must not answer.
            raise
