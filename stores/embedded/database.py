"""The SQLite file that is the durable truth of the embedded engine."""

import asyncio
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar, get_args

import structlog
from filelock import FileLock

from ...model.errors import Unavailable
from ..records import Findable
from .faults import DAMAGED, STILL_READ, explained, may_be_full
from .reserve import Reserve
from .scrubbing import can_scrub, scrub

T = TypeVar("T")

FILE_NAME = "remember.sqlite3"
LOCK_NAME = "write.lock"
PARTIAL = ".partial-"
FORMAT_VERSION = 2  # A store stays in format 1, which release 0.1.0 reads, until `layouts.py` needs more.
BUSY_SECONDS = 60
QUIET_SECONDS = 2
CHECKPOINT_PAGES = 1000  # SQLite's default.
SCARCE_BYTES = 64 * 2**20
EMPTY_THE_LOG = "PRAGMA wal_checkpoint(TRUNCATE)"

# `change` counts an owner's writes, so a process catches up by reading the rows above the last count that it saw.
# Rows above the count are hidden: see `bulk_insert`.
# `generation` is wholly new after an erasure or a restore, and has a new end after a removal: see `lineage_of`.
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
        for field in get_args(Findable)
    ),
)


def write_lock(folder: Path) -> FileLock:
    """Held for every write and every checkpoint, by any process.

    SQLite's own locks let the two overlap, and before 3.51.3, which few Pythons have, that can lose a committed write:
    see "The WAL-Reset Bug" at sqlite.org/wal.html. Its waiting also naps for up to 100 ms, and so misses the gaps
    between another process's transactions.
    """
    return FileLock(folder / LOCK_NAME, timeout=BUSY_SECONDS, mode=0o600, poll_interval=0.001)


def remove_partial_copies(folder: Path) -> None:
    """A restore that was killed leaves its copy of the backup behind. One that is still copying fails."""
    with explained(), write_lock(folder):
        for leftover in folder.glob(f"{PARTIAL}*"):
            shutil.rmtree(leftover)


class _Reader(threading.local):
    """One thread's connection, and the lock that it holds while it reads."""

    def __init__(self) -> None:
        self.connection: sqlite3.Connection | None = None
        self.in_use = threading.RLock()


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
        self._lock = write_lock(folder)
        self._local = _Reader()
        self._connections: list[tuple[sqlite3.Connection, threading.RLock]] = []
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="remember-writer")
        self._settling: asyncio.TimerHandle | None = None
        self._writes, self._writes_at_compaction = 0, None
        self._reserve = Reserve(log)
        self._with_reserve(self._prepare)  # Even to read, SQLite needs room for a side file.
        with suppress(OSError), self._lock.acquire(timeout=0):
            self._reserve.refill()

    def _connection(self) -> sqlite3.Connection:
        if not (connection := self._local.connection):
            connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA fullfsync = ON")  # On macOS a plain sync stops at the disk's cache.
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute(f"PRAGMA journal_size_limit = {64 * 2**20}")
            self._connections.append((connection, self._local.in_use))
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
            self._alone("PRAGMA journal_mode = WAL")

    def query(self, sql: str, *parameters: object) -> list[tuple]:
        """Under write-ahead logging a reader never waits, so a small query may run on the event loop."""
        try:
            with self._local.in_use:
                return self._connection().execute(sql, parameters).fetchall()
        except Exception:
            with explained():  # Not around the query, which takes less time than to enter this.
                raise

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """Several reads of one moment, which is also that of every `query` and `snapshot` of this thread meanwhile."""
        with explained(), self._local.in_use:
            if (connection := self._connection()).in_transaction:
                yield connection
                return
            with connection:
                connection.execute("BEGIN")
                yield connection

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with explained(), self._lock, self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            self._version()  # A newer Remember may have taken the store over since this one started.
            return work(connection)

    def _with_reserve(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except Unavailable as fault:
            if not may_be_full(fault):
                raise
        with explained(), self._lock, self._reserve.released():
            return work()

    def _transact_and_refill(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with explained(), self._lock:
            result = self._transact(work)
            self._reserve.refill()
            return result

    def _transact_sparingly(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """A checkpoint that cannot finish would use up the reserve, and one that can gives space back for the next."""
        self.query("PRAGMA wal_autocheckpoint = 0")
        try:
            result = self._transact(work)
        finally:
            self.query(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")
        [(size,)] = self.query("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        if size - self.path.stat().st_size < shutil.disk_usage(self.path.parent).free < SCARCE_BYTES:
            self._settle()
        return result

    async def write(self, work: Callable[[sqlite3.Connection], T], is_urgent: bool = False) -> T:
        """Runs one transaction, which is on disk when this returns. An urgent one may use the reserve."""
        loop = asyncio.get_running_loop()
        if self._settling:
            self._settling.cancel()
        self._settling = loop.call_later(QUIET_SECONDS, self._writer.submit, self._settle)
        try:
            if is_urgent:
                sparingly = partial(self._transact_sparingly, work)
                return await loop.run_in_executor(self._writer, self._with_reserve, sparingly)
            return await loop.run_in_executor(self._writer, self._transact_and_refill, work)
        except Unavailable as fault:
            structlog.get_logger().error("write failed", cause=fault.message)
            raise
        finally:
            self._writes += 1

    def write_from_thread(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return self._writer.submit(self._transact_and_refill, work).result()

    def _settle(self) -> None:
        """Moves the log into the store, so that the loss of a side file after a crash costs nothing."""
        with suppress(Unavailable):
            self.query("PRAGMA busy_timeout = 0")  # A long read must not keep every writer waiting.
            try:
                self._alone(EMPTY_THE_LOG)
            finally:
                self.query(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")

    def _alone(self, sql: str) -> list[tuple]:
        """For a statement that writes, and cannot be part of a transaction."""
        with explained(), self._lock:
            return self.query(sql)

    async def empty_log(self) -> None:
        """It still holds the text of what was erased."""
        await asyncio.get_running_loop().run_in_executor(self._writer, self._alone, EMPTY_THE_LOG)

    async def compact(self) -> None:
        """`secure_delete` is not enough: SQLite leaves copies when it moves rows between pages."""
        if (writes := self._writes) == self._writes_at_compaction:  # The rows and the records may share this file.
            return
        loop = asyncio.get_running_loop()
        await loop.run_in_executor(self._writer, remove_partial_copies, self.path.parent)
        if can_scrub(*self.query("SELECT * FROM pragma_auto_vacuum, pragma_page_count")[0]):
            with explained():
                await asyncio.to_thread(scrub, self.path, write_lock(self.path.parent), BUSY_SECONDS)
        else:
            await loop.run_in_executor(self._writer, self._alone, "VACUUM")
            if (await loop.run_in_executor(self._writer, self._alone, EMPTY_THE_LOG))[0][0]:
                raise Unavailable(STILL_READ)
        self._writes_at_compaction = writes

    def close(self) -> None:
        if self._settling:
            self._settling.cancel()
        self._writer.shutdown()
        while self._connections:
            connection, in_use = self._connections.pop()
            with in_use:  # A cancelled task's thread goes on reading, and to close under it would crash the process.
                connection.close()


def _create_tables(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA user_version").fetchone()[0] == 0:
        for statement in TABLES:
            connection.execute(statement)
        connection.execute("PRAGMA user_version = 1")
