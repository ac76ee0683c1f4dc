"""When segment files are built, and by whom. Reads never depend on it: without a file, the rows are in the tail."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import structlog
from cachetools import LRUCache, TTLCache
from filelock import FileLock, Timeout

from ...model.errors import Unavailable
from ..classes import HasCatalog
from . import building
from .database import BUSY_SECONDS, Database
from .faults import explained
from .rows import lineage_of
from .segment_list import files_in, first_generation, listed, lock_file, locks_in, unlist
from .survey import Surveyor, version_of

CAN_MAP = os.name == "posix"  # Windows cannot remove a file that another process has mapped, and a purge must.
RETRY_SECONDS = 60
POLL_SECONDS = 0.02
TENANTS_TRACKED = 4096


class _Closed(Exception):
    """The process is ending. The files that are finished stay."""


class Builder:
    """One process at a time builds for a tenant. The system frees the lock of one that dies."""

    def __init__(self, database: Database, index: HasCatalog) -> None:
        self._database = database
        self._folder = database.path.parent
        self._index = index
        self._background = ThreadPoolExecutor(1, thread_name_prefix="remember-builder")
        self._mutex = threading.Lock()
        self._queued: set[str] = set()
        self._failed: TTLCache[str, bool] = TTLCache(TENANTS_TRACKED, RETRY_SECONDS)
        self._written: LRUCache[str, int] = LRUCache(TENANTS_TRACKED)
        self._is_closed = False

    def _check(self) -> None:
        if self._is_closed:
            raise _Closed

    def _lock(self, lineage: str) -> FileLock:
        return FileLock(lock_file(self._folder, lineage), mode=0o600, poll_interval=POLL_SECONDS)

    def _may_build(self, tenant: str) -> bool:
        return CAN_MAP and not self._is_closed and tenant not in self._failed

    def _wait_for(self, lock: FileLock, lineage: str) -> None:
        """For as long as whoever has it goes on making files."""
        files, end = None, 0.0
        while True:
            self._check()
            if files != (files := set(files_in(self._folder, lineage))):
                end = time.monotonic() + BUSY_SECONDS
            try:
                lock.acquire(timeout=10 * POLL_SECONDS)
                return
            except Timeout:
                if time.monotonic() > end:
                    raise

    def build(self, tenant: str, *, wait: bool = True) -> None:
        """Never raises. Without `wait`, it leaves the work to whoever is at it already."""
        with self._mutex:
            self._queued.discard(tenant)
            if not self._may_build(tenant):
                return
        try:
            with self._database.snapshot() as connection:
                lineage = lineage_of(version_of(connection, tenant)[0])
            if not lineage:
                return
            lock = self._lock(lineage)
            self._wait_for(lock, lineage) if wait else lock.acquire(timeout=0)
            try:
                build = building.Build(self._database, tenant, self._index.catalog, self._check)
                while build.step(lineage):
                    self._check()
            finally:
                lock.release()
        except Exception as error:
            if not self._is_closed and (wait or not isinstance(error, Timeout)):
                cause = error.message if isinstance(error, Unavailable) else getattr(error, "strerror", None)
                structlog.get_logger().warning("index not built", cause=cause or type(error).__name__)
                with self._mutex:
                    self._failed[tenant] = True

    def schedule(self, tenant: str) -> None:
        with self._mutex:
            if self._may_build(tenant) and tenant not in self._queued:
                self._queued.add(tenant)
                self._background.submit(self.build, tenant, wait=False)

    def _schedule_if_behind(self, tenant: str) -> None:
        if Surveyor(self._database, tenant).rows_in_no_file() >= building.TAIL_ROWS:
            self.schedule(tenant)

    def schedule_missing(self) -> None:
        """As after an upgrade or a restore, so that a tenant's first search need not wait for all of it."""
        for (tenant,) in self._database.query("SELECT owner FROM owners WHERE change >= ?", building.TAIL_ROWS):
            if self._may_build(tenant):
                self._background.submit(self._schedule_if_behind, tenant)

    def note_writes(self, tenant: str, rows: int) -> None:
        """So that a tenant who is written to and seldom searched has an index when the search comes."""
        self._written[tenant] = self._written.get(tenant, 0) + rows
        if self._written[tenant] >= building.TAIL_ROWS:
            del self._written[tenant]
            self.schedule(tenant)

    def _survey_folder(self) -> tuple[list[Path], dict[str, str], list[str]]:
        """The files that may have something of a removed row, each lineage's tenant, and what is listed for nobody."""
        files = files_in(self._folder)
        with self._database.snapshot() as connection:
            owners = dict(connection.execute("SELECT generation, owner FROM owners"))
            known = listed(connection)
        tenants = {lineage_of(generation): tenant for generation, tenant in owners.items()}
        stale = [file for file in files if known.get(file.name, first_generation(file.name)) not in owners]
        return stale, tenants, [name for name, generation in known.items() if lineage_of(generation) not in tenants]

    def _rewrite(self, tenant: str, lineage: str, names: set[str]) -> None:
        """Whoever has the lock clears such files before any other work."""
        build = building.Build(self._database, tenant, self._index.catalog, self._check)
        lock, end = self._lock(lineage), time.monotonic() + BUSY_SECONDS
        while time.monotonic() < end and not names.isdisjoint(file.name for file in self._survey_folder()[0]):
            with suppress(Timeout), lock.acquire(timeout=10 * POLL_SECONDS):
                if not build.step(lineage):
                    return

    def clear_removed(self) -> None:
        """Leaves nothing of a removed row in any segment file. One that cannot be rewritten is deleted."""
        with explained():
            stale, tenants, _ = self._survey_folder()
            names = {file.name for file in stale}
            for lineage in {lineage_of(first_generation(name)) for name in names} & tenants.keys():
                with suppress(Exception):
                    self._rewrite(tenants[lineage], lineage, names)
            locks = locks_in(self._folder)
            stale, tenants, orphans = self._survey_folder()
            for file in stale:
                if file.name in names:
                    file.unlink(missing_ok=True)
            for lineage in locks.keys() - tenants.keys():
                locks[lineage].unlink(missing_ok=True)
            if orphans:
                self._database.write_from_thread(partial(unlist, names=orphans))

    def close(self) -> None:
        with self._mutex:
            self._is_closed = True
        self._background.shutdown(cancel_futures=True)
