"""Carries out a change that was held for the person, if it still does no more than they were shown."""

from dataclasses import replace

from ...model.base import Json
from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.collection import Collection
from ...model.filters import And, Condition, Filter, Operator
from ...model.times import parse_time
from ...policy.granting import require_in_charge
from ...stores.records import RecordWrite, WriteConflict
from ..access.views import open_view
from ..access.waiting import request_entries
from ..commit.access_diff import shows_no_more, widenings
from ..commit.apply import apply
from ..commit.approval_gate import hold, sharing_guard
from ..commit.change_set import ChangeSet, change_from_json
from ..commit.confirmations import Outcome, Widening, author_of
from ..commit.previews import effects
from ..core.context import RequestContext
from ..core.embedding import stored_dimensions

STALE = "What it would change has been changed since, so nothing was done. Ask for it again."


def _made_as_usual_since(shown: Json) -> dict[Collection, Filter]:
    """Whoever approves a grant expects it to cover the memories that are yet to be made."""
    new = Condition("created_at", Operator.GREATER_THAN, parse_time(shown["at"]))
    untouched = And((new, Condition("version", Operator.EQUAL, 1)))
    usual_trust = Condition("trust", Operator.LESS_THAN_EQUAL, shown["default_trust"])
    return {MEMORY: And((untouched, usual_trust)), RELATIONSHIP: untouched}


async def _has_grown(ctx: RequestContext, change: ChangeSet, shown: Json) -> bool:
    """While a grant waits nobody holds it, so an agent is free to open up the very rows that it would show."""
    index, previewed = ctx.services.index, [Widening.model_validate(each) for each in shown["widens"]]
    revision = await index.revision(change.tenant)
    widens = await widenings(ctx, change, _made_as_usual_since(shown))
    if await index.revision(change.tenant) != revision:
        raise WriteConflict  # On Weaviate, a change's guard is stored a moment before its rows can be counted.
    return not shows_no_more(widens, previewed)


async def _cancel(ctx: RequestContext, consume: RecordWrite) -> None:
    record = await ctx.services.records.get(consume.path)
    entries = await request_entries(ctx.services, ctx.actor.user_id, record.data, "cancelled") if record else []
    await ctx.services.records.commit([consume, *entries])


async def approve(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    change, records = change_from_json(await ctx.services.current_catalog(), payload), ctx.services.records
    guard = await sharing_guard(ctx, change.tenant)
    ctx.cache.clear()
    view = await open_view(ctx, change.tenant)
    if not view.is_member:  # `apply` asks a member's role.
        require_in_charge(view, None)
    is_one = len(change.rows) == 1 and not change.rows[0].collection.is_declared
    about = {"action": change.action, "memory_id": change.rows[0].after["id"] if is_one else None}
    if change.rows:
        await stored_dimensions(ctx.services)  # Refuses a process whose model is no longer the store's.
        if payload["model"] != ctx.services.embedder.name:
            await _cancel(ctx, consume)  # It holds vectors, and those of two models must never mix.
            return Outcome(success=False, message=STALE, **about)
    if await _has_grown(ctx, change, payload["shown"]):
        asker, _ = await author_of(ctx, [consume])
        await records.commit([consume])
        await hold(ctx, change, widens := await widenings(ctx, change), asker)
        message = f"Nothing was done, as it would now show more: {effects(widens)}. It waits again, under a new token."
        return Outcome(success=False, message=message, **about)
    rows = [replace(each, after=each.after | {"updated_at": ctx.timestamp}) for each in change.rows]
    try:
        await apply(ctx, replace(change, rows=rows, records=[*change.records, consume, guard]))
    except WriteConflict:
        if (await sharing_guard(ctx, change.tenant)).expect != guard.expect:
            raise
        await _cancel(ctx, consume)
        return Outcome(success=False, message=STALE, **about)
    return Outcome(success=True, message="Approved and done.", **about)
