"""Rows by id, and the hops between memories and relationships. The policy applies at every hop."""

from collections.abc import Sequence

from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.collection import Collection
from ...model.errors import NotFound
from ...model.filters import any_value
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...model.times import parse_time
from ...policy.rewrite import everything_in, scope_by_id, scope_of
from ...policy.view import View
from ...stores.hits import Hit
from ...stores.index import PAGE
from ..access.views import open_view, redact_and_audit
from ..core.context import RequestContext


def not_found(collection: Collection, id: str) -> NotFound:
    """The same words for a hidden row and a missing one."""
    return NotFound(f"There is no {collection.noun} {id}. Search for it to get its id.")


def has_expired(ctx: RequestContext, row: Row) -> bool:
    return "expires_at" in row and parse_time(row["expires_at"]) <= ctx.now


async def stored_hit(ctx: RequestContext, view: View, collection: Collection, id: str) -> Hit:
    """A row that is about to be changed, with its vector and not redacted. An owner's may be deleted or expired."""
    if hit := (await ctx.services.index.fetch(everything_in(view, collection), [id], vectors=True)).get(id):
        return hit
    raise not_found(collection, id)


async def own_memories(ctx: RequestContext, ids: Sequence[str]) -> dict[str, Row]:
    """Those of the ids that are the caller's, be they deleted or expired."""
    hits = await ctx.services.index.fetch(everything_in(await open_view(ctx), MEMORY), ids)
    return {id: hit.row() for id, hit in hits.items()}


async def row_by_id(
    ctx: RequestContext,
    collection: Collection,
    id: str,
    tenant: str | None = None,
    deleted: DeletedFilter = DeletedFilter.exclude,
) -> Row | None:
    view = await open_view(ctx, tenant)
    hits = await ctx.services.index.fetch(scope_by_id(view, collection, deleted), [id])
    return next(iter(redact_and_audit(ctx, view, collection, list(hits.values()))), None)


async def relationships_of(ctx: RequestContext, tenant: str, memory_ids: Sequence[str]) -> list[list[Row]]:
    """For each memory, the relationships that the caller may see, oldest first."""
    view = await open_view(ctx, tenant)
    wanted = list(dict.fromkeys(memory_ids))
    hits: dict[str, Hit] = {}
    for start in range(0, len(wanted), PAGE):
        scope = scope_of(view, RELATIONSHIP, any_value("memory_ids", wanted[start : start + PAGE]))
        hits |= {hit.id: hit async for hit in ctx.services.index.scan(scope)}
    of_memory: dict[str, list[Row]] = {id: [] for id in wanted}
    for row in redact_and_audit(ctx, view, RELATIONSHIP, sorted(hits.values(), key=lambda hit: hit.row()["position"])):
        for id in of_memory.keys() & row["memory_ids"]:
            of_memory[id].append(row)
    return [of_memory[id] for id in memory_ids]


async def members_of(ctx: RequestContext, tenant: str, member_ids: Sequence[Sequence[str]]) -> list[list[Row]]:
    """For each relationship's ids, the members that are in the caller's lists."""
    view = await open_view(ctx, tenant)
    hits = await ctx.services.index.fetch(scope_of(view, MEMORY), (id for ids in member_ids for id in ids))
    rows = dict(zip(hits, redact_and_audit(ctx, view, MEMORY, list(hits.values())), strict=True))
    return [[rows[id] for id in ids if id in rows] for ids in member_ids]


async def are_orphaned(ctx: RequestContext, tenant: str, member_ids: Sequence[Sequence[str]]) -> list[bool | None]:
    """For each relationship's ids, whether a member is deleted. Only the owner is told."""
    view = await open_view(ctx, tenant)
    if not view.is_owner:
        return [None] * len(member_ids)
    trash = scope_by_id(view, MEMORY, DeletedFilter.only)
    deleted = await ctx.services.index.fetch(trash, (id for ids in member_ids for id in ids))
    return [any(id in deleted for id in ids) for ids in member_ids]
