"""Making, changing, deleting and restoring relationships."""

from typing import Annotated

from ...model.relationship import Relationship, RelationshipInput, RelationshipPatch
from ...model.rows import Row
from ...resolvers.core.context import RequestContext
from ...resolvers.memories import relationships
from ..arguments import Reason, RelationshipId
from ..declare import mutation
from .memories import ExpectedVersion


@mutation(returns=Relationship)
async def create_relationship(ctx: RequestContext, input: Annotated[RelationshipInput, "The relationship."]) -> Row:
    """Links two or more of your memories."""
    return await relationships.create_relationship(ctx, input)


@mutation(returns=Relationship)
async def update_relationship(
    ctx: RequestContext,
    id: RelationshipId,
    input: Annotated[RelationshipPatch, "What to change."],
    expected_version: ExpectedVersion = None,
    reason: Reason = None,
) -> Row:
    """Changes only the fields that are named, and raises the version."""
    return await relationships.update_relationship(ctx, id, input, expected_version, reason)


@mutation(returns=Relationship)
async def delete_relationship(ctx: RequestContext, id: RelationshipId, reason: Reason = None) -> Row:
    """Deletes a relationship at once. Its members stay, and it can be restored."""
    return await relationships.delete_relationship(ctx, id, reason)


@mutation(returns=Relationship)
async def restore_relationship(ctx: RequestContext, id: RelationshipId) -> Row:
    """Brings a deleted relationship back."""
    return await relationships.restore_relationship(ctx, id)
