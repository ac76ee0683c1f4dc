"""Turns a memory's `remind_at` into a notice. A record for each says when, so that no user's index is searched."""

from ...model.base import is_space_id
from ...model.built_in import MEMORY
from ...model.rows import Row
from ...model.times import parse_time
from ...policy.rewrite import scope_of
from ...stores import paths
from ...stores.records import Record, RecordWrite
from ..access.memberships import stored_membership
from ..access.views import open_view, preferences_of
from ..core.context import RequestContext
from ..core.notifications import notification_write
from .change_set import ChangeSet

QUOTED_CHARACTERS = 200
REMINDER = "memory_reminder"


def reminder_message(row: Row) -> str:
    text = " ".join((row.get("title") or row["content"]).split())
    return f"Reminder: {text[:QUOTED_CHARACTERS]}{'…' * (len(text) > QUOTED_CHARACTERS)}"


def reminder_writes(ctx: RequestContext, change: ChangeSet) -> list[RecordWrite]:
    """A deleted memory keeps its record, in case it is restored in time. An import does not bring up the past."""
    writes = []
    for each in change.rows:
        due = each.after.get("remind_at")
        if due != (each.before or {}).get("remind_at"):
            wanted = due and (change.action != "import" or parse_time(due) > ctx.now)
            path = paths.REMINDERS(change.tenant, each.after["id"])
            writes.append(RecordWrite(path, {"due_at": due} if wanted else None))
    return writes


async def _wants_reminder(ctx: RequestContext, author: str) -> bool:
    if is_space_id(ctx.tenant):
        member = await stored_membership(ctx.services.records, ctx.tenant, author)
        if not (member and member.joined_at):
            return False
    return (await preferences_of(ctx, author)).notifications.memory_reminders


async def send_reminder(ctx: RequestContext, record: Record) -> None:
    """The notice and the end of the record are one conditional write, so only one process sends it."""
    writes = [RecordWrite(record.path, None, record.revision)]
    hits = await ctx.services.index.fetch(scope_of(await open_view(ctx), MEMORY), [record.id])
    row = hits[record.id].row() if hits else {}
    if row.get("remind_at") == record.data["due_at"] and await _wants_reminder(ctx, author := row["created_by"]):
        details = {"memory_id": record.id, "remind_at": row["remind_at"]}
        details |= {"space_id": ctx.tenant} if is_space_id(ctx.tenant) else {}
        writes.append(notification_write(author, REMINDER, reminder_message(row), ctx.timestamp, **details))
    await ctx.services.records.commit(writes)
