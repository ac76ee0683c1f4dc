"""Finds the copies that a user has published of their memories."""

from collections.abc import Iterable

from ...model.base import is_space_id
from ...model.built_in import MEMORY
from ...model.filters import any_value
from ...policy.rewrite import everything_of
from ...stores.hits import Hit
from ...stores.index import PAGE
from ..access.memberships import memberships_of
from ..core.context import RequestContext
from .choosing import counted


async def copies_in(ctx: RequestContext, space_id: str, author: str, ids: Iterable[str]) -> list[Hit]:
    """With their vectors. Deleted and expired ones count."""
    theirs = everything_of(space_id, MEMORY, ctx.now).narrowed(any_value("created_by", [author]))
    wanted, found = sorted(ids), []
    for start in range(0, len(wanted), PAGE):
        scope = theirs.narrowed(any_value("published_from", wanted[start : start + PAGE]))
        found += [hit async for hit in ctx.services.index.scan(scope, vectors=True)]
    return found


async def copies_of(ctx: RequestContext, tenant: str, ids: Iterable[str]) -> dict[str, list[Hit]]:
    """By space, also those that the user has left."""
    if is_space_id(tenant) or not (wanted := list(ids)):
        return {}
    spaces = [each.space_id for each in await memberships_of(ctx.services.records, tenant) if each.has_been_member]
    return {space_id: hits for space_id in spaces if (hits := await copies_in(ctx, space_id, tenant, wanted))}


async def count_copies(ctx: RequestContext, ids: Iterable[str]) -> int:
    """A limited key may not see them, so it is told of none."""
    return 0 if ctx.actor.limits else sum(map(len, (await copies_of(ctx, ctx.tenant, ids)).values()))


async def copies_that_stay(ctx: RequestContext, ids: Iterable[str]) -> str:
    """For the question before a deletion."""
    count = await count_copies(ctx, ids)
    return f" {counted(count, 'published copy', 'published copies')} would stay until retracted." if count else ""
