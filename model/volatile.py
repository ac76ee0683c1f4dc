"""What is worth keeping only for a while, and the tasks that keep it fresh."""

import hashlib
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from .base import Json, JsonObject, Label, Model, Text, Time

HOUR = 3600
HERE = "here"
# The namespaces that have a source, and how long its answer lives.
SOURCE_TTL = {"weather": 24 * HOUR, "news": 12 * HOUR, "quotes": HOUR}

Namespace = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=64, pattern=r"^\s*\w[\w.:-]*\s*$")
]
SourceName = Annotated[
    Literal["weather", "news", "quotes"], BeforeValidator(lambda name: name.lower() if isinstance(name, str) else name)
]
Ttl = Annotated[int, Field(ge=1, le=30 * 24 * HOUR)]


class VolatileInput(Model):
    """Something to keep for a while."""

    namespace: Namespace
    """What kind of thing it is, such as weather or session: letters, digits and `_.:-`."""
    key: Label
    """Which one it is. A record with the same namespace and key is replaced."""
    content: Text
    """The text, which `recall` searches."""
    data: JsonObject | None = None
    """Any JSON object to keep beside it."""
    ttl_seconds: Ttl = HOUR
    """How long it lives, up to 30 days. The default is an hour."""


class VolatileRecord(Model):
    """Something that is kept until it expires. Only you see it."""

    namespace: str
    """What kind of thing it is."""
    key: str
    """Which one it is."""
    content: str
    """The text."""
    data: JsonObject | None = None
    """What was kept beside it."""
    source: str
    """Where it came from: caller, search, openmeteo, feed or alpha_vantage."""
    stored_at: Time
    """When it was stored."""
    expires_at: Time
    """When it ends."""
    refresh_error: str | None = None
    """Why the latest refresh failed, if it did. This is then the last good value."""


class FetchInput(Model):
    """What to get from a source."""

    namespace: SourceName
    """The source: weather, news or quotes."""
    key: Label = HERE
    """A city, the name of a feed or a ticker symbol. Leave it out for the weather at your latest location."""
    ttl_seconds: Ttl | None = None
    """How long the answer lives. The default is a day for weather, 12 hours for news and an hour for a quote."""


class TaskInput(FetchInput):
    """What to get from a source, and when."""

    cron: Annotated[str, StringConstraints(max_length=200)]
    """Minute, hour, day, month and weekday, in your time zone: `0 6 * * *` is every day at six."""
    description: Annotated[str, StringConstraints(max_length=500)] | None = None
    """What it is for."""


class Task(Model):
    """Refreshes one volatile record on a schedule."""

    namespace: str
    """The source."""
    key: str
    """The city, feed or symbol."""
    cron: str
    """When it runs."""
    timezone: str
    """The time zone of `cron`. It follows your `display.timezone`."""
    description: str | None = None
    """What it is for."""
    ttl_seconds: int | None = None
    """How long each answer lives, if not as usual for its source."""
    created_at: Time
    """When it was scheduled."""
    next_run_at: Time
    """When it runs next."""
    last_run_at: Time | None = None
    """When it last ran."""
    last_error: str | None = None
    """Why that run failed, if it did."""
    unread_since: Time | None = None
    """Its first run since its record was last read. It lapses 14 days after that."""


@dataclass(frozen=True, slots=True)
class SourceResult:
    """What a source said."""

    source: str
    content: str
    data: Json


def canonical_key(namespace: str, key: str) -> str:
    """A city, feed or symbol is the same in any letter case. Other keys are taken as they are."""
    return " ".join(key.lower().split()) if namespace in SOURCE_TTL else key


def namespace_prefix(namespace: str) -> str:
    return hashlib.sha256(namespace.encode()).hexdigest()[:16]


def volatile_id(namespace: str, key: str) -> str:
    """The id of a record and of its task: short, however long the key is."""
    return namespace_prefix(namespace) + hashlib.sha256(canonical_key(namespace, key).encode()).hexdigest()[:24]
