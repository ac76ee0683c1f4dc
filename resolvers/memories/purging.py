"""Asking for a purge, and the person's yes."""

from collections.abc import Sequence
from dataclasses import replace

from ...model.base import Json
from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.filters import Filter
from ...model.query import DeletedFilter
from ...stores.records import RecordWrite
from ..commit.apply import ChangeSet
from ..commit.approval_gate import WAIT
from ..commit.confirmations import TOKEN_LIFE, Confirmation, Outcome, ask
from ..commit.previews import details
from ..commit.space_gate import require_role_allows
from ..core.context import RequestContext
from ..query.lookup import own_memories
from .choosing import chosen_memories, counted, preview_of_memories
from .copies import count_copies
from .purge_dependents import HIDDEN_BY_A_PURGE, purge_of
from .purge_steps import PURGE, carry_out


def _effects(change: ChangeSet, chosen: int) -> str:
    mended = [each.after for each in change.rows if each.collection is RELATIONSHIP]
    hidden = sum(row.get("deletion_reason") == HIDDEN_BY_A_PURGE for row in mended)
    counts = {
        "would be purged too": sum(each.collection is RELATIONSHIP for each in change.purged),
        "would lose a member": len(mended) - hidden,
        "would lose a member and go to the trash, so that nobody new sees it": hidden,
    }
    said = [f" {counted(n, 'relationship', 'relationships')} {what}." for what, n in counts.items() if n]
    derived = sum(each.collection is MEMORY for each in change.purged) - chosen
    return "".join([f" {counted(derived)} made from them would be purged too."] * bool(derived) + said)


async def ask_to_purge(ctx: RequestContext, ids: Sequence[str] | None, where: Filter | None) -> Confirmation:
    """Only asks. The person's `confirm` purges the memories that were counted here, and no later ones."""
    ctx.require_writable()
    rows = [hit.row() for hit in await chosen_memories(ctx, ids, where, DeletedFilter.include)]
    preview = await preview_of_memories(ctx, rows, orphans=True)
    await require_role_allows(ctx, change := await purge_of(ctx, PURGE, rows))
    effects = _effects(change, len(rows))
    if copies := await count_copies(ctx, (row["id"] for row in rows)):
        effects += f" {counted(copies, 'published copy', 'published copies')} would be purged too."
    question = f"Purge {counted(len(rows))} for good? This cannot be undone.{effects} {details(preview)}".rstrip()
    life = WAIT if ctx.actor.is_agent else TOKEN_LIFE
    return await ask(
        ctx, PURGE, {"memory_ids": [row["id"] for row in rows]}, question, preview, life, needs_person=True
    )


async def confirm_purge(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    rows = list((await own_memories(ctx, payload["memory_ids"])).values())
    change = await purge_of(ctx, PURGE, rows)
    if rows:
        await carry_out(ctx, replace(change, records=[*change.records, consume]))
    else:
        await ctx.services.records.commit([consume])
    return Outcome(success=True, message=f"Purged {counted(len(rows))}.", action=PURGE)
