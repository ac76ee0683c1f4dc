"""The segment that is in memory and takes in writes. A small table has no other."""

from collections.abc import Iterator, Sequence

import numpy as np
import orjson

from ...model.rows import ACCESS_KEYS, Row
from .columns import Mask, Slots
from .json_column import JsonColumn
from .segment import CHUNK, Column, Segment
from .vectors import Vectors

StoredRow = tuple[str, bytes, bytes | None]
"""Its id, JSON and vector."""

BYTES_A_ROW = 300


class Tail(Segment):
    """A row keeps its slot when it is changed."""

    def __init__(self) -> None:
        super().__init__()
        self._ids: list[str] = []
        self._slot_of: dict[str, int] = {}
        self._rows: list[tuple[bytes, bytes | None]] = []
        self._vectors: dict[int, Vectors] = {}
        self.row_bytes = 0
        self.longest_json = 0

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def live(self) -> Mask:
        return np.ones(len(self), np.bool_)

    @property
    def nbytes(self) -> int:
        codes = sum(each.nbytes for each in self._vectors.values())
        return super().nbytes + self.row_bytes + BYTES_A_ROW * len(self) + codes

    @property
    def dimensions(self) -> Sequence[int]:
        return list(self._vectors)

    def vectors(self, dimensions: int) -> Vectors:
        return self._vectors[dimensions]

    def ids(self, slots: Slots) -> list[str]:
        return [self._ids[slot] for slot in slots.tolist()]

    def slots_of(self, ids: Sequence[str]) -> Slots:
        return np.array([self._slot_of.get(id, -1) for id in ids], np.intp)

    def rows(self, slots: Slots, documents: bool, vectors: bool) -> list[tuple[bytes, bytes | None]]:
        return [self._rows[slot] for slot in slots.tolist()]

    def _documents(self) -> Iterator[list[bytes]]:
        for start in range(0, len(self), CHUNK):
            yield [row_json for row_json, _ in self._rows[start : start + CHUNK]]

    def put(self, stored: Sequence[StoredRow]) -> None:
        """Takes in new and changed rows."""
        self.masks.clear()
        slots, replaced = [], []
        for id, row_json, vector in stored:
            slot = self._slot_of.setdefault(id, len(self))
            if slot == len(self):
                self._ids.append(id)
                self._rows.append((b"", None))
            (old_json, old_vector), self._rows[slot] = self._rows[slot], (row_json, vector)
            self.row_bytes += len(row_json) + len(vector or b"") - len(old_json) - len(old_vector or b"")
            self.longest_json = max(self.longest_json, len(row_json))
            replaced.append(old_json)
            slots.append(slot)
        self._put_vectors(slots, [vector for _, _, vector in stored])
        if columns := self._all_columns():
            rows = [orjson.loads(row_json) for _, row_json, _ in stored]
            before = [orjson.loads(row_json) if row_json else None for row_json in replaced]
            for column in columns:
                _update(column, slots, rows, before)

    def _put_vectors(self, slots: list[int], blobs: list[bytes | None]) -> None:
        for dimensions in {len(blob) // 4 for blob in blobs if blob} - self._vectors.keys():
            self._vectors[dimensions] = Vectors(dimensions)
        for each in self._vectors.values():
            each.grow_to(len(self))
            each.put(slots, blobs)
        if len(self._vectors) > 1:
            self._vectors = {dimensions: each for dimensions, each in self._vectors.items() if each["present"].any()}


def _update(column: Column, slots: list[int], rows: list[Row], before: list[Row | None]) -> None:
    def differs(row: Row, old: Row) -> bool:
        if isinstance(column, JsonColumn):  # To Python, true equals 1.
            return orjson.dumps(row.get(column.source)) != orjson.dumps(old.get(column.source))
        names = [column.source] if column.source else (row.keys() | old.keys()).difference(ACCESS_KEYS)
        return any(row.get(name) != old.get(name) for name in names)

    if not any(before):
        column.put(slots, rows, before)
    elif changed := [i for i, old in enumerate(before) if old is None or differs(rows[i], old)]:
        column.put([slots[i] for i in changed], [rows[i] for i in changed], [before[i] for i in changed])
