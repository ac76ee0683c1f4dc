"""What the client gives back. For any other field, use `graphql`."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Self

from .transport import Json


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


@dataclass(frozen=True, slots=True)
class Memory:
    id: str
    user_id: str
    content: str
    metadata: dict[str, Any]
    """Its `structured_content`, or an empty dict."""
    title: str | None
    summary: str | None
    type: str
    category: str | None
    tags: list[str]
    trust: float
    weight: float
    confidence: float
    topic: str | None
    pinned: bool
    conversation_id: str | None
    turn_number: int | None
    role: str | None
    speaker: str | None
    version: int
    valid_from: datetime
    created_at: datetime
    updated_at: datetime
    expires_at: datetime | None
    deleted_at: datetime | None

    @classmethod
    def from_json(cls, row: Json) -> Self:
        """From an object that has `MEMORY_FIELDS`."""
        values: Json = {each.name: row[each.name] for each in fields(cls)}
        times: Json = {name: _time(value) for name, value in values.items() if name.endswith(("_at", "_from"))}
        return cls(**values | times | {"metadata": row["metadata"] or {}, "pinned": bool(row["pinned"])})


MEMORY_FIELDS = " ".join(each.name for each in fields(Memory)).replace("metadata", "metadata: structured_content")


@dataclass(frozen=True, slots=True)
class Hit:
    score: float
    """Orders the hits of one search."""
    relevance: float | None
    """The match by meaning, from 0 to 1. None if only keywords were used."""
    memory: Memory
    is_match: bool
    """Whether it seems to bear on the question. If no hit does, there is nothing relevant."""
