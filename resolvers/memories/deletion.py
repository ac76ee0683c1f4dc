"""Deleting and restoring. Nothing is removed: a deleted row is marked, and left out of every search and list."""

from ...model.base import Json
from ...model.filters import any_value
from ...model.properties import Kind
from ...model.rows import Row
from ...policy.rewrite import scope_of
from ...stores.hits import Hit
from ...stores.records import RecordWrite
from ..access.views import open_view
from ..commit.apply import Change, apply
from ..commit.approval_gate import with_its_effects
from ..commit.confirmations import PREVIEW_CHARACTERS, Confirmation, Outcome, Preview, ask
from ..commit.revisions import deletion_of, restoration_of
from ..core.context import Call
from ..query.lookup import stored_hit

NAME_CHARACTERS = 60


async def own_hit(call: Call, kind: Kind, id: str) -> Hit:
    return await stored_hit(call, await open_view(call), kind, id)


async def _preview(call: Call, row: Row, orphans: bool) -> Preview:
    scope = scope_of(await open_view(call), Kind.RELATIONSHIP, any_value("memory_ids", [row["id"]]))
    related = [hit.id async for hit in call.services.index.scan(scope)]
    return Preview(
        memory_id=row["id"],
        content=row["content"][:PREVIEW_CHARACTERS],
        content_type=row["type"],
        relationships_count=len(related),
        will_orphan=related if orphans else [],
    )


def _name(row: Row) -> str:
    words = " ".join((row.get("title") or row["content"]).split())
    return f'"{words}"' if len(words) <= NAME_CHARACTERS else f'"{words[:NAME_CHARACTERS]}…"'


async def delete_memory(call: Call, id: str, reason: str | None = None) -> Confirmation:
    """Only asks. `confirm` deletes."""
    row = deletion_of(call, Kind.MEMORY, await own_hit(call, Kind.MEMORY, id), reason).after
    preview = await _preview(call, row, orphans=True)
    count = preview.relationships_count
    impact = f" {count} relationship{'s' * (count > 1)} would lose a member." if count else ""
    question = f"Delete the memory {_name(row)}?{impact} It can be restored."
    return await ask(call, "delete_memory", {"memory_id": id, "reason": reason}, question, preview)


async def restore_memory(call: Call, id: str) -> Confirmation:
    """Only asks. `confirm` restores."""
    restored = restoration_of(call, Kind.MEMORY, await own_hit(call, Kind.MEMORY, id))
    change, preview = Change(call.user_id, "restore_memory", [restored]), await _preview(call, restored.after, False)
    question, preview = await with_its_effects(call, change, f"Restore the memory {_name(restored.after)}?", preview)
    return await ask(call, "restore_memory", {"memory_id": id}, question, preview)


async def _carry_out(call: Call, action: str, payload: Json, consume: RecordWrite) -> Outcome:
    id, reason, deleting = payload["memory_id"], payload.get("reason"), action == "delete_memory"
    hit = await own_hit(call, Kind.MEMORY, id)
    state = "deleted" if deleting else "restored"
    if deleting == ("deleted_at" in hit.row()):
        await call.services.records.commit([consume])
        return Outcome(success=False, message=f"Memory {id} is already {state}.", action=action, memory_id=id)
    change = deletion_of(call, Kind.MEMORY, hit, reason) if deleting else restoration_of(call, Kind.MEMORY, hit)
    await apply(call, Change(call.user_id, action, [change], [consume], reason))
    return Outcome(success=True, message=f"Memory {id} is {state}.", action=action, memory_id=id)


async def confirm_deletion(call: Call, payload: Json, consume: RecordWrite) -> Outcome:
    return await _carry_out(call, "delete_memory", payload, consume)


async def confirm_restoration(call: Call, payload: Json, consume: RecordWrite) -> Outcome:
    return await _carry_out(call, "restore_memory", payload, consume)
