"""The one way in which a use case changes rows, grants or preferences."""

from dataclasses import replace

from ...model.errors import LimitExceeded
from ...stores.index import RowWrite
from ...stores.records import Expect, RecordWrite
from ..access.audit import audited
from ..access.reauthorize import recheck_if_slow
from ..access.records import parse_preferences, preferences_path, written_grants
from ..access.views import preferences_of, stored_grant
from ..core.context import Call
from .approval_gate import agents_turn, hold_if_wider, hold_raise, lower_to_default, require_as_previewed
from .change_set import Change, RowChange
from .history import entries_for
from .reminders import reminder_writes
from .task_schedules import moved_to_new_zone
from .trust_notes import trust_change

__all__ = ["Change", "RowChange", "apply", "require_batch_fits", "require_text_fits"]


def require_text_fits(call: Call, name: str, text: str | bytes) -> None:
    most = call.services.limits.max_content_bytes
    if (size := len(text.encode() if isinstance(text, str) else text)) > most:
        message = f"`{name}` has {size:,} bytes, and may have {most:,}. Split it, or add it as a document."
        raise LimitExceeded(message, limit="max_content_bytes")


def require_batch_fits(call: Call, count: int) -> None:
    if count > (most := call.services.limits.max_batch):
        raise LimitExceeded(f"A batch may have {most:,} items, and this one has {count:,}.", limit="max_batch")


async def _sharing_entries(call: Call, change: Change) -> list[RecordWrite]:
    """The trust notes and the audit entries that a change calls for."""
    owner, entries = change.owner, []
    for accessor, grant in written_grants(owner, change.records).items():
        before = await stored_grant(call, owner, accessor)
        entries.append(trust_change(call, owner, accessor, before, grant, change.reason, call.user_id))
        entries += await audited(call, owner, change.action, accessor_user_id=accessor, reason=change.reason)
    if change.rows and owner != call.user_id:
        entries += await audited(call, owner, change.action, row_ids=[each.after["id"] for each in change.rows])
    for write in change.records:
        if write.path == preferences_path(owner):
            privacy = parse_preferences(owner, write.data).privacy
            if privacy != (await preferences_of(call, owner)).privacy:
                # To switch the trail off is its last entry, and to switch it on is its first.
                entries += await audited(call, owner, change.action, privacy.audit_logging, reason=change.reason)
    return entries


async def _store(call: Call, change: Change) -> None:
    records = [*change.records, *await _sharing_entries(call, change), *await entries_for(call, change)]
    records += [*reminder_writes(call, change), *await moved_to_new_zone(call, change)]
    writes = [
        RowWrite(each.kind, each.after, each.vector, each.before["version"] if each.before else Expect.ABSENT)
        for each in change.rows
    ]
    await (
        call.services.index.write(change.owner, writes, records) if writes else call.services.records.commit(records)
    )


async def apply(call: Call, change: Change) -> None:
    """Raises `LostRace` if something that was read has changed, so a caller runs under `retrying`.

    For an agent, a change that would show anyone more raises `NeedsApproval`. A new memory is stored all the same, but
    its row is lowered in place to the default trust, and `call.held` gets the confirmation that would raise it.
    """
    call.require_writable()
    await recheck_if_slow(call)
    call.memo.clear()
    try:
        if not call.caller.is_agent:
            await require_as_previewed(call, change)
            return await _store(call, change)
        async with agents_turn(call, change) as turn:
            await hold_if_wider(call, change)
            raising = await lower_to_default(call, change)
            await _store(call, replace(change, records=[*change.records, *turn]))
        await hold_raise(call, raising)
    finally:
        call.memo.clear()
