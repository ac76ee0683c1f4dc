"""What is kept for a while, its sources and its schedules."""

from typing import Annotated

from pydantic import Field

from ....model.base import Label, Model
from ....model.errors import BadInput
from ....model.volatile import HERE, FetchInput, Namespace, Task, TaskInput, VolatileInput, VolatileRecord
from ....resolvers.core.context import Call
from ....resolvers.volatile import refreshing, tasks, volatile
from ..declare import tool


class Named(Model):
    namespace: Namespace
    """The record's namespace."""
    key: Label = HERE
    """The record's key."""


class Wanted(Model):
    namespace: Namespace | None = None
    """Only the records in this namespace."""
    key: Label | None = None
    """Only the one with this key. It needs `namespace`."""
    limit: Annotated[int, Field(ge=1, le=500)] = 20
    """The most records to give."""


class Records(Model):
    records: list[VolatileRecord]
    """The records, newest first."""


class Deleted(Model):
    deleted: bool
    """Whether there was such a record."""


class NoArguments(Model):
    pass


class Tasks(Model):
    tasks: list[Task]
    """The scheduled refreshes."""


@tool(destructive=True)
async def store_volatile(call: Call, given: VolatileInput) -> VolatileRecord:
    """Keeps something that will soon be out of date, such as a status or a price, until its time to live ends.

    For what should last, use remember_create_memory.
    """
    return await volatile.store_volatile(call, given)


@tool(read_only=True)
async def get_volatile(call: Call, given: Wanted) -> Records:
    """Reads volatile records by namespace and key. To find them by meaning, use remember_recall."""
    if given.key is None:
        return Records(records=await volatile.list_volatile(call, given.namespace, given.limit))
    if given.namespace is None:
        raise BadInput("`key` needs a `namespace` beside it.")
    found = await volatile.find_volatile(call, given.namespace, given.key)
    return Records(records=[found] if found else [])


@tool(open_world=True)
async def fetch_volatile(call: Call, given: FetchInput) -> VolatileRecord:
    """Gets the weather, a feed's headlines or a stock quote now, and keeps it.

    If the source fails, the last good value comes back with a `refresh_error`.
    """
    return await refreshing.fetch_volatile(call, given)


@tool(destructive=True, idempotent=True)
async def delete_volatile(call: Call, given: Named) -> Deleted:
    """Removes a volatile record before it expires."""
    return Deleted(deleted=await volatile.delete_volatile(call, given.namespace, given.key))


@tool(destructive=True, idempotent=True, open_world=True)
async def schedule_task(call: Call, given: TaskInput) -> Task:
    """Fetches weather, news or a quote on a schedule, so that it is there when the user asks."""
    return await refreshing.schedule_task(call, given)


@tool(read_only=True)
async def list_tasks(call: Call, given: NoArguments) -> Tasks:
    """Lists the scheduled refreshes, with when each runs next and how it last went."""
    return Tasks(tasks=await tasks.list_tasks(call))


@tool(destructive=True)
async def remove_task(call: Call, given: Named) -> Task:
    """Ends a scheduled refresh."""
    return await tasks.remove_task(call, given.namespace, given.key)
