"""Weaviate's sort order: nulls first, text without regard to case, and lists element by element."""

from collections.abc import Sequence
from typing import Any

from ...model.collection import TEXT_TYPES, Collection, DataType
from ...model.json_paths import json_sort_key, type_at, value_at
from ...model.query import Sort
from ...model.times import parse_time
from ...model.tokens import element_token
from ..hits import Hit


def sort_key(type: DataType, value: Any) -> tuple[Any, ...]:
    if value is None or value == []:
        return ()
    if type is DataType.JSON:
        return json_sort_key(value)
    if isinstance(value, list | tuple):
        return tuple(each.lower() if type in TEXT_TYPES else element_token(type, each) for each in value)
    if type is DataType.DATE:
        return (parse_time(value),)
    if type is DataType.GEO:
        return (value["longitude"], value["latitude"])
    return (value.lower(),) if isinstance(value, str) else (value,)


def sorted_hits(collection: Collection, hits: Sequence[Hit], sort: Sequence[Sort]) -> list[Hit]:
    """Hits that are equal under every clause stay in the order given."""
    pairs = [(hit, hit.row()) for hit in hits]
    for clause in reversed(sort):
        type, path = type_at(collection, clause.path), clause.path
        pairs.sort(key=lambda pair: sort_key(type, value_at(pair[1], path)), reverse=clause.descending)
    return [hit for hit, _ in pairs]
