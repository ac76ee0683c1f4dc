"""A space outlives an erased member. What they wrote there goes with them."""

from ...model.built_in import MEMORY
from ...model.filters import any_value
from ...model.space import Membership, SpaceRole
from ...model.times import parse_time
from ...policy.rewrite import everything_of
from ...stores import paths
from ...stores.index import PAGE
from ...stores.records import RecordWrite, retrying
from ..access.memberships import members_guard, memberships_in, memberships_of
from ..core.context import RequestContext
from ..core.services import Services
from ..memories.purge_dependents import purge_in
from ..memories.purge_steps import PURGE, carry_out, context_of, finish_purges
from .deleting import closing_writes, finish_deletion
from .members import ended, membership_write
from .reasons import forget_reasons


def _next_admin(others: list[Membership]) -> list[Membership]:
    """If no admin is left, the writer who joined first, or else such a reader."""
    joined = [each for each in others if each.joined_at]
    if any(each.is_admin for each in joined):
        return []
    ranked = sorted(joined, key=lambda each: (each.role is SpaceRole.reader, parse_time(each.joined_at or "")))
    return [each.model_copy(update={"role": SpaceRole.admin}) for each in ranked[:1]]


async def _end_role(ctx: RequestContext, user_id: str) -> None:
    guard = await members_guard(records := ctx.services.records, ctx.tenant)
    members = {each.accessor_user_id: each for each in await memberships_in(records, ctx.tenant)}
    if not (erased := members.pop(user_id, None)):
        return
    changed = {each.accessor_user_id: each for each in _next_admin(list(members.values()))}
    for name, each in members.items():
        if each.invited_by == user_id:
            without_sender = changed.get(name, each).model_copy(update={"invited_by": None})
            changed[name] = ended(each) if each.is_invitation else without_sender
    await records.commit([guard, *map(membership_write, [ended(erased), *changed.values()])])


async def _purge_some(ctx: RequestContext, user_id: str) -> bool:
    for collection in await ctx.services.current_catalog():
        if author := collection.policy.author:
            theirs = everything_of(ctx.tenant, collection, ctx.now).narrowed(any_value(author, [user_id]))
            if hits := await ctx.services.index.select(theirs, limit=PAGE):
                await carry_out(ctx, await purge_in(ctx, collection, PURGE, [hit.row() for hit in hits]))
                return True
    return False


async def _forget(ctx: RequestContext, user_id: str) -> bool:
    """Whether the space is closed too, as nobody else was ever in it and it holds nothing."""
    guard = await members_guard(records := ctx.services.records, ctx.tenant)
    others = [each for each in await memberships_in(records, ctx.tenant) if each.accessor_user_id != user_id]
    counts = [await ctx.services.index.count(everything_of(ctx.tenant, each, ctx.now)) for each in ctx.services.catalog]
    closing = [] if others or any(counts) else await closing_writes(ctx, ctx.tenant)
    await records.delete_tree(paths.SPACE_AGENTS(ctx.tenant, user_id)[:-1])
    await records.commit([guard, *closing, RecordWrite(paths.MEMBERS(ctx.tenant, user_id), None)])
    return bool(closing)


async def _erase_from(ctx: RequestContext, user_id: str) -> None:
    await retrying(lambda: _end_role(ctx, user_id))
    await ctx.services.index.amend(ctx.tenant, MEMORY, [], lambda row: row)  # It waits for a write under way.
    while await retrying(lambda: _purge_some(ctx, user_id)):
        pass
    await finish_purges(ctx.services, ctx.tenant)
    await forget_reasons(ctx, user_id)
    if await retrying(lambda: _forget(ctx, user_id)):
        await finish_deletion(ctx.services, ctx.tenant)


async def erase_from_spaces(services: Services, user_id: str) -> None:
    """Also from those that they have left. The record that leads to a space goes last, so a second run finishes."""
    for member in await memberships_of(services.records, user_id):
        await _erase_from(context_of(services, member.space_id), user_id)
