"""Making, changing, deleting and restoring memories."""

from typing import Annotated

from ...model.base import Count
from ...model.memory import Memory, MemoryInput, MemoryPatch
from ...model.rows import Row
from ...resolvers.commit.confirmations import Confirmation
from ...resolvers.core.context import RequestContext
from ...resolvers.memories import creating, deletion, updating
from ..arguments import MemoryId, Reason, Tenant
from ..declare import mutation

ExpectedVersion = Annotated[Count | None, "The version that you read. If it has changed since, you get CONFLICT."]


@mutation(returns=Memory)
async def create_memory(ctx: RequestContext, input: Annotated[MemoryInput, "The memory."]) -> Row:
    """Stores a memory."""
    return (await creating.create_memories(ctx, [input]))[0]


@mutation(returns=list[Memory])
async def create_memories(ctx: RequestContext, inputs: Annotated[list[MemoryInput], "The memories."]) -> list[Row]:
    """Stores all of the memories, or none."""
    ctx.count_rows(len(inputs))
    return await creating.create_memories(ctx, inputs)


@mutation(returns=Memory)
async def update_memory(
    ctx: RequestContext,
    id: MemoryId,
    input: Annotated[MemoryPatch, "What to change."],
    expected_version: ExpectedVersion = None,
    tenant: Tenant = None,
    reason: Reason = None,
) -> Row:
    """Changes only the fields that are named, and raises the version. A read_write grantee may change the text."""
    return await updating.update_memory(ctx, id, input, expected_version, tenant, reason)


@mutation(returns=Memory)
async def revert_memory(
    ctx: RequestContext,
    id: MemoryId,
    version: Annotated[Count, "The version to go back to."],
    expected_version: ExpectedVersion = None,
    reason: Reason = None,
) -> Row:
    """Gives one of your memories the values of an earlier version, as a new version."""
    return await updating.revert_memory(ctx, id, version, expected_version, reason)


@mutation()
async def delete_memory(ctx: RequestContext, id: MemoryId, reason: Reason = None) -> Confirmation:
    """Shows what deleting a memory would do. Nothing happens until the token is passed to `confirm`."""
    return await deletion.delete_memory(ctx, id, reason)


@mutation()
async def restore_memory(ctx: RequestContext, id: MemoryId) -> Confirmation:
    """Asks to bring a deleted memory back. Nothing happens until the token is passed to `confirm`."""
    return await deletion.restore_memory(ctx, id)
