"""The embedded engine beside records that are not in its SQLite file."""

import sqlite3
from collections.abc import Mapping, Sequence

import numpy as np
import orjson

from ..index import MemoryIndex, RowWrite
from ..journal.journal import LARGEST_WRITE, Journal
from ..journal.lease import Change, Key, Turn
from ..journal.rows import RowStore
from ..records import RecordStore, RecordWrite
from .database import Database
from .index import EmbeddedIndex
from .rows import AT_ID, COUNT, erase_rows, start_generation, store_rows
from .threads import in_any_thread


async def open_journalled(database: Database, records: RecordStore, deadline: float, memory_budget: int) -> MemoryIndex:
    index = JournalledIndex(database, records, deadline, memory_budget)
    await index.journal.recover()
    return index


class JournalledIndex(EmbeddedIndex):
    largest_write = LARGEST_WRITE

    def __init__(self, database: Database, records: RecordStore, deadline: float, memory_budget: int) -> None:
        super().__init__(database, memory_budget)
        self.journal = Journal(SqliteRows(database), records, deadline)

    async def write(self, owner: str, rows: Sequence[RowWrite], along: Sequence[RecordWrite] = ()) -> None:
        await self.journal.write(owner, rows, along)

    async def record_access(self, owner: str, times: Mapping[str, Sequence[str]]) -> None:
        await self.journal.record_access(owner, times)

    async def revision(self, owner: str) -> object:
        return await self.journal.revision(owner), await super().revision(owner)

    async def erase(self, owner: str) -> None:
        await self.journal.erase(owner)
        self._drop(owner)

    async def close(self) -> None:
        await self.journal.close()
        await super().close()


class SqliteRows(RowStore):
    def __init__(self, database: Database) -> None:
        self._database = database

    async def read(self, owner: str, keys: Sequence[Key]) -> dict[Key, Change]:
        sql = f"SELECT document, vector FROM rows WHERE {AT_ID} AND change <= {COUNT}"

        def stored(key: Key) -> Change:
            for document, vector in self._database.query(sql, owner, *key):
                return Change(*key, orjson.loads(document), np.frombuffer(vector, "<f4") if vector else None)
            return Change(*key)

        return await in_any_thread(lambda: {key: stored(key) for key in keys})

    async def apply(self, turn: Turn, changes: Sequence[Change]) -> set[Key]:
        owner = turn.owner
        kept = [RowWrite(each.kind, each.row, each.vector) for each in changes if each.row]
        gone = [(owner, *each.key) for each in changes if not each.row]

        def transaction(connection: sqlite3.Connection) -> None:
            turn.require_held()  # The wait for the file may have outlasted the turn.
            store_rows(connection, owner, kept)
            if connection.executemany(f"DELETE FROM rows WHERE {AT_ID}", gone).rowcount > 0:
                start_generation(connection, owner)

        await turn.hold()
        await self._database.write(transaction)
        return set()

    async def erase(self, turn: Turn) -> None:
        await turn.hold()
        await erase_rows(self._database, turn.owner)

    async def check(self) -> None:
        """The file is open, or this would not have been made."""
