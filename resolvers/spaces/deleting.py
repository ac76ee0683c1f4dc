"""Deleting a space for good. One write ends every role, and any process can finish the rest."""

from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.errors import quoted
from ...policy.editing import require_admin
from ...policy.rewrite import everything_in
from ...stores import paths
from ...stores.records import RecordWrite
from ..access.audit import audited
from ..access.class_tenants import forget_tenant
from ..access.memberships import members_guard, memberships_in
from ..access.views import open_view
from ..commit.approval_gate import WAIT
from ..commit.confirmations import TOKEN_LIFE, Confirmation, Outcome, Preview, ask
from ..core.context import RequestContext
from ..core.services import Services
from ..memories.choosing import counted
from ..memories.purge_steps import context_of
from ..memories.purge_traces import remove_traces_of_space
from .listing import open_space
from .members import ended, membership_write

DELETE = "delete_space"


async def ask_to_delete(ctx: RequestContext, space_id: str) -> Confirmation:
    require_admin(view := await open_view(ctx, space_id), "delete it")
    name, count = (await open_space(ctx, space_id)).name, await ctx.services.index.count(everything_in(view, MEMORY))
    question = f"Delete the space {quoted(name)} and its {counted(count)} for every member? This cannot be undone."
    life = WAIT if ctx.actor.is_agent else TOKEN_LIFE
    return await ask(ctx, DELETE, {"space_id": space_id}, question, Preview(count=count), life, needs_person=True)


async def closing_writes(ctx: RequestContext, space_id: str) -> list[RecordWrite]:
    """Store them with the guard of its members."""
    roles = [
        membership_write(ended(each)) for each in await memberships_in(ctx.services.records, space_id) if each.role
    ]
    return [*roles, RecordWrite(paths.SPACES(space_id), {"due_at": ctx.timestamp})]


async def confirm_deletion(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    records, space_id = ctx.services.records, payload["space_id"]
    guard = await members_guard(records, space_id)
    ctx.cache.clear()
    require_admin(await open_view(ctx, space_id), "delete it")
    entries = [] if ctx.actor.owns_every_tenant else await audited(ctx, ctx.tenant, DELETE, reason=space_id)
    await records.commit([*await closing_writes(ctx, space_id), guard, consume, *entries])
    ctx.views_used.pop(space_id, None)
    ctx.cache.clear()
    await finish_deletion(ctx.services, space_id)
    return Outcome(success=True, message="The space is deleted.", action=DELETE)


async def finish_deletion(services: Services, space_id: str) -> None:
    """Each step can be repeated. The record that makes it due goes last."""
    await services.index.erase(space_id)
    await forget_tenant(services, space_id)
    await remove_traces_of_space(context_of(services, space_id))
    for tree in paths.tenant_trees(space_id):
        if tree != paths.SPACES(space_id):
            await services.records.delete_tree(tree)
    await services.index.compact()
    await services.records.compact()
    await services.records.put(paths.SPACES(space_id), None)
