"""One tenant's tables, kept level with the database."""

import asyncio
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import TypeVar

from ...fairness.checkpoints import NeedsThread, try_on_loop, within_deadline
from ..columnar.mapped import MappedSegment, Outdated
from ..columnar.segment import CHUNK
from ..columnar.segment_file import DamagedSegment
from ..columnar.table import Table, Tables
from . import building
from .builder import Builder
from .database import Database
from .fifo_lock import FifoLock
from .rows import lineage_of
from .segment_list import listed
from .survey import NO_ROWS, VERSION_SQL, Surveyor, rows_with, version_of

T = TypeVar("T")
Read = Callable[[Tables], T]

ROW = "kind, id, document, vector"
CHANGED = "FROM rows WHERE owner = ? AND change > ? AND change <= ?"
WRITTEN = f"SELECT count(*), total(size) FROM (SELECT length(document) AS size {CHANGED} LIMIT ?)"
MAX_TAILS = 4  # With so many tails' worth of rows in no file, a read has the files built first.
MAX_BUILDS = 2
EMPTY_SHARD_BYTES = 32_768  # The objects around the data, once the usual columns exist.
MAX_BYTES_ON_LOOP = 128 * 2**20  # Between two checkpoints lies at most one pass over the tables.
MAX_WRITES_ON_LOOP, MAX_JSON_ON_LOOP = 20, 16_384
HOLD_SECONDS = 0.02
HOLD_SECONDS_ON_RESTART = 0.25  # So that a read of ordinary length ends although the rows keep changing.


def _max_unindexed() -> int:
    return round(MAX_TAILS * building.TAIL_ROWS)


class _Overtaken(Exception):
    """The tables changed while a read had given way."""


class _Unindexed(Exception):
    """Too many rows are in no file."""


class Shard:
    """One read has the tables at a time. A long one lets the waiting ones go ahead, since they may be other users'."""

    def __init__(self, database: Database, builder: Builder, tenant: str) -> None:
        self._database = database
        self._builder = builder
        self._tenant = tenant
        self._surveyor = Surveyor(database, tenant)
        self._lock = FifoLock()
        self._hold_until = 0.0
        self._catch_ups = 0
        self._was_read = False
        self.nbytes = EMPTY_SHARD_BYTES
        self._reset()

    @property
    def is_loaded(self) -> bool:
        return self._version != NO_ROWS

    def _reset(self) -> None:
        self._catch_ups += 1
        self._tables = Tables()
        self._version = NO_ROWS
        self._listed: dict[str, str] = {}
        self._mapped: list[MappedSegment] = []

    def follow_write(self) -> None:
        """Spares the next read its catching up. Writes that no read comes between are left to be taken in together."""
        was_read, self._was_read = self._was_read, False
        if was_read and self._lock.acquire(blocking=False):
            with suppress(Exception):  # The write is stored, and the next read meets the fault again.
                self._catch_up_on_loop()
            self._lock.release()

    async def read(self, read: Read[T]) -> T:
        self._was_read = True
        if self.nbytes <= MAX_BYTES_ON_LOOP and self._lock.acquire(blocking=False):
            try:
                if self._is_level() or self._catch_up_on_loop():
                    return try_on_loop(partial(read, self._tables))
            except (NeedsThread, Outdated):
                pass
            finally:
                self._lock.release()
        return await asyncio.to_thread(self._read_in_thread, read)

    def _read_in_thread(self, read: Read[T]) -> T:
        self._lock.acquire()
        try:
            is_restart, builds = False, 0
            while True:
                try:
                    return self._attempt(read, is_restart, may_build=builds < MAX_BUILDS)
                except _Overtaken:
                    is_restart = True
                except Outdated:
                    if is_restart:  # No write explains that, so the tables are not to be trusted.
                        self._reset()
                    is_restart = True
                except _Unindexed:
                    self._builder.build(self._tenant)
                    builds += 1
                except DamagedSegment as damage:
                    self._surveyor.discard(damage)
                    self._reset()
        finally:
            self._count_bytes()
            self._lock.release()

    def _count_bytes(self) -> None:
        self.nbytes = EMPTY_SHARD_BYTES + sum(table.nbytes for table in self._tables.values())

    def _attempt(self, read: Read[T], is_restart: bool, may_build: bool) -> T:
        """Only a restart keeps its snapshot, in which no row can go missing. A long one would hold up every purge."""
        with ExitStack() as moment:
            moment.enter_context(self._database.snapshot())
            if not self._is_level():
                is_behind_only = self._writes_since(_max_unindexed()) is not None
                self._catch_up(self._take_in_writes if is_behind_only else partial(self._load, may_build))
            if not is_restart:
                moment.close()
            self._hold_until = time.monotonic() + (HOLD_SECONDS_ON_RESTART if is_restart else HOLD_SECONDS)
            return within_deadline(partial(read, self._tables), self._give_way)

    def _give_way(self) -> None:
        if self._lock.has_waiters and time.monotonic() >= self._hold_until:
            catch_ups = self._catch_ups
            self._lock.release()
            self._lock.acquire()
            self._hold_until = time.monotonic() + HOLD_SECONDS
            if self._catch_ups != catch_ups:
                raise _Overtaken

    def _has_its_files(self) -> bool:
        return all(segment.file.is_unchanged for segment in self._mapped)

    def _is_level(self) -> bool:
        version = next(iter(self._database.query(VERSION_SQL, self._tenant)), NO_ROWS)
        return version == self._version and self._has_its_files()

    def _writes_since(self, limit: int) -> float | None:
        """The bytes of JSON that were written. None if more has happened than writes of up to `limit` rows."""
        with self._database.snapshot() as connection:
            (generation, count), (known, seen) = version_of(connection, self._tenant), self._version
            if generation != known or count < seen or not self._has_its_files():
                return None
            if listed(connection, lineage_of(generation)) != self._listed:
                return None
            rows, size = connection.execute(WRITTEN, (self._tenant, seen, count, limit + 1)).fetchone()
        return size if rows <= limit else None

    def _catch_up_on_loop(self) -> bool:
        """A few short rows take less time than the hop to a thread. The rows that they replace are tokenized too."""
        if any(table.tail.longest_json > MAX_JSON_ON_LOOP / 4 for table in self._tables.values()):
            return False
        with self._database.snapshot():
            size = self._writes_since(min(MAX_WRITES_ON_LOOP, _max_unindexed()))
            if is_little := size is not None and size <= MAX_JSON_ON_LOOP:
                self._catch_up(self._take_in_writes)
        return is_little

    def _catch_up(self, take_in: Callable[[], None]) -> None:
        self._catch_ups += 1
        try:
            take_in()
        except BaseException:
            self._reset()  # Tables that took in half of a change must not answer.
            raise
        finally:
            self._count_bytes()
        if any(len(table.tail) >= building.TAIL_ROWS for table in self._tables.values()):
            self._builder.schedule(self._tenant)

    def _put(self, rows: list[tuple]) -> None:
        for name in {row[0] for row in rows}:
            self._tables[name].put([row[1:] for row in rows if row[0] == name])

    def _take_in_writes(self) -> None:
        with self._database.snapshot() as connection:
            version = version_of(connection, self._tenant)
            since = (self._tenant, self._version[1], version[1])
            changed = connection.execute(f"SELECT {ROW} {CHANGED} ORDER BY change", since)
            while chunk := changed.fetchmany(CHUNK):
                self._put(chunk)
        self._version = version

    def _load(self, may_build: bool) -> None:
        """Only the tail is read again. The files that were open keep their columns."""
        self._reset()
        survey = self._surveyor.survey()
        if may_build and len(survey.unindexed) > _max_unindexed():
            raise _Unindexed
        for name in {segment.file.label.collection for segment in survey.segments}:
            self._tables[name] = Table([each for each in survey.segments if each.file.label.collection == name])
        for chunk in rows_with(self._database, self._tenant, survey.lineage, survey.unindexed, ROW):
            self._put(chunk)
        self._version, self._listed, self._mapped = survey.version, survey.listed, survey.segments
