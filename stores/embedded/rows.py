"""The steps of a transaction on the table of rows."""

import secrets
import sqlite3

import orjson

from ...model.properties import Kind
from ...model.rows import Row, with_access_of
from ..index import RowWrite
from ..records import Expect, LostRace
from .database import Database

AT_ID = "owner = ? AND kind = ? AND id = ?"
UPSERT = """INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
            SET change = excluded.change, document = excluded.document, vector = excluded.vector"""
COUNT = "coalesce((SELECT change FROM owners WHERE owner = ?1), 0)"


def values_of(owner: str, write: RowWrite, row: Row, change: int) -> tuple[object, ...]:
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


def stored_row(connection: sqlite3.Connection, owner: str, kind: Kind, id: str) -> Row | None:
    sql = f"SELECT document FROM rows WHERE {AT_ID} AND change <= {COUNT}"
    found = connection.execute(sql, (owner, kind, id)).fetchone()
    return orjson.loads(found[0]) if found else None


def checked_row(connection: sqlite3.Connection, owner: str, write: RowWrite) -> Row:
    if write.expect is Expect.ANYTHING:
        return write.row
    stored = stored_row(connection, owner, write.kind, write.row["id"])
    if (stored["version"] if stored else Expect.ABSENT) != write.expect:
        raise LostRace
    return with_access_of(stored, write.row) if stored else write.row
