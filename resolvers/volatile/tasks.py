"""A user's scheduled refreshes: one for each volatile record at most."""

from ...model.base import Json
from ...model.errors import LimitExceeded, NotFound, quoted
from ...model.volatile import Task, TaskInput, canonical_key, volatile_id
from ...stores import paths
from ...stores.records import RecordWrite, retrying
from ..access.locale import display_of
from ..access.reauthorize import recheck_if_slow
from ..commit.task_schedules import replanned
from ..core.context import RequestContext
from ..core.locks import version_guard
from ..core.services import Services

MAX_TASKS = 20


def _shown(data: Json) -> Task:
    return Task.model_validate(data, extra="ignore")


async def list_tasks(ctx: RequestContext) -> list[Task]:
    tasks = [_shown(record.data) for record in await ctx.services.records.children(paths.TASKS(ctx.tenant))]
    return sorted(tasks, key=lambda task: (task.namespace, task.key))


async def add_task(ctx: RequestContext, given: TaskInput, *, replace: bool) -> Task | None:
    """None if there is one already, and it is not to be replaced."""
    ctx.require_writable()
    await recheck_if_slow(ctx)
    records, parent = ctx.services.records, paths.TASKS(ctx.tenant)
    path = (*parent, volatile_id(given.namespace, given.key))
    terms = {"key": canonical_key(given.namespace, given.key), "cron": " ".join(given.cron.split())}
    terms |= {"timezone": (await display_of(ctx)).timezone, "created_at": ctx.timestamp}
    data = replanned(given.to_json() | terms, ctx.now)

    async def attempt() -> Task | None:
        guard = await version_guard(records, ctx.tenant, "tasks")
        before = await records.get(path)
        if before and not replace:
            return None
        if not before and len(await records.children(parent)) >= MAX_TASKS:
            raise LimitExceeded(f"You may have {MAX_TASKS} scheduled tasks. Remove one first.")
        await records.commit([RecordWrite(path, data), guard])
        return _shown(data)

    return await retrying(attempt)


async def remove_task(ctx: RequestContext, namespace: str, key: str) -> Task:
    ctx.require_writable()
    if not (record := await ctx.services.records.get(paths.TASKS(ctx.tenant, volatile_id(namespace, key)))):
        raise NotFound(f"You have no task for {quoted(key)} in {namespace}. List your tasks to see their keys.")
    await ctx.services.records.put(record.path, None)
    return _shown(record.data)


async def _mark_read(services: Services, tenant: str, task_ids: list[str]) -> None:
    def read(data: Json | None) -> Json | None:
        return data and {name: value for name, value in data.items() if name != "unread_since"}

    for record in await services.records.get_many([paths.TASKS(tenant, id) for id in set(task_ids)]):
        if record and "unread_since" in record.data:
            await services.records.update(record.path, read)


def mark_task_read(ctx: RequestContext, namespace: str, key: str) -> None:
    """Keeps the record's task, if it has one, from lapsing."""
    ctx.services.defer(_mark_read, ctx.tenant, volatile_id(namespace, key))
