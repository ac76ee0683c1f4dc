"""The base of every validated shape, and the field types that they share.

A model's docstrings are public: they become the descriptions in the GraphQL schema and the MCP tools.
"""

import re
import secrets
import zlib
from datetime import datetime
from typing import Annotated, Any, Self

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    StringConstraints,
    ValidationError,
)
from pydantic_core import CoreSchema

from .descriptions import field_description
from .errors import BadInput, quoted
from .times import format_time, parse_time

Json = dict[str, Any]
GRAPHQL_INT_MAX = 2**31 - 1
MAX_JSON_DEPTH = 16
MAX_VARIABLES_DEPTH = 128  # Each level of a filter takes two.
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SPACE_ID = re.compile(r"space_([0-9a-f]{18})([0-9a-f]{8})")


class Model(BaseModel):
    # Any bound on its length makes pydantic read a text, and so refuse a lone surrogate, which no store can hold.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_min_length=0, defer_build=True)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler) -> Json:
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for name, field in cls.model_fields.items():
            if (key := field.alias or name) in properties and (text := field_description(cls, name)):
                properties[key] = properties[key] | {"description": text}
        return schema

    @classmethod
    def parse(cls, value: object) -> Self:
        """Validates what a caller sent, and names each field that is wrong."""
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            raise BadInput(describe(error)) from None

    def to_json(self) -> Json:
        """The stored form, in which an absent key means null."""
        return self.model_dump(exclude_none=True)


def describe(error: ValidationError) -> str:
    faults = []
    for fault in error.errors(include_url=False)[:5]:
        place = ".".join(map(str, fault["loc"]))[:80]
        words = "no such field" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place}: {words}" if place else words)
    return "; ".join(faults)


def canonical_id(text: str) -> str:
    if not UUID.fullmatch(lowered := text.strip().lower()):
        raise ValueError(f"{quoted(text)} is not a UUID")
    return lowered


def _check_digits(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def new_space_id() -> str:
    chance = secrets.token_hex(9)
    return f"space_{chance}{_check_digits(chance)}"


def is_space_id(text: str) -> bool:
    """Any text was once a user id. The check digits keep a user's, even one that looks alike, from being a space's."""
    return (parts := _SPACE_ID.fullmatch(text)) is not None and parts[2] == _check_digits(parts[1])


def _tenant_id(text: str) -> str:
    # Weaviate trims what it matches, so " ann" could never be told from "ann".
    if not text or len(text) > 128 or text != text.strip() or not text.isprintable():
        raise ValueError("a user id has 1 to 128 printable characters, with no space at either end")
    return text


def _user_id(text: str) -> str:
    if is_space_id(text):
        raise ValueError("that is a space's id, and no user can have it")
    return _tenant_id(text)


def _time(value: object) -> str:
    if isinstance(value, datetime):
        value = value.isoformat()
    if not isinstance(value, str):
        raise ValueError("a time is text, like 2025-03-01T10:00:00Z")
    return format_time(parse_time(value))


def _nesting(value: Any) -> int:
    children = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if children is None else 1 + max(map(_nesting, children), default=0)


def _sound_json(value: Any, deepest: int = MAX_JSON_DEPTH) -> Any:
    try:
        intact = orjson.loads(orjson.dumps(value)) == value
    except TypeError:
        intact = False
    if not intact or _nesting(value) > deepest:
        raise ValueError(f"JSON must hold valid text and finite 64-bit numbers, at most {deepest} levels deep")
    return value


def _no_truth_value(value: object) -> object:
    # Pydantic would read `trust: true` as 1, the least private of all.
    if isinstance(value, bool):
        raise ValueError("must be a number from 0 to 1")
    return value


def _not_blank(text: str) -> str:
    if not text or text.isspace():
        raise ValueError("must not be blank")
    return text


class Identifier:
    """Marks a field that GraphQL shows as `ID`."""


Id = Annotated[str, AfterValidator(canonical_id), Identifier]
UserId = Annotated[str, AfterValidator(_user_id)]
TenantId = Annotated[str, AfterValidator(_tenant_id)]
Time = Annotated[str, BeforeValidator(_time)]
Unit = Annotated[float, Field(ge=0, le=1), BeforeValidator(_no_truth_value)]
Count = Annotated[int, Field(ge=0, le=GRAPHQL_INT_MAX)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2048)]
Labels = Annotated[list[Label], Field(max_length=1000)]
Line = Annotated[str, StringConstraints(max_length=16_384)]
Text = Annotated[str, StringConstraints(min_length=1), AfterValidator(_not_blank)]
JsonValue = Annotated[Any, AfterValidator(_sound_json)]
JsonObject = Annotated[dict[str, Any], AfterValidator(_sound_json)]
QueryVariables = Annotated[dict[str, Any], AfterValidator(lambda value: _sound_json(value, MAX_VARIABLES_DEPTH))]


def parse_user_id(text: str) -> str:
    try:
        return _user_id(text)
    except ValueError as error:
        raise BadInput(f"{quoted(text)} cannot be used: {error}.") from None


def parse_tenant(text: str) -> str:
    return text if is_space_id(text) else parse_user_id(text)


def parse_id(text: str) -> str:
    try:
        return canonical_id(text)
    except ValueError as error:
        raise BadInput(f"{error}; ids look like 3f867e61-7900-4220-b2da-96973ae983e4.") from None
