"""When a memory holds, what replaces it, and what it was drawn from."""

from ...model.memory import Memory
from ...model.rows import Row
from ...resolvers.core.context import RequestContext
from ...resolvers.query.lineage import lines_of
from ...resolvers.query.lookup import members_of
from ...resolvers.query.succession import successors_of
from ..declare import field_of
from ..loaders import batched


@field_of(Memory)
def valid_from(parent: Row) -> str:
    """When it began to hold: its `context.timestamp`, or else its `created_at`."""
    return parent["valid_from"]


@field_of(Memory, returns=Memory | None)
async def superseded_by(ctx: RequestContext, parent: Row) -> Row | None:
    """The memory that replaces it, by `supersedes` or as the next on its `topic`, of those that you may see."""
    ctx.count_rows(1)
    return await batched(ctx, successors_of, parent, parent["id"])


@field_of(Memory, returns=list[Memory])
async def succession(ctx: RequestContext, parent: Row) -> list[Row]:
    """Itself, among about 100 of those that it replaces or that replace it, directly or not. The last is the latest."""
    return await batched(ctx, lines_of, parent, parent["id"])


@field_of(Memory)
async def valid_to(ctx: RequestContext, parent: Row) -> str | None:
    """When `superseded_by` begins, or null if nothing replaces it."""
    successor = await superseded_by(ctx, parent)
    return successor["valid_from"] if successor else None


@field_of(Memory, returns=list[Memory])
async def derived_from(ctx: RequestContext, parent: Row) -> list[Row]:
    """For a fact that a language model drew, every message that the model was sent, less those that are deleted."""
    rows = await batched(ctx, members_of, parent, parent.get("source_ids", []))
    ctx.count_rows(len(rows))
    return rows
