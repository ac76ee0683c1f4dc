"""Stores many new rows as one write, without keeping other writers waiting for all of it.

The rows go in by parts, numbered far above their owner's count of changes, where no read looks. The last transaction
moves the count past them. Parts that a crash left behind stay hidden, until the owner's next such write removes them.
"""

import sqlite3
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial

from filelock import AsyncFileLock

from ...model.errors import Unavailable
from ..index import RowWrite
from ..records import WriteConflict
from .database import Database
from .faults import explained
from .rows import COUNT, Values, count_changes, insert_rows, values_of

PART = 2000
GAP = 2**32  # Leaves room for the owner's other writes meanwhile.
GENERATION = "SELECT generation FROM owners WHERE owner = ?"
HIDDEN = f"FROM rows WHERE owner = ?1 AND change > {COUNT}"


async def bulk_insert_rows(
    database: Database, tenant: str, rows: Sequence[RowWrite], finish: Callable[[sqlite3.Connection], None]
) -> None:
    """`finish` runs in the last transaction."""

    def reveal(connection: sqlite3.Connection) -> None:
        # An erasure, a restore or another write of one of the ids may have come between.
        count, lowest = connection.execute(f"SELECT count(*), min(change) {HIDDEN}", (tenant,)).fetchone()
        if (count, lowest) != (len(rows), first):
            raise WriteConflict
        connection.execute("UPDATE owners SET change = ? WHERE owner = ?", (first + count - 1, tenant))
        finish(connection)

    def begin(connection: sqlite3.Connection) -> int:
        if connection.execute(GENERATION, (tenant,)).fetchone() != generation:
            raise WriteConflict  # The owner was erased, or the store restored, while this waited for the lock.
        return count_changes(connection, tenant, 1) + GAP

    generation = await database.write(partial(_generation, tenant))
    async with _alone(database):
        await _remove_hidden(database, tenant)
        first = await database.write(begin)
        try:
            for start in range(0, len(rows), PART):
                numbered = enumerate(rows[start : start + PART], first + start)
                part = [values_of(tenant, write, write.row, change) for change, write in numbered]
                await database.write(partial(_insert, part))
            await database.write(reveal)
        except (WriteConflict, Unavailable):
            with suppress(Unavailable):
                await _remove_hidden(database, tenant)
            raise


def _generation(tenant: str, connection: sqlite3.Connection) -> tuple[str]:
    """An owner who has no rows yet gets one."""
    count_changes(connection, tenant, 1)
    return connection.execute(GENERATION, (tenant,)).fetchone()


def _insert(part: list[Values], connection: sqlite3.Connection) -> None:
    if insert_rows(connection, part, "DO NOTHING") < len(part):
        raise WriteConflict


async def _remove_hidden(database: Database, tenant: str) -> None:
    sql = f"DELETE FROM rows WHERE rowid IN (SELECT rowid {HIDDEN} LIMIT {PART})"
    while await database.write(lambda connection: connection.execute(sql, (tenant,)).rowcount):
        pass


@asynccontextmanager
async def _alone(database: Database) -> AsyncIterator[None]:
    """One such write at a time, in all processes. The system frees the lock of one that dies."""
    lock = AsyncFileLock(database.path.with_name("parts.lock"), mode=0o600, run_in_executor=False, thread_local=False)
    with explained():
        await lock.acquire()
    try:
        yield
    finally:
        await lock.release()
