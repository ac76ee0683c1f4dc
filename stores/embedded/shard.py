"""One tenant's tables, kept level with the database."""

import asyncio
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from ...fairness.checkpoints import NeedsThread, try_on_loop, within_deadline
from ..columnar.table import CHUNK, Tables
from .database import Database

T = TypeVar("T")
Read = Callable[[Tables], T]

VERSION_SQL = "SELECT generation, change FROM owners WHERE owner = ?"
CHANGED = "FROM rows WHERE owner = ? AND change > ? AND change <= ?"
SIZES = """SELECT kind, count(*) FROM rows WHERE owner = ?1
           AND rowid NOT IN (SELECT rowid FROM rows WHERE owner = ?1 AND change > ?2) GROUP BY kind"""
EMPTY_SHARD_BYTES = 32_768  # The objects around the data, once the usual columns exist.
MAX_BYTES_ON_LOOP = 64 * 2**20  # Between two checkpoints lies at most one pass over the tables.
HOLD_SECONDS = 0.02
HOLD_SECONDS_ON_RESTART = 0.25  # So that a read of ordinary length ends although the rows keep changing.


class _Outdated(Exception):
    """The tables changed while a read had given way."""


class _FifoLock:
    """`threading.Lock` would let the thread that releases it take it straight back."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._issued = self._served = 0

    @property
    def has_waiters(self) -> bool:
        return self._issued > self._served + 1

    def acquire(self, blocking: bool = True) -> bool:
        with self._changed:
            if not blocking and self._issued > self._served:
                return False
            ticket, self._issued = self._issued, self._issued + 1
            return self._changed.wait_for(lambda: self._served == ticket)

    def release(self) -> None:
        with self._changed:
            self._served += 1
            self._changed.notify_all()


class Shard:
    """One read has the tables at a time. A long one lets the waiting ones go ahead, since they may be other users'."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._database = database
        self._tenant = tenant
        self._lock = _FifoLock()
        self._hold_until = 0.0
        self._catch_ups = 0
        self.nbytes = EMPTY_SHARD_BYTES
        self._reset(None)

    def _reset(self, generation: str | None) -> None:
        self._tables = Tables()
        self._version = (generation, 0)

    async def read(self, read: Read[T]) -> T:
        if self.nbytes <= MAX_BYTES_ON_LOOP and self._lock.acquire(blocking=False):
            try:
                if self._is_level():
                    return try_on_loop(partial(read, self._tables))
            except NeedsThread:
                pass
            finally:
                self._lock.release()
        return await asyncio.to_thread(self._read_in_thread, read)

    def _read_in_thread(self, read: Read[T]) -> T:
        self._lock.acquire()
        try:
            hold = HOLD_SECONDS
            while True:
                if not self._is_level():
                    self._catch_up()
                self._hold_until, hold = time.monotonic() + hold, HOLD_SECONDS_ON_RESTART
                with suppress(_Outdated):
                    return within_deadline(partial(read, self._tables), self._give_way)
        finally:
            self.nbytes = EMPTY_SHARD_BYTES + sum(table.nbytes for table in self._tables.values())
            self._lock.release()

    def _give_way(self) -> None:
        if self._lock.has_waiters and time.monotonic() >= self._hold_until:
            catch_ups = self._catch_ups
            self._lock.release()
            self._lock.acquire()
            self._hold_until = time.monotonic() + HOLD_SECONDS
            if self._catch_ups != catch_ups:
                raise _Outdated

    def _is_level(self) -> bool:
        return next(iter(self._database.query(VERSION_SQL, self._tenant)), (None, 0)) == self._version

    def _catch_up(self) -> None:
        self._catch_ups += 1
        try:
            with self._database.snapshot() as connection:
                version = connection.execute(VERSION_SQL, (self._tenant,)).fetchone() or (None, 0)
                if version[0] != self._version[0] or version[1] < self._version[1]:
                    self._reset(version[0])
                since = (self._tenant, self._version[1], version[1])
                # Knowing the size of a first load saves copying its vectors as they grow.
                sizes = {} if since[1] else dict(connection.execute(SIZES, (self._tenant, version[1])))
                changed = connection.execute(f"SELECT kind, id, document, vector {CHANGED} ORDER BY change", since)
                while chunk := changed.fetchmany(CHUNK):
                    for name in {row[0] for row in chunk}:
                        self._tables[name].put([row[1:] for row in chunk if row[0] == name], sizes.get(name, 0))
                self._version = version
        except BaseException:
            self._reset(None)  # Tables that took in half of a change must not answer.
            raise
