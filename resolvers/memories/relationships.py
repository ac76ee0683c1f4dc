"""Creating, changing, deleting and restoring relationships. All of it is for the owner alone."""

from collections.abc import Awaitable, Callable

from ...model.properties import Kind
from ...model.relationship import RelationshipInput, RelationshipPatch
from ...model.rows import Row, make_row, to_vector
from ...stores.hits import Hit
from ...stores.records import retrying
from ..commit.apply import Change, RowChange, apply, require_text_fits
from ..commit.revisions import (
    deletion_of,
    new_row_fields,
    patched,
    require_patch,
    require_updatable,
    restoration_of,
    revision,
)
from ..core.context import Call
from ..core.embedding import row_vectors
from .creating import require_undeleted
from .deletion import own_hit


async def create_relationship(call: Call, input: RelationshipInput) -> Row:
    call.require_writable()
    require_text_fits(call, "observation", input.observation)
    await require_undeleted(call, input.memory_ids, "create relationship")
    row = make_row(Kind.RELATIONSHIP, input.model_dump(exclude_none=True, exclude={"vector"}) | new_row_fields(call))
    brought = None if input.vector is None else to_vector(input.vector)
    [vector] = await row_vectors(call.services, [input.observation], [brought])
    change = Change(call.user_id, "create_relationship", [RowChange(Kind.RELATIONSHIP, None, row, vector)])
    await retrying(lambda: apply(call, change))
    return row


async def _change(
    call: Call, id: str, action: str, reason: str | None, changed: Callable[[Hit], Awaitable[RowChange]]
) -> Row:
    call.require_writable()

    async def attempt() -> Row:
        change = await changed(await own_hit(call, Kind.RELATIONSHIP, id))
        await apply(call, Change(call.user_id, action, [change], reason=reason))
        return change.after

    return await retrying(attempt)


async def update_relationship(
    call: Call, id: str, patch: RelationshipPatch, expected_version: int | None = None, reason: str | None = None
) -> Row:
    require_patch(patch, "memory_ids", "type", "observation")
    require_text_fits(call, "observation", patch.observation or "")

    async def updated(hit: Hit) -> RowChange:
        require_updatable(Kind.RELATIONSHIP, row := hit.row(), expected_version)
        joining = [member for member in patch.memory_ids or () if member not in row["memory_ids"]]
        await require_undeleted(call, joining, "update relationship")
        return await revision(call, Kind.RELATIONSHIP, hit, patched(row, patch))

    return await _change(call, id, "update_relationship", reason, updated)


async def delete_relationship(call: Call, id: str, reason: str | None = None) -> Row:
    async def deleted(hit: Hit) -> RowChange:
        return deletion_of(call, Kind.RELATIONSHIP, hit, reason)

    return await _change(call, id, "delete_relationship", reason, deleted)


async def restore_relationship(call: Call, id: str) -> Row:
    async def restored(hit: Hit) -> RowChange:
        return restoration_of(call, Kind.RELATIONSHIP, hit)

    return await _change(call, id, "restore_relationship", None, restored)
