"""From the arguments that real clients and models send to those that they mean."""

from contextlib import suppress
from typing import Any

import orjson

from ...model.base import Json
from .offered_schemas import is_free

# n8n adds these to every call of a tool.
ADDED_BY_CLIENTS = frozenset({"toolCallId", "sessionId", "action", "chatInput"})


def from_json_text(value: object) -> Any:
    if isinstance(value, str):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(value)
    return value


def _value(schema: Json, sent: object) -> object:
    is_text = schema.get("type") == "string"
    value = decoded if not is_text and isinstance(decoded := from_json_text(sent), dict | list) else sent
    if is_free(schema):
        return value
    if isinstance(value, dict) and "properties" in schema:
        return meant(schema, value)
    if isinstance(value, list) and "items" in schema:
        return [_value(schema["items"], each) for each in value]
    return value


def meant(schema: Json, sent: Json) -> Json:
    """A list or an object may come as JSON text. An optional argument that is null or empty is absent."""
    known, required = schema["properties"], schema.get("required", ())
    values = {name: _value(known[name], value) if name in known else value for name, value in sent.items()}

    def is_absent(name: str, value: object) -> bool:
        is_optional = name in known and name not in required
        return is_optional and (value is None or value == "" or (value == {} and not is_free(known[name])))

    return {name: value for name, value in values.items() if not is_absent(name, value)}
