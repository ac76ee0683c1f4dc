"""The steps of a transaction on the table of rows."""

import secrets
import sqlite3
from collections.abc import Iterable, Sequence

import orjson

from ...model.collection import Collection
from ...model.rows import Row
from ..index import Amendment, RowWrite, Write, row_after
from ..records import Expect
from .database import Database

AT_ID = "owner = ? AND kind = ? AND id = ?"
REPLACE = "DO UPDATE SET change = excluded.change, document = excluded.document, vector = excluded.vector"
ROWS_A_STATEMENT = 100
LINEAGE_LENGTH = 16
COUNT = "coalesce((SELECT change FROM owners WHERE owner = ?1), 0)"
WITH_IDS = f"""FROM rows WHERE owner = ?1 AND kind = ?2
    AND id IN (SELECT value FROM json_each(?3)) AND +change <= {COUNT}"""

Values = tuple[object, ...]


def values_of(tenant: str, write: RowWrite, row: Row, change: int) -> Values:
    vector = None if write.vector is None else write.vector.astype("<f4").tobytes()
    return tenant, write.collection.name, row["id"], change, orjson.dumps(row), vector


def count_changes(connection: sqlite3.Connection, tenant: str, changes: int) -> int:
    """Reserves that many change numbers, and gives the first."""
    if not changes:
        return 0
    sql = "INSERT INTO owners VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET change = change + ?3 RETURNING change"
    return connection.execute(sql, (tenant, secrets.token_hex(8), changes)).fetchall()[0][0] - changes + 1


def lineage_of(generation: str) -> str:
    """The part that a removal keeps. Within it, a change number always stands for the same version of one row."""
    return generation[:LINEAGE_LENGTH]


def start_generation(connection: sqlite3.Connection, tenant: str) -> None:
    """Makes every process look which of the tenant's rows are left."""
    sql = f"UPDATE owners SET generation = substr(generation, 1, {LINEAGE_LENGTH}) || ? WHERE owner = ?"
    connection.execute(sql, (secrets.token_hex(8), tenant))
    connection.execute(
        "DELETE FROM owners WHERE owner = ?1 AND NOT EXISTS (SELECT 1 FROM rows WHERE owner = ?1)", (tenant,)
    )


async def erase_rows(database: Database, tenant: str) -> None:
    def transaction(connection: sqlite3.Connection) -> None:
        connection.execute("DELETE FROM rows WHERE owner = ?", (tenant,))
        connection.execute("DELETE FROM owners WHERE owner = ?", (tenant,))

    await database.write(transaction)
    await database.empty_log()


def drop_rows(tenant: str, collection: Collection, connection: sqlite3.Connection) -> None:
    if connection.execute("DELETE FROM rows WHERE owner = ? AND kind = ?", (tenant, collection.name)).rowcount:
        start_generation(connection, tenant)


def stored_rows(
    connection: sqlite3.Connection, tenant: str, collection: Collection, ids: Iterable[str]
) -> dict[str, Row]:
    sql = f"SELECT id, document {WITH_IDS}"
    found = (
        connection.execute(sql, (tenant, collection.name, orjson.dumps(wanted).decode()))
        if (wanted := list(ids))
        else ()
    )
    return {id: orjson.loads(document) for id, document in found}


def insert_rows(connection: sqlite3.Connection, rows: Sequence[Values], on_conflict: str) -> int:
    """Gives how many went in. A busy server's thread waits for the GIL after each statement, so each has many rows."""
    inserted = 0
    for start in range(0, len(rows), ROWS_A_STATEMENT):
        part = rows[start : start + ROWS_A_STATEMENT]
        sql = f"INSERT INTO rows VALUES {', '.join(['(?, ?, ?, ?, ?, ?)'] * len(part))} ON CONFLICT {on_conflict}"
        inserted += connection.execute(sql, [value for row in part for value in row]).rowcount
    return inserted


def store_rows(connection: sqlite3.Connection, tenant: str, writes: Sequence[Write]) -> None:
    """Raises `WriteConflict` unless each is what its write expects."""
    expecting = [write for write in writes if write.expect is not Expect.ANYTHING]
    known: dict[tuple[str, str], Row | None] = {}
    for collection in {write.collection for write in expecting}:
        ids = (write.id for write in expecting if write.collection is collection)
        known |= {(collection.name, id): row for id, row in stored_rows(connection, tenant, collection, ids).items()}
    rows = []
    for change, write in enumerate(writes, count_changes(connection, tenant, len(writes))):
        key = (write.collection.name, write.id)
        row = known[key] = row_after(write, known.get(key))
        if row and isinstance(write, RowWrite):
            rows.append(values_of(tenant, write, row, change))
    insert_rows(connection, rows, REPLACE)
    if removed := [(tenant, *key) for key, row in known.items() if row is None]:
        connection.executemany(f"DELETE FROM rows WHERE {AT_ID}", removed)
        start_generation(connection, tenant)


def amend_rows(
    connection: sqlite3.Connection, tenant: str, collection: Collection, ids: Iterable[str], change: Amendment
) -> None:
    stored = stored_rows(connection, tenant, collection, ids).values()
    rows = [after for row in stored if (after := change(row)) != row]
    for number, row in enumerate(rows, count_changes(connection, tenant, len(rows))):
        values = (number, orjson.dumps(row), tenant, collection.name, row["id"])
        connection.execute(f"UPDATE rows SET change = ?, document = ? WHERE {AT_ID}", values)
