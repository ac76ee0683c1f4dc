"""Reading notifications. A limited key is told only of the reminders of memories that it sees."""

from collections.abc import Sequence
from functools import partial

from ...model.base import Json
from ...model.built_in import MEMORY
from ...stores import paths
from ...stores.records import Path, Record, RecordWrite, retrying
from ..access.views import visible_rows
from ..core.context import RequestContext
from ..core.log_pagination import PAGE, newest, newest_first
from ..core.notifications import Notification
from .reminders import REMINDER, reminder_message


async def is_told(ctx: RequestContext, notice: Json) -> bool:
    if ctx.actor.limits is None:
        return True
    ids = [notice["details"]["memory_id"]] if notice["kind"] == REMINDER else []
    # It may quote words that the memory had only while it was hidden.
    return notice["message"] in map(reminder_message, (await visible_rows(ctx, MEMORY, ids)).values())


async def notifications(
    ctx: RequestContext, unread_only: bool = False, limit: int = 50, before: str | None = None
) -> list[Notification]:
    """Newest first. The unread are fetched first, so that one which is marked meanwhile is not missed."""
    parents = [
        paths.NOTIFICATIONS(ctx.actor.user_id),
        *([] if unread_only else [paths.READ_NOTIFICATIONS(ctx.actor.user_id)]),
    ]

    async def shown(notice: Json) -> Json | None:
        return notice if await is_told(ctx, notice) else None

    found = {data["id"]: data for each in parents for data in await newest(ctx, each, limit, before, shown=shown)}
    return [Notification.model_validate(found[id]) for id in sorted(found, reverse=True)[:limit]]


async def mark_read(ctx: RequestContext, ids: Sequence[str] | None = None) -> int:
    """Marks those, or all, and says how many of them were unread."""
    ctx.require_writable()
    records, parent = ctx.services.records, paths.NOTIFICATIONS(ctx.actor.user_id)
    if ids is None:
        ids = [record.id async for record in newest_first(ctx, parent)]
    wanted = [(*parent, id) for id in dict.fromkeys(ids)]

    async def mark(page: list[Path]) -> int:
        if unread := [each for each in await records.get_many(page) if each and await is_told(ctx, each.data)]:
            await records.commit([write for record in unread for write in _filed_as_read(ctx, record)])
        return len(unread)

    return sum([await retrying(partial(mark, wanted[start : start + PAGE])) for start in range(0, len(wanted), PAGE)])


def _filed_as_read(ctx: RequestContext, record: Record) -> list[RecordWrite]:
    filed = RecordWrite(
        paths.READ_NOTIFICATIONS(ctx.actor.user_id, record.id), record.data | {"read_at": ctx.timestamp}
    )
    return [RecordWrite(record.path, None, record.revision), filed]
