"""A grant: one user's leave to read another's memories."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from .base import Count, Id, Labels, Line, Model, Time, Unit, UserId
from .times import parse_time

AccessLevel = Literal["read", "read_write", "admin"]
TRUST_LEVEL = (
    "How far the accessor is trusted, from 0 to 1. They see a memory whose `trust` is above 0 and at least 1 minus "
    "this level; a memory with lower `trust` is more private."
)
EXCLUDED_TAGS = (
    "No memory or relationship with one of these tags. One that is on no memory gets a warning, and any tag that "
    "differs from it only by case, spacing or a leading # is excluded too."
)
ALLOWED_CLASSES = "Only the classes of these names. An empty list allows Memory and Relationship, and no other."
SCOPE = ("allowed_memory_types", "allowed_tags", "excluded_tags", "allowed_classes")


class GrantInput(Model):
    """The terms of a grant. They replace any that the accessor had.

    After a grant that has ended or was passed on, and in answer to a request, a list that is left out is kept.
    """

    accessor_user_id: UserId
    """Who may read."""
    trust_level: Unit = Field(description=TRUST_LEVEL)
    access_level: AccessLevel | None = None
    """read (the default); read_write may also edit the text of what it sees; admin may also pass access on."""
    allowed_memory_types: Labels | None = None
    """Only memories of these types. An empty list allows all."""
    allowed_tags: Labels | None = None
    """Only memories with one of these tags. An empty list allows all."""
    excluded_tags: Labels | None = Field(default=None, description=EXCLUDED_TAGS)
    allowed_classes: Labels | None = Field(default=None, description=ALLOWED_CLASSES)
    expires_at: Time | None = None
    """When access ends by itself."""
    trust_summary: Line | None = None
    """Why they are trusted this far, in brief. Only the owner reads it."""
    trust_reason: Line | None = None
    """Why, in full. Only the owner reads it."""


class GrantPatch(Model):
    """The terms to change. One that is left out stays as it is, and null clears one."""

    trust_level: Unit | None = Field(default=None, description=TRUST_LEVEL)
    access_level: AccessLevel | None = None
    """read; read_write may also edit the text of what it sees; admin may also pass access on."""
    allowed_memory_types: Labels | None = None
    """Only memories of these types. An empty list allows all."""
    allowed_tags: Labels | None = None
    """Only memories with one of these tags. An empty list allows all."""
    excluded_tags: Labels | None = Field(default=None, description=EXCLUDED_TAGS)
    allowed_classes: Labels | None = Field(default=None, description=ALLOWED_CLASSES)
    expires_at: Time | None = None
    """When access ends by itself."""
    trust_summary: Line | None = None
    """Why they are trusted this far, in brief. Only the owner reads it."""
    trust_reason: Line | None = None
    """Why, in full. Only the owner reads it."""


class Grant(Model):
    """One user's leave to read another's memories."""

    owner_user_id: UserId
    """Whose memories are shared."""
    accessor_user_id: UserId
    """Who may read them."""
    trust_level: Unit = Field(description=TRUST_LEVEL)
    access_level: AccessLevel = "read"
    """read, read_write or admin."""
    allowed_memory_types: Labels = Field(default_factory=list)
    """Only memories of these types. An empty list allows all."""
    allowed_tags: Labels = Field(default_factory=list)
    """Only memories with one of these tags. An empty list allows all."""
    excluded_tags: Labels = Field(default_factory=list)
    """No memory or relationship with one of these tags."""
    allowed_classes: Labels = Field(default_factory=list, description=ALLOWED_CLASSES)
    expires_at: Time | None = None
    """When access ends by itself."""
    trust_summary: Line | None = None
    """Why they are trusted this far, in brief."""
    trust_reason: Line | None = None
    """Why, in full."""
    granted_at: Time
    """When it was given."""
    granted_by: UserId
    """The owner, or the admin who passed access on."""
    version: Count = 1
    """Rises with every change, a revocation too. Pass it as `expected_version`."""
    edited_by_owner: bool = False
    """Whether it was passed on and the owner has edited it since. Its admin can then only revoke it."""
    admin_since: Time | None = None
    """Since when it has had admin access without a break. What was passed on before then has ended."""
    revoked: bool = False
    """Whether it has been withdrawn."""
    revoked_at: Time | None = None
    """When it was withdrawn."""
    revoked_by: UserId | None = None
    """Who withdrew it."""
    revoked_reason: Line | None = None
    """Why it was withdrawn."""
    blocked_memory_ids: list[Id] = Field(default_factory=list)
    """Memories that the accessor is blocked from, after asking for them too often."""
    access_count: Count = 0
    """How many requests have read through it."""
    last_accessed: Time | None = None
    """When one last did."""

    def in_force(self, now: datetime) -> bool:
        return not self.revoked and (self.expires_at is None or parse_time(self.expires_at) > now)
