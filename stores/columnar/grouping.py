"""Counts and statistics of some of a table's rows."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...fairness.checkpoints import checkpoint
from ...model.base import Json
from ...model.collection import TEXT_TYPES, DataType
from ...model.filters import Condition, Operator
from ...model.json_paths import JsonPath
from ..hits import Group
from ..ranking.statistics import group_label, text_statistics, value_statistics
from .columns import Mask, Slots, joined
from .conditions import ConditionMatcher
from .segment import Segment
from .table import Table


def _occurrences(table: Table, name: str, slots: Slots, once_a_row: bool = False) -> Counter[Any]:
    totals: Counter[Any] = Counter()
    for segment, some in table.split(slots):
        totals.update(segment.coded(name).occurrences(some, once_a_row))
    return totals


def _values(table: Table, name: str, slots: Slots) -> NDArray[Any]:
    columns = [(segment.scalars(name), some) for segment, some in table.split(slots)]
    return joined([column.values[some[column.present[some]]] for column, some in columns])


def summaries(table: Table, rows: Mask, wanted: Mapping[str, int]) -> dict[str, Json]:
    found, slots = {}, np.flatnonzero(rows if wanted else ())
    for name, top in wanted.items():
        checkpoint()
        property = table.properties[name]
        if property.type in TEXT_TYPES:
            found[name] = text_statistics(_occurrences(table, name, slots).items(), top)
        elif property.is_list:
            found[name] = value_statistics(property.type, np.array([*_occurrences(table, name, slots).elements()]))
        else:
            found[name] = value_statistics(property.type, _values(table, name, slots))
    return found


def _largest(sizes: Mapping[Any, int], limit: int) -> list[tuple[Any, int]]:
    return sorted(sizes.items(), key=lambda pair: (-pair[1], pair[0]))[:limit]


def groups(table: Table, rows: Mask, statistics: Mapping[str, int], name: str, limit: int) -> list[Group]:
    property, slots = table.properties[name], np.flatnonzero(rows)
    if property.has_tokens:
        sizes = _occurrences(table, name, slots, once_a_row=True)
    else:
        values, counts = np.unique(_values(table, name, slots), return_counts=True)
        sizes = dict(zip(values.tolist(), counts.tolist(), strict=True))

    def members(segment: Segment, value: Any) -> Mask:
        if not property.has_tokens:
            return segment.scalars(name).present & (segment.scalars(name).values == value)
        if property.type is DataType.KEYWORD_LIST:
            return ConditionMatcher(segment).mask(Condition(name, Operator.EQUAL, value))
        return segment.coded(name).holding(value) if property.is_list else segment.coded(name).equal_to_any([value])

    def of_group(value: Any) -> dict[str, Json]:
        checkpoint()
        return summaries(table, rows & table.whole(lambda each: members(each, value)), statistics) if statistics else {}

    return [Group(group_label(property.type, value), count, of_group(value)) for value, count in _largest(sizes, limit)]


def json_groups(table: Table, rows: Mask, statistics: Mapping[str, int], path: JsonPath, limit: int) -> list[Group]:
    sizes: Counter[tuple[str, str]] = Counter()
    for segment, some in table.split(np.flatnonzero(rows)):
        sizes.update(segment.at_path(path).group_sizes(some))

    def of_group(token: str) -> dict[str, Json]:
        if not statistics:
            return {}
        return summaries(table, rows & table.whole(lambda each: each.at_path(path).with_any([token])), statistics)

    return [Group(label, count, of_group(token)) for (token, label), count in _largest(sizes, limit)]
