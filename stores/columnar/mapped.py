"""A segment whose columns are in a file. The file has neither JSON nor exact vectors: those are fetched as needed."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...fairness.checkpoints import checkpoint, require_thread
from ...model.collection import Property
from .columns import Mask, Scalars, Slots
from .kept_rows import Fetch, KeptRows
from .mapped_columns import MappedDictionaryColumn, MappedPostings
from .segment import CHUNK, Column, Form, Segment, empty_column
from .segment_file import SegmentFile
from .vectors import Vectors

CHANGES, IDS, VECTORS = "changes", "ids", "vectors:"
ID_LENGTH = 36
BYTES_A_FILE = 4 * 2**20  # A mapping keeps a file open, so the memory budget also limits those.


class Outdated(Exception):
    """The rows have changed since the read began, so it must start again."""


def column_key(form: Form, property: Property) -> str:
    """A column that was made for another definition of the property is not found."""
    return f"{form}:{property.name}:{property.type.name}:{property.tokenization}:{property.is_list}"


class MappedSegment(Segment):
    def __init__(self, file: SegmentFile, fetch: Fetch) -> None:
        super().__init__()
        self.file = file
        self.changes = file.arrays(CHANGES)["values"]
        """The number of the write that stored each row. No other row, and no other version of it, ever has the same."""
        self._fetch, self._kept = fetch, KeptRows(fetch, self.changes)
        self._live = np.zeros(len(self.changes), np.bool_)
        ids = file.arrays(IDS)
        self._ids, self._id_order = ids["values"], ids["order"]
        self._dimensions = [int(key.removeprefix(VECTORS)) for key in file.keys if key.startswith(VECTORS)]
        self._vectors: dict[int, Vectors] = {}
        self._gaps: list[int] = []

    def __len__(self) -> int:
        return len(self.changes)

    @property
    def live(self) -> Mask:
        return self._live

    def keep_only(self, live: Mask) -> None:
        self._live = live

    def kill(self, ids: Sequence[str]) -> None:
        slots = self.slots_of(ids)
        self._live[slots[slots >= 0]] = False

    @property
    def nbytes(self) -> int:
        rows = self.changes.nbytes + self._ids.nbytes + self._id_order.nbytes + self._live.nbytes + self._kept.nbytes
        return max(BYTES_A_FILE, super().nbytes + rows + sum(each.nbytes for each in self._vectors.values()))

    @property
    def dimensions(self) -> Sequence[int]:
        return self._dimensions

    def vectors(self, dimensions: int) -> Vectors:
        if dimensions not in self._vectors:
            require_thread()
            vectors = Vectors(dimensions)
            vectors.adopt(self.file.arrays(f"{VECTORS}{dimensions}"))
            self._vectors[dimensions] = vectors
        return self._vectors[dimensions]

    def ids(self, slots: Slots) -> list[str]:
        return [id.decode() for id in self._ids[slots].tolist()]

    def slots_of(self, ids: Sequence[str]) -> Slots:
        wanted = np.array([id if len(id) == ID_LENGTH and id.isascii() else "" for id in ids], self._ids.dtype)
        slots = self._id_order.take(np.searchsorted(self._ids, wanted, sorter=self._id_order), mode="clip")
        return np.where((self._ids[slots] == wanted) & self._live[slots], slots, -1)

    def rows(self, slots: Slots, documents: bool, vectors: bool) -> list[tuple[bytes, bytes | None]]:
        rows = []
        for start in range(0, len(slots), CHUNK):
            checkpoint()
            changes = self.changes[slots[start : start + CHUNK]].tolist()
            if len(found := self._kept.get(changes, documents, vectors)) < len(changes):
                raise Outdated
            rows += map(found.__getitem__, changes)
        return rows

    def _documents(self) -> Iterator[list[bytes]]:
        for start in range(0, len(self), CHUNK):
            changes = self.changes[start : start + CHUNK].tolist()
            found = self._fetch(changes, True, False)
            self._gaps += [slot for slot, change in enumerate(changes, start) if change not in found]
            yield [found[change][0] if change in found else b"" for change in changes]

    def _check_filled(self) -> None:
        # A row that was gone reads as empty. That is right for later reads, to which it is dead, so the column stays.
        gaps, self._gaps = self._gaps, []
        if self._live[gaps].any():
            raise Outdated

    def _new_column(self, form: Form, property: Property) -> Column:
        key, is_id = column_key(form, property), (form, property.name) == ("scalars", "id")
        if not is_id and key not in self.file.keys:
            return super()._new_column(form, property)
        arrays = {"values": self._ids, "present": np.ones(len(self), np.bool_)} if is_id else self.file.arrays(key)
        if isinstance(column := empty_column(form, property), Scalars):
            column.adopt(arrays)
            return column
        return MappedPostings(property, arrays) if form == "postings" else MappedDictionaryColumn(property, arrays)
