"""One tenant's rows of one collection, in memory. A row keeps its slot for good, and a column is built on first use."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import orjson
from cachetools import LRUCache

from ...fairness.checkpoints import require_thread
from ...model.collection import Collection, DataType, Property
from ...model.json_paths import MAX_JSON_PATHS, JsonPath
from ...model.rows import ACCESS_KEYS, Row, Vector
from ...model.times import parse_time, to_micros
from ..hits import Hit
from .columns import DictionaryColumn, Mask, Scalars
from .json_column import JsonColumn
from .postings import Postings
from .vectors import Vectors

Column = Scalars | DictionaryColumn | Postings
C = TypeVar("C", Scalars, DictionaryColumn, Postings)

BYTES_A_ROW = 220
CHUNK = 200  # Few enough that parsed rows are gone before the garbage collector has walked them often.
KEPT_MASKS = 8


class Table:
    def __init__(self) -> None:
        self.properties: dict[str, Property] = {}
        self.version = 0
        """That of the collection whose properties it has."""
        self.ids: list[str] = []
        self.slot_of: dict[str, int] = {}
        self.vectors: dict[int, Vectors] = {}
        """By their length. There are two during a `reindex`, and a change of a row must keep its vector then too."""
        self.masks: LRUCache[object, Mask] = LRUCache(KEPT_MASKS)
        """Masks that hold until the next change of a row."""
        self._rows_json: list[bytes] = []
        self._json_bytes = 0
        self._columns: dict[tuple[str, str], Any] = {}
        self._json_columns: LRUCache[JsonPath, JsonColumn] = LRUCache(MAX_JSON_PATHS)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def nbytes(self) -> int:
        columns = sum(column.nbytes for column in self._all_columns())
        vectors = sum(each.nbytes for each in self.vectors.values())
        return self._json_bytes + BYTES_A_ROW * len(self) + columns + vectors

    def _all_columns(self) -> list[Column]:
        return [*self._columns.values(), *self._json_columns.values()]

    def put(self, stored: Sequence[tuple[str, bytes, bytes | None]], expected_size: int) -> None:
        """Takes in new and changed rows, each as its id, document and vector."""
        self.masks.clear()
        slots, replaced = [], []
        for id, row_json, _ in stored:
            slot = self.slot_of.setdefault(id, len(self.ids))
            if slot == len(self.ids):
                self.ids.append(id)
                self._rows_json.append(b"")
            replaced.append(self._rows_json[slot])
            self._json_bytes += len(row_json) - len(self._rows_json[slot])
            self._rows_json[slot] = row_json
            slots.append(slot)
        self._put_vectors(slots, [vector for _, _, vector in stored], expected_size)
        if columns := self._all_columns():
            rows = [orjson.loads(row_json) for _, row_json, _ in stored]
            before = [orjson.loads(row_json) if row_json else None for row_json in replaced]
            for column in columns:
                _update(column, slots, rows, before)

    def _put_vectors(self, slots: list[int], blobs: list[bytes | None], expected_size: int) -> None:
        for dimensions in {len(blob) // 4 for blob in blobs if blob} - self.vectors.keys():
            self.vectors[dimensions] = Vectors(dimensions)
        for each in self.vectors.values():
            each.grow_to(max(len(self), expected_size))
            each.put(slots, blobs)
        if len(self.vectors) > 1:
            self.vectors = {dimensions: each for dimensions, each in self.vectors.items() if not each.is_empty}

    def _vector(self, slot: int) -> Vector | None:
        for each in self.vectors.values():
            if (vector := each.of(slot)) is not None:
                return vector
        return None

    def hit(self, slot: int, vectors: bool, score: float | None = None, distance: float | None = None) -> Hit:
        vector = self._vector(slot) if vectors else None
        return Hit(self.ids[slot], self._rows_json[slot], score, distance, vector)

    def _column(self, form: str, name: str, make: Callable[[], C]) -> C:
        if (column := self._columns.get((form, name))) is None:
            require_thread()
            column = make()
            self._fill(column, column.source)
            self._columns[form, name] = column
        return column

    def _fill(self, column: Column, key: str | None) -> None:
        """A document without the key reads as an empty row would, and most lack `deleted_at` and its like."""
        mark = b"" if key is None else orjson.dumps(key) + b":"
        for start in range(0, len(self), CHUNK):
            rows = [orjson.loads(each) if mark in each else {} for each in self._rows_json[start : start + CHUNK]]
            column.put(list(range(start, start + len(rows))), rows, [None] * len(rows))

    def at_path(self, path: JsonPath) -> JsonColumn:
        if (column := self._json_columns.get(path)) is None:
            require_thread()
            column = JsonColumn(self.properties[path.property], path)
            self._fill(column, (path.property, *path.keys)[-1])
            self._json_columns[path] = column
        return column

    def scalars(self, name: str) -> Scalars:
        def make() -> Scalars:
            type = self.properties[name].type
            if type is DataType.DATE:
                return Scalars(name, np.int64, lambda row: to_micros(parse_time(row[name])) if name in row else None)
            dtype = "S36" if name == "id" else np.int64 if type is DataType.INT else np.float64
            return Scalars(name, dtype, lambda row: row.get(name))

        return self._column("scalars", name, make)

    def lengths(self, name: str) -> Scalars:
        return self._column("lengths", name, lambda: Scalars(name, np.int64, lambda row: len(row.get(name, ""))))

    def degrees(self, name: str, axis: str) -> Scalars:
        return self._column(axis, name, lambda: Scalars(name, np.float64, lambda row: row.get(name, {}).get(axis)))

    def coded(self, name: str) -> DictionaryColumn:
        return self._column("coded", name, lambda: DictionaryColumn(self.properties[name]))

    def postings(self, name: str) -> Postings:
        return self._column("postings", name, lambda: Postings(self.properties[name]))


class Tables(dict[str, Table]):
    """By the names of their collections. A table takes in rows before it knows their properties."""

    def __missing__(self, name: str) -> Table:
        return self.setdefault(name, Table())

    def of(self, collection: Collection) -> Table:
        table = self[collection.name]
        if collection.version >= table.version:  # A later version has every property of an earlier one.
            table.properties, table.version = collection.properties, collection.version
        return table


def _update(column: Column, slots: list[int], rows: list[Row], before: list[Row | None]) -> None:
    def differs(row: Row, old: Row) -> bool:
        if isinstance(column, JsonColumn):  # To Python, true equals 1.
            return orjson.dumps(row.get(column.source)) != orjson.dumps(old.get(column.source))
        names = [column.source] if column.source else (row.keys() | old.keys()).difference(ACCESS_KEYS)
        return any(row.get(name) != old.get(name) for name in names)

    if changed := [i for i, old in enumerate(before) if old is None or differs(rows[i], old)]:
        column.put([slots[i] for i in changed], [rows[i] for i in changed], [before[i] for i in changed])
