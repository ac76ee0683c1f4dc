"""Purges the memories and objects that have lain in the trash for longer than their owner's preference allows."""

from datetime import timedelta

from ...model.built_in import MEMORY
from ...model.classes.declared import declared_in
from ...model.filters import Condition, Operator
from ...model.query import DeletedFilter, Sort
from ...model.times import format_time, parse_time
from ...policy.rewrite import scope_by_id
from ...stores.records import Record
from ..access.views import open_view, preferences_of
from ..core.context import RequestContext
from .purge_dependents import purge_in
from .purge_steps import carry_out

ACTION = "purge_trash"
LOOK_EVERY = timedelta(days=1)  # No timer is shorter, so a memory that is deleted meanwhile is not late.


async def purge_old_trash(ctx: RequestContext, timer: Record) -> None:
    """One batch. If there may be more, the timer stays due."""
    index, records = ctx.services.index, ctx.services.records
    if not (days := (await preferences_of(ctx, ctx.tenant)).privacy.purge_trash_after_days):
        await records.put(timer.path, None, timer.revision)
        return
    kept_for, view, batch = timedelta(days=days), await open_view(ctx), ctx.services.limits.max_batch
    is_old, waits = Condition("deleted_at", Operator.LESS_THAN_EQUAL, ctx.now - kept_for), [LOOK_EVERY]
    for collection in [MEMORY, *declared_in(await ctx.services.current_catalog())]:
        trash = scope_by_id(view, collection, DeletedFilter.only)
        if hits := await index.select(trash.narrowed(is_old), limit=batch):
            await carry_out(ctx, await purge_in(ctx, collection, ACTION, [hit.row() for hit in hits]))
            if len(hits) == batch:
                return
        oldest = await index.select(trash, limit=1, sort=[Sort("deleted_at")])
        waits += [parse_time(hit.row()["deleted_at"]) - ctx.now + kept_for for hit in oldest]
    await records.put(timer.path, {"due_at": format_time(ctx.now + min(waits))}, timer.revision)
