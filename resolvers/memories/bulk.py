"""Updating, deleting and restoring many memories in one write: all of them, or none."""

import asyncio
from collections.abc import Sequence

from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.errors import BadInput, quoted
from ...model.filters import Filter
from ...model.query import DeletedFilter
from ...stores.hits import Hit
from ...stores.records import RecordWrite, retrying
from ..commit.apply import ChangeSet, RowChange, apply
from ..commit.approval_gate import with_its_effects
from ..commit.confirmations import Confirmation, Outcome, ask
from ..commit.previews import details
from ..commit.revisions import deletion_of, next_version, require_updatable, restoration_of
from ..commit.space_gate import require_role_allows
from ..core.context import RequestContext
from .choosing import chosen_memories, counted, orphans_in_words, preview_of_memories, stored_memories
from .copies import copies_that_stay

DELETE, RESTORE = "delete_memories", "restore_memories"


async def update_memories(
    ctx: RequestContext,
    ids: Sequence[str] | None,
    where: Filter | None,
    values: Json,
    add_tags: Sequence[str] = (),
    remove_tags: Sequence[str] = (),
    reason: str | None = None,
) -> int:
    """Gives how many changed. One that already has these values keeps its version."""
    ctx.require_writable()
    if not (values or add_tags or remove_tags):
        raise BadInput("The update changes nothing. Give `add_tags`, `remove_tags`, `trust` or `type`.")
    if both := (unwanted := set(remove_tags)).intersection(add_tags):
        raise BadInput(f"The tag {quoted(min(both))} is in both `add_tags` and `remove_tags`.")

    def changes(hits: list[Hit]) -> list[RowChange]:
        found = []
        for hit in hits:
            require_updatable(MEMORY, row := hit.row(), None)
            new_tags = [tag for tag in dict.fromkeys(add_tags) if tag not in row["tags"]]
            wanted = values | {"tags": [tag for tag in row["tags"] if tag not in unwanted] + new_tags}
            if any(row[name] != value for name, value in wanted.items()):
                found.append(RowChange(MEMORY, row, next_version(ctx, MEMORY, row, wanted), hit.vector))
        return found

    async def attempt() -> int:
        if rows := await asyncio.to_thread(changes, await chosen_memories(ctx, ids, where, DeletedFilter.exclude)):
            await apply(ctx, ChangeSet(ctx.tenant, "update_memories", rows, reason=reason))
        return len(rows)

    return await retrying(attempt)


async def _moves(ctx: RequestContext, action: str, hits: Sequence[Hit], reason: str | None) -> ChangeSet:
    """A memory that is already where it should be is passed over."""

    def changes() -> list[RowChange]:
        if action == DELETE:
            return [deletion_of(ctx, MEMORY, hit, reason) for hit in hits if "deleted_at" not in hit.row()]
        return [restoration_of(ctx, MEMORY, hit) for hit in hits if "deleted_at" in hit.row()]

    return ChangeSet(ctx.tenant, action, await asyncio.to_thread(changes), reason=reason)


async def ask_to_move(
    ctx: RequestContext, action: str, ids: Sequence[str] | None, where: Filter | None, reason: str | None = None
) -> Confirmation:
    """Only asks. `confirm` deletes or restores the memories that were counted here, and no later ones."""
    ctx.require_writable()
    deleting = action == DELETE
    hits = await chosen_memories(ctx, ids, where, DeletedFilter.exclude if deleting else DeletedFilter.only)
    change = await _moves(ctx, action, hits, reason)
    await require_role_allows(ctx, change)
    rows = [each.after for each in change.rows]
    preview = await preview_of_memories(ctx, rows, orphans=deleting)
    if deleting:
        question = f"Delete {counted(len(rows))}?{orphans_in_words(preview)} They can be restored."
        question += await copies_that_stay(ctx, (row["id"] for row in rows))
    else:
        question, preview = await with_its_effects(ctx, change, f"Restore {counted(len(rows))}?", preview)
    payload = {"action": action, "memory_ids": [row["id"] for row in rows], "reason": reason}
    return await ask(ctx, action, payload, f"{question} {details(preview)}".rstrip(), preview)


async def confirm_move(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    action, hits = payload["action"], await stored_memories(ctx, payload["memory_ids"])
    change = await _moves(ctx, action, list(hits.values()), payload["reason"])
    change.records.append(consume)
    await (apply(ctx, change) if change.rows else ctx.services.records.commit([consume]))
    message = f"{'Deleted' if action == DELETE else 'Restored'} {counted(len(change.rows))}."
    return Outcome(success=True, message=message, action=action)
