"""Relating memories."""

from ....model.base import Label, Labels, Model, Text, Unit
from ....model.relationship import Members, RelationshipInput, RelationshipPatch
from ....resolvers.core.context import RequestContext
from ....resolvers.memories import relationships
from ..declare import tool
from ..models import ExpectedVersion, Reason, RelationshipId

STORED_NAMES = {"relationship_type": "type"}


class _Measures(Model):
    strength: Unit | None = None
    """How strong the link is. The default is 0.5."""
    confidence: Unit | None = None
    """How sure it is. The default is 0.8."""
    tags: Labels | None = None
    """Labels to find it by."""


class _Link(Model):
    memory_ids: Members
    """The ids of two or more of your memories, none of them deleted."""
    relationship_type: Label
    """Any word for the link, such as causes, contradicts or inspired_by."""
    observation: Text
    """What connects them."""


class CreateArguments(_Measures, _Link):
    pass


class Created(Model):
    relationship_id: str
    memory_ids: list[str]
    relationship_type: str
    created_at: str
    message: str


def _as_stored(values: dict[str, object]) -> dict[str, object]:
    return {STORED_NAMES.get(name, name): value for name, value in values.items()}


@tool()
async def create_relationship(ctx: RequestContext, args: CreateArguments) -> Created:
    """Links two or more memories, with what you noticed about them. The link has no direction."""
    input = RelationshipInput.parse(_as_stored(args.model_dump(exclude_none=True)))
    row = await relationships.create_relationship(ctx, input)
    return Created(
        relationship_id=row["id"],
        memory_ids=row["memory_ids"],
        relationship_type=row["type"],
        created_at=row["created_at"],
        message=f"{len(row['memory_ids'])} memories are related.",
    )


class UpdateArguments(_Measures):
    relationship_id: RelationshipId
    relationship_type: Label | None = None
    """Any word for the link."""
    observation: Text | None = None
    """What connects the memories."""
    memory_ids: Members | None = None
    """All of its members, if they are to change."""
    expected_version: ExpectedVersion = None
    reason: Reason = None


class Updated(Model):
    relationship_id: str
    updated_at: str
    version: int
    updated_fields: list[str]
    message: str


@tool(destructive=True)
async def update_relationship(ctx: RequestContext, args: UpdateArguments) -> Updated:
    """Changes only the fields of a relationship that you name. A list is replaced whole."""
    values = args.model_dump(exclude={"relationship_id", "expected_version", "reason"}, exclude_none=True)
    patch = RelationshipPatch.parse(_as_stored(values))
    row = await relationships.update_relationship(ctx, args.relationship_id, patch, args.expected_version, args.reason)
    return Updated(
        relationship_id=row["id"],
        updated_at=row["updated_at"],
        version=row["version"],
        updated_fields=list(values),
        message="The relationship is updated.",
    )


class DeleteArguments(Model):
    relationship_id: RelationshipId
    reason: Reason = None


class Deleted(Model):
    relationship_id: str
    deleted: bool
    memories_updated: int
    """How many memories are no longer linked by it."""
    message: str


@tool(destructive=True, idempotent=True)
async def delete_relationship(ctx: RequestContext, args: DeleteArguments) -> Deleted:
    """Deletes a relationship at once. Its memories stay as they are."""
    row = await relationships.delete_relationship(ctx, args.relationship_id, args.reason)
    count = len(row["memory_ids"])
    return Deleted(relationship_id=row["id"], deleted=True, memories_updated=count, message="The link is deleted.")
