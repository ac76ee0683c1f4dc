"""The steps of a transaction on the table of rows."""

import secrets
import sqlite3
from collections.abc import Collection, Sequence

import orjson

from ...model.properties import Kind
from ...model.rows import Row, with_access_of
from ..index import RowWrite
from ..records import Expect, LostRace
from .database import Database

AT_ID = "owner = ? AND kind = ? AND id = ?"
REPLACE = "DO UPDATE SET change = excluded.change, document = excluded.document, vector = excluded.vector"
ROWS_A_STATEMENT = 100
COUNT = "coalesce((SELECT change FROM owners WHERE owner = ?1), 0)"

Values = tuple[object, ...]


def values_of(owner: str, write: RowWrite, row: Row, change: int) -> Values:
    vector = None if write.vector is None else write.vector.astype("<f4").tobytes()
    return owner, write.kind, row["id"], change, orjson.dumps(row), vector


def count_changes(connection: sqlite3.Connection, owner: str, changes: int) -> int:
    """Reserves that many change numbers, and gives the first."""
    if not changes:
        return 0
    sql = "INSERT INTO owners VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET change = change + ?3 RETURNING change"
    return connection.execute(sql, (owner, secrets.token_hex(8), changes)).fetchall()[0][0] - changes + 1


def start_generation(connection: sqlite3.Connection, owner: str) -> None:
    """Makes every process load the user's rows anew, which is the only way for it to see that one is gone."""
    connection.execute("UPDATE owners SET generation = ? WHERE owner = ?", (secrets.token_hex(8), owner))
    connection.execute(
        "DELETE FROM owners WHERE owner = ?1 AND NOT EXISTS (SELECT 1 FROM rows WHERE owner = ?1)", (owner,)
    )


async def erase_rows(database: Database, owner: str) -> None:
    def transaction(connection: sqlite3.Connection) -> None:
        connection.execute("DELETE FROM rows WHERE owner = ?", (owner,))
        connection.execute("DELETE FROM owners WHERE owner = ?", (owner,))

    await database.write(transaction)
    await database.scrub()


def stored_rows(connection: sqlite3.Connection, owner: str, kind: Kind, ids: Collection[str]) -> dict[str, Row]:
    sql = f"""SELECT id, document FROM rows WHERE owner = ?1 AND kind = ?2
              AND id IN (SELECT value FROM json_each(?3)) AND +change <= {COUNT}"""
    found = connection.execute(sql, (owner, kind, orjson.dumps(list(ids)).decode())) if ids else ()
    return {id: orjson.loads(document) for id, document in found}


def insert_rows(connection: sqlite3.Connection, rows: Sequence[Values], on_conflict: str) -> int:
    """Gives how many went in. A busy server's thread waits for the GIL after each statement, so each has many rows."""
    inserted = 0
    for start in range(0, len(rows), ROWS_A_STATEMENT):
        part = rows[start : start + ROWS_A_STATEMENT]
        sql = f"INSERT INTO rows VALUES {', '.join(['(?, ?, ?, ?, ?, ?)'] * len(part))} ON CONFLICT {on_conflict}"
        inserted += connection.execute(sql, [value for row in part for value in row]).rowcount
    return inserted


def store_rows(connection: sqlite3.Connection, owner: str, writes: Sequence[RowWrite]) -> None:
    """Raises `LostRace` unless each is what its write expects."""
    expecting = [write for write in writes if write.expect is not Expect.ANYTHING]
    stored = {
        kind: stored_rows(connection, owner, kind, [write.row["id"] for write in expecting if write.kind is kind])
        for kind in Kind
    }
    rows = []
    for change, write in enumerate(writes, count_changes(connection, owner, len(writes))):
        known, id = stored[write.kind], write.row["id"]
        known[id] = _checked(write, known.get(id))
        rows.append(values_of(owner, write, known[id], change))
    insert_rows(connection, rows, REPLACE)


def _checked(write: RowWrite, stored: Row | None) -> Row:
    if write.expect is Expect.ANYTHING:
        return write.row
    if (stored["version"] if stored else Expect.ABSENT) != write.expect:
        raise LostRace
    return with_access_of(stored, write.row) if stored else write.row
