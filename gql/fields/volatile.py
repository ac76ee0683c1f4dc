"""Volatile records, their sources and their schedules."""

from typing import Annotated

from ...model.base import Label
from ...model.volatile import HERE, FetchInput, Namespace, Task, TaskInput, VolatileInput, VolatileRecord
from ...resolvers.core.context import Call
from ...resolvers.volatile import refreshing, tasks, volatile
from ..declare import mutation, query
from ..paging import Most

InNamespace = Annotated[Namespace, "The record's namespace."]
Key = Annotated[Label, "The record's key."]


@query()
async def volatile_record(call: Call, namespace: InNamespace, key: Key) -> VolatileRecord | None:
    """One of your volatile records, unless it has expired."""
    return await volatile.find_volatile(call, namespace, key)


@query()
async def volatile_records(
    call: Call, namespace: Annotated[Namespace | None, "Only those in this namespace."] = None, limit: Most = 50
) -> list[VolatileRecord]:
    """Your volatile records, newest first."""
    return await volatile.list_volatile(call, namespace, limit)


@mutation()
async def store_volatile(call: Call, input: Annotated[VolatileInput, "The record."]) -> VolatileRecord:
    """Keeps something until it expires, in place of any record with the same namespace and key."""
    return await volatile.store_volatile(call, input)


@mutation()
async def fetch_volatile(call: Call, input: Annotated[FetchInput, "What to get."]) -> VolatileRecord:
    """Gets weather, news or a quote and keeps it. If the source fails, the last good value comes back."""
    return await refreshing.fetch_volatile(call, input)


@mutation()
async def delete_volatile(call: Call, namespace: InNamespace, key: Key) -> bool:
    """Removes a volatile record for good, and says whether there was one."""
    return await volatile.delete_volatile(call, namespace, key)


@query()
async def scheduled_tasks(call: Call) -> list[Task]:
    """Your scheduled refreshes."""
    return await tasks.list_tasks(call)


@mutation()
async def schedule_task(call: Call, input: Annotated[TaskInput, "What to get, and when."]) -> Task:
    """Refreshes a volatile record on a schedule, in place of any that it has."""
    return await refreshing.schedule_task(call, input)


@mutation()
async def remove_task(call: Call, namespace: InNamespace, key: Key = HERE) -> Task:
    """Ends a scheduled refresh. Its record stays until it expires."""
    return await tasks.remove_task(call, namespace, key)
