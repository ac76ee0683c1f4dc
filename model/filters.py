"""The filter tree. The caller's `where` and the policy's clauses are both made of it."""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from .collection import Collection, Members
from .json_paths import PropertyPath


class Operator(StrEnum):
    EQUAL = "Equal"
    NOT_EQUAL = "NotEqual"
    GREATER_THAN = "GreaterThan"
    GREATER_THAN_EQUAL = "GreaterThanEqual"
    LESS_THAN = "LessThan"
    LESS_THAN_EQUAL = "LessThanEqual"
    LIKE = "Like"
    IS_NULL = "IsNull"
    WITHIN_GEO_RANGE = "WithinGeoRange"
    CONTAINS_ANY = "ContainsAny"
    CONTAINS_ALL = "ContainsAll"
    CONTAINS_NONE = "ContainsNone"


CONTAINS = frozenset({Operator.CONTAINS_ANY, Operator.CONTAINS_ALL, Operator.CONTAINS_NONE})
RANGES = frozenset({Operator.GREATER_THAN, Operator.GREATER_THAN_EQUAL, Operator.LESS_THAN, Operator.LESS_THAN_EQUAL})
COMPARE: dict[Operator, Callable[[Any, Any], Any]] = {
    Operator.EQUAL: operator.eq,
    Operator.GREATER_THAN: operator.gt,
    Operator.GREATER_THAN_EQUAL: operator.ge,
    Operator.LESS_THAN: operator.lt,
    Operator.LESS_THAN_EQUAL: operator.le,
}


@dataclass(frozen=True, slots=True)
class GeoRange:
    latitude: float
    longitude: float
    metres: float


Scalar = str | int | float | bool | datetime


@dataclass(frozen=True, slots=True)
class Condition:
    """A test of one property, with Weaviate's meaning. A `Contains…` operator has a tuple of one or more values."""

    path: PropertyPath
    operator: Operator
    value: Scalar | tuple[Scalar, ...] | GeoRange
    on_length: bool = False


@dataclass(frozen=True, slots=True)
class And:
    """With no operands, it matches every row."""

    operands: tuple["Filter", ...]


@dataclass(frozen=True, slots=True)
class Or:
    """With no operands, it matches no row."""

    operands: tuple["Filter", ...]


@dataclass(frozen=True, slots=True)
class Not:
    operand: "Filter"


@dataclass(frozen=True, slots=True)
class AllMembers:
    """Matches a row if each of its members exists and passes `filter`."""

    members: Members
    filter: "Filter"


@dataclass(frozen=True, slots=True)
class Refers:
    """Matches a row that refers to an object of `target` which passes `filter`. No engine is given one."""

    path: str
    target: Collection
    filter: "Filter"


Filter = Condition | And | Or | Not | AllMembers | Refers


def all_of(*filters: Filter | None) -> Filter:
    given = tuple(each for each in filters if each is not None)
    return given[0] if len(given) == 1 else And(given)


def any_value(path: PropertyPath, values: Iterable[Scalar]) -> Filter:
    """Matches a row that has one of the values, and so no row if there are none."""
    distinct = tuple(dict.fromkeys(values))
    return Condition(path, Operator.CONTAINS_ANY, distinct) if distinct else Or(())


def is_null(path: PropertyPath, null: bool = True) -> Condition:
    return Condition(path, Operator.IS_NULL, null)


def conditions(tree: Filter | None) -> Iterator[Condition]:
    match tree:
        case Condition():
            yield tree
        case And(operands) | Or(operands):
            for operand in operands:
                yield from conditions(operand)
        case Not(operand) | AllMembers(_, operand):
            yield from conditions(operand)
