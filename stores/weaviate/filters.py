"""A filter tree as Weaviate's. `True` stands for every row and `False` for none, which Weaviate cannot say."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any

from weaviate.proto.v1 import base_pb2

from ...model.collection import Collection, Property
from ...model.filters import CONTAINS, RANGES, And, Condition, Filter, GeoRange, Not, Operator, Or
from ...model.json_paths import TEXT, JsonPath, json_token
from ...model.tokens import pattern_tokens, value_tokens
from ..ranking.geometry import EARTH_RADIUS_METRES
from .json_index import NOT_NULL, exact_token, path_token, tokens_beyond
from .layout import ABSENT, as_number, axes_of, filtered_in, length_of, present_mark, stored_token

Filters = base_pb2.Filters
Where = Filters | bool

SPARE_DEGREES = 1e-4
COMPARISONS = {
    Operator.EQUAL: (Filters.OPERATOR_EQUAL, operator.eq),
    Operator.GREATER_THAN: (Filters.OPERATOR_GREATER_THAN, operator.gt),
    Operator.GREATER_THAN_EQUAL: (Filters.OPERATOR_GREATER_THAN_EQUAL, operator.ge),
    Operator.LESS_THAN: (Filters.OPERATOR_LESS_THAN, operator.lt),
    Operator.LESS_THAN_EQUAL: (Filters.OPERATOR_LESS_THAN_EQUAL, operator.le),
}


def _joined(operands: Iterable[Where], by: Any, neutral: bool) -> Where:
    kept = []
    for operand in operands:
        if not isinstance(operand, bool):
            kept.append(operand)
        elif operand is not neutral:
            return operand
    return Filters(operator=by, filters=kept) if len(kept) > 1 else kept[0] if kept else neutral


def every(operands: Iterable[Where]) -> Where:
    return _joined(operands, Filters.OPERATOR_AND, True)


def some(operands: Iterable[Where]) -> Where:
    return _joined(operands, Filters.OPERATOR_OR, False)


def negated(operand: Where) -> Where:
    return not operand if isinstance(operand, bool) else Filters(operator=Filters.OPERATOR_NOT, filters=[operand])


def _leaf(name: str, test: Any, **value: Any) -> Filters:
    return Filters(operator=test, target=base_pb2.FilterTarget(property="_id" if name == "id" else name), **value)


def compared(name: str, test: Operator, number: Any) -> Filters:
    return _leaf(name, COMPARISONS[test][0], value_number=as_number(number))


def having(name: str, tokens: Iterable[str]) -> Where:
    """The rows that have one of the tokens. No row has an empty one."""
    distinct = [token for token in dict.fromkeys(tokens) if token]
    if len(distinct) > 1:
        return _leaf(name, Filters.OPERATOR_CONTAINS_ANY, value_text_array=base_pb2.TextArray(values=distinct))
    return _leaf(name, Filters.OPERATOR_EQUAL, value_text=distinct[0]) if distinct else False


def box_around(property: Property, circle: GeoRange) -> Where:
    """Passes every point of the circle, and some more."""

    def between(axis: str, low: float, high: float) -> list[Where]:
        return [compared(axis, Operator.GREATER_THAN_EQUAL, low), compared(axis, Operator.LESS_THAN_EQUAL, high)]

    longitude, latitude = axes_of(property)
    reach = math.degrees(circle.metres / EARTH_RADIUS_METRES) + SPARE_DEGREES
    band = between(latitude, circle.latitude - reach, circle.latitude + reach)
    if abs(circle.latitude) + abs(reach) >= 90:
        return every(band)
    width = math.degrees(math.asin(math.sin(math.radians(reach)) / math.cos(math.radians(circle.latitude))))
    west, east = ((circle.longitude + side * width + 180) % 360 - 180 for side in (-1, 1))
    sides = between(longitude, west, east)
    return every([*band, every(sides) if west <= east else some(sides)])


def translated(collection: Collection, tree: Filter) -> Where:
    """Circles, members and ranges of JSON text have no translation: `Selection` looks up which rows they match."""
    match tree:
        case And(operands):
            return every(translated(collection, operand) for operand in operands)
        case Or(operands):
            return some(translated(collection, operand) for operand in operands)
        case Not(operand):
            return negated(translated(collection, operand))
        case Condition(JsonPath() as path, test, value):
            return _json(path, test, value if isinstance(value, tuple) else (value,))
        case Condition(str(name)):
            return _condition(collection.properties[name], tree)
    raise TypeError(f"{type(tree).__name__} needs a look-up")


def json_having(path: JsonPath, marks: Iterable[str]) -> Where:
    return having(path.property, (path_token(path.keys) + mark for mark in marks))


def _json(path: JsonPath, test: Operator, values: Sequence[Any]) -> Where:
    null, tokens = negated(json_having(path, [NOT_NULL])), [json_token(value) for value in values]
    if test is Operator.IS_NULL:
        return null if values[0] else json_having(path, [NOT_NULL])
    if test is Operator.LIKE:
        pattern = path_token(path.keys) + exact_token(TEXT + values[0])
        return _leaf(path.property, Filters.OPERATOR_LIKE, value_text=pattern)
    if test in RANGES:
        return json_having(path, tokens_beyond(test, tokens[0]))
    if test is Operator.CONTAINS_ALL:
        return every(json_having(path, [exact_token(token)]) for token in tokens)
    found = json_having(path, map(exact_token, tokens))
    if test in (Operator.EQUAL, Operator.CONTAINS_ANY):
        return found
    return every([negated(found), some([null, json_having(path, [tokens[0][0]])])])


def _null(property: Property) -> Where:
    if property.is_declared:
        return negated(having(ABSENT, [present_mark(property.name)]))
    return having(ABSENT, [property.name])


def _condition(property: Property, condition: Condition) -> Where:
    test, value = condition.operator, condition.value
    if test is Operator.IS_NULL:
        return _null(property) if value else negated(_null(property))
    values = value if isinstance(value, tuple) else (value,)
    if condition.on_length:
        return _length(property, test, values[0])
    return _text(property, test, values) if property.has_tokens else _number(property.name, test, values)


def _length(property: Property, test: Operator, length: Any) -> Where:
    if test is Operator.NOT_EQUAL:
        return negated(_length(property, Operator.EQUAL, length))
    empty = COMPARISONS[test][1](0, length) and _null(property)
    return some([compared(length_of(property.name), test, length), empty])


def _number(name: str, test: Operator, values: Sequence[Any]) -> Where:
    if test in COMPARISONS:
        return compared(name, test, values[0])
    equal = [compared(name, Operator.EQUAL, value) for value in values]
    if test is Operator.CONTAINS_ALL:
        return every(equal)
    return some(equal) if test is Operator.CONTAINS_ANY else negated(some(equal))


def _text(property: Property, test: Operator, values: Sequence[Any]) -> Where:
    name = filtered_in(property)
    if test is Operator.LIKE:
        patterns = (stored_token(property, each) for each in pattern_tokens(property, values[0]))
        return every(bool(each) and _leaf(name, Filters.OPERATOR_LIKE, value_text=each) for each in patterns)
    asked = (value_tokens(property, value) for value in values)
    phrases = [[stored_token(property, token) for token in tokens] for tokens in asked if tokens]
    tokens = list(dict.fromkeys(token for phrase in phrases for token in phrase))
    if test is Operator.NOT_EQUAL:
        return negated(having(name, tokens))
    if test in (Operator.EQUAL, Operator.CONTAINS_ALL):
        return every(having(name, [token]) for token in tokens)
    if test in CONTAINS:
        single = having(name, (phrase[0] for phrase in phrases if len(phrase) == 1))
        longer = (every(having(name, [token]) for token in phrase) for phrase in phrases if len(phrase) > 1)
        found = some([single, *longer])
        return found if test is Operator.CONTAINS_ANY else negated(found)
    return every(_bounded(property, test, token) for token in tokens)


def _bounded(property: Property, test: Operator, bound: str) -> Where:
    if bound:
        return _leaf(filtered_in(property), COMPARISONS[test][0], value_text=bound)
    return test in (Operator.GREATER_THAN, Operator.GREATER_THAN_EQUAL) and negated(_null(property))
