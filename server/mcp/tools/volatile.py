"""What is kept for a while, its sources and its schedules."""

from typing import Annotated

from pydantic import Field

from ....model.base import Label, Model
from ....model.errors import BadInput
from ....model.volatile import HERE, FetchInput, Namespace, Task, TaskInput, VolatileInput, VolatileRecord
from ....resolvers.core.context import RequestContext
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
async def store_volatile(ctx: RequestContext, args: VolatileInput) -> VolatileRecord:
    """Keeps something that will soon be out of date, such as a status or a price, until its time to live ends.

    For what should last, use remember_create_memory.
    """
    return await volatile.store_volatile(ctx, args)


@tool(read_only=True)
async def get_volatile(ctx: RequestContext, args: Wanted) -> Records:
    """Reads volatile records by namespace and key. To find them by meaning, use remember_recall."""
    if args.key is None:
        return Records(records=await volatile.list_volatile(ctx, args.namespace, args.limit))
    if args.namespace is None:
        raise BadInput("`key` needs a `namespace` beside it.")
    found = await volatile.find_volatile(ctx, args.namespace, args.key)
    return Records(records=[found] if found else [])


@tool(open_world=True)
async def fetch_volatile(ctx: RequestContext, args: FetchInput) -> VolatileRecord:
    """Gets the weather, a feed's headlines or a stock quote now, and keeps it.

    If the source fails, the last good value comes back with a `refresh_error`.
    """
    return await refreshing.fetch_volatile(ctx, args)


@tool(destructive=True, idempotent=True)
async def delete_volatile(ctx: RequestContext, args: Named) -> Deleted:
    """Removes a volatile record before it expires."""
    return Deleted(deleted=await volatile.delete_volatile(ctx, args.namespace, args.key))


@tool(destructive=True, idempotent=True, open_world=True)
async def schedule_task(ctx: RequestContext, args: TaskInput) -> Task:
    """Fetches weather, news or a quote on a schedule, so that it is there when the user asks."""
    return await refreshing.schedule_task(ctx, args)


@tool(read_only=True)
async def list_tasks(ctx: RequestContext, args: NoArguments) -> Tasks:
    """Lists the scheduled refreshes, with when each runs next and how it last went."""
    return Tasks(tasks=await tasks.list_tasks(ctx))


@tool(destructive=True)
async def remove_task(ctx: RequestContext, args: Named) -> Task:
    """Ends a scheduled refresh."""
    return await tasks.remove_task(ctx, args.namespace, args.key)
