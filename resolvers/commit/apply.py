"""The one way in which a use case changes rows, grants or preferences."""

from ...model.base import is_space_id
from ...model.errors import Forbidden, LimitExceeded
from ...stores.index import RowRemoval, RowWrite, Write
from ...stores.records import Expect, RecordWrite
from ..access.attribution import Attribution, attribution
from ..access.audit import audited
from ..access.reauthorize import recheck_if_slow, require_user_not_erased
from ..access.records import written_grants
from ..access.views import stored_grant
from ..core.context import RequestContext
from .approval_gate import agent_write_guard, hold_if_wider, hold_raise, lower_to_default, require_as_previewed
from .change_set import ChangeSet, RowChange
from .confirmations import author_of
from .history import entries_for
from .previews import grant_changes, preference_changes
from .reminders import reminder_writes
from .space_gate import is_retraction, member_write_guard, with_consent_to_write
from .task_schedules import reschedule_for_timezone
from .trash_timer import trash_timer_writes
from .trust_notes import trust_change

__all__ = ["ChangeSet", "RowChange", "apply", "require_batch_fits", "require_text_fits"]


def require_text_fits(ctx: RequestContext, name: str, text: str | bytes) -> None:
    maximum = ctx.services.limits.max_content_bytes
    if (size := len(text.encode() if isinstance(text, str) else text)) > maximum:
        message = f"`{name}` has {size:,} bytes, and may have {maximum:,}. Split it, or add it as a document."
        raise LimitExceeded(message, limit="max_content_bytes")


def require_batch_fits(ctx: RequestContext, count: int) -> None:
    if count > (maximum := ctx.services.limits.max_batch):
        raise LimitExceeded(f"A batch may have {maximum:,} items, and this one has {count:,}.", limit="max_batch")


async def _sharing_entries(ctx: RequestContext, change: ChangeSet, by: Attribution) -> list[RecordWrite]:
    """The trust notes and the audit entries that a change calls for."""
    tenant, entries = change.tenant, []
    terms = await grant_changes(ctx, change)
    for accessor, grant in written_grants(tenant, change.records).items():
        before = await stored_grant(ctx, tenant, accessor)
        entries.append(trust_change(ctx, tenant, accessor, before, grant, change.reason, ctx.actor.user_id))
        changes = [each.to_json() for each in terms if accessor in each.ids]
        about = {"accessor_user_id": accessor, "changes": changes, "reason": change.reason}
        entries += await audited(ctx, tenant, change.action, by=by, **about)
    if change.rows and not ctx.owns(tenant) and not is_space_id(tenant):
        entries += await audited(ctx, tenant, change.action, by=by, row_ids=[each.after["id"] for each in change.rows])
    if privacy := [each for each in await preference_changes(ctx, change) if each.field.startswith("privacy.")]:
        # To switch the trail off is its last entry, and to switch it on is its first.
        always = any(each.field == "privacy.audit_logging" for each in privacy)
        changes = [each.to_json() for each in privacy]
        entries += await audited(ctx, tenant, change.action, always, by, changes=changes, reason=change.reason)
    return entries


async def _store(ctx: RequestContext, change: ChangeSet, guards: list[RecordWrite]) -> None:
    author, approver = await author_of(ctx, change.records)
    by = attribution(author, change.tenant, approver)
    records = [*change.records, *guards, *await _sharing_entries(ctx, change, by)]
    records += await entries_for(ctx, change, by, author.channel)
    records += [*reminder_writes(ctx, change), *await reschedule_for_timezone(ctx, change)]
    records += await trash_timer_writes(ctx, change)
    writes: list[Write] = [
        RowWrite(each.collection, each.after, each.vector, each.before["version"] if each.before else Expect.ABSENT)
        for each in change.rows
    ]
    writes += [RowRemoval(each.collection, each.row["id"], each.row["version"]) for each in change.purged]
    await (ctx.services.index.write(change.tenant, writes, records) if writes else ctx.services.records.commit(records))


async def apply(ctx: RequestContext, change: ChangeSet) -> ChangeSet:
    """Gives what was stored. Raises `WriteConflict` if something that was read has changed, so run it in `retrying`.

    For an agent or a limited key, a change that would show anyone more raises `NeedsApproval`. A new memory is
    stored all the same, but at the default trust, and `ctx.pending_approvals` gets the request to raise it.
    """
    ctx.require_writable()
    if change.purged and not ctx.actor.can_approve and not is_retraction(ctx, change):
        raise Forbidden("Only a person may remove anything for good.")
    await recheck_if_slow(ctx)
    if not ctx.actor.key_id:  # An erasure that was cut short would take the new rows too, when it is finished.
        await require_user_not_erased(ctx)
    ctx.cache.clear()
    try:
        async with member_write_guard(ctx, change) as of_members:
            if ctx.actor.can_approve:
                await require_as_previewed(ctx, change)
                await _store(ctx, change, of_members)
                return change
            async with agent_write_guard(ctx, change) as of_sharing:
                await hold_if_wider(ctx, await with_consent_to_write(ctx, change))
                change, raising = await lower_to_default(ctx, change)
                await _store(ctx, change, [*of_members, *of_sharing])
        await hold_raise(ctx, raising)
        return change
    finally:
        ctx.cache.clear()
