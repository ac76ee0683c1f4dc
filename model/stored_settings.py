"""Stored settings: the ones that Remember itself reads, and how a value is shown without its secrets."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import StringConstraints

from .base import Json, JsonObject, JsonValue, Model, Time

MASK = "********"
FEEDS = "news.feeds."
OPERATOR_ONLY = ("api.", "sources.")
SECRET_NAME = re.compile(r"(api[_.-]?key|(^|[_.-])key|token|secret|password|passphrase|credentials?)$", re.IGNORECASE)
URL_PASSWORD = re.compile(r"(?<=://)[^/?#]*@")

SettingKey = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=200, pattern=r"^[\w-]+(\.[\w-]+)*$")
]


class Setting(Model):
    """The value of a setting that holds for you."""

    key: str
    """Its name, such as weather.units."""
    value: JsonValue = None
    """Its value, with asterisks in place of each secret. It is null if the setting has none."""
    scope: Literal["user", "global", "default"]
    """Whether the value is your own, the one that the operator set for everyone, or the built-in one."""
    json_schema: JsonObject | None = None
    """The JSON Schema that a value must fit."""
    description: str | None = None
    """What it is for."""
    updated_at: Time | None = None
    """When it was last set."""


@dataclass(frozen=True, slots=True)
class Definition:
    description: str
    schema: Json
    default: Any = None


def _object(required: list[str], **properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


ADDRESS = {"type": "string", "format": "uri", "pattern": "^[Hh][Tt][Tt][Pp][Ss]?://[^/\\s]", "maxLength": 2000}
PASSWORD = {"type": "string", "format": "password", "minLength": 1}
NAMES = {"type": "array", "items": {"type": "string", "minLength": 1}, "maxItems": 200}
FEED = Definition("The address of an RSS or Atom feed.", ADDRESS)

BUILT_IN = {
    "api.alpha_vantage": Definition(
        "Where quotes come from.", _object(["base_url", "api_key"], base_url=ADDRESS, api_key=PASSWORD)
    ),
    "api.openmeteo": Definition(
        "Where the weather comes from.",
        _object(["forecast_url", "geocoding_url"], forecast_url=ADDRESS, geocoding_url=ADDRESS, api_key=PASSWORD),
    ),
    "learning.ephemeral_sites": Definition("More sites whose search results are cached for a while.", NAMES, []),
    "sources.enabled": Definition("Whether the server may fetch anything from outside.", {"type": "boolean"}, False),
    "sources.max_bytes": Definition("The largest download, unpacked.", {"type": "integer", "minimum": 1}, 16 * 2**20),
    "sources.timeout_seconds": Definition(
        "The longest that a download may take.", {"type": "number", "exclusiveMinimum": 0, "maximum": 120}, 20
    ),
    "weather.units": Definition(
        "The units of the weather.", {"type": "string", "enum": ["metric", "imperial"]}, "metric"
    ),
}


def definition_of(key: str) -> Definition | None:
    return FEED if key.startswith(FEEDS) else BUILT_IN.get(key)


def without_credentials(text: str) -> str:
    """An address may carry a password before its host, and a key in its query."""
    if "://" not in text:
        return text
    address, mark, _ = URL_PASSWORD.sub(f"{MASK}@", text).partition("?")
    return f"{address}?{MASK}" if mark else address


def _marks_secret(schema: Any) -> bool:
    if isinstance(schema, dict):
        return (
            schema.get("format") == "password" or schema.get("writeOnly") is True or _marks_secret([*schema.values()])
        )
    return isinstance(schema, list) and any(map(_marks_secret, schema))


def masked(value: Any, name: str, schema: Any) -> Any:
    """A secret is known by its schema or its name. If the schema does not say plainly where it is, all is hidden."""
    rest = dict(schema) if isinstance(schema, dict) else {}
    properties = rest.pop("properties", {}) if isinstance(value, dict) else {}
    is_bare_api_key = name.startswith("api.") and not isinstance(value, dict)
    if value is not None and (is_bare_api_key or SECRET_NAME.search(name) or _marks_secret(rest)):
        return MASK
    if isinstance(value, dict):
        return {key: masked(each, key, properties.get(key)) for key, each in value.items()}
    if isinstance(value, list):
        return [masked(each, "", None) for each in value]
    return without_credentials(value) if isinstance(value, str) else value
