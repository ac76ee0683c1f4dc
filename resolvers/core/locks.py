"""The ways in which a user's requests take turns, or are held to a number at once."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager
from weakref import WeakValueDictionary

from ...model.errors import RememberError
from ...stores.records import Path, RecordStore, RecordWrite, unchanged_since
from .context import RequestContext

MAX_READERS = 2


async def version_guard(records: RecordStore, tenant: Path, subject: str) -> RecordWrite:
    """Take it before reading what a change depends on, and store it with the change.

    Of two such changes at once, one then loses the race and starts again, so both cannot pass one limit.
    """
    path = (*tenant, "turns", subject)
    return RecordWrite(path, {}, unchanged_since(await records.get(path)))


def semaphore_for(ctx: RequestContext, *subject: Hashable, size: int = 1) -> asyncio.Semaphore:
    """This process's line for a subject. It lasts only while someone is in it."""
    semaphores = ctx.services.shared.setdefault("lines", WeakValueDictionary())
    if (semaphore := semaphores.get(subject)) is None:
        semaphore = semaphores[subject] = asyncio.Semaphore(size)
    return semaphore


@asynccontextmanager
async def reader_slot(ctx: RequestContext, files: str) -> AsyncIterator[None]:
    """Only a few files of one kind are read at once, and only one of them is this user's."""
    async with (
        semaphore_for(ctx, "reading", files, ctx.user_id),
        semaphore_for(ctx, "reading", files, size=MAX_READERS),
    ):
        yield


@contextmanager
def concurrency_limit(ctx: RequestContext, maximum: int, things: str, refusal: RememberError) -> Iterator[None]:
    """Counts one of the user's things while it lasts, and refuses it if this process has `most` of theirs already."""
    running: Counter[str] = ctx.services.shared.setdefault(things, Counter())
    if running[ctx.user_id] >= maximum:
        raise refusal
    running[ctx.user_id] += 1
    try:
        yield
    finally:
        running -= Counter([ctx.user_id])
