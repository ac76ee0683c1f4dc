"""Making, changing, deleting and restoring memories."""

from typing import Annotated

from ...model.base import Count
from ...model.memory import Memory, MemoryInput, MemoryPatch
from ...model.rows import Row
from ...resolvers.access.acting import within
from ...resolvers.commit.confirmations import Confirmation
from ...resolvers.core.context import RequestContext
from ...resolvers.memories import creating, deletion, updating
from ..arguments import MemoryId, OwnOrSpace, Reason, Tenant
from ..declare import mutation

ExpectedVersion = Annotated[Count | None, "The version that you read. If it has changed since, you get CONFLICT."]


@mutation(returns=Memory)
async def create_memory(
    ctx: RequestContext, input: Annotated[MemoryInput, "The memory."], tenant: OwnOrSpace = None
) -> Row:
    """Stores a memory."""
    async with within(ctx, tenant) as there:
        return (await creating.create_memories(there, [input]))[0]


@mutation(returns=list[Memory])
async def create_memories(
    ctx: RequestContext, inputs: Annotated[list[MemoryInput], "The memories."], tenant: OwnOrSpace = None
) -> list[Row]:
    """Stores all of the memories, or none."""
    ctx.count_rows(len(inputs))
    async with within(ctx, tenant) as there:
        return await creating.create_memories(there, inputs)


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
    tenant: OwnOrSpace = None,
) -> Row:
    """Gives one of your memories the values of an earlier version, as a new version."""
    async with within(ctx, tenant) as there:
        return await updating.revert_memory(there, id, version, expected_version, reason)


@mutation()
async def delete_memory(
    ctx: RequestContext, id: MemoryId, reason: Reason = None, tenant: OwnOrSpace = None
) -> Confirmation:
    """Shows what deleting a memory would do. Nothing happens until the token is passed to `confirm`."""
    async with within(ctx, tenant) as there:
        return await deletion.delete_memory(there, id, reason)


@mutation()
async def restore_memory(ctx: RequestContext, id: MemoryId, tenant: OwnOrSpace = None) -> Confirmation:
    """Asks to bring a deleted memory back. Nothing happens until the token is passed to `confirm`."""
    async with within(ctx, tenant) as there:
        return await deletion.restore_memory(there, id)
