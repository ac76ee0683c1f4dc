"""Clears the copies of removed text from the SQLite file, without rewriting it and while others go on writing.

`secure_delete` zeroes a row where it last lay. But when SQLite moves rows between pages, it leaves their bytes in the
page's unallocated space, which it never reads again: see "B-tree Pages" at sqlite.org/fileformat.html. This zeroes that
space and no other byte, so a kill at any moment does no harm.

A read that begins while the log is empty keeps every checkpoint from writing to the file. Under such a read the whole
file is cleared, with no lock. Writers wait only while the pages that they changed meanwhile are cleared again.
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout

from ...model.errors import Unavailable
from .faults import STILL_READ

PAGES_A_READ = 256
# Any other page starts with a page's number, and below this many pages that cannot be taken for a b-tree's first byte.
MAX_PAGES = 2**25
INTERIOR, LEAF = (2, 5), (10, 13)
LOG_HEADER, FRAME_HEADER = 32, 24
WAIT_FOR_READERS = 0.05
PAUSE_SECONDS = 0.2

_descriptors: dict[tuple[int, int], int] = {}
_opening = threading.Lock()


def _descriptor(store: Path) -> int:
    """It stays open for as long as the file exists: to close it would drop every lock that SQLite has on the file."""
    with _opening:
        for deleted in [key for key, descriptor in _descriptors.items() if not os.fstat(descriptor).st_nlink]:
            os.close(_descriptors.pop(deleted))
        status = store.stat()
        if (key := (status.st_dev, status.st_ino)) not in _descriptors:
            _descriptors[key] = os.open(store, os.O_RDWR)
        return _descriptors[key]


def can_scrub(auto_vacuum: int, pages: int) -> bool:
    """With `auto_vacuum` the file has one more kind of page. Windows has locks that forbid such writes."""
    return os.name == "posix" and not auto_vacuum and pages < MAX_PAGES // 2


def _clear(descriptor: int, page_size: int, first: int, count: int) -> None:
    """Pages count from 0 here. The first has only the schema, and is passed over since it starts with other bytes."""
    data = os.pread(descriptor, count * page_size, first * page_size)
    pages = np.frombuffer(data, np.uint8).reshape(-1, page_size)
    header = pages[:, :7].astype(np.intp)
    is_leaf, is_interior = np.isin(header[:, 0], LEAF), np.isin(header[:, 0], INTERIOR)
    starts = np.where(is_leaf, 8, 12) + 2 * (256 * header[:, 3] + header[:, 4])
    ends = 256 * header[:, 5] + header[:, 6]
    for number in np.flatnonzero(is_leaf | is_interior).tolist():
        start, end = number * page_size + int(starts[number]), number * page_size + int(ends[number] or 65536)
        if start < end <= (number + 1) * page_size and data[start:end] != (zeros := bytes(end - start)):
            os.pwrite(descriptor, zeros, first * page_size + start)


class _Scrub:
    def __init__(self, store: Path, connection: sqlite3.Connection, write_lock: BaseFileLock) -> None:
        self._connection = connection
        self._write_lock = write_lock
        self._log = store.with_name(f"{store.name}-wal")
        self._descriptor = _descriptor(store)
        self._page_size: int = connection.execute("PRAGMA page_size").fetchone()[0]

    def _freeze_file(self) -> bool:
        """False if a reader still needs the log. Emptying it also makes every writer drop the pages that it caches."""
        self._connection.rollback()
        if self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            return False
        self._connection.execute("BEGIN")
        self._connection.execute("SELECT 1 FROM sqlite_master").fetchall()
        return self._log.stat().st_size == 0

    def _logged_pages(self) -> Iterable[int]:
        with self._log.open("rb", buffering=0) as log:
            frames = range(LOG_HEADER, self._log.stat().st_size, FRAME_HEADER + self._page_size)
            return {int.from_bytes(os.pread(log.fileno(), 4, frame)) - 1 for frame in frames} - {-1}

    def attempt(self) -> bool:
        with self._write_lock:
            if not self._freeze_file():
                return False
        for first in range(0, os.fstat(self._descriptor).st_size // self._page_size, PAGES_A_READ):
            _clear(self._descriptor, self._page_size, first, PAGES_A_READ)
        os.fsync(self._descriptor)
        # Whoever keeps the lock for long may be waiting for this very read to end.
        with suppress(Timeout), self._write_lock.acquire(timeout=2):
            changed = self._logged_pages()
            if self._freeze_file():
                for page in changed:
                    _clear(self._descriptor, self._page_size, page, 1)
                os.fsync(self._descriptor)
                return True
        return False


def scrub(store: Path, write_lock: BaseFileLock, seconds: float) -> None:
    """One at a time in all processes, since each would keep the other from emptying the log."""
    with (
        FileLock(store.with_name("scrub.lock"), timeout=seconds, mode=0o600),
        closing(sqlite3.connect(store, timeout=seconds, isolation_level=None)) as connection,
    ):
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")
        work, end = _Scrub(store, connection, write_lock), time.monotonic() + seconds
        connection.execute(f"PRAGMA busy_timeout = {WAIT_FOR_READERS * 1000:.0f}")
        while not work.attempt():
            connection.rollback()
            if time.monotonic() > end:
                raise Unavailable(STILL_READ)
            time.sleep(PAUSE_SECONDS)
