"""Creating, changing, deleting and restoring relationships. All of it is for the owner alone."""

from collections.abc import Awaitable, Callable

from ...model.built_in import RELATIONSHIP, bare
from ...model.filters import Condition, Operator
from ...model.relationship import RelationshipInput, RelationshipPatch
from ...model.rows import Row, make_row, to_vector
from ...policy.limited_keys import with_key_tag
from ...policy.rewrite import scope_of
from ...stores.hits import Hit
from ...stores.index import PAGE
from ...stores.records import retrying
from ..access.views import open_view
from ..commit.apply import ChangeSet, RowChange, apply, require_text_fits
from ..commit.revisions import (
    deletion_of,
    new_row_fields,
    patched,
    require_patch,
    require_updatable,
    restoration_of,
    revision,
)
from ..core.context import RequestContext
from ..core.embedding import row_vectors
from .creating import require_undeleted
from .deletion import own_hit


async def _same_as(ctx: RequestContext, row: Row) -> str | None:
    """The id of a live relationship of that type between just those memories."""
    members = row["memory_ids"]
    having_all = Condition("memory_ids", Operator.CONTAINS_ALL, tuple(members))
    for hit in await ctx.services.index.select(scope_of(await open_view(ctx), RELATIONSHIP, having_all), limit=PAGE):
        if len((other := hit.row())["memory_ids"]) == len(members) and bare(other["type"]) == bare(row["type"]):
            return hit.id
    return None


async def create_relationship(ctx: RequestContext, input: RelationshipInput) -> Row:
    ctx.require_writable()
    require_text_fits(ctx, "observation", input.observation)
    await require_undeleted(ctx, input.memory_ids, "create relationship")
    fields = with_key_tag(ctx.actor, input.model_dump(exclude_none=True, exclude={"vector"}))
    row = make_row(RELATIONSHIP, fields | new_row_fields(ctx, ctx.tenant))
    brought = None if input.vector is None else to_vector(input.vector)
    [vector] = await row_vectors(ctx.services, [input.observation], [brought])
    change = ChangeSet(ctx.tenant, "create_relationship", [RowChange(RELATIONSHIP, None, row, vector)])
    same = await _same_as(ctx, row)
    await retrying(lambda: apply(ctx, change))
    if same:
        ctx.warn(f"These memories already had a relationship of this type, {same}. Now they have both.")
    return row


async def _change(
    ctx: RequestContext, id: str, action: str, reason: str | None, changed: Callable[[Hit], Awaitable[RowChange]]
) -> Row:
    ctx.require_writable()

    async def attempt() -> Row:
        change = await changed(await own_hit(ctx, RELATIONSHIP, id))
        await apply(ctx, ChangeSet(ctx.tenant, action, [change], reason=reason))
        return change.after

    return await retrying(attempt)


async def update_relationship(
    ctx: RequestContext,
    id: str,
    patch: RelationshipPatch,
    expected_version: int | None = None,
    reason: str | None = None,
) -> Row:
    require_patch(patch, "memory_ids", "type", "observation")
    require_text_fits(ctx, "observation", patch.observation or "")

    async def updated(hit: Hit) -> RowChange:
        require_updatable(RELATIONSHIP, row := hit.row(), expected_version)
        joining = [member for member in patch.memory_ids or () if member not in row["memory_ids"]]
        await require_undeleted(ctx, joining, "update relationship")
        return await revision(ctx, RELATIONSHIP, hit, patched(row, patch))

    return await _change(ctx, id, "update_relationship", reason, updated)


async def delete_relationship(ctx: RequestContext, id: str, reason: str | None = None) -> Row:
    async def deleted(hit: Hit) -> RowChange:
        return deletion_of(ctx, RELATIONSHIP, hit, reason)

    return await _change(ctx, id, "delete_relationship", reason, deleted)


async def restore_relationship(ctx: RequestContext, id: str) -> Row:
    async def restored(hit: Hit) -> RowChange:
        return restoration_of(ctx, RELATIONSHIP, hit)

    return await _change(ctx, id, "restore_relationship", None, restored)
