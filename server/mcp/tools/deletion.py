"""Deleting and restoring memories, and answering what waits for a yes."""

from ....model.base import Label, Model
from ....resolvers import confirm as use_cases
from ....resolvers.commit.confirmations import Confirmation, Outcome, waiting
from ....resolvers.core.context import RequestContext
from ....resolvers.memories import deletion
from ....resolvers.spaces.finding import where_memory_is
from ..declare import ToolContext, tool
from ..models import MemoryId, Reason


class RestoreArguments(Model):
    memory_id: MemoryId


class DeleteArguments(RestoreArguments):
    reason: Reason = None


@tool(destructive=True)
async def delete_memory(ctx: RequestContext, args: DeleteArguments) -> Confirmation:
    """Deletes a memory, once the person agrees. It can be restored later.

    If the result has a `token`, show the person the preview, then call remember_confirm or remember_deny.
    """
    async with where_memory_is(ctx, args.memory_id) as there:
        return await deletion.delete_memory(there, args.memory_id, args.reason)


@tool()
async def restore_memory(ctx: RequestContext, args: RestoreArguments) -> Confirmation:
    """Brings a deleted memory back, once the person agrees. A search with deleted_filter "only" finds it.

    If the result has a `token`, ask the person, then call remember_confirm or remember_deny.
    """
    async with where_memory_is(ctx, args.memory_id) as there:
        return await deletion.restore_memory(there, args.memory_id)


class TokenArguments(Model):
    token: Label
    """The token that another tool returned."""


class Answered(Outcome):
    error: str | None = None
    """NOT_FOUND for a token that is unknown, used or expired."""


def _answered(outcome: Outcome) -> Answered:
    return Answered(**dict(outcome), error="NOT_FOUND" if outcome == use_cases.UNKNOWN else None)


@tool(destructive=True, idempotent=True)
async def confirm(ctx: ToolContext, args: TokenArguments) -> Answered | Confirmation:
    """Carries out the action that a token stands for. Call it only after the person has said yes.

    You cannot approve a change that widens someone's access: only the person can.
    """
    if ctx.can_ask:
        for each in await waiting(ctx):
            if each.token == args.token:
                return each
    return _answered(await use_cases.confirm(ctx, args.token))


@tool(idempotent=True)
async def deny(ctx: RequestContext, args: TokenArguments) -> Answered:
    """Drops the action that a token stands for. Nothing is changed."""
    return _answered(await use_cases.deny(ctx, args.token))
