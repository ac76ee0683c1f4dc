"""An agent cannot widen access: such a change is stored as a request, and waits for the person."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta

from ...model.actor import Actor
from ...model.errors import Conflict, quoted
from ...policy.widening import decides_who_sees
from ...stores.records import RecordWrite
from ..access.records import changes_access
from ..access.views import preferences_of
from ..core.context import RequestContext
from ..core.locks import semaphore_for, version_guard
from .access_diff import new_above_default, shown_above_default, shows_no_more, widenings
from .change_set import ChangeSet, change_to_json
from .confirmations import (
    Confirmation,
    NeedsApproval,
    Preview,
    Widening,
    ask,
    confirmation_in,
    spent_tokens,
)
from .previews import details, effects, preference_changes, preview_of
from .space_gate import first_write_in_words
from .trash_timer import purges_sooner

HELD_ACTION = "widen_access"
WAIT = timedelta(days=7)
STORED_AT_DEFAULT = "Stored at the default trust. The higher trust waits for the person to approve it."
"""The warning that goes with `ctx.pending_approvals`. It no longer holds once the person has answered."""


async def with_its_effects(
    ctx: RequestContext, change: ChangeSet, question: str, preview: Preview
) -> tuple[str, Preview]:
    """For a question whose yes may be the person's own, after which nothing more is asked."""
    widens = [] if ctx.actor.limits else await widenings(ctx, change)  # A limited key's yes is never the last word.
    return f"{question} Then {effects(widens)}." if widens else question, preview.model_copy(update={"widens": widens})


async def _other_dangers(ctx: RequestContext, change: ChangeSet) -> list[str]:
    """What a change would do that no grant or key shows, and is for the person to decide all the same."""
    changes = await preference_changes(ctx, change)
    ends_trail = any(each.field == "privacy.audit_logging" and not each.new_value for each in changes)
    dangers = ["switch the audit trail off"] * ends_trail + await first_write_in_words(ctx, change)
    return dangers + ["have deleted memories purged for good"] * await purges_sooner(ctx, change)


def asked_with(asker: Actor) -> str:
    return f" It was asked for with the key {quoted(asker.key_label)}." if asker.key_label else ""


async def hold(
    ctx: RequestContext, change: ChangeSet, widens: list[Widening], asker: Actor | None = None
) -> Confirmation:
    preview = await preview_of(ctx, change, widens)
    dangers = [f"widen access: {effects(widens)}"] * bool(widens)
    dangers += await _other_dangers(ctx, change)
    who = "An agent's" if (asker or ctx.actor).is_agent else "A limited key's"
    message = (
        f"{who} {change.action} would {', and '.join(dangers)}. {details(preview)}{asked_with(asker or ctx.actor)}"
    )
    default = (await preferences_of(ctx, change.tenant)).privacy.default_trust_level
    shown = {"widens": [each.to_json() for each in widens], "at": ctx.timestamp, "default_trust": default}
    payload = change_to_json(change) | {"shown": shown, "model": ctx.services.embedder.name}
    return await ask(ctx, HELD_ACTION, payload, message, preview, WAIT, needs_person=True, asker=asker)


async def sharing_guard(ctx: RequestContext, tenant: str) -> RecordWrite:
    """Read before a change is judged, and stored with it: of two such changes at once, one is then judged again."""
    return await version_guard(ctx.services.records, tenant, "sharing")


async def _needs_guard(ctx: RequestContext, change: ChangeSet) -> bool:
    """Whether an approval that is under way could show more because of this change, or the other way round."""
    return (
        any(each.before and decides_who_sees(each.before, each.after) for each in change.rows)
        or changes_access(change.tenant, change.records)
        or bool(await new_above_default(ctx, change))
    )


@asynccontextmanager
async def agent_write_guard(ctx: RequestContext, change: ChangeSet) -> AsyncIterator[list[RecordWrite]]:
    """The version guard to store with an agent's change, if it needs one. Within a process, changes queue for it."""
    if not await _needs_guard(ctx, change):
        yield []
        return
    async with semaphore_for(ctx, "sharing", change.tenant):
        guard = await sharing_guard(ctx, change.tenant)
        ctx.cache.clear()
        yield [guard]


async def require_as_previewed(ctx: RequestContext, change: ChangeSet) -> None:
    """The person's yes to a restore is for what `with_its_effects` said. An agent may have changed rows since."""
    if not any(each.before and "deleted_at" in each.before for each in change.rows):
        return
    for write in spent_tokens(ctx, change.records):
        record = await ctx.services.records.get(write.path)
        if record and (asked := confirmation_in(record)).action != HELD_ACTION:
            widens = await widenings(ctx, change)
            if not shows_no_more(widens, asked.preview.widens):
                raise Conflict(f"Nothing was done, as it would now show more: {effects(widens)}. Ask for it again.")


async def hold_if_wider(ctx: RequestContext, change: ChangeSet) -> None:
    """Raises `NeedsApproval` in place of a change that would show anyone more, or has one of the other dangers."""
    if (widens := await widenings(ctx, change)) or await _other_dangers(ctx, change):
        # A token that the agent answered is spent now, and the person gets a new one.
        if spent := spent_tokens(ctx, change.records):
            await ctx.services.records.commit(spent)
        rest = replace(change, records=[write for write in change.records if write not in spent])
        raise NeedsApproval(await hold(ctx, rest, widens))


async def lower_to_default(ctx: RequestContext, change: ChangeSet) -> tuple[ChangeSet, ChangeSet]:
    """The change with each new memory that someone more would see at the default trust, and one that raises them."""
    above = await shown_above_default(ctx, change)
    lowered = {row["id"]: replace(each, after=row) for each, row in above}
    raised = [replace(each, before=row, after=each.after | {"version": row["version"] + 1}) for each, row in above]
    action = f"update_{raised[0].collection.noun if raised else 'memory'}"
    return (
        replace(change, rows=[lowered.get(each.after["id"], each) for each in change.rows]),
        ChangeSet(change.tenant, action, raised, reason="The trust that it was created with was approved."),
    )


async def hold_raise(ctx: RequestContext, change: ChangeSet) -> None:
    if change.rows:
        confirmation = await hold(ctx, change, await widenings(ctx, change))
        ctx.pending_approvals.append(confirmation.model_dump())
        ctx.warn(STORED_AT_DEFAULT)
