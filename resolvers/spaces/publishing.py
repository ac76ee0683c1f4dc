"""Copying one's own memory to a space, and taking the copy back."""

from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.errors import BadInput, NotFound, quoted
from ...model.rows import Row, make_row
from ...policy.editing import authorship, is_published_by, require_writer
from ...policy.publishing import published_fields
from ...policy.rewrite import everything_of
from ...stores import paths
from ...stores.hits import Hit
from ...stores.records import RecordWrite, retrying
from ..access.views import open_view, view_of
from ..commit.apply import ChangeSet, RowChange, apply
from ..commit.confirmations import Outcome
from ..commit.revisions import DELETION_FIELDS, new_row_fields, next_version
from ..core.context import RequestContext
from ..core.locks import version_guard
from ..core.log_pagination import newest_first
from ..memories.choosing import counted, preview_of_memories
from ..memories.copies import copies_in, copies_of
from ..memories.deletion import own_hit
from ..memories.purge_dependents import purge_of
from ..memories.purge_steps import carry_out
from ..query.lookup import has_expired
from ..sharing.approvals import STALE
from .consent import require_person
from .listing import open_space

PUBLISH, RETRACT = "publish_memory", "retract_memory"
EDITS = ("update_memory", "update_memories")


async def _copy(ctx: RequestContext, space_id: str, original: Hit) -> RowChange:
    """A memory has one copy in a space, which publishing again brings up to date."""
    fields = published_fields(original.row()) | authorship(await open_view(ctx, space_id))
    for earlier in await copies_in(ctx, space_id, ctx.tenant, [original.id]):
        after = next_version(ctx, MEMORY, earlier.row(), fields | dict.fromkeys(DELETION_FIELDS))
        return RowChange(MEMORY, earlier.row(), after, original.vector)
    given = {name: value for name, value in fields.items() if value is not None}
    return RowChange(MEMORY, None, make_row(MEMORY, given | new_row_fields(ctx, space_id)), original.vector)


async def _publish(ctx: RequestContext, original: Hit, space_id: str, *along: RecordWrite) -> Row:
    ctx.require_writable()
    require_writer(await open_view(ctx, space_id))
    if "deleted_at" in (row := original.row()) or has_expired(ctx, row):
        raise BadInput(f"Memory {original.id} is deleted or has expired, so it cannot be published.")
    guard = await version_guard(ctx.services.records, space_id, "copies")
    copy = await _copy(ctx, space_id, original)
    if row["trust"] == 0:
        ctx.warn("The memory has trust 0, which no grant shows. Every member of the space reads its copy.")
    effect = f"show a copy of a memory to every member of the space {quoted((await open_space(ctx, space_id)).name)}"
    payload = {"memory_id": original.id, "version": row["version"], "space_id": space_id}
    await require_person(ctx, PUBLISH, payload, effect, await preview_of_memories(ctx, [row], orphans=False))
    await apply(ctx, ChangeSet(space_id, PUBLISH, [copy], [*along, guard]))
    return copy.after


async def publish(ctx: RequestContext, id: str, space_id: str) -> Row:
    async def attempt() -> Row:
        return await _publish(ctx, await own_hit(ctx, MEMORY, id), space_id)

    return await retrying(attempt)


async def confirm_publication(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    original = await own_hit(ctx, MEMORY, payload["memory_id"])
    if original.row()["version"] != payload["version"]:
        await ctx.services.records.commit([consume])
        return Outcome(success=False, message=STALE, action=PUBLISH, memory_id=original.id)
    copy = await _publish(ctx, original, payload["space_id"], consume)
    return Outcome(success=True, message="Approved and published.", action=PUBLISH, memory_id=copy["id"])


async def _retractable(ctx: RequestContext, id: str, space_id: str | None) -> dict[str, list[Hit]]:
    if space_id is None:
        return await copies_of(ctx, ctx.tenant, [id])
    named = await ctx.services.index.fetch(everything_of(space_id, MEMORY, ctx.now), [id])
    own = [hit for hit in named.values() if is_published_by(ctx.tenant, hit.row())]
    hits = own or await copies_in(ctx, space_id, ctx.tenant, [id])
    return {space_id: hits} if hits else {}


async def _may_lose_edits(ctx: RequestContext, space_id: str, copies: list[Hit]) -> bool:
    """The original has none of what was changed in the space. Whoever has left it is not told whether anything was."""
    if not await view_of(ctx, space_id):
        return True
    histories = (newest_first(ctx, paths.history_kind(MEMORY)(space_id, each.id)) for each in copies)
    return any([entry.data["action"] in EDITS for history in histories async for entry in history])


async def retract(ctx: RequestContext, id: str, space_id: str | None) -> Outcome:
    """The copy is purged: from the trash, an admin could still read and restore it."""
    ctx.require_writable()
    removed: set[str] = set()

    async def attempt() -> None:
        copies = await _retractable(ctx, id, space_id)
        if not ctx.actor.can_approve and any([await _may_lose_edits(ctx, *each) for each in copies.items()]):
            effect = f"remove your published copies of memory {id} for good, with any edits that were made to them"
            await require_person(ctx, RETRACT, {"memory_id": id, "space_id": space_id}, effect)
        for tenant, hits in copies.items():
            with ctx.part(space=tenant) as inside:
                await carry_out(inside, await purge_of(inside, RETRACT, [hit.row() for hit in hits]))
            removed.add(tenant)

    await retrying(attempt)
    if not removed:
        raise NotFound(f"You have published no copy of memory {id}{' to that space' if space_id else ''}.")
    message = f"Removed {counted(len(removed), 'copy', 'copies')}. Your own memory stays."
    return Outcome(success=True, message=message, action=RETRACT, memory_id=id)


async def confirm_retraction(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    await ctx.services.records.commit([consume])
    return await retract(ctx, payload["memory_id"], payload["space_id"])
