"""Asking outright for a memory, and lifting the block that it may bring."""

from typing import Annotated

from ...model.grant import Grant
from ...resolvers.core.context import RequestContext
from ...resolvers.sharing import escalation
from ..arguments import Accessor, MemoryId, Reason, Tenant
from ..declare import mutation
from ..types import OneOf

AccessResult = Annotated[escalation.AccessResult, OneOf("AccessResult", "The answer to `accessMemory`.")]


@mutation()
async def access_memory(ctx: RequestContext, id: MemoryId, tenant: Tenant = None) -> AccessResult:
    """Asks for one memory outright. Each refusal for trust lowers your level by 0.1; the third blocks it."""
    return await escalation.access_memory(ctx, id, tenant)


@mutation()
async def reset_block(
    ctx: RequestContext, accessor_user_id: Accessor, memory_id: MemoryId, reason: Reason = None
) -> Grant:
    """Lifts a block and clears its count of refusals. The trust level stays lowered."""
    return await escalation.reset_block(ctx, accessor_user_id, memory_id, reason)
