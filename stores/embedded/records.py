"""`RecordStore` on SQLite."""

import secrets
import sqlite3
from collections.abc import AsyncIterator, Sequence
from functools import lru_cache
from urllib.parse import quote, unquote

import orjson

from ..records import Comparison, Expect, Findable, Path, Record, RecordStore, RecordWrite, WriteConflict
from .database import Database
from .threads import in_any_thread

COLUMNS = "collection, id, data, revision"
AT_PATH = "collection = ? AND id = ?"
GET = f"SELECT data, revision FROM records WHERE {AT_PATH}"
PAGE = 500


@lru_cache(4096)
def _parent(path: Path) -> str:
    return "".join(f"{quote(part, safe='')}/" for part in path)


def _key(path: Path) -> tuple[str, bytes]:
    return _parent(path[:-1]), path[-1].encode()


def _record(parent: str, id: bytes, data: str, revision: str) -> Record:
    return Record((*map(unquote, parent.split("/")[:-1]), id.decode()), orjson.loads(data), revision)


def _tree(path: Path) -> tuple[str, tuple[object, ...]]:
    below = _parent(path)
    condition = "collection >= ? AND collection < ?", (below, f"{below}\x7f")
    return (f"({condition[0]} OR {AT_PATH})", (*condition[1], *_key(path))) if path else condition


def apply_writes(connection: sqlite3.Connection, writes: Sequence[RecordWrite]) -> None:
    for write in writes:
        key = _key(write.path)
        if write.expect is not Expect.ANYTHING:
            found = connection.execute(f"SELECT revision FROM records WHERE {AT_PATH}", key).fetchone()
            if (found[0] if found else Expect.ABSENT) != write.expect:
                raise WriteConflict
        if write.data is None:
            connection.execute(f"DELETE FROM records WHERE {AT_PATH}", key)
        else:
            values = (*key, write.path[-2], secrets.token_hex(8), orjson.dumps(write.data).decode())
            connection.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?)", values)


class SqliteRecords(RecordStore):
    def __init__(self, database: Database) -> None:
        self.database = database

    async def get_many(self, paths: Sequence[Path]) -> list[Record | None]:
        records: list[Record | None] = []
        for path in paths:
            rows = self.database.query(GET, *_key(path))
            records.append(Record(path, orjson.loads(rows[0][0]), rows[0][1]) if rows else None)
        return records

    async def commit(self, writes: Sequence[RecordWrite]) -> None:
        is_urgent = any(write.is_urgent for write in writes)
        await self.database.write(lambda connection: apply_writes(connection, writes), is_urgent)

    async def _select(self, clauses: str, *parameters: object) -> list[Record]:
        sql = f"SELECT {COLUMNS} FROM records WHERE {clauses}"
        return await in_any_thread(lambda: [_record(*row) for row in self.database.query(sql, *parameters)])

    async def children(
        self,
        parent: Path,
        *,
        prefix: str = "",
        after: str | None = None,
        descending: bool = False,
        limit: int | None = None,
    ) -> list[Record]:
        clauses = "collection = ? AND id >= ? AND id < ?"
        parameters = [_parent(parent), prefix.encode(), prefix.encode() + b"\xff"]
        if after is not None:
            clauses += " AND id < ?" if descending else " AND id > ?"
            parameters.append(after.encode())
        order = "DESC" if descending else "ASC"
        return await self._select(f"{clauses} ORDER BY id {order} LIMIT ?", *parameters, -1 if limit is None else limit)

    async def find(
        self,
        kind: str,
        field: Findable,
        comparison: Comparison,
        value: str | float,
        limit: int | None = None,
    ) -> list[Record]:
        found = f"json_extract(data, '$.{field}')"  # Its index is used only if the statement itself names it.
        # As in Firestore, text is never compared with a number.
        clauses = (
            f"name = ?1 AND {found} {comparison} ?2 AND (typeof({found}) = 'text') = (typeof(?2) = 'text') "
            f"ORDER BY {found}, collection, id LIMIT ?3"
        )
        return await self._select(clauses, kind, value, -1 if limit is None else limit)

    async def walk(self, under: Path = ()) -> AsyncIterator[Record]:
        tree, parameters = _tree(under)
        last = ("", b"")
        clauses = f"{tree} AND (collection, id) > (?, ?) ORDER BY collection, id LIMIT {PAGE}"
        while page := await self._select(clauses, *parameters, *last):
            for record in page:
                yield record
            last = _key(page[-1].path)

    async def delete_tree(self, path: Path) -> None:
        tree, parameters = _tree(path)
        await self.database.write(
            lambda connection: connection.execute(f"DELETE FROM records WHERE {tree}", parameters)
        )
        await self.database.empty_log()

    async def compact(self) -> None:
        await self.database.compact()

    async def check(self) -> None:
        self.database.query("SELECT 1 FROM records LIMIT 1")

    async def close(self) -> None:
        """The database may be shared with the index, so whoever opened it closes it."""
