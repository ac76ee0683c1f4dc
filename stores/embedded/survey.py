"""Holds a tenant's segment files against SQLite, which alone says what rows there are.

Each write gives its row a new change number. A row in a file is live if SQLite still has its number, and a number that
no file has is read from SQLite. So any set of intact files gives the same answers, and so does none.
"""

import errno
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
import orjson
from numpy.typing import NDArray

from ..columnar.mapped import MappedSegment
from ..columnar.segment import CHUNK
from ..columnar.segment_file import DamagedSegment, SegmentFile
from .database import Database
from .recipe import RECIPE
from .rows import lineage_of
from .segment_list import listed

Changes = NDArray[np.int64]
Version = tuple[str, int]
"""A tenant's generation, and its count of changes."""

NO_ROWS: Version = ("", 0)
VERSION_SQL = "SELECT generation, change FROM owners WHERE owner = ?"
CHANGES = "SELECT group_concat(change) FROM rows WHERE owner = ? AND change <= ?"
ROW_COUNT = "SELECT count(*) FROM rows WHERE owner = ? AND change <= ?"
WITH_CHANGES = """FROM (SELECT value FROM json_each(?2)) CROSS JOIN rows INDEXED BY rows_by_change
    WHERE owner = ?1 AND change = value
    AND (SELECT generation FROM owners WHERE owner = ?1) LIKE ?3 || '%'"""


@dataclass(frozen=True, slots=True)
class Survey:
    version: Version
    listed: dict[str, str]
    segments: list[MappedSegment]
    """Those of the listed files that are there and intact."""
    unindexed: Changes

    @property
    def generation(self) -> str:
        return self.version[0]

    @property
    def lineage(self) -> str:
        return lineage_of(self.generation)


def version_of(connection: sqlite3.Connection, tenant: str) -> Version:
    return connection.execute(VERSION_SQL, (tenant,)).fetchone() or NO_ROWS


def rows_with(database: Database, tenant: str, lineage: str, changes: Changes, columns: str) -> Iterator[list[tuple]]:
    """Some at a time, and without those that have been changed or removed."""
    for start in range(0, len(changes), CHUNK):
        wanted = orjson.dumps(changes[start : start + CHUNK].tolist()).decode()
        yield database.query(f"SELECT {columns} {WITH_CHANGES}", tenant, wanted, lineage)


def _fetch(
    database: Database, tenant: str, lineage: str, changes: list[int], documents: bool, vectors: bool
) -> dict[int, tuple[bytes, bytes | None]]:
    sql = f"""SELECT change, {"document" if documents else "x''"}, {"vector" if vectors else "NULL"} {WITH_CHANGES}"""
    found = database.query(sql, tenant, orjson.dumps(changes).decode(), lineage)
    return {change: (document, vector) for change, document, vector in found}


class Surveyor:
    """It keeps the segments open from one survey to the next, and updates which of their rows are live."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._database = database
        self._tenant = tenant
        self._open: dict[str, MappedSegment] = {}
        self._damaged: set[str] = set()

    def discard(self, damage: DamagedSegment) -> None:
        """Whoever builds next finds the file missing. On a read-only disk it stays, and is passed over."""
        self._damaged.add(damage.path.name)
        with suppress(OSError):
            damage.path.unlink()

    def _segment(self, name: str, lineage: str) -> MappedSegment | None:
        if name in self._damaged:
            return None
        if (known := self._open.get(name)) and known.file.is_unchanged:
            return known
        try:
            file = SegmentFile(self._database.path.with_name(name), RECIPE)
            return MappedSegment(file, partial(_fetch, self._database, self._tenant, lineage))
        except DamagedSegment as damage:
            self.discard(damage)
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):  # That says nothing against the file.
                raise
        return None

    def rows_in_no_file(self) -> int:
        """At least so many. It is much quicker than a survey."""
        with self._database.snapshot() as connection:
            generation, count = version_of(connection, self._tenant)
            lineage = lineage_of(generation)
            segments = (self._segment(name, lineage) for name in (listed(connection, lineage) if lineage else ()))
            return connection.execute(ROW_COUNT, (self._tenant, count)).fetchone()[0] - sum(
                map(len, filter(None, segments))
            )

    def survey(self) -> Survey:
        with self._database.snapshot() as connection:
            version = version_of(connection, self._tenant)
            lineage = lineage_of(version[0])
            names = listed(connection, lineage) if lineage else {}
            self._open = {name: segment for name in names if (segment := self._segment(name, lineage))}
            [text] = connection.execute(CHANGES, (self._tenant, version[1])).fetchone()
        segments = list(self._open.values())
        changes = np.sort(np.fromstring(text or "", np.int64, sep=","), kind="stable")
        return Survey(version, names, segments, _mark_live(segments, changes))


def _mark_live(segments: Sequence[MappedSegment], changes: Changes) -> Changes:
    """Gives the changes that no segment has."""
    padded, unindexed = np.append(changes, -1), np.ones(len(changes) + 1, np.bool_)
    for segment in segments:
        places = np.searchsorted(changes, segment.changes)
        live = (padded[places] == segment.changes) & unindexed[places]
        segment.keep_only(live)
        unindexed[places[live]] = False
    return changes[unindexed[:-1]]
