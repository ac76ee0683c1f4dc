"""The four reads of `MemoryIndex`, over tables in memory."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ...fairness.checkpoints import checkpoint
from ...model.base import Json
from ...model.collection import TEXT_TYPES, DataType
from ...model.filters import And, Condition, Operator
from ...model.json_paths import JsonPath, PropertyPath
from ...model.query import Keyword, Sort
from ...model.rows import Vector
from ...policy.scope import Scope
from ..hits import Group, Hit
from ..ranking.bm25 import Occurrences, bm25_scores
from ..ranking.geometry import distance_bound
from ..ranking.statistics import group_label, text_statistics, value_statistics
from .columns import DictionaryColumn, Mask, Scalars, Slots
from .matching import Matcher
from .table import Tables


class Reader:
    def __init__(self, tables: Tables, scope: Scope) -> None:
        self._table = tables.of(scope.collection)
        self._matcher = Matcher(self._table, tables)
        self._scope = scope

    def _visible(self) -> Mask:
        if self._scope.collection.policy.members:  # Another table's changes would not clear the kept mask.
            return self._matcher.mask(self._scope.visible)
        # The clauses that do not move with the clock are the same from one request to the next.
        steady = tuple(clause.filter for clause in self._scope.clauses if not clause.timed)
        if (mask := self._table.masks.get(steady)) is None:
            mask = self._table.masks[steady] = self._matcher.mask(And(steady))
        for clause in self._scope.clauses:
            if clause.timed:
                mask = mask & self._matcher.mask(clause.filter)
        return mask

    def _matching(self) -> Mask:
        if self._scope.collection.policy.members:
            return self._matcher.mask(self._scope.filter)
        visible = self._visible()
        return visible if self._scope.where is None else visible & self._matcher.mask(self._scope.where)

    def select(self, limit: int, offset: int, sort: Sequence[Sort], vectors: bool) -> list[Hit]:
        slots = np.flatnonzero(self._matching())
        if not limit or len(slots) <= offset:
            return []
        order = [(column, each.descending) for each in (*sort, Sort("position")) for column in self._sort_columns(each)]
        end = offset + limit
        if len(slots) > end:
            first, descending = order[0]
            keys = -first.rough_keys(slots) if descending else first.rough_keys(slots)
            slots = slots[keys <= np.partition(keys, end - 1)[end - 1]]
        keys = []
        for column, descending in reversed(order):
            checkpoint()
            keys.append(-column.keys(slots) if descending else column.keys(slots))
        return [self._table.hit(slot, vectors) for slot in slots[np.lexsort(keys)[offset:end]].tolist()]

    def _sort_columns(self, sort: Sort) -> list[Scalars | DictionaryColumn]:
        if isinstance(sort.path, JsonPath):
            return [self._table.at_path(sort.path)]
        property = self._table.properties[sort.path]
        if property.type is DataType.GEO:
            return [self._table.degrees(sort.path, axis) for axis in ("longitude", "latitude")]
        if property.has_tokens and sort.path != "id":
            return [self._table.coded(sort.path)]
        return [self._table.scalars(sort.path)]

    def nearest(self, vector: Vector, limit: int, max_distance: float | None, vectors: bool) -> list[Hit]:
        stored = self._table.vectors.get(len(vector))
        if not limit or not stored:
            return []
        bound = distance_bound(max_distance)
        slots, distances = stored.candidates(self._scope.collection.distance, self._matching(), vector, limit, bound)
        close = distances <= bound
        ranked = self._lowest(slots[close], distances[close], limit)
        return [self._table.hit(slot, vectors, None, distance) for distance, _, slot in ranked]

    def keyword(self, keyword: Keyword, limit: int, vectors: bool) -> list[Hit]:
        visible = self._visible()
        found: dict[str, dict[str, Occurrences]] = {}
        mean_lengths = {}
        for name in keyword.boosts:
            postings = self._table.postings(name)
            for term in filter(postings.of_token.__contains__, keyword.terms_in(name)):
                checkpoint()
                slots, counts = postings.among(term, visible)
                if len(slots):
                    found.setdefault(name, {})[term] = Occurrences(slots, counts, postings.lengths.take(slots))
            if name in found:
                lengths = postings.lengths * visible
                mean_lengths[name] = int(lengths.sum()) / np.count_nonzero(lengths)
        if not limit or not found:
            return []
        count = int(np.count_nonzero(visible))
        scores = bm25_scores(self._scope.collection, keyword, found, mean_lengths, count, len(visible))
        matched = scores > 0
        if self._scope.where is not None:
            matched &= self._matcher.mask(self._scope.where, matched)
        slots = np.flatnonzero(matched)
        ranked = self._lowest(slots, -scores.take(slots), limit)
        return [self._table.hit(slot, vectors, score=-negated) for negated, _, slot in ranked]

    def _lowest(self, slots: Slots, values: NDArray[np.float32], limit: int) -> list[tuple[float, str, int]]:
        if len(slots) > limit:
            kept = values <= np.partition(values, limit - 1)[limit - 1]
            slots, values = slots[kept], values[kept]
        places = slots.tolist()
        return sorted(zip(values.tolist(), map(self._table.ids.__getitem__, places), places, strict=True))[:limit]

    def aggregate(self, statistics: Mapping[str, int], group_by: PropertyPath | None, limit: int) -> list[Group]:
        rows = self._matching()
        slots = np.flatnonzero(rows)
        if group_by is None:
            return [Group(None, len(slots), self._statistics(slots, statistics))]
        if not len(slots):
            return []
        if isinstance(group_by, JsonPath):
            return self._json_groups(rows, statistics, group_by, limit)
        type, is_list = (property := self._table.properties[group_by]).type, property.is_list
        if property.has_tokens:
            column = self._table.coded(group_by)
            sizes = column.occurrences(slots, once_a_row=True).items()
        else:
            column = self._table.scalars(group_by)
            values, counts = np.unique(column.values[rows & column.present], return_counts=True)
            sizes = zip(values.tolist(), counts.tolist(), strict=True)

        def members(value: str | float) -> Slots:
            checkpoint()
            if isinstance(column, Scalars):
                return np.flatnonzero(rows & column.present & (column.values == value))
            if type is DataType.KEYWORD_LIST:
                return np.flatnonzero(rows & self._matcher.mask(Condition(group_by, Operator.EQUAL, value)))
            return np.flatnonzero(rows & (column.holding(value) if is_list else column.having([column.code_of[value]])))

        return [
            Group(group_label(type, value), count, self._statistics(members(value), statistics) if statistics else {})
            for value, count in sorted(sizes, key=lambda pair: (-pair[1], pair[0]))[:limit]
        ]

    def _json_groups(self, rows: Mask, statistics: Mapping[str, int], path: JsonPath, limit: int) -> list[Group]:
        column = self._table.at_path(path)
        sizes = sorted(column.group_sizes(np.flatnonzero(rows)).items(), key=lambda pair: (-pair[1], pair[0]))

        def summaries(token: str) -> dict[str, Json]:
            checkpoint()
            return self._statistics(np.flatnonzero(rows & column.with_any([token])), statistics) if statistics else {}

        return [Group(label, count, summaries(token)) for (token, label), count in sizes[:limit]]

    def _statistics(self, slots: Slots, wanted: Mapping[str, int]) -> dict[str, Json]:
        summaries = {}
        for name, top in wanted.items():
            checkpoint()
            type = self._table.properties[name].type
            if type in TEXT_TYPES:
                column = self._table.coded(name)
                summaries[name] = text_statistics(column.occurrences(slots).items(), top)
            elif self._table.properties[name].is_list:
                counts = self._table.coded(name).occurrences(slots)
                summaries[name] = value_statistics(type, np.array([*counts.elements()]))
            else:
                column = self._table.scalars(name)
                summaries[name] = value_statistics(type, column.values[slots[column.present[slots]]])
        return summaries
