"""A part of a table's rows, with columns of its own. A column that it does not have yet is built on first use."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
import orjson
from cachetools import LRUCache

from ...fairness.checkpoints import require_thread
from ...model.collection import DataType, Property
from ...model.json_paths import MAX_JSON_PATHS, JsonPath
from ...model.times import parse_time, to_micros
from .columns import DictionaryColumn, Mask, Scalars, Slots
from .json_column import JsonColumn
from .postings import Postings
from .vectors import Vectors

Column = Scalars | DictionaryColumn | Postings
Axis = Literal["latitude", "longitude"]
Form = Literal["scalars", "lengths", "coded", "postings"] | Axis

AXES: tuple[Axis, Axis] = ("latitude", "longitude")
CHUNK = 200  # Few enough that parsed rows are gone before the garbage collector has walked them often.
KEPT_MASKS = 8


def empty_column(form: Form, property: Property) -> Column:
    name, type = property.name, property.type
    if form == "coded":
        return DictionaryColumn(property)
    if form == "postings":
        return Postings(property)
    if form == "lengths":
        return Scalars(name, np.int64, lambda row: len(row.get(name, "")))
    if form in AXES:
        return Scalars(name, np.float64, lambda row: row.get(name, {}).get(form))
    if type is DataType.DATE:
        return Scalars(name, np.int64, lambda row: to_micros(parse_time(row[name])) if name in row else None)
    dtype = "S36" if name == "id" else np.int64 if type is DataType.INT else np.float64
    return Scalars(name, dtype, lambda row: row.get(name))


class Segment(ABC):
    """A row's number in it is its slot."""

    def __init__(self) -> None:
        self.properties: dict[str, Property] = {}
        self.masks: LRUCache[object, Mask] = LRUCache(KEPT_MASKS)
        """Masks that hold for as long as its columns stay as they are."""
        self._columns: dict[tuple[Form, str], Any] = {}
        self._json_columns: LRUCache[JsonPath, JsonColumn] = LRUCache(MAX_JSON_PATHS)

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def live(self) -> Mask:
        """The rows that have been neither replaced nor removed."""

    @property
    @abstractmethod
    def dimensions(self) -> Sequence[int]:
        """The lengths of its vectors. There are two during a `reindex`."""

    @abstractmethod
    def vectors(self, dimensions: int) -> Vectors: ...

    @abstractmethod
    def ids(self, slots: Slots) -> list[str]: ...

    @abstractmethod
    def slots_of(self, ids: Sequence[str]) -> Slots:
        """-1 for an id that no live row has."""

    @abstractmethod
    def rows(self, slots: Slots, documents: bool, vectors: bool) -> list[tuple[bytes, bytes | None]]:
        """The JSON and the vector of each of those live rows. What is not asked for may be left empty."""

    @abstractmethod
    def _documents(self) -> Iterator[list[bytes]]:
        """Every row's JSON in order, some at a time. That of a row that is not live may be empty."""

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self._all_columns()) + len(self) * len(self.masks)

    def _all_columns(self) -> list[Column]:
        return [*self._columns.values(), *self._json_columns.values()]

    def _fill(self, column: Column, key: str | None) -> None:
        """A document without the key reads as an empty row would, and most lack `deleted_at` and its like."""
        mark, start = b"{" if key is None else orjson.dumps(key) + b":", 0
        for documents in self._documents():
            rows = [orjson.loads(each) if mark in each else {} for each in documents]
            column.put(list(range(start, start + len(rows))), rows, [None] * len(rows))
            start += len(rows)

    def _check_filled(self) -> None:  # noqa: B027
        """Raises if the column that was just built will not do for the read in progress."""

    def _new_column(self, form: Form, property: Property) -> Column:
        column = empty_column(form, property)
        self._fill(column, column.source)
        return column

    def column(self, form: Form, name: str) -> Any:
        if (column := self._columns.get((form, name))) is None:
            require_thread()
            column = self._columns[form, name] = self._new_column(form, self.properties[name])
            self._check_filled()
        return column

    def at_path(self, path: JsonPath) -> JsonColumn:
        if (column := self._json_columns.get(path)) is None:
            require_thread()
            column = JsonColumn(self.properties[path.property], path)
            self._fill(column, (path.property, *path.keys)[-1])
            self._json_columns[path] = column
            self._check_filled()
        return column

    def scalars(self, name: str) -> Scalars:
        return self.column("scalars", name)

    def lengths(self, name: str) -> Scalars:
        return self.column("lengths", name)

    def degrees(self, name: str, axis: Axis) -> Scalars:
        return self.column(axis, name)

    def coded(self, name: str) -> DictionaryColumn:
        return self.column("coded", name)

    def postings(self, name: str) -> Postings:
        return self.column("postings", name)
