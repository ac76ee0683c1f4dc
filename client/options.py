"""The keyword arguments of the client's methods. Each is the GraphQL field or argument of the same name."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NotRequired, TypedDict

Metadata = Mapping[str, Any]
Where = Mapping[str, Any]
Deleted = Literal["exclude", "include", "only"]


class MemoryFields(TypedDict, total=False):
    metadata: Metadata | None
    """Any JSON object of your own. It is stored as `structured_content`."""
    title: str | None
    summary: str | None
    type: str | None
    category: str | None
    tags: Sequence[str] | None
    references: Sequence[str] | None
    trust: float | None
    weight: float | None
    confidence: float | None
    expires_at: datetime | str | None
    remind_at: datetime | str | None
    supersedes: str | None
    topic: str | None
    pinned: bool | None
    template_id: str | None
    context: Mapping[str, Any] | None
    location: Mapping[str, Any] | None
    vector: Sequence[float] | None


class AddOptions(MemoryFields, total=False):
    on_duplicate: Literal["keep", "skip"]
    idempotency_key: str
    """Give your own to make a retry safe across processes too."""


class UpdateOptions(MemoryFields, total=False):
    content: str


class Message(TypedDict):
    role: str
    content: str
    name: NotRequired[str]
    at: NotRequired[datetime | str]
    metadata: NotRequired[Metadata]


class MessageOptions(TypedDict, total=False):
    metadata: Metadata | None
    """For each message, beside any of its own."""
    conversation_title: str | None
    trust: float | None
    tags: Sequence[str] | None
    idempotency_key: str


class Selection(TypedDict, total=False):
    metadata: Metadata | None
    """Values that a memory's metadata must have."""
    where: Where | None
    """A filter in Weaviate's form, which must hold too."""


class SearchOptions(Selection, total=False):
    limit: int | None
    offset: int
    alpha: float | None
    filters: Mapping[str, Any] | None
    min_relevance: float | None
    include_low_trust: bool | None
    as_of: datetime | str | None
    tenant: str | None


class ListOptions(Selection, total=False):
    sort: Sequence[Mapping[str, Any]] | None
    tenant: str | None
    deleted_filter: Deleted


class KeyTerms(TypedDict, total=False):
    label: str | None
    expires_at: datetime | str | None
    read_only: bool
    agent: bool
    min_trust: float | None
    allowed_tags: Sequence[str] | None
    excluded_tags: Sequence[str] | None
    allowed_classes: Sequence[str] | None
