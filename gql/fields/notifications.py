"""Notifications."""

from typing import Annotated

from ...model.base import Labels
from ...resolvers.commit import inbox as use_cases
from ...resolvers.core.context import RequestContext
from ...resolvers.core.notifications import Notification
from ..declare import mutation, query
from ..paging import Before, Most


@query()
async def notifications(
    ctx: RequestContext,
    unread_only: Annotated[bool, "Whether to leave out those that you have read."] = False,
    limit: Most = 50,
    before: Before = None,
) -> list[Notification]:
    """What you should know, newest first."""
    return await use_cases.notifications(ctx, unread_only, limit, before)


@mutation()
async def mark_notifications_read(
    ctx: RequestContext, ids: Annotated[Labels | None, "Which ones. Leave it out for all."] = None
) -> int:
    """Marks notifications as read, and says how many of them were unread."""
    return await use_cases.mark_read(ctx, ids)
