"""The notifications that arrive while a subscription is open."""

from ...model.times import ordered_id
from ...stores import paths
from ..commit.inbox import is_told
from ..core.context import RequestContext
from ..core.notifications import Notification

# A notification gets its id just before it is stored, by a clock that may be another machine's.
LATENESS_MICROSECONDS = 60_000_000
TIME_DIGITS = 14


class NotificationWatch:
    def __init__(self) -> None:
        self._after = ordered_id()
        self._told: set[str] = set()

    async def news(self, ctx: RequestContext) -> list[str]:
        settled = f"{int(ordered_id()[:TIME_DIGITS], 16) - LATENESS_MICROSECONDS:0{TIME_DIGITS}x}"
        records = await ctx.services.records.children(paths.NOTIFICATIONS(ctx.actor.user_id), after=self._after)
        fresh = [record.id for record in records if record.id not in self._told]
        self._told = {record.id for record in records}
        # It moves on only past a notification, so that an idle watch keeps asking the same.
        self._after = max([self._after, *(id for id in self._told if id < settled)])
        return fresh

    async def event(self, ctx: RequestContext, id: str) -> Notification | None:
        record = await ctx.services.records.get(paths.NOTIFICATIONS(ctx.actor.user_id, id))
        if not record or not await is_told(ctx, record.data):
            return None
        return Notification.model_validate(record.data | {"id": id})
