"""What mem0's `get_all` returns."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from pydantic import AliasChoices, Field
from pydantic.alias_generators import to_camel

from ...model.base import UUID, Text
from .entry import Entry, Item, ReadOptions, Remark, stable_id
from .objects import Foreign, converted
from .typed import optional_time, typed_time

DEFAULT_PAGE = 20
# What the JavaScript client calls them.
IN_PYTHON = {to_camel(name): name for name in ("created_at", "updated_at", "expiration_date", "run_id", "user_id")}
SOURCE = {"source": {"type": "import", "client": "mem0"}}


class Mem0Memory(Foreign):
    id: str | None = None
    memory: str
    metadata: dict[str, Any] | None = None
    categories: list[str] | None = None
    created_at: str | float | None = None
    updated_at: str | float | None = None
    expiration_date: str | None = None
    run_id: str | None = None
    actor_id: str | None = None
    role: str | None = None
    hash: Any = None
    score: Any = None


class Mem0Relation(Foreign):
    source: Text
    relationship: Text
    target: Text = Field(validation_alias=AliasChoices("target", "destination"))


def mem0_id(given: str | None) -> str | None:
    return (given if UUID.fullmatch(given.lower()) else stable_id("mem0", given)) if given else None


def _relation(entry: Entry) -> Iterator[Item]:
    given = Mem0Relation.model_validate(entry.fields)
    words = f"{given.source} {given.relationship} {given.target}".replace("_", " ")
    yield Remark("mem0's graph relations join names, not memories, so each is kept as a memory.")
    yield Entry(entry.place, {"id": stable_id("mem0 relation", words), "content": words, "context": SOURCE})


def _expiry(text: str, options: ReadOptions) -> str:
    """A date alone is the last good day, which mem0 counts in UTC."""
    if ":" in text:
        return typed_time(text, options)
    return typed_time(text, replace(options, timezone="UTC")).replace("T00:00:00", "T23:59:59")


def read_mem0(objects: Iterable[Item], options: ReadOptions) -> Iterator[Item]:
    users: list[str] = []

    def convert(entry: Entry) -> Iterator[Item]:
        if "memory" not in entry.fields and "relationship" in entry.fields:
            yield from _relation(entry)
            return
        given = Mem0Memory.model_validate({IN_PYTHON.get(name, name): value for name, value in entry.fields.items()})
        others = {name: value for name, value in (given.model_extra or {}).items() if value is not None}
        users.append(str(others.get("user_id", "")))
        speaker = [{"user_id": given.actor_id, "role": given.role}] if given.actor_id or given.role else None
        context = {"conversation_id": given.run_id or None, "participants": speaker}
        line = {
            "id": mem0_id(given.id),
            "content": given.memory,
            "tags": given.categories,
            "structured_content": ({"mem0": others} if others else {}) | (given.metadata or {}) or None,
            "context": context | SOURCE,
            "created_at": optional_time(given.created_at, options),
            "updated_at": optional_time(given.updated_at, options),
            "expires_at": _expiry(given.expiration_date, options) if given.expiration_date else None,
        }
        yield Entry(entry.place, line)

    yield from converted(objects, convert)
    if len(users) == DEFAULT_PAGE:
        yield Remark(f"mem0 gives only {DEFAULT_PAGE} memories unless `top_k` is raised, so there may be more.")
    if (count := len(set(users) - {""})) > 1:
        yield Remark(f"The file has the memories of {count:,} mem0 users, and all of them become this user's.")
