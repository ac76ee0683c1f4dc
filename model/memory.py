"""A memory: what a caller may give, what they may change, and what is stored."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field

from .base import Count, Id, JsonObject, Label, Labels, Line, Model, TenantId, Text, Time, Unit, UserId
from .collection import Audience, DataType
from .context import MemoryContext
from .location import Location

TRUST_SCALE = "How freely it may be told: 1 to anyone with a grant, 0 to nobody. Lower is more private."
Trust = Annotated[Unit, Field(description=TRUST_SCALE)]


AUTHORSHIP = ("created_by", "author_role", "published_from")
"""The server alone sets these: no revert or import does."""


class OnDuplicate(StrEnum):
    """Whether a memory that repeats a current one is stored all the same."""

    keep = "keep"
    skip = "skip"


class _Optional(Model):
    title: Annotated[Line | None, DataType.TEXT, Audience.GRANTEE] = None
    """A short title."""
    summary: Annotated[Line | None, DataType.TEXT, Audience.GRANTEE] = None
    """A brief summary."""
    category: Annotated[Label | None, DataType.KEYWORD, Audience.GRANTEE] = None
    """One label that files it."""
    location: Annotated[Location | None, Audience.FULLY_TRUSTED] = None
    """Where it was made."""
    context: Annotated[MemoryContext | None, Audience.FULLY_TRUSTED] = None
    """The conversation that it came from."""
    template_id: Annotated[Label | None, DataType.KEYWORD, Audience.GRANTEE] = None
    """The template that `structured_content` follows."""
    structured_content: Annotated[JsonObject | None, DataType.JSON, Audience.GRANTEE] = None
    """Values for the template's fields, or any JSON object. Its text is searchable, and a filter can name its keys."""
    expires_at: Annotated[Time | None, DataType.DATE, Audience.GRANTEE] = None
    """When it leaves every search and list. Its owner can still fetch it by id."""
    remind_at: Annotated[Time | None, DataType.DATE] = None
    """When to send its owner a reminder."""
    hint: Line | None = None
    """What may be said of it to someone who is not trusted enough to read it."""
    supersedes: Annotated[Id | None, DataType.KEYWORD] = None
    """An older memory that this one replaces, and which then ranks below it."""
    topic: Annotated[Label | None, DataType.KEYWORD, Audience.GRANTEE] = None
    """What it gives the value of, such as home city. A later memory on the same topic replaces it."""
    pinned: Annotated[bool | None, DataType.BOOLEAN, Audience.GRANTEE] = None
    """Whether it is in every `prompt`, whatever was searched for."""
    role: Annotated[Label | None, DataType.KEYWORD, Audience.GRANTEE] = None
    """For a message, its speaker's part, such as user or assistant."""
    speaker: Annotated[Label | None, DataType.KEYWORD, Audience.GRANTEE] = None
    """For a message, its speaker's name."""
    parent_id: Label | None = None
    """The memory that this one answers."""
    thread_root_id: Label | None = None
    """The first memory of its thread."""
    moderation_flags: Labels | None = None
    """Labels that a moderating application keeps."""


class _Editable(_Optional):
    type: Label | None = None
    """What kind of content it is, such as note (the default), event, person, recipe or todo."""
    weight: Unit | None = None
    """How much it matters, from 0 to 1. The default is 0.5."""
    trust: Unit | None = Field(default=None, description=f"{TRUST_SCALE} The default is a preference.")
    confidence: Unit | None = None
    """How sure it is to be true, from 0 to 1. The default is 1."""
    tags: Labels | None = None
    """Labels to find it by. Letter case counts."""
    references: Labels | None = None
    """Addresses or citations of its sources."""
    vector: list[float] | None = None
    """Its embedding, if you bring your own. Otherwise it is made from the title and content."""


class MemoryInput(_Editable):
    """A new memory. Only `content` is required."""

    content: Text
    """The text to remember."""
    idempotency_key: Label | None = None
    """Any text that names this create. For seven days, a retry with the same key gives the first memory back."""
    on_duplicate: OnDuplicate | None = None
    """With skip, you get back a current memory that has the same topic, trust, tags and text, if there is one."""
    skip_template_suggestion: bool | None = None
    """Whether to leave out template suggestions."""


class MemoryPatch(_Editable):
    """A change to a memory. An absent field is kept, null clears one, and a list is replaced whole."""

    content: Text | None = None
    """The text to remember."""


class Memory(_Optional):
    """Something remembered. A field that the caller may not read is null."""

    id: Annotated[Id, DataType.KEYWORD, Audience.GRANTEE]
    """Its UUID, unique among its owner's memories."""
    user_id: Annotated[TenantId, DataType.KEYWORD, Audience.GRANTEE]
    """Its owner: a user, or a space."""
    created_by: Annotated[UserId | None, DataType.KEYWORD, Audience.GRANTEE] = None
    """Its author: its owner, or the member who wrote it to a space."""
    author_role: Annotated[Label | None, DataType.KEYWORD] = None
    """In a space, its author's role when they wrote it. By its `topic`, an admin's memory replaces anyone's."""
    published_from: Annotated[Id | None, DataType.KEYWORD] = None
    """In a space, the memory of its author's own that it is a copy of."""
    content: Annotated[Text, DataType.TEXT, Audience.GRANTEE]
    """The text that is remembered."""
    type: Annotated[Label, DataType.KEYWORD, Audience.GRANTEE] = "note"
    """What kind of content it is, such as note, event, person, recipe or todo."""
    weight: Annotated[Unit, DataType.NUMBER, Audience.GRANTEE] = 0.5
    """How much it matters, from 0 to 1."""
    trust: Annotated[Trust, DataType.NUMBER, Audience.GRANTEE] = 0.5
    confidence: Annotated[Unit, DataType.NUMBER, Audience.GRANTEE] = 1.0
    """How sure it is to be true, from 0 to 1."""
    tags: Annotated[Labels, DataType.KEYWORD_LIST, Audience.GRANTEE] = Field(default_factory=list)
    """Labels to find it by."""
    references: Annotated[Labels, DataType.KEYWORD_LIST, Audience.GRANTEE] = Field(default_factory=list)
    """Addresses or citations of its sources."""
    template_version: Label | None = None
    """The version of the template that it was checked against."""
    document_id: Annotated[Id | None, DataType.KEYWORD] = None
    """The document that it is a passage of."""
    source_ids: Annotated[list[Id] | None, DataType.KEYWORD_LIST] = None
    """The ids of `derived_from`."""
    page: Count | None = None
    """The page of that document."""
    version: Annotated[Count, DataType.INT, Audience.GRANTEE] = 1
    """Starts at 1, and rises with each change."""
    created_at: Annotated[Time, DataType.DATE, Audience.GRANTEE]
    """When it was made."""
    updated_at: Annotated[Time, DataType.DATE, Audience.GRANTEE]
    """When it last changed."""
    access_count: Annotated[Count, DataType.INT] = 0
    """How often its owner's searches have returned it."""
    last_accessed_at: Annotated[Time | None, DataType.DATE] = None
    """When one last did."""
    access_history: Annotated[list[Time], Field(max_length=1000)] | None = None
    """The latest of those times, oldest first."""
    deleted_at: Annotated[Time | None, DataType.DATE, Audience.GRANTEE] = None
    """When it was deleted, or null."""
    deleted_by: Label | None = None
    """Who deleted it."""
    deletion_reason: Line | None = None
    """Why it was deleted."""
