"""When scheduled tasks run next. A change of time zone moves them, in the same write."""

from datetime import datetime

from ...model.base import Json
from ...model.cron import next_run
from ...model.times import format_time
from ...stores import paths
from ...stores.records import RecordWrite
from ..access.records import parse_preferences
from ..access.views import preferences_of
from ..core.context import RequestContext
from .change_set import ChangeSet


def replanned(data: Json, now: datetime) -> Json:
    return data | {"next_run_at": format_time(next_run(data["cron"], data["timezone"], now)), "attempts": 0}


async def reschedule_for_timezone(ctx: RequestContext, change: ChangeSet) -> list[RecordWrite]:
    """The owner's tasks, planned anew, if the change sets their time zone."""
    for write in change.records:
        if write.path == paths.PREFERENCES(change.tenant):
            before = (await preferences_of(ctx, change.tenant)).display
            after = parse_preferences(change.tenant, write.data).display
            chosen = [each.model_dump(exclude_unset=True).get("timezone") for each in (before, after)]
            if chosen[0] != chosen[1]:
                return [
                    RecordWrite(task.path, replanned(task.data | {"timezone": after.timezone}, ctx.now), task.revision)
                    for task in await ctx.services.records.children(paths.TASKS(change.tenant))
                ]
    return []
