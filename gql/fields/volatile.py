"""Volatile records, their sources and their schedules."""

from typing import Annotated

from ...model.base import Label
from ...model.volatile import HERE, FetchInput, Namespace, Task, TaskInput, VolatileInput, VolatileRecord
from ...resolvers.core.context import RequestContext
from ...resolvers.volatile import refreshing, tasks, volatile
from ..declare import mutation, query
from ..paging import Most

InNamespace = Annotated[Namespace, "The record's namespace."]
Key = Annotated[Label, "The record's key."]


@query()
async def volatile_record(ctx: RequestContext, namespace: InNamespace, key: Key) -> VolatileRecord | None:
    """One of your volatile records, unless it has expired."""
    return await volatile.find_volatile(ctx, namespace, key)


@query()
async def volatile_records(
    ctx: RequestContext,
    namespace: Annotated[Namespace | None, "Only those in this namespace."] = None,
    limit: Most = 50,
) -> list[VolatileRecord]:
    """Your volatile records, newest first."""
    return await volatile.list_volatile(ctx, namespace, limit)


@mutation()
async def store_volatile(ctx: RequestContext, input: Annotated[VolatileInput, "The record."]) -> VolatileRecord:
    """Keeps something until it expires, in place of any record with the same namespace and key."""
    return await volatile.store_volatile(ctx, input)


@mutation()
async def fetch_volatile(ctx: RequestContext, input: Annotated[FetchInput, "What to get."]) -> VolatileRecord:
    """Gets weather, news or a quote and keeps it. If the source fails, the last good value comes back."""
    return await refreshing.fetch_volatile(ctx, input)


@mutation()
async def delete_volatile(ctx: RequestContext, namespace: InNamespace, key: Key) -> bool:
    """Removes a volatile record for good, and says whether there was one."""
    return await volatile.delete_volatile(ctx, namespace, key)


@query()
async def scheduled_tasks(ctx: RequestContext) -> list[Task]:
    """Your scheduled refreshes."""
    return await tasks.list_tasks(ctx)


@mutation()
async def schedule_task(ctx: RequestContext, input: Annotated[TaskInput, "What to get, and when."]) -> Task:
    """Refreshes a volatile record on a schedule, in place of any that it has."""
    return await refreshing.schedule_task(ctx, input)


@mutation()
async def remove_task(ctx: RequestContext, namespace: InNamespace, key: Key = HERE) -> Task:
    """Ends a scheduled refresh. Its record stays until it expires."""
    return await tasks.remove_task(ctx, namespace, key)
