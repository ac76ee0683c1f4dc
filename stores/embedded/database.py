"""The SQLite file that is the durable truth of the embedded engine."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import structlog

from ...model.errors import Unavailable

T = TypeVar("T")

FILE_NAME = "remember.sqlite3"
FORMAT_VERSION = 1
BUSY_SECONDS = 60
QUIET_SECONDS = 2

# The fields that records are found by. Any other can be too, by reading every record of that name.
INDEXED_FIELDS = ("accessor_user_id", "due_at", "expires_at", "next_run_at", "until", "user_id")

# `change` counts an owner's writes, so a process catches up by reading the rows above the last count that it saw.
# Rows above the count are hidden: see `parts`.
# `generation` is new after an erasure, which tells other processes to drop what they hold.
TABLES = (
    "CREATE TABLE owners (owner TEXT PRIMARY KEY, generation TEXT NOT NULL, change INTEGER NOT NULL) WITHOUT ROWID",
    """CREATE TABLE rows (owner TEXT NOT NULL, kind TEXT NOT NULL, id TEXT NOT NULL, change INTEGER NOT NULL,
       document BLOB NOT NULL, vector BLOB, UNIQUE (owner, kind, id))""",
    "CREATE INDEX rows_by_change ON rows (owner, change)",
    """CREATE TABLE records (collection TEXT NOT NULL, id BLOB NOT NULL, name TEXT NOT NULL, revision TEXT NOT NULL,
       data TEXT NOT NULL, UNIQUE (collection, id))""",
    "CREATE INDEX records_by_name ON records (name)",
    *(
        f"""CREATE INDEX records_by_{field} ON records (name, json_extract(data, '$.{field}'))
            WHERE json_extract(data, '$.{field}') IS NOT NULL"""
        for field in INDEXED_FIELDS
    ),
)

DAMAGED = "The store is damaged. Bring back a backup with `remember restore`."
_FIXES = {
    sqlite3.SQLITE_FULL: "The disk that holds the data folder is full. Free some space and try again.",
    sqlite3.SQLITE_READONLY: "The store is read-only. Make the data folder and its files writable, and start again.",
    sqlite3.SQLITE_CANTOPEN: "The store cannot be opened. Check that the data folder and its files are writable.",
    sqlite3.SQLITE_IOERR: "The data folder could not be read or written. Check its disk for space and faults.",
    sqlite3.SQLITE_BUSY: "Another process has been writing to the store for too long. Try again.",
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: DAMAGED,
}


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if fix := _FIXES.get(_code(error)):
            raise Unavailable(fix) from error
        raise


@contextmanager
def _without_waiting(connection: sqlite3.Connection) -> Iterator[None]:
    connection.execute("PRAGMA busy_timeout = 0")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")


def _in_turn(connection: sqlite3.Connection, sql: str) -> None:
    """SQLite's own waiting naps for up to 100 ms, and so misses the gaps between another process's transactions."""
    give_up = time.monotonic() + BUSY_SECONDS
    with _without_waiting(connection):
        while True:
            try:
                connection.execute(sql).fetchall()
                return
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                    raise
            time.sleep(0.001)


class Database:
    """Each thread reads on a connection of its own, and one thread does this process's writing."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)  # SQLite gives its log the same mode.
            log = folder / f"{FILE_NAME}-wal"
            if log.exists() and not self.path.stat().st_size:
                raise Unavailable(DAMAGED)  # SQLite would take it for a new store, and delete the log.
        except OSError as error:
            raise Unavailable(
                f"The data folder {folder} cannot be used: {error.strerror}. Set REMEMBER_DATA_DIR to a writable one."
            ) from error
        self._local = threading.local()
        self._connections: list[sqlite3.Connection] = []
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="remember-writer")
        self._settling: asyncio.TimerHandle | None = None
        self._prepare()

    def _connection(self) -> sqlite3.Connection:
        if not (connection := getattr(self._local, "connection", None)):
            connection = sqlite3.connect(self.path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute(f"PRAGMA journal_size_limit = {64 * 2**20}")
            self._connections.append(connection)
            self._local.connection = connection
        return connection

    def _version(self) -> int:
        version = self.query("PRAGMA user_version")[0][0]
        if version > FORMAT_VERSION:
            raise Unavailable(
                f"The store has format version {version}, and this Remember reads up to {FORMAT_VERSION}. "
                "Upgrade Remember; the store has not been touched."
            )
        return version

    def _prepare(self) -> None:
        if self._version() == 0:
            self._transact(_create_tables)
        if self.query("PRAGMA journal_mode")[0][0] != "wal":
            with _explained():
                _in_turn(self._connection(), "PRAGMA journal_mode = WAL")

    def query(self, sql: str, *parameters: object) -> list[tuple]:
        """Under write-ahead logging a reader never waits, so a small query may run on the event loop."""
        with _explained():
            return self._connection().execute(sql, parameters).fetchall()

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """Several reads of one moment."""
        with _explained(), self._connection() as connection:
            connection.execute("BEGIN")
            yield connection

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with _explained(), self._connection() as connection:
            _in_turn(connection, "BEGIN IMMEDIATE")
            self._version()  # A newer Remember may have taken the store over since this one started.
            return work(connection)

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Runs one transaction, which is on disk when this returns."""
        loop = asyncio.get_running_loop()
        if self._settling:
            self._settling.cancel()
        self._settling = loop.call_later(QUIET_SECONDS, self._writer.submit, self._settle)
        try:
            return await loop.run_in_executor(self._writer, self._transact, work)
        except Unavailable as fault:
            structlog.get_logger().error("write failed", cause=fault.message)
            raise

    def _settle(self) -> None:
        """Moves the log into the store, so that the loss of a side file after a crash costs nothing."""
        with suppress(sqlite3.Error):
            connection = self._connection()
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)")  # Does the copying without holding up a writer.
            with _without_waiting(connection):
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    async def scrub(self) -> None:
        """Empties the log, which still holds the text of what was erased."""
        await asyncio.get_running_loop().run_in_executor(self._writer, self.query, "PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        if self._settling:
            self._settling.cancel()
        self._writer.shutdown()
        while self._connections:
            self._connections.pop().close()


def _create_tables(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA user_version").fetchone()[0] == 0:
        for statement in TABLES:
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
