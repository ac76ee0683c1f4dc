"""Every change to a space's rows passes here: the writer's role must allow it, at the moment that it is stored."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from ...model.base import is_space_id
from ...model.errors import quoted
from ...policy.editing import is_published_by, require_member_may_write, require_own
from ...policy.rewrite import everything_of
from ...stores import paths
from ...stores.records import RecordWrite
from ..access.memberships import members_guard, membership
from ..access.views import open_view
from ..core.context import RequestContext
from ..core.locks import semaphore_for
from .change_set import ChangeSet


def _is_by_a_member(ctx: RequestContext, change: ChangeSet) -> bool:
    """The server's own work on a space, such as finishing a purge, is done as its owner."""
    return is_space_id(change.tenant) and not ctx.owns(change.tenant)


def is_retraction(ctx: RequestContext, change: ChangeSet) -> bool:
    """It removes only copies that the actor published, and so loses nothing and shows nobody more."""
    are_own_copies = all(is_published_by(ctx.actor.user_id, each.row) for each in change.purged)
    return is_space_id(change.tenant) and bool(change.purged) and are_own_copies and not change.rows


async def require_role_allows(ctx: RequestContext, change: ChangeSet) -> None:
    if not _is_by_a_member(ctx, change) or is_retraction(ctx, change):
        return
    view = await open_view(ctx, change.tenant)
    for purged in change.purged:
        require_own(view, purged.collection, purged.row, "purge")
    for each in change.rows:
        require_member_may_write(view, each.collection, each.before, each.after)
        older = each.after.get("supersedes")
        if older and older != (each.before or {}).get("supersedes") and not view.is_in_charge:
            hits = await ctx.services.index.fetch(everything_of(view.tenant, each.collection, ctx.now), [older])
            for hit in hits.values():
                require_own(view, each.collection, hit.row(), "supersede")


@asynccontextmanager
async def member_write_guard(ctx: RequestContext, change: ChangeSet) -> AsyncIterator[list[RecordWrite]]:
    """The version guard to store with a change to a space, so that none arrives after its writer was removed."""
    if not _is_by_a_member(ctx, change):
        yield []
        return
    async with semaphore_for(ctx, "members", change.tenant):
        guard = await members_guard(ctx.services.records, change.tenant)
        ctx.cache.clear()
        await require_role_allows(ctx, change)
        yield [guard]


async def with_consent_to_write(ctx: RequestContext, change: ChangeSet) -> ChangeSet:
    """An agent's first change to a space gets the record that lets it write there, for which it is then held."""
    if not _is_by_a_member(ctx, change) or is_retraction(ctx, change):
        return change
    member = await membership(ctx, change.tenant)
    path = paths.SPACE_AGENTS(change.tenant, ctx.actor.user_id, ctx.actor.key_id or "keyless")
    consent = {"joined_at": member and member.joined_at}  # It ends with this membership.
    record = await ctx.services.records.get(path)
    if record and record.data == consent:
        return change
    return replace(change, records=[*change.records, RecordWrite(path, consent)])


async def first_write_in_words(ctx: RequestContext, change: ChangeSet) -> list[str]:
    if not any(paths.SPACE_AGENTS.has(write.path) for write in change.records):
        return []
    name = quoted(member.space_name if (member := await membership(ctx, change.tenant)) else change.tenant)
    return [f"write to the space {name}, which all its members read. After a yes it writes there without asking"]
