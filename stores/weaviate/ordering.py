"""Rows in the order of a sort, or of their distance from a vector.

Weaviate picks the candidates, and the last word on their order is ours. A hit may lack its row.
"""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from weaviate.proto.v1 import base_search_pb2

from ...model.collection import Collection, DataType, Distance
from ...model.filters import Condition, Operator, is_null
from ...model.json_paths import JsonPath, property_name
from ...model.query import Sort
from ...model.rows import Vector
from ..hits import Hit
from ..index import PAGE
from ..ranking.geometry import distance_bound, distances
from ..ranking.ordering import sorted_hits
from .connection import MAX_RESULTS
from .fetching import Fetcher
from .filters import negated, translated
from .layout import ORDER_KEY_LENGTH, ROW_JSON, axes_of, order_of, packed
from .selection import Result, Selection, SortBy, field, past_ties, to_hit, whole_if_few

# Weaviate can walk an index for a sort by one number, but then leaves out the rows that have none.
NEVER_NULL = frozenset({"position", "created_at", "updated_at"})
TIE_BREAKS = (Sort("position"), Sort("id"))
# Ids are mostly random, so a long list is likely to begin within the lowest 256th of them, or the lowest 16th.
LOW_IDS = ("01000000-0000-0000-0000-000000000000", "10000000-0000-0000-0000-000000000000")
ROUNDING = 1e-5  # how far Weaviate's 32-bit distances may lie from ours


async def first_in_order(fetcher: Fetcher, sort: Sequence[Sort], count: int, vectors: bool) -> list[Hit]:
    rows = fetcher.rows
    if inside_json := [clause.path for clause in sort if isinstance(clause.path, JsonPath)]:
        return await _by_json(fetcher, sort, inside_json[0], count)
    lead, *others = sort or [Sort("position")]
    if not others and lead.path in NEVER_NULL and (hits := await _by_number(rows, lead, count, vectors)) is not None:
        return hits
    for bound in LOW_IDS if lead == Sort("id") and fetcher.scope.where is None and count < PAGE else ():
        low = rows.narrowed(translated(rows.collection, Condition("id", Operator.LESS_THAN, bound)))
        if len(hits := await _by_keys(replace(fetcher, rows=low), sort, count, vectors)) == count:
            return hits
    return await _by_keys(fetcher, sort, count, vectors)


async def _by_keys(fetcher: Fetcher, sort: Sequence[Sort], count: int, vectors: bool) -> list[Hit]:
    """For this kind of sort, Weaviate reads every row that passes the filter."""
    rows, clauses = fetcher.rows, [*sort, *TIE_BREAKS]
    keys = [(key, clause.descending) for clause in clauses for key in _sort_keys(rows.collection, clause)]
    sort_by = [SortBy(path=[key], ascending=not descending) for key, descending in keys]
    returned = list(dict.fromkeys(key for key, _ in keys if key != "_id"))

    def undecided(one: Result, other: Result) -> bool:
        """Whether the two are alike as far as a key that was cut short."""
        for key in returned:
            if field(one, key) != field(other, key):
                return False
            if len(field(one, key).text_value) == ORDER_KEY_LENGTH:
                return True
        return False

    def ask(depth: int) -> Awaitable[Sequence[Result]]:
        whole = whole_if_few(depth)
        return rows.search(depth, [*whole, *returned], vectors and bool(whole), sort_by=sort_by)

    found = await past_ties(ask, count, undecided)
    if found is not None and all(field(result, ROW_JSON).text_value for result in found):
        return sorted_hits(rows.collection, [to_hit(result) for result in found], clauses)[:count]
    ids = await rows.ids() if found is None else [result.metadata.id for result in found]
    return await first_among(fetcher, ids, sort, count)


async def first_among(fetcher: Fetcher, ids: Iterable[str], sort: Sequence[Sort], count: int) -> list[Hit]:
    clauses = [*sort, *TIE_BREAKS]
    values = await fetcher.fetch(ids, only={property_name(clause.path) for clause in clauses})
    in_order = await asyncio.to_thread(sorted_hits, fetcher.rows.collection, [*values.values()], clauses)
    return [Hit(hit.id, "") for hit in in_order[:count]]


async def _by_json(fetcher: Fetcher, sort: Sequence[Sort], path: JsonPath, count: int) -> list[Hit]:
    """Weaviate cannot sort by a key, so each row that has a value there is a candidate. The others tie on it."""
    rows = fetcher.rows
    null, others = translated(rows.collection, is_null(path)), [clause for clause in sort if clause.path != path]
    with_value = await rows.narrowed(negated(null)).ids()
    without = await first_in_order(replace(fetcher, rows=rows.narrowed(null)), others, count, vectors=False)
    return await first_among(fetcher, [*with_value, *(hit.id for hit in without)], sort, count)


async def _by_number(rows: Selection, sort: Sort, count: int, vectors: bool) -> list[Hit] | None:
    """None if the last row is in a tie, which this kind of sort cannot break."""
    name = property_name(sort.path)
    sort_by, sign = [SortBy(path=[name], ascending=not sort.descending)], -1 if sort.descending else 1
    depth = min(count + 1, MAX_RESULTS)
    whole = whole_if_few(depth)
    found = await rows.search(depth, [*{*whole, name, "position"}], vectors and bool(whole), sort_by=sort_by)
    ranked = []
    for result in found:
        fields = result.properties.non_ref_props.fields
        ranked.append((sign * fields[name].number_value, fields["position"].number_value, to_hit(result)))
    ranked.sort(key=lambda each: (each[0], each[1], each[2].id))
    if len(ranked) == depth and (depth <= count or ranked[-2][0] == ranked[-1][0]):
        return None
    return [hit for _, _, hit in ranked[:count]]


def _sort_keys(collection: Collection, sort: Sort) -> Sequence[str]:
    name = property_name(sort.path)
    property = collection.properties[name]
    if property.type is DataType.GEO:
        return axes_of(property)
    return ["_id" if name == "id" else order_of(name) if property.has_tokens else name]


def near_vector(vector: Vector) -> base_search_pb2.NearVector:
    target = packed(vector)
    return base_search_pb2.NearVector(vectors=[target], targets=base_search_pb2.Targets(target_vectors=[target.name]))


async def nearest(
    rows: Selection, vector: Vector, limit: int, max_distance: float | None, vectors: bool, whole: bool
) -> list[Hit]:
    """The distances are measured again here, so that they and their ties are the embedded engine's to the last bit."""
    bound, near, metric = distance_bound(max_distance), near_vector(vector), rows.collection.distance

    def rounding(hit: Hit) -> float:
        return ROUNDING * (1 if metric is Distance.COSINE else max(abs(_distance(hit)), float(vector @ vector)))

    def measured(results: Sequence[Result]) -> list[Hit]:
        hits = [hit for hit in map(to_hit, results) if hit.vector is not None and len(hit.vector) == len(vector)]
        if hits:
            found = distances(metric, np.array([hit.vector for hit in hits]), vector)
            for hit, distance in zip(hits, found.tolist(), strict=True):
                hit.distance, hit.vector = distance, hit.vector if vectors else None
        return hits

    async def ask(depth: int) -> list[Hit]:
        hits = measured(await rows.search(depth, whole_if_few(depth) if whole else (), vectors=True, near_vector=near))
        return [hit for hit in hits if _distance(hit) <= float(bound) + rounding(hit)]

    found = await past_ties(ask, limit, lambda one, other: _distance(other) - _distance(one) <= rounding(one), spare=2)
    if found is None:
        found = await asyncio.to_thread(measured, await rows.all((), vectors=True))
    return sorted((hit for hit in found if _distance(hit) <= bound), key=lambda hit: (hit.distance, hit.id))[:limit]


def _distance(hit: Hit) -> float:
    return hit.distance or 0.0
