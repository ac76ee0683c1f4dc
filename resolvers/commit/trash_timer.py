"""A record says when to look at a tenant's trash next, so that only those who have set the timer are looked at."""

from collections.abc import Iterable

from ...stores import paths
from ...stores.records import RecordWrite
from ..access.changes import Change
from ..access.views import preferences_of
from ..core.context import RequestContext
from .change_set import ChangeSet
from .previews import preference_changes

TIMER = "privacy.purge_trash_after_days"


def sets_or_shortens_timer(changes: Iterable[Change]) -> bool:
    timed = (each for each in changes if each.field == TIMER and each.new_value)
    return any(not each.old_value or each.new_value < each.old_value for each in timed)


async def purges_sooner(ctx: RequestContext, change: ChangeSet) -> bool:
    return sets_or_shortens_timer(await preference_changes(ctx, change))


async def trash_timer_writes(ctx: RequestContext, change: ChangeSet) -> list[RecordWrite]:
    """It is due at once if the trash may hold something older than it knew of."""
    is_backdated = any(each.after.get("deleted_at", ctx.timestamp) != ctx.timestamp for each in change.rows)
    is_due = is_backdated and (await preferences_of(ctx, change.tenant)).privacy.purge_trash_after_days
    if is_due or await purges_sooner(ctx, change):
        return [RecordWrite(paths.TRASH_TIMER(change.tenant), {"due_at": ctx.timestamp})]
    return []
