"""Locks and quotas: what keeps a user's requests in order, or to a number at once."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager
from weakref import WeakValueDictionary

from ...fairness.share import waiting_outside
from ...model.errors import RememberError
from ...stores import paths
from ...stores.records import RecordStore, RecordWrite, unchanged_since
from .context import RequestContext

MAX_READERS = 2


class _Semaphores(WeakValueDictionary[Hashable, asyncio.Semaphore]):
    pass


class Running(Counter[tuple[str, str]]):
    """How many of each kind of thing each user has under way."""


async def version_guard(records: RecordStore, tenant: str | None, subject: str) -> RecordWrite:
    """Take it before reading what a change depends on, and store it with the change.

    Of two such changes at once, one then loses the race and starts again, so both cannot pass one limit.
    """
    path = paths.VERSION_GUARDS(tenant, subject) if tenant else paths.GLOBAL_VERSION_GUARDS(subject)
    return RecordWrite(path, {}, unchanged_since(await records.get(path)))


def semaphore_for(ctx: RequestContext, *subject: Hashable, size: int = 1) -> asyncio.Semaphore:
    """This process's semaphore for a subject. It lasts only while someone holds it or waits for it."""
    semaphores = ctx.services.state.of(_Semaphores)
    if (semaphore := semaphores.get(subject)) is None:
        semaphore = semaphores[subject] = asyncio.Semaphore(size)
    return semaphore


@asynccontextmanager
async def reader_slot(ctx: RequestContext, files: str) -> AsyncIterator[None]:
    """Only a few files of one kind are read at once, and only one of them is this user's."""
    with waiting_outside():
        async with (
            semaphore_for(ctx, "reading", files, ctx.actor.user_id),
            semaphore_for(ctx, "reading", files, size=MAX_READERS),
        ):
            yield


@contextmanager
def concurrency_limit(ctx: RequestContext, maximum: int, things: str, refusal: RememberError) -> Iterator[None]:
    """Counts one of the user's things while it lasts, and refuses it if this process has `most` of theirs already."""
    running, key = ctx.services.state.of(Running), (things, ctx.actor.user_id)
    if running[key] >= maximum:
        raise refusal
    running[key] += 1
    try:
        yield
    finally:
        running -= Counter([key])
