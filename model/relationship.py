"""A relationship: an undirected link between two or more memories."""

from typing import Annotated

from pydantic import AfterValidator, Field

from .base import Count, Id, Label, Labels, Line, Model, Text, Time, Unit, UserId
from .collection import Audience, DataType
from .context import RelationshipContext


def _distinct(ids: list[str]) -> list[str]:
    if len(members := list(dict.fromkeys(ids))) < 2:
        raise ValueError("a relationship needs at least two different memories")
    return members


Members = Annotated[list[Id], Field(max_length=1000), AfterValidator(_distinct)]


class _Editable(Model):
    strength: Unit | None = None
    """How strong the link is, from 0 to 1. The default is 0.5."""
    confidence: Unit | None = None
    """How sure it is, from 0 to 1. The default is 0.8."""
    tags: Labels | None = None
    """Labels to find it by."""
    context: RelationshipContext | None = None
    """The conversation in which it was noticed."""
    vector: list[float] | None = None
    """Its embedding, if you bring your own. Otherwise it is made from the observation."""


class RelationshipInput(_Editable):
    """A new relationship."""

    memory_ids: Members
    """Two or more of your memories, none of them deleted."""
    type: Label
    """Any word for the link, such as causes, contradicts or inspired_by."""
    observation: Text
    """What connects them."""


class RelationshipPatch(_Editable):
    """A change to a relationship. An absent field is kept, null clears one, and a list is replaced whole."""

    memory_ids: Members | None = None
    """Two or more of your memories, none of them deleted."""
    type: Label | None = None
    """Any word for the link."""
    observation: Text | None = None
    """What connects them."""


class Relationship(Model):
    """An undirected link between memories. A field that the caller may not read is null."""

    id: Annotated[Id, DataType.KEYWORD, Audience.GRANTEE]
    """Its UUID, unique among its owner's relationships."""
    user_id: Annotated[UserId, DataType.KEYWORD, Audience.GRANTEE]
    """Its owner."""
    memory_ids: Annotated[Members, DataType.KEYWORD_LIST, Audience.GRANTEE]
    """The ids of its members, deleted ones included."""
    type: Annotated[Label, DataType.KEYWORD, Audience.GRANTEE]
    """The kind of link."""
    observation: Annotated[Text, DataType.TEXT, Audience.GRANTEE]
    """What connects the members."""
    strength: Annotated[Unit, DataType.NUMBER, Audience.GRANTEE] = 0.5
    """How strong the link is, from 0 to 1."""
    confidence: Annotated[Unit, DataType.NUMBER, Audience.GRANTEE] = 0.8
    """How sure it is, from 0 to 1."""
    tags: Annotated[Labels, DataType.KEYWORD_LIST, Audience.GRANTEE] = Field(default_factory=list)
    """Labels to find it by."""
    context: Annotated[RelationshipContext | None, Audience.FULLY_TRUSTED] = None
    """The conversation in which it was noticed."""
    version: Annotated[Count, DataType.INT, Audience.GRANTEE] = 1
    """Starts at 1, and rises with each change."""
    created_at: Annotated[Time, DataType.DATE, Audience.GRANTEE]
    """When it was made."""
    updated_at: Annotated[Time, DataType.DATE, Audience.GRANTEE]
    """When it last changed."""
    deleted_at: Annotated[Time | None, DataType.DATE, Audience.GRANTEE] = None
    """When it was deleted, or null."""
    deleted_by: Label | None = None
    """Who deleted it."""
    deletion_reason: Line | None = None
    """Why it was deleted."""
