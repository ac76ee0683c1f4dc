"""A filter tree as the text of a `where` argument."""

from collections.abc import Callable
from datetime import datetime

import orjson

from ...model.filters import AllMembers, And, Condition, Filter, GeoRange, Not, Or, Refers, Scalar
from ...model.json_paths import PropertyPath, path_parts
from ...model.times import format_time

VALUE_FIELDS = {bool: "valueBoolean", int: "valueInt", float: "valueNumber", str: "valueText", datetime: "valueDate"}


def _literal(value: Scalar) -> str:
    return orjson.dumps(format_time(value) if isinstance(value, datetime) else value).decode()


def _value(value: Scalar | tuple[Scalar, ...] | GeoRange) -> str:
    if isinstance(value, GeoRange):
        centre = f"latitude: {value.latitude}, longitude: {value.longitude}"
        return f"valueGeoRange: {{geoCoordinates: {{{centre}}}, distance: {{max: {value.metres}}}}}"
    if isinstance(value, tuple):
        return f"{VALUE_FIELDS[type(value[0])]}: [{', '.join(map(_literal, value))}]"
    return f"{VALUE_FIELDS[type(value)]}: {_literal(value)}"


def path_text(path: PropertyPath) -> str:
    return f"[{', '.join(map(_literal, path_parts(path)))}]"


def where_text(tree: Filter, label: Callable[[str], str] = str) -> str:
    """`label` gives the name that callers know a property by."""
    match tree:
        case Condition(path, operator, value, on_length):
            path = label(path) if isinstance(path, str) else path
            return (
                f"{{path: {path_text(f'len({path})' if on_length else path)}, operator: {operator}, {_value(value)}}}"
            )
        case And(operands) | Or(operands):
            listed = ", ".join(where_text(each, label) for each in operands)
            return f"{{operator: {type(tree).__name__}, operands: [{listed}]}}"
        case Not(operand):
            return f"{{operator: Not, operands: [{where_text(operand, label)}]}}"
        case AllMembers() | Refers():
            raise ValueError("Weaviate's `where` cannot say that every member matches")
