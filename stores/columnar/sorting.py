"""The first rows of a table in a sort order."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...fairness.checkpoints import checkpoint
from ...model.collection import DataType
from ...model.json_paths import JsonPath
from ...model.query import Sort
from .columns import DictionaryColumn, Keys, Scalars, Slots, joined
from .segment import Segment
from .table import Table


class _Key:
    """One column of the order, in every segment."""

    def __init__(self, table: Table, column: Callable[[Segment], Any], descending: bool) -> None:
        self._table = table
        self._column = column
        self._descending = descending
        sample: Scalars | DictionaryColumn = column(table.tail)
        self._is_coded = isinstance(sample, DictionaryColumn)
        self.is_rough = isinstance(sample, DictionaryColumn) or sample.values.dtype.kind == "S"

    def _directed(self, keys: Keys) -> Keys:
        checkpoint()
        return -keys if self._descending else keys

    def rough(self, slots: Slots) -> Keys:
        """Numbers that never contradict the order. If `is_rough`, they may tie where it does not."""
        return self._directed(joined([self._column(each).rough_keys(some) for each, some in self._table.split(slots)]))

    def exact(self, slots: Slots) -> Keys:
        if not self.is_rough:
            return self.rough(slots)
        columns = [(self._column(segment), some) for segment, some in self._table.split(slots)]
        if not self._is_coded:
            ids = joined([column.values[some] for column, some in columns])
            return self._directed(np.unique(ids, return_inverse=True)[1])
        parts = [column.sort_keys(some) for column, some in columns]
        rank_of = {key: rank for rank, key in enumerate(sorted({key for keys, _ in parts for key in keys}))}
        return self._directed(joined([np.array([rank_of[key] for key in keys], np.int64)[at] for keys, at in parts]))


def _columns(table: Table, sort: Sort) -> list[Callable[[Segment], Any]]:
    if isinstance(path := sort.path, JsonPath):
        return [lambda segment: segment.at_path(path)]
    property = table.properties[path]
    if property.type is DataType.GEO:
        return [lambda segment: segment.degrees(path, "longitude"), lambda segment: segment.degrees(path, "latitude")]
    if property.has_tokens and path != "id":
        return [lambda segment: segment.coded(path)]
    return [lambda segment: segment.scalars(path)]


def _contenders(order: Sequence[_Key], slots: Slots, wanted: int) -> Slots:
    """Few rows that include the first ones. Those that tie at the edge go on to the next key."""
    ahead = []
    for key in order:
        if len(slots) <= wanted:
            break
        keys = key.rough(slots)
        edge = np.partition(keys, wanted - 1)[wanted - 1]
        ahead.append(slots[keys < edge])
        slots, wanted = slots[keys == edge], wanted - len(ahead[-1])
        if key.is_rough:
            break
    return np.sort(np.concatenate([*ahead, slots]))


def first_rows(table: Table, slots: Slots, sort: Sequence[Sort], wanted: int) -> Slots:
    """The last resort is the id, since a row's slot depends on when hidden rows filled the tail."""
    clauses = (*sort, Sort("position"))
    order = [_Key(table, column, each.descending) for each in clauses for column in _columns(table, each)]
    slots = _contenders(order, slots, wanted)
    keys = [key.exact(slots) for key in reversed(order)]
    if len(np.unique(keys[0])) < len(slots):
        keys.insert(0, np.argsort(np.argsort(table.ids(slots))))
    return slots[np.lexsort(keys)[:wanted]]
