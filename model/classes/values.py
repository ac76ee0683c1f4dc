"""An object's `properties`: from what a caller sends to the fields of a row, and back."""

import base64
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ..base import Json
from ..errors import BadInput, quoted
from ..rows import Row
from ..times import parse_time
from .beacons import PREFIX, beacons_in, object_id
from .declared import DeclaredClass
from .properties import PropertyDefinition, uncapitalized

RFC_3339 = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d+)?(Z|[-+]\d\d:\d\d)", re.ASCII)
POLICY_FIELDS = {"_trust": "trust", "_tags": "tags"}
LARGEST_NUMBER = 1e300  # So that no sum overflows.


def _require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"it takes {what}")


def _text(value: Any) -> str:
    _require(isinstance(value, str), "text")
    return value


def _int(value: Any) -> int:
    _require(type(value) in (int, float) and abs(value) < 2**63 and not value % 1, "a whole 64-bit number")
    return int(value)


def _number(value: Any) -> float:
    _require(type(value) in (int, float) and abs(value) < LARGEST_NUMBER, "a number")
    return float(value)


def _boolean(value: Any) -> bool:
    _require(isinstance(value, bool), "true or false")
    return value


def _date(value: Any) -> str:
    """It keeps its offset, as in Weaviate."""
    if not (found := isinstance(value, str) and RFC_3339.fullmatch(value)):
        raise ValueError("it takes an RFC 3339 time such as 2025-03-01T10:00:00Z")
    parse_time(value)
    return found[1] + (found[2] or "")[:10].rstrip("0").rstrip(".") + ("Z" if found[3][1:] == "00:00" else found[3])


def _blob(value: Any) -> str:
    try:
        base64.b64decode(_text(value), validate=True)
    except ValueError:
        raise ValueError("it takes text in Base64") from None
    return value


def _place(value: Any) -> Json:
    """Weaviate keeps 32 bits of each."""
    _require(isinstance(value, dict) and value.keys() == {"latitude", "longitude"}, "a latitude and a longitude")
    north, east = _number(value["latitude"]), _number(value["longitude"])
    _require(abs(north) <= 90 and abs(east) <= 180, "a latitude within 90 and a longitude within 180")
    return {"latitude": float(str(np.float32(north))), "longitude": float(str(np.float32(east)))}


_READERS: dict[str, Callable[[Any], Any]] = {
    "text": _text,
    "int": _int,
    "number": _number,
    "boolean": _boolean,
    "date": _date,
    "uuid": object_id,
    "blob": _blob,
    "geoCoordinates": _place,
}


def _nested(definition: PropertyDefinition, value: Any) -> Json:
    _require(isinstance(value, dict), "an object")
    known = {each.name: each for each in definition.nested}
    if unknown := value.keys() - known.keys():
        raise ValueError(f"it has no nested property {quoted(min(unknown))}")
    return {name: _value(known[name], each) for name, each in value.items() if each is not None}


def _value(definition: PropertyDefinition, value: Any) -> Any:
    def one(each: Any) -> Any:
        return _nested(definition, each) if definition.kind == "object" else _READERS[definition.kind](each)

    try:
        if definition.is_reference:
            return beacons_in(value)
        _require(isinstance(value, list) or not definition.is_list, "a list")
        return list(map(one, value)) if definition.is_list else one(value)
    except (ValueError, BadInput) as fault:
        words = f"invalid {definition.dataType[0]} property '{definition.name}', given {quoted(value)}: {fault}"
        raise BadInput(words) from None


def stored_name(declared: DeclaredClass, name: str) -> str:
    if not (found := declared.stored_names.get(uncapitalized(name))):
        raise BadInput(
            f"no such prop with name {quoted(name)} found in class '{declared}' in the schema. Automatic schemas are "
            f"not supported: add it with POST /v1/schema/{declared}/properties."
        )
    return found


def fields_from(declared: DeclaredClass, properties: object) -> Json:
    """By their stored names. A null stays None, and references become a list of `Beacon`."""
    if not isinstance(properties, dict | None):
        raise BadInput("`properties` is a JSON object.")
    fields: Json = {}
    for given, value in (properties or {}).items():
        if given in POLICY_FIELDS:
            fields |= {} if value is None else {POLICY_FIELDS[given]: value}
        else:
            name = stored_name(declared, given)
            fields[name] = None if value is None else _value(declared.fields[name], value)
    return fields


def _reference(beacon: str) -> Json:
    return {"beacon": beacon, "href": f"/v1/objects/{beacon.removeprefix(PREFIX)}"}


def properties_of(declared: DeclaredClass, row: Row) -> Json:
    """`_trust` and `_tags` are among them only if they were written, so an app gets back just what it stored."""
    own = {
        each.name: list(map(_reference, row[name])) if each.is_reference else row[name]
        for name, each in declared.fields.items()
        if name in row
    }
    trust = {"_trust": row["trust"]} if row.get("is_trust_given") else {}
    return own | trust | ({"_tags": row["tags"]} if row["tags"] else {})
