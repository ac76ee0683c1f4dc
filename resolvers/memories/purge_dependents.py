"""The one place that says what goes with a purged row.

A row that must go too is listed in `GOES_WITH`. A row or a record that only names it is mended in `purge_of`. A record
that quotes it has `holds_row_text` in `stores/paths.py`, and `purge_traces.py` removes it. A copy in a space
is another tenant's row and cannot go in the same write: `copies.py` finds it, and `purge_steps.py` purges it next.

Another memory's `supersedes` keeps the id: to raise that memory's version would tell its readers of a hidden purge.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, replace

from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.collection import Collection
from ...model.filters import any_value
from ...model.rows import Row
from ...policy.rewrite import everything_of
from ...stores import paths
from ...stores.hits import Hit
from ...stores.index import PAGE
from ...stores.records import RecordWrite
from ..commit.access_diff import widenings
from ..commit.change_set import ChangeSet, PurgedRow, RowChange
from ..commit.revisions import next_version
from ..core.context import RequestContext

HIDDEN_BY_A_PURGE = "A member was purged, and without it this would have been shown to someone new."


@dataclass(frozen=True, slots=True)
class Dependent:
    """A row of the collection goes if `path` names a purged row and `goes(row, all purged ids)` holds."""

    collection: Collection
    path: str
    goes: Callable[[Row, Set[str]], bool] = lambda row, purged: True


GOES_WITH = (
    Dependent(MEMORY, "source_ids"),
    Dependent(RELATIONSHIP, "memory_ids", lambda row, purged: len(set(row["memory_ids"]) - purged) < 2),
)


async def _naming(ctx: RequestContext, collection: Collection, path: str, ids: Set[str]) -> list[Hit]:
    """The rows that name one of those and are not among them. Deleted and expired ones count."""
    everything, wanted, found = everything_of(ctx.tenant, collection, ctx.now), sorted(ids), {}
    for start in range(0, len(wanted), PAGE):
        scope = everything.narrowed(any_value(path, wanted[start : start + PAGE]))
        found |= {hit.id: hit async for hit in ctx.services.index.scan(scope, vectors=True) if hit.id not in ids}
    return list(found.values())


async def _with_dependents(ctx: RequestContext, memories: Sequence[Row], gone: Set[str]) -> list[PurgedRow]:
    purged = [PurgedRow(MEMORY, row) for row in memories]
    while True:
        ids = {each.row["id"] for each in purged} | set(gone)
        more = {
            hit.id: PurgedRow(each.collection, row)
            for each in GOES_WITH
            for hit in await _naming(ctx, each.collection, each.path, ids)
            if each.goes(row := hit.row(), ids)
        }
        if not more:
            return purged
        purged += more.values()


async def _shown_to_nobody_new(ctx: RequestContext, changes: list[RowChange]) -> list[RowChange]:
    """A private member hides a relationship, which may well speak of it. One that would now show goes to the trash."""
    if not await widenings(ctx, ChangeSet(ctx.tenant, "purge", changes)):
        return changes
    if half := len(changes) // 2:
        return [*await _shown_to_nobody_new(ctx, changes[:half]), *await _shown_to_nobody_new(ctx, changes[half:])]
    marks = {"deleted_at": ctx.timestamp, "deleted_by": ctx.actor.user_id, "deletion_reason": HIDDEN_BY_A_PURGE}
    return [replace(each, after=each.after | marks) for each in changes]


async def _relationships(ctx: RequestContext, purged: Set[str]) -> list[RowChange]:
    changes = []
    for hit in await _naming(ctx, RELATIONSHIP, "memory_ids", purged):
        members = [id for id in hit.row()["memory_ids"] if id not in purged]
        after = next_version(ctx, RELATIONSHIP, hit.row(), {"memory_ids": members})
        changes.append(RowChange(RELATIONSHIP, hit.row(), after, hit.vector))
    return await _shown_to_nobody_new(ctx, changes)


async def _documents(ctx: RequestContext, purged: Mapping[str, Row]) -> list[RecordWrite]:
    """A document's record has its passages' title, so it goes with the last of them."""
    leaving = Counter(row["document_id"] for row in purged.values() if "document_id" in row)
    writes, passages = [], everything_of(ctx.tenant, MEMORY, ctx.now)
    for record in filter(
        None, await ctx.services.records.get_many([paths.DOCUMENTS(ctx.tenant, id) for id in leaving])
    ):
        left = await ctx.services.index.count(passages.narrowed(any_value("document_id", [record.id])))
        left -= leaving[record.id]
        writes.append(
            RecordWrite(record.path, record.data | {"passage_count": left} if left else None, record.revision)
        )
    return writes


async def purge_of(
    ctx: RequestContext, action: str, memories: Sequence[Row], gone: Set[str] = frozenset()
) -> ChangeSet:
    """`gone` has the ids of rows that are purged already."""
    going = await _with_dependents(ctx, memories, gone)
    purged = {each.row["id"]: each.row for each in going}
    rows = await _relationships(ctx, purged.keys() | gone)
    reminders = [RecordWrite(paths.REMINDERS(ctx.tenant, id), None) for id, row in purged.items() if "remind_at" in row]
    return ChangeSet(ctx.tenant, action, rows, [*await _documents(ctx, purged), *reminders], purged=going)


async def purge_in(ctx: RequestContext, collection: Collection, action: str, rows: Sequence[Row]) -> ChangeSet:
    """Of memories, or of a declared class's objects. Nothing goes with an object: a reference to it leads nowhere."""
    if collection.is_declared:
        return ChangeSet(ctx.tenant, action, purged=[PurgedRow(collection, row) for row in rows])
    return await purge_of(ctx, action, rows)
