"""Brings one tenant's segment files up to date, one file at a time. Whoever does so holds that tenant's lock.

A file is synced before SQLite lists it, and those that it replaces go after that. So a kill leaves at worst a file that
is not listed, which the next build removes.
"""

import errno
import os
import shutil
import time
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby

import numpy as np

from ...model.collection import Catalog, Collection
from ..columnar.mapped import MappedSegment, Outdated
from ..columnar.merging import merged_columns, stored_columns
from ..columnar.segment import Segment
from ..columnar.segment_file import DamagedSegment, Label, write_segment
from ..columnar.tail import Tail
from .database import SCARCE_BYTES, Database
from .recipe import RECIPE
from .segment_list import files_in, new_name, replace_list
from .survey import VERSION_SQL, Changes, Survey, Surveyor, rows_with

TAIL_ROWS = 2000
"""So many rows of a collection that are in no file get one."""
PIECE_ROWS, PIECE_BYTES = 16_000, 48 * 2**20  # What is tokenized in memory at a time.
MAX_FILE_ROWS, MAX_FILE_BYTES = 2**16, 256 * 2**20  # A slot then takes two bytes, and no merge takes long.
LONG_ROW_BYTES = 2**16
MERGE_RATIO = 4
MAX_DEAD_SHARE = 1 / 3
MAX_LOSSES = 3


def _live_share(segment: MappedSegment) -> float:
    return np.count_nonzero(segment.live) / len(segment)


def _live_bytes(segment: MappedSegment) -> float:
    return segment.file.size * _live_share(segment)


def _worth_merging(segments: Sequence[MappedSegment], collection: Collection) -> list[MappedSegment]:
    """The smallest ones, as far as the last is not much larger than the others together. So a row seldom moves."""
    rising = sorted(segments, key=_live_bytes)
    sizes, rows = list(map(_live_bytes, rising)), [np.count_nonzero(each.live) for each in rising]
    for count in range(len(rising), 1, -1):
        fits = sum(sizes[:count]) <= MAX_FILE_BYTES and sum(rows[:count]) <= MAX_FILE_ROWS
        if fits and sizes[count - 1] <= MERGE_RATIO * sum(sizes[: count - 1]):
            return rising[:count]
    return [
        each
        for each in rising
        if _live_share(each) < 1 - MAX_DEAD_SHARE or each.file.label.version < collection.version
    ][:1]


class Build:
    """`check` is called often, and may raise to end the work."""

    def __init__(self, database: Database, tenant: str, catalog: Catalog, check: Callable[[], None]) -> None:
        self._database = database
        self._folder = database.path.parent
        self._tenant = tenant
        self._collections = catalog.by_name
        self._check = check
        self._surveyor = Surveyor(database, tenant)
        self._written: set[str] = set()
        self._losses = 0

    def step(self, lineage: str) -> bool:
        """False once nothing is left to do."""
        survey = self._surveyor.survey()
        if survey.lineage != lineage:
            return False
        self._remove_all_but(lineage, survey.listed)
        lost = survey.listed.keys() - {each.file.path.name for each in survey.segments}
        self._losses += len(lost & self._written)
        if self._losses > MAX_LOSSES:
            raise OSError(errno.EIO, "The files cannot be read back")
        try:
            with suppress(Outdated):
                return self._clear(survey) or self._extend(survey) or self._merge(survey)
        except DamagedSegment as damage:
            self._surveyor.discard(damage)
        return True

    def _remove_all_but(self, lineage: str, names: Container[str]) -> None:
        for file in files_in(self._folder, lineage):
            if file.name not in names:
                file.unlink(missing_ok=True)

    def _clear(self, survey: Survey) -> bool:
        """After a removal, no file may keep a dead row: it may be any earlier version of the removed one."""
        if len(survey.segments) < len(survey.listed):
            return self._publish(survey)
        for segment in survey.segments:
            is_stale = survey.listed[segment.file.path.name] != survey.generation
            collection = self._collections.get(segment.file.label.collection)
            if not segment.live.any() or (is_stale and not segment.live.all() and not collection):
                return self._publish(survey, [segment])
            if is_stale and collection and not segment.live.all():
                return self._write(survey, collection, [segment], [segment.changes])
        return any(each != survey.generation for each in survey.listed.values()) and self._publish(survey)

    def _rows(self, survey: Survey, changes: Changes, columns: str) -> Iterator[list[tuple]]:
        for chunk in rows_with(self._database, self._tenant, survey.lineage, changes, columns):
            self._check()
            yield chunk

    def _paced(self, chunks: Iterator[list[tuple]]) -> Iterator[list[tuple]]:
        """Each step in tokenizing a long row holds up every other thread, so as long a rest follows such a row."""
        for chunk in chunks:
            for is_long, rows in groupby(chunk, lambda row: len(row[2]) > LONG_ROW_BYTES):
                for part in ([row] for row in rows) if is_long else [list(rows)]:
                    began = time.thread_time()
                    yield part
                    if is_long:
                        self._check()
                        time.sleep(time.thread_time() - began)

    def _extend(self, survey: Survey) -> bool:
        waiting: dict[str, list[int]] = {name: [] for name in self._collections}
        for chunk in self._rows(survey, survey.unindexed, "kind, change") if len(survey.unindexed) >= TAIL_ROWS else ():
            for name, change in chunk:
                waiting.get(name, []).append(change)
            if max(map(len, waiting.values())) >= PIECE_ROWS + TAIL_ROWS:
                break
        name, changes = max(waiting.items(), key=lambda pair: len(pair[1]))
        if len(changes) < TAIL_ROWS:
            return False
        # A rest that is too small for a file of its own goes along.
        changes = changes if len(changes) < PIECE_ROWS + TAIL_ROWS else changes[:PIECE_ROWS]
        piece, collection, taken = Tail(), self._collections[name], []
        piece.properties = collection.properties
        piece.scalars("id")  # While it is empty, so that each row is parsed only once.
        for form, property in stored_columns(collection):
            piece.column(form, property.name)
        for part in self._paced(self._rows(survey, np.array(changes), "change, id, document, vector")):
            piece.put([row[1:] for row in part])
            taken += [row[0] for row in part]
            if piece.row_bytes > PIECE_BYTES:
                break
        return not taken or self._write(survey, collection, [piece], [np.array(taken, np.int64)])

    def _merge(self, survey: Survey) -> bool:
        for name, collection in self._collections.items():
            own = [each for each in survey.segments if each.file.label.collection == name]
            if merging := _worth_merging(own, collection):
                return self._write(survey, collection, merging, [each.changes for each in merging])
        return False

    def _write(self, survey: Survey, collection: Collection, parts: Sequence[Segment], changes: list[Changes]) -> bool:
        replaced = [each for each in parts if isinstance(each, MappedSegment)]
        size = sum(each.file.size for each in replaced) or parts[0].nbytes
        if shutil.disk_usage(self._folder).free < size + SCARCE_BYTES:
            raise OSError(errno.ENOSPC, "The last of the disk is left to the store")
        path = self._folder / new_name(survey.generation)
        self._written.add(path.name)
        try:
            with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                # A purge that comes after this look finds the file. One that came before it could not.
                if [row[0] for row in self._database.query(VERSION_SQL, self._tenant)] != [survey.generation]:
                    raise Outdated
                columns = (self._check() or each for each in merged_columns(collection, parts, changes))
                write_segment(file, Label(path.name, RECIPE, collection.name, collection.version), columns)
            return self._publish(survey, replaced, path.name)
        except BaseException:
            path.unlink(missing_ok=True)
            raise

    def _publish(self, survey: Survey, leaving: Sequence[MappedSegment] = (), *new: str) -> bool:
        """A file without dead rows has nothing of a removed one, so it is as good as new."""
        files = dict.fromkeys(new, survey.generation)
        for segment in survey.segments:
            if segment not in leaving:
                name = segment.file.path.name
                files[name] = survey.generation if segment.live.all() else survey.listed[name]
        is_listed = self._database.write_from_thread(partial(replace_list, self._tenant, survey.lineage, files))
        self._remove_all_but(survey.lineage, files if is_listed else ())
        return is_listed
