"""One search over memories, documents and volatile records."""

from typing import Annotated, Literal

from pydantic import Field

from .base import Count, Id, JsonObject, Model, Time

HitCount = Annotated[int, Field(ge=0, le=100)]
DOCUMENT_LIMIT = 5
DOCUMENT_THRESHOLD = 0.6
VOLATILE_LIMIT = 5


class RecallHit(Model):
    """A memory, a passage of a document or a volatile record that answers a query."""

    content: str
    """Its text."""
    source: Literal["memory", "document", "volatile"]
    """Where it came from: memory, document or volatile."""
    score: float
    """How well it matches, from 0 to 1: by meaning or by its share of the query's words, whichever is more."""
    is_match: bool = True
    """Whether it seems to bear on the query, and is not only the nearest."""
    is_replaced: bool = False
    """Whether another memory has replaced it."""
    updated_at: Time
    """When it was last written or fetched."""
    age_seconds: Count
    """How long ago that was."""
    expires_at: Time | None = None
    """When it ends, if it does."""
    id: Id | None = None
    """The id of the memory or the passage."""
    tenant: str | None = None
    """The space that the memory is in, if it is not one of your own."""
    created_by: str | None = None
    """Who wrote it there."""
    title: str | None = None
    """The title of the memory or the document."""
    document_id: Id | None = None
    """The document that the passage is from."""
    page: Count | None = None
    """The passage's page."""
    namespace: str | None = None
    """The volatile record's namespace."""
    key: str | None = None
    """The volatile record's key."""
    data: JsonObject | None = None
    """The volatile record's data."""
    refresh_error: str | None = None
    """Why the volatile record's latest refresh failed, if it did."""
