"""From Weaviate's `where` and `sort` to the filter tree, refusing what Weaviate refuses."""

import math
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from ...model.base import Json
from ...model.classes.beacons import object_id
from ...model.classes.declared import DeclaredClass
from ...model.classes.values import RFC_3339
from ...model.collection import Collection, DataType, Property
from ...model.errors import BadInput, quoted
from ...model.filters import (
    CONTAINS,
    RANGES,
    And,
    Condition,
    Filter,
    GeoRange,
    Not,
    Operator,
    Or,
    Refers,
    Scalar,
    conditions,
)
from ...model.json_paths import JsonPath, PropertyPath
from ...model.query import Sort
from ...model.times import from_micros, parse_time
from ...model.tokens import pattern_tokens, value_tokens
from ..rules.max_argument_size import MAX_VALUE_LENGTH
from .declared import kind_of, require_indexed
from .paths import HALF_A_CHARACTER, items, parse_path, parse_value_path, require_few_json_paths, with_a_key

VALUE_FIELDS = {
    DataType.TEXT: "valueText",
    DataType.KEYWORD: "valueText",
    DataType.KEYWORD_LIST: "valueText",
    DataType.NUMBER: "valueNumber",
    DataType.INT: "valueInt",
    DataType.BOOLEAN: "valueBoolean",
    DataType.DATE: "valueDate",
    DataType.GEO: "valueGeoRange",
}
JSON_VALUE_FIELDS = ["valueText", "valueNumber", "valueInt", "valueBoolean", "valueDate"]
LENGTH = re.compile(r"len\((.*)\)")
MAX_PATTERN_LENGTH = 256
MAX_HOPS = 5


def parse_sort(collection: Collection, clauses: Sequence[Json | None] | None) -> tuple[Sort, ...]:
    keys: dict[PropertyPath, Sort] = {}
    for clause in items(clauses, "sort"):
        path = parse_value_path(collection, clause.get("path"))
        if kind_of(collection, path) in ("uuid", "cref"):
            raise BadInput(f"Rows cannot be sorted by `{collection.label(str(path))}`, which is a UUID or a reference.")
        keys.setdefault(path, Sort(path, clause.get("order") == "desc"))  # A repeated key can decide nothing.
    require_few_json_paths(keys, "sort")
    return tuple(keys.values())


def parse_where(collection: Collection, where: Json) -> Filter:
    tree = _filter(collection, where)
    require_few_json_paths((condition.path for condition in conditions(tree)), "filter")
    return tree


def _filter(collection: Collection, where: Json) -> Filter:
    operator = where.get("operator")
    values = {name: value for name, value in where.items() if name.startswith("value") and value is not None}
    if operator is None:
        raise BadInput("A filter needs an `operator`.")
    if operator not in ("And", "Or", "Not"):
        if where.get("operands"):
            raise BadInput(f"{operator} takes a `path` and a value. Only And, Or and Not take `operands`.")
        return _test(collection, Operator(operator), items(where.get("path"), "path"), values)
    if values or where.get("path"):
        raise BadInput(f"{operator} takes `operands`, and no `path` or value.")
    operands = [_filter(collection, operand) for operand in items(where.get("operands"), "operands")]
    if not operands or (operator == "Not" and len(operands) > 1):
        raise BadInput(f"{operator} needs {'exactly' if operator == 'Not' else 'at least'} one filter in `operands`.")
    return Not(operands[0]) if operator == "Not" else (And if operator == "And" else Or)(tuple(operands))


def _test(collection: Collection, operator: Operator, path: list[str], given: Json) -> Filter:
    """A path may lead through references: a property, a class, a property of that class, and so on."""
    if len(path) < 3 or not isinstance(collection, DeclaredClass):
        return _condition(collection, operator, path, given)
    if len(path) > 2 * MAX_HOPS + 1:
        raise BadInput(f"A path may lead through {MAX_HOPS} references.")
    name = str(parse_path(collection, path[:1]))
    targets = collection.targets(name) if name in collection.references else []
    if not (target := next((each for each in targets if each.class_name == path[1]), None)):
        raise BadInput(f"{quoted(path[0])} is not a reference to the class {quoted(path[1])}.")
    require_indexed(collection, name, Operator.EQUAL, on_length=False)
    if operator not in (Operator.CONTAINS_ALL, Operator.CONTAINS_NONE):
        return Refers(name, target, _test(target, operator, path[2:], given))
    if operator is Operator.CONTAINS_NONE:
        return Not(Refers(name, target, _test(target, Operator.CONTAINS_ANY, path[2:], given)))
    # Each value may be found in another target.
    field, value = next(iter(given.items()), ("", None))
    each_alone = (_test(collection, Operator.EQUAL, path, given | {field: each}) for each in _listed(operator, value))
    return And(tuple(each_alone))


def _condition(collection: Collection, operator: Operator, path: list[str], given: Json) -> Condition:
    length = LENGTH.fullmatch(path[0]) if len(path) == 1 else None
    target = parse_path(collection, [length[1]] if length else path)
    if isinstance(target, JsonPath):
        if length:
            raise BadInput(f"len() cannot measure `{target.property}`. IsNull tells whether a value there is empty.")
        return _json_condition(target if operator is Operator.IS_NULL else with_a_key(target), operator, given)
    property, kind = collection.properties[target], kind_of(collection, target)
    require_indexed(collection, target, operator, bool(length))
    on_length = bool(length) or (kind == "cref" and operator is not Operator.IS_NULL)  # It counts the references.
    if len(given) != 1:
        raise BadInput(f"{operator} needs exactly one value, such as `{VALUE_FIELDS[property.type]}`.")
    [(field, value)] = given.items()
    field = field.replace("valueString", "valueText")
    type = _tested_type(collection.label(target), property, operator, on_length)
    in_milliseconds = field == "valueText" and path[0].endswith("TimeUnix")
    wanted = "valueBoolean" if operator is Operator.IS_NULL else VALUE_FIELDS[type]
    if field != wanted and not (in_milliseconds and wanted == "valueDate"):
        raise BadInput(f"{operator} on {quoted('.'.join(path))} takes `{wanted}`, not `{field}`.")

    values = _listed(operator, value)
    if operator is Operator.IS_NULL:
        return Condition(property.name, operator, values[0])
    if type is DataType.GEO:
        return Condition(property.name, operator, _circle(values[0]))
    if kind == "uuid" and not length:
        if operator is Operator.LIKE:
            raise BadInput("Like cannot test a UUID.")
        values = list(map(object_id, values))
    parsed = tuple(_moment(each, in_milliseconds) if type is DataType.DATE else _scalar(type, each) for each in values)
    if on_length and int(values[0]) < 0:
        raise BadInput("A length cannot be negative.")
    if wanted == "valueText":
        _require_tokens(property, operator, values)
    return Condition(property.name, operator, parsed if operator in CONTAINS else parsed[0], on_length)


def _listed(operator: Operator, value: Any) -> list[Any]:
    values = value if isinstance(value, list) else [value]
    if not values or (len(values) > 1 and operator not in CONTAINS):
        raise BadInput(f"{operator} takes {'a list of one or more values' if operator in CONTAINS else 'one value'}.")
    return values


def _json_condition(path: JsonPath, operator: Operator, given: Json) -> Condition:
    """JSON declares no types, so the value's field says how to compare."""
    if operator is Operator.WITHIN_GEO_RANGE:
        raise BadInput("WithinGeoRange is the test for `coordinates`, and for nothing else.")
    allowed = {Operator.IS_NULL: ["valueBoolean"], Operator.LIKE: ["valueText"]}.get(operator, JSON_VALUE_FIELDS)
    [(field, value)] = given.items() if len(given) == 1 else [("", None)]
    if (field := field.replace("valueString", "valueText")) not in allowed:
        raise BadInput(f"{operator} inside `{path.property}` needs exactly one value: {', or '.join(allowed)}.")
    values = _listed(operator, value)
    if field == "valueText":
        _require_tokens(Property(path.property, DataType.KEYWORD), operator, values)
    parsed = tuple(_json_scalar(field, each) for each in values)
    return Condition(path, operator, parsed if operator in CONTAINS else parsed[0])


def _json_scalar(field: str, value: Any) -> Scalar:
    if field == "valueDate":
        return _moment(value, in_milliseconds=False)
    if isinstance(value, int) and abs(value) < 2**64:  # A float would round a long id.
        return value
    return _scalar(DataType.INT if field == "valueInt" else DataType.NUMBER, value)


def _tested_type(label: str, property: Property, operator: Operator, on_length: bool) -> DataType:
    is_text = VALUE_FIELDS[property.type] == "valueText"
    if on_length:
        if not property.has_tokens or operator not in {Operator.EQUAL, Operator.NOT_EQUAL, *RANGES}:
            raise BadInput("len() takes a text or a list, and one of the six comparisons.")
        return DataType.INT
    if operator is Operator.LIKE and not is_text:
        raise BadInput(f"Like tests text, which `{label}` is not.")
    if operator is not Operator.IS_NULL and (operator is Operator.WITHIN_GEO_RANGE) != (property.type is DataType.GEO):
        raise BadInput("WithinGeoRange is the test for a place, such as `coordinates`, and for nothing else.")
    return property.type


def _scalar(type: DataType, value: Any) -> Scalar:
    if isinstance(value, str | bool):
        return value
    if not abs(value) < (2**63 if type is DataType.INT else 1e308) or (type is DataType.INT and value % 1):
        raise BadInput(f"{quoted(value)} is not a {'whole 64-bit' if type is DataType.INT else 'finite'} number.")
    return int(value) if type is DataType.INT else float(value)


def _moment(text: str, in_milliseconds: bool) -> datetime:
    try:
        if in_milliseconds:
            return from_micros(int(text) * 1000)
        if RFC_3339.fullmatch(text):
            return parse_time(text)
    except (ValueError, OverflowError):
        pass
    form = "milliseconds since 1970" if in_milliseconds else "an RFC 3339 time such as 2025-03-01T10:00:00Z"
    raise BadInput(f"{quoted(text)} is not {form}.")


def _circle(value: Json) -> GeoRange:
    circle = GeoRange(
        value["geoCoordinates"]["latitude"], value["geoCoordinates"]["longitude"], value["distance"]["max"]
    )
    if not (abs(circle.latitude) <= 90 and abs(circle.longitude) <= 180 and 0 <= circle.metres < math.inf):
        raise BadInput("A circle needs a latitude within 90, a longitude within 180, and a distance of 0 or more.")
    return circle


def _require_tokens(property: Property, operator: Operator, texts: list[str]) -> None:
    longest = MAX_PATTERN_LENGTH if operator is Operator.LIKE else MAX_VALUE_LENGTH
    if max(map(len, texts)) > longest:
        raise BadInput(f"A value of {operator} may have {longest:,} characters. To search by a long text, use bm25.")
    if any(map(HALF_A_CHARACTER.search, texts)):
        raise BadInput("The filter's text has a lone surrogate, which is half a character. Send whole ones.")
    tokens = pattern_tokens if operator is Operator.LIKE else value_tokens
    if not (any if operator is Operator.CONTAINS_ANY else all)(tokens(property, text) for text in texts):
        raise BadInput("The filter's text has only stopwords, such as 'the', or no words at all. Give a fuller word.")
