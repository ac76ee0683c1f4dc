"""Runs what is due. Every server process does so, and a conditional write decides which of them gets each item."""

import asyncio
import random
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta

import structlog

from ...model.actor import Actor
from ...model.base import Json
from ...model.errors import RateLimited, RememberError, Unavailable
from ...model.times import format_time, parse_time
from ...model.volatile import FetchInput
from ...stores import paths
from ...stores.records import Findable, Record, RecordWrite, WriteConflict
from ..admin.users import erase_user
from ..commit.reminders import send_reminder
from ..commit.task_schedules import replanned
from ..core.context import RequestContext
from ..core.notifications import notification_write
from ..core.services import Services
from ..ingest.extraction import run_extraction
from ..memories.purge_steps import finish_purges
from ..memories.purge_trash import purge_old_trash
from ..spaces.deleting import finish_deletion
from ..volatile.refreshing import keep_reading, read_source
from ..volatile.volatile import note_failure
from .sweeping import EXPIRING_KINDS, sweep, through_second_of

PAGE = 200
TICK_SECONDS = 10
SWEEP_SECONDS = 300
USERS_AT_ONCE = 8
LAPSE = timedelta(days=14)
RETRY = timedelta(minutes=15)
MAX_ATTEMPTS = 3


async def _lapse(ctx: RequestContext, task: Record) -> None:
    namespace, key = task.data["namespace"], task.data["key"]
    message = f"The scheduled refresh of {namespace} for {key} has ended: nobody read it for {LAPSE.days} days."
    told = notification_write(ctx.tenant, "task_lapsed", message, ctx.timestamp, namespace=namespace, key=key)
    await ctx.services.records.commit([RecordWrite(task.path, None, task.revision), told])


async def _run_task(ctx: RequestContext, task: Record) -> None:
    """The claim plans another attempt, which stands if the source is down or this process dies."""
    records, data = ctx.services.records, task.data
    if ctx.now - parse_time(data.get("unread_since", ctx.timestamp)) >= LAPSE:
        await _lapse(ctx, task)
        return
    claim = {"unread_since": ctx.timestamp} | replanned(data, ctx.now) | {"last_run_at": ctx.timestamp}
    if data["attempts"] + 1 < MAX_ATTEMPTS and ctx.now + RETRY < parse_time(claim["next_run_at"]):
        claim |= {"attempts": data["attempts"] + 1, "next_run_at": format_time(ctx.now + RETRY)}
    await records.put(task.path, claim, task.revision)

    given, fault = FetchInput.model_validate(data, extra="ignore"), None
    try:
        await keep_reading(ctx, given, await read_source(ctx, given), task.path)
    except RememberError as error:
        fault = error
        await note_failure(ctx, given.namespace, given.key, error.message)

    def finished(current: Json | None) -> Json | None:
        if not current or current.get("last_run_at") != ctx.timestamp:
            return current
        planned = current if isinstance(fault, Unavailable | RateLimited) else replanned(current, ctx.now)
        return planned | {"last_error": fault and fault.message}

    await records.update(task.path, finished)


async def _work_off(
    services: Services,
    kind: paths.RecordKind,
    field: Findable,
    work: Callable[[RequestContext, Record], Awaitable[None]],
) -> None:
    """One user's items go one at a time, and a fault in one item does not hold up another."""
    assert field in kind.found_by, "Firestore would lack the index"
    slots = asyncio.Semaphore(USERS_AT_ONCE)

    async def for_user(user_id: str, items: list[Record]) -> int:
        done = 0
        async with slots:
            for item in items:
                try:
                    await work(RequestContext(services, Actor(user_id)), item)
                except WriteConflict:
                    pass
                except Exception:
                    structlog.get_logger().exception("scheduled work failed", kind=item.path[-2])
                    continue
                done += 1
        return done

    while True:
        now, due = services.clock(), defaultdict[str, list[Record]](list)
        found = await services.records.find(kind.name, field, "<=", through_second_of(now), PAGE)
        for record in found:
            if parse_time(record.data[field]) <= now:
                due[record.path[1]].append(record)
        done = sum(await asyncio.gather(*(for_user(*each) for each in due.items())))
        if len(found) < PAGE or not done:
            return


async def run_tasks(services: Services) -> None:
    """Runs that were missed while no server was up are made good with a single one."""
    await _work_off(services, paths.TASKS, "next_run_at", _run_task)


async def send_reminders(services: Services) -> None:
    await _work_off(services, paths.REMINDERS, "due_at", send_reminder)


async def extract_facts(services: Services) -> None:
    await _work_off(services, paths.EXTRACTIONS, "due_at", run_extraction)


async def _finish_erasure(ctx: RequestContext, mark: Record) -> None:
    await erase_user(ctx.services, mark.data["user_id"], mark)


async def purge(services: Services) -> None:
    """Finishes the purges, erasures and deletions of spaces that were cut short, and starts those of the trash."""
    await _work_off(services, paths.PURGES, "due_at", lambda ctx, _: finish_purges(services, ctx.tenant))
    await _work_off(services, paths.SPACES, "due_at", lambda ctx, _: finish_deletion(services, ctx.tenant))
    await _work_off(services, paths.ERASURES, "due_at", _finish_erasure)
    await _work_off(services, paths.TRASH_TIMER, "due_at", purge_old_trash)


@dataclass(frozen=True, slots=True)
class _Job:
    """It runs when a record of one of those kinds has come to the time in that field."""

    run: Callable[[Services], Awaitable[None]]
    kinds: Sequence[paths.RecordKind]
    field: Findable
    seconds: float

    async def is_due(self, services: Services) -> bool:
        records, now = services.records, through_second_of(services.clock())
        with records.polling():
            return any([await records.find(kind.name, self.field, "<=", now, 1) for kind in self.kinds])


async def _repeat(services: Services, job: _Job) -> None:
    with suppress(Unavailable):
        await job.is_due(services)  # Starts the store's listeners.
    while True:
        await asyncio.sleep(job.seconds * random.uniform(0.5, 1))  # Processes that started together drift apart.
        try:
            if await job.is_due(services):
                await job.run(services)
        except Exception:
            structlog.get_logger().exception("scheduled work failed", job=job.run.__name__)


@asynccontextmanager
async def running_scheduler(services: Services) -> AsyncIterator[None]:
    jobs = [
        _Job(run_tasks, [paths.TASKS], "next_run_at", TICK_SECONDS),
        _Job(send_reminders, [paths.REMINDERS], "due_at", TICK_SECONDS),
        _Job(purge, [paths.PURGES, paths.SPACES, paths.ERASURES, paths.TRASH_TIMER], "due_at", TICK_SECONDS),
        _Job(sweep, EXPIRING_KINDS, "expires_at", SWEEP_SECONDS),
    ]
    jobs += [_Job(extract_facts, [paths.EXTRACTIONS], "due_at", TICK_SECONDS)] if services.chat_model else []
    loops = [asyncio.create_task(_repeat(services, job)) for job in jobs]
    try:
        yield
    finally:
        for loop in loops:
            loop.cancel()
        await asyncio.gather(*loops, return_exceptions=True)
