"""A purge removes the rows in one write, with a record of what is left to do. Any process can then finish it."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from ...model.actor import Actor
from ...model.built_in import MEMORY
from ...model.collection import Collection
from ...model.errors import Unavailable
from ...model.times import format_time, ordered_id, parse_time
from ...policy.rewrite import everything_of
from ...stores import paths
from ...stores.records import Expect, Record, RecordWrite, WriteConflict, retrying
from ..commit.apply import ChangeSet, apply
from ..core.context import RequestContext
from ..core.services import Services
from .copies import copies_of
from .purge_dependents import purge_of
from .purge_traces import remove_traces

PURGE = "purge_memories"
SECOND_LOOK = timedelta(minutes=1)
"""A request that had read a row before its purge may store a copy just after, such as a preview or a fact."""


async def _begin(ctx: RequestContext, change: ChangeSet) -> None:
    left = {
        "rows": [[each.collection.name, each.row["id"]] for each in change.purged],
        "document_ids": [each.path[-1] for each in change.records if paths.DOCUMENTS.has(each.path) and not each.data],
        "due_at": ctx.timestamp,
    }
    record = RecordWrite(paths.PURGES(ctx.tenant, ordered_id()), left, Expect.ABSENT)
    await apply(ctx, replace(change, records=[*change.records, record]))


async def carry_out(ctx: RequestContext, change: ChangeSet) -> None:
    """Returns once the text is gone."""
    await _begin(ctx, change)
    try:
        await finish_purges(ctx.services, ctx.tenant)
    except Unavailable as fault:
        said = "The memories are purged, but copies of their text remain until the server can clear them."
        raise Unavailable(f"{said} {fault.message}") from fault


async def _due(ctx: RequestContext) -> list[Record]:
    due = [
        record.path
        for record in await ctx.services.records.children(paths.PURGES(ctx.tenant))
        if not record.data.get("is_cleared") or parse_time(record.data["due_at"]) <= ctx.services.clock()
    ]
    if not due:
        return []
    # On Weaviate, a write's records are stored a moment before its rows, and are taken back if those are refused.
    await ctx.services.index.amend(ctx.tenant, MEMORY, [], lambda row: row)  # It waits for such a write to end.
    return [record for record in await ctx.services.records.get_many(due) if record]


async def _rows_gone(ctx: RequestContext, purges: list[Record]) -> list[tuple[Collection, str]]:
    rows = []
    for collection in await ctx.services.current_catalog():
        ids = [id for record in purges for name, id in record.data["rows"] if name == collection.name]
        imported_again = await ctx.services.index.fetch(everything_of(ctx.tenant, collection, ctx.now), ids)
        rows += [(collection, id) for id in ids if id not in imported_again]
    return rows


async def _purge_latecomers(ctx: RequestContext, gone: set[str]) -> bool:
    """Whether rows that depend on those were stored while they were being purged."""

    async def attempt() -> bool:
        late = await purge_of(ctx, PURGE, [], gone)
        if late.purged or late.rows:
            await _begin(ctx, late)
        return bool(late.purged or late.rows)

    return await retrying(attempt)


def context_of(services: Services, tenant: str) -> RequestContext:
    """For the server's own work on a tenant, to which a person has said yes."""
    return RequestContext(services, Actor(tenant))


async def _purge_copies(ctx: RequestContext, gone: set[str]) -> None:
    """The record of the purge stays until this is done, and each space has its own once its copies are gone."""

    async def attempt() -> None:
        for space_id, hits in (await copies_of(ctx, ctx.tenant, gone)).items():
            space = context_of(ctx.services, space_id)
            await carry_out(space, await purge_of(space, PURGE, [hit.row() for hit in hits]))

    await retrying(attempt)


async def finish_purges(services: Services, tenant: str) -> None:
    """Those that are under way or were cut short, and those that are due for their second look."""
    ctx = context_of(services, tenant)
    if not (purges := await _due(ctx)):
        return
    rows = await _rows_gone(ctx, purges)
    if await _purge_latecomers(ctx, {id for collection, id in rows if not collection.is_declared}):
        await finish_purges(services, tenant)
        return
    await _purge_copies(ctx, {id for collection, id in rows if collection is MEMORY})
    await remove_traces(ctx, rows, [id for record in purges for id in record.data["document_ids"]])
    await services.index.compact()
    await services.records.compact()
    again = {"due_at": format_time(services.clock() + SECOND_LOOK), "is_cleared": True}
    for record in purges:
        with suppress(WriteConflict):  # Another process has finished it too.
            left = None if record.data.get("is_cleared") else record.data | again
            await services.records.put(record.path, left, record.revision)
