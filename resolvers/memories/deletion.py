"""Deleting and restoring. Nothing is removed: a deleted row is marked, and left out of every search and list."""

from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.collection import Collection
from ...model.rows import Row
from ...stores.hits import Hit
from ...stores.records import RecordWrite
from ..access.views import open_view
from ..commit.apply import ChangeSet, apply
from ..commit.approval_gate import with_its_effects
from ..commit.confirmations import Confirmation, Outcome, ask
from ..commit.revisions import deletion_of, restoration_of
from ..commit.space_gate import require_role_allows
from ..core.context import RequestContext
from ..query.lookup import stored_hit
from .choosing import orphans_in_words, preview_of_memories
from .copies import copies_that_stay

NAME_CHARACTERS = 60


async def own_hit(ctx: RequestContext, collection: Collection, id: str) -> Hit:
    return await stored_hit(ctx, await open_view(ctx), collection, id)


def _name(row: Row) -> str:
    words = " ".join((row.get("title") or row["content"]).split())
    return f'"{words}"' if len(words) <= NAME_CHARACTERS else f'"{words[:NAME_CHARACTERS]}…"'


async def delete_memory(ctx: RequestContext, id: str, reason: str | None = None) -> Confirmation:
    """Only asks. `confirm` deletes."""
    deleted = deletion_of(ctx, MEMORY, await own_hit(ctx, MEMORY, id), reason)
    await require_role_allows(ctx, ChangeSet(ctx.tenant, "delete_memory", [deleted]))
    row = deleted.after
    preview = await preview_of_memories(ctx, [row], orphans=True)
    question = f"Delete the memory {_name(row)}?{orphans_in_words(preview)} It can be restored."
    question += await copies_that_stay(ctx, [id])
    return await ask(ctx, "delete_memory", {"memory_id": id, "reason": reason}, question, preview)


async def restore_memory(ctx: RequestContext, id: str) -> Confirmation:
    """Only asks. `confirm` restores."""
    restored = restoration_of(ctx, MEMORY, await own_hit(ctx, MEMORY, id))
    change = ChangeSet(ctx.tenant, "restore_memory", [restored])
    await require_role_allows(ctx, change)
    preview = await preview_of_memories(ctx, [restored.after], orphans=False)
    question, preview = await with_its_effects(ctx, change, f"Restore the memory {_name(restored.after)}?", preview)
    return await ask(ctx, "restore_memory", {"memory_id": id}, question, preview)


async def _carry_out(ctx: RequestContext, action: str, payload: Json, consume: RecordWrite) -> Outcome:
    id, reason, deleting = payload["memory_id"], payload.get("reason"), action == "delete_memory"
    hit = await own_hit(ctx, MEMORY, id)
    state = "deleted" if deleting else "restored"
    if deleting == ("deleted_at" in hit.row()):
        await ctx.services.records.commit([consume])
        return Outcome(success=False, message=f"Memory {id} is already {state}.", action=action, memory_id=id)
    change = deletion_of(ctx, MEMORY, hit, reason) if deleting else restoration_of(ctx, MEMORY, hit)
    await apply(ctx, ChangeSet(ctx.tenant, action, [change], [consume], reason))
    return Outcome(success=True, message=f"Memory {id} is {state}.", action=action, memory_id=id)


async def confirm_deletion(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    return await _carry_out(ctx, "delete_memory", payload, consume)


async def confirm_restoration(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    return await _carry_out(ctx, "restore_memory", payload, consume)
