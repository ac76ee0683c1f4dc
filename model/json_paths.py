"""Paths into a JSON property, and the tokens by which both engines compare what they find there.

A token is a letter for a value's type, and then the value. Tokens of one type sort as their values do.
"""

import math
import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from .base import Json
from .collection import Collection, DataType
from .times import parse_time, to_micros

BOOLEAN, NUMBER, TIME, TEXT = "b", "n", "p", "t"  # in the order of a sort
MAX_JSON_PATHS = 64  # in one filter or sort. The embedded engine makes a column for each.
_STARTS_WITH_A_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, slots=True)
class JsonPath:
    """The keys that lead to a value inside a property. A list on the way stands for each of its items."""

    property: str
    keys: tuple[str, ...]


PropertyPath = str | JsonPath


def property_name(path: PropertyPath) -> str:
    return path.property if isinstance(path, JsonPath) else path


def path_parts(path: PropertyPath) -> list[str]:
    """As a query writes it."""
    return [path.property, *path.keys] if isinstance(path, JsonPath) else [path]


def type_at(collection: Collection, path: PropertyPath) -> DataType:
    return collection.properties[property_name(path)].type


def flattened(values: Iterable[Any]) -> Iterator[Any]:
    """Without nulls, and with each list's items in place of the list."""
    for value in values:
        if isinstance(value, list):
            yield from flattened(value)
        elif value is not None:
            yield value


def value_at(row: Json, path: PropertyPath) -> Any:
    """At a JSON path, this is always a list: of all that the path leads to."""
    if not isinstance(path, JsonPath):
        return row.get(path)
    items = [row]
    for key in (path.property, *path.keys):
        items = list(flattened(item.get(key) for item in items if isinstance(item, dict)))
    return items


def _digits(number: float) -> str:
    """Hexadecimal digits that sort as the numbers do. Three more keep apart the integers that share a float."""
    below = float(number)
    if below > number:
        below = math.nextafter(below, -math.inf)
    bits = int.from_bytes(struct.pack(">d", abs(below)))
    rest = number - int(below) if isinstance(number, int) else 0
    return f"{2**63 + (bits if below > 0 else -bits):016x}{rest:03x}".rstrip("0")


def json_token(value: str | float | datetime) -> str:
    if isinstance(value, str):
        return TEXT + value
    if isinstance(value, bool):
        return BOOLEAN + str(int(value))
    return TIME + _digits(to_micros(value)) if isinstance(value, datetime) else NUMBER + _digits(value)


def _time_token(item: Any) -> str | None:
    """JSON has no times, so a text in ISO 8601 is also the time that it spells."""
    if isinstance(item, str) and _STARTS_WITH_A_DATE.match(item):
        with suppress(ValueError):
            return json_token(parse_time(item))
    return None


def json_tokens(items: Iterable[Any]) -> list[str]:
    scalars = [item for item in items if not isinstance(item, dict)]
    return [*map(json_token, scalars), *filter(None, map(_time_token, scalars))]


def is_json_null(items: Iterable[Any]) -> bool:
    """As in Weaviate, what is empty counts as null."""
    return all(item in ("", {}) for item in items)


def json_sort_key(items: Iterable[Any]) -> tuple[str, ...]:
    scalars = (item for item in items if item != "" and not isinstance(item, dict))
    return tuple(_time_token(item) or json_token(item).lower() for item in scalars)


def json_groups(items: Iterable[Any]) -> dict[str, str]:
    """The label of each group that these items put a row in, by the group's token."""
    return {json_token(item): _label(item) for item in items if not isinstance(item, dict)}


def _label(item: str | float) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, bool):
        return "true" if item else "false"
    return str(int(item)) if item % 1 == 0 and abs(item) < 2**64 else repr(item)
