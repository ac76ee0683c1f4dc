"""The four reads of `MemoryIndex`, over tables."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ...fairness.checkpoints import checkpoint
from ...model.filters import And
from ...model.json_paths import JsonPath, PropertyPath
from ...model.query import Hybrid, Keyword, Sort
from ...model.rows import Vector
from ...policy.scope import Scope
from ..hits import Group, Hit
from ..ranking.bm25 import Occurrences, bm25_scores
from ..ranking.fusion import fuse, leg_depths, leg_distance
from ..ranking.geometry import distance_bound
from .columns import Mask, Slots, joined
from .grouping import groups, json_groups, summaries
from .matching import Matcher
from .postings import Postings
from .scan import Scan
from .sorting import first_rows
from .table import Tables


def _occurrences(parts: Sequence[tuple[int, Postings, Mask]], term: str) -> Occurrences | None:
    """`parts` has each segment's first slot, its postings and its visible rows."""
    checkpoint()
    found = [
        (among[0] + start if start else among[0], among[1], postings.lengths.take(among[0]))
        for start, postings, visible in parts
        if (among := postings.among(term, visible))
    ]
    if not found:
        return None
    rows, counts, lengths = map(joined, zip(*found, strict=True))
    return Occurrences(rows, counts, lengths)


class Reader:
    def __init__(self, tables: Tables, scope: Scope) -> None:
        self._table = tables.of(scope.collection)
        self._parts = [each for each in zip(self._table.starts, self._table.segments, strict=True) if len(each[1])]
        self._matcher = Matcher([segment for _, segment in self._parts] or self._table.segments, tables)
        self._scope = scope
        self._slot_of: dict[str, int] = {}  # Of the hits that have been ranked, and have no row yet.

    def _visible(self) -> Mask:
        if self._scope.collection.policy.members:  # Another table's changes would not clear the kept mask.
            return self._matcher.mask(self._scope.visible, self._table.live)
        # The clauses that do not move with the clock are the same from one request to the next.
        mask = self._matcher.kept_mask(And(tuple(each.filter for each in self._scope.clauses if not each.timed)))
        mask &= self._table.live
        for clause in self._scope.clauses:
            if clause.timed:
                mask &= self._matcher.mask(clause.filter)
        return mask

    def _matching(self) -> Mask:
        if self._scope.collection.policy.members:
            return self._matcher.mask(self._scope.filter, self._table.live)
        visible = self._visible()
        return visible if self._scope.where is None else visible & self._matcher.mask(self._scope.where)

    def select(self, limit: int, offset: int, sort: Sequence[Sort], vectors: bool) -> list[Hit]:
        slots = np.flatnonzero(self._matching())
        if not limit or len(slots) <= offset:
            return []
        slots = first_rows(self._table, slots, sort, offset + limit)[offset:]
        id_of = dict(zip((rising := np.sort(slots)).tolist(), self._table.ids(rising), strict=True))
        rows = zip(slots.tolist(), self._table.rows(slots.tolist(), vectors), strict=True)
        return [Hit(id_of[slot], row_json, vector=vector) for slot, (row_json, vector) in rows]

    def nearest(self, vector: Vector, limit: int, max_distance: float | None, vectors: bool) -> list[Hit]:
        return self._with_rows(self._nearest(vector, limit, max_distance), vectors)

    def keyword(self, keyword: Keyword, limit: int, vectors: bool) -> list[Hit]:
        return self._with_rows(self._keyword(keyword, limit), vectors)

    def hybrid(self, search: Hybrid, vector: Vector | None, limit: int, vectors: bool) -> list[Hit]:
        """Few of the legs' hits make the answer, and only their rows are read."""
        near, words = leg_depths(search, limit)
        by_meaning = self._nearest(vector, near, leg_distance(search)) if near and vector is not None else []
        by_keyword = self._keyword(search.keyword, words) if words else []
        return self._with_rows(fuse(by_meaning, by_keyword, search, limit), vectors)

    def _with_rows(self, ranked: list[Hit], vectors: bool) -> list[Hit]:
        stored = self._table.rows([self._slot_of[hit.id] for hit in ranked], vectors) if ranked else []
        return [
            Hit(hit.id, row_json, hit.score, hit.distance, vector, hit.explanation)
            for hit, (row_json, vector) in zip(ranked, stored, strict=True)
        ]

    def _nearest(self, vector: Vector, limit: int, max_distance: float | None) -> list[Hit]:
        parts = [(start, each.vectors(len(vector))) for start, each in self._parts if len(vector) in each.dimensions]
        if not limit or not parts:
            return []
        scan = Scan(parts, self._matching(), self._scope.collection.distance, vector, limit)
        slots, distances = scan.nearest(distance_bound(max_distance), self._table.vectors)
        return [Hit(id, b"", None, distance) for distance, id in self._lowest(slots, distances, limit)]

    def _keyword(self, keyword: Keyword, limit: int) -> list[Hit]:
        visible = self._visible()
        found: dict[str, dict[str, Occurrences]] = {}
        mean_lengths = {}
        for name in keyword.boosts:
            parts = [(start, each.postings(name), visible[start : start + len(each)]) for start, each in self._parts]
            if terms := {term: each for term in keyword.terms_in(name) if (each := _occurrences(parts, term))}:
                lengths = [postings.lengths * rows for _, postings, rows in parts]
                total, having = (sum(int(count(each)) for each in lengths) for count in (np.sum, np.count_nonzero))
                found[name], mean_lengths[name] = terms, total / having
        if not limit or not found:
            return []
        count = int(np.count_nonzero(visible))
        scores = bm25_scores(self._scope.collection, keyword, found, mean_lengths, count, len(visible))
        matched = scores > 0
        if self._scope.where is not None:
            matched &= self._matcher.mask(self._scope.where, matched)
        slots = np.flatnonzero(matched)
        return [Hit(id, b"", -negated) for negated, id in self._lowest(slots, -scores.take(slots), limit)]

    def _lowest(self, slots: Slots, values: NDArray[np.float32], limit: int) -> list[tuple[float, str]]:
        if len(slots) > limit:
            kept = values <= np.partition(values, limit - 1)[limit - 1]
            slots, values = slots[kept], values[kept]
        ids = self._table.ids(slots)
        self._slot_of.update(zip(ids, slots.tolist(), strict=True))
        return sorted(zip(values.tolist(), ids, strict=True))[:limit]

    def aggregate(self, statistics: Mapping[str, int], group_by: PropertyPath | None, limit: int) -> list[Group]:
        rows = self._matching()
        if group_by is None:
            return [Group(None, int(np.count_nonzero(rows)), summaries(self._table, rows, statistics))]
        if not rows.any():
            return []
        if isinstance(group_by, JsonPath):
            return json_groups(self._table, rows, statistics, group_by, limit)
        return groups(self._table, rows, statistics, group_by, limit)
