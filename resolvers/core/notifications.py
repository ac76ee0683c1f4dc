"""What a user is told about: who was blocked, who asks for access, what is due."""

from collections.abc import Sequence
from functools import partial

from pydantic import Field

from ...model.base import JsonObject, Model, Time
from ...model.times import ordered_id
from ...stores import paths
from ...stores.records import Path, Record, RecordWrite, retrying
from .context import RequestContext
from .log_pagination import PAGE, newest, newest_first


class Notification(Model):
    """Something that you should know."""

    id: str
    """Its id. Later ones sort higher."""
    kind: str
    """What it is about, such as trust_violation, access_request or memory_reminder."""
    message: str
    """What happened, in a sentence."""
    details: JsonObject = Field(default_factory=dict)
    """The users and memories that it names."""
    created_at: Time
    """When it happened."""
    read_at: Time | None = None
    """When you marked it as read."""


def notification_write(user_id: str, kind: str, message: str, at: str, **details: object) -> RecordWrite:
    """To be stored along with whatever it tells of. The caller checks the user's preference for this kind."""
    data = {"kind": kind, "message": message, "created_at": at, "details": details}
    return RecordWrite(paths.NOTIFICATIONS(user_id, ordered_id()), data)


async def notifications(
    ctx: RequestContext, unread_only: bool = False, limit: int = 50, before: str | None = None
) -> list[Notification]:
    """Newest first. The unread are fetched first, so that one which is marked meanwhile is not missed."""
    parents = [
        paths.NOTIFICATIONS(ctx.actor.user_id),
        *([] if unread_only else [paths.READ_NOTIFICATIONS(ctx.actor.user_id)]),
    ]
    found = {data["id"]: data for each in parents for data in await newest(ctx, each, limit, before)}
    return [Notification.model_validate(found[id]) for id in sorted(found, reverse=True)[:limit]]


async def mark_read(ctx: RequestContext, ids: Sequence[str] | None = None) -> int:
    """Marks those, or all, and says how many of them were unread."""
    ctx.require_writable()
    records, parent = ctx.services.records, paths.NOTIFICATIONS(ctx.actor.user_id)
    if ids is None:
        ids = [record.id async for record in newest_first(ctx, parent)]
    wanted = [(*parent, id) for id in dict.fromkeys(ids)]

    async def mark(page: list[Path]) -> int:
        if unread := [record for record in await records.get_many(page) if record]:
            await records.commit([write for record in unread for write in _filed_as_read(ctx, record)])
        return len(unread)

    return sum([await retrying(partial(mark, wanted[start : start + PAGE])) for start in range(0, len(wanted), PAGE)])


def _filed_as_read(ctx: RequestContext, record: Record) -> list[RecordWrite]:
    filed = RecordWrite(
        paths.READ_NOTIFICATIONS(ctx.actor.user_id, record.id), record.data | {"read_at": ctx.timestamp}
    )
    return [RecordWrite(record.path, None, record.revision), filed]
