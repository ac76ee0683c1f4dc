"""The ways in which a user's requests take turns, or are held to a number at once."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager
from weakref import WeakValueDictionary

from ...model.errors import RememberError
from ...stores.records import Path, RecordStore, RecordWrite, unchanged_since
from .context import Call

MOST_READERS = 2


async def turn_to_write(records: RecordStore, owner: Path, subject: str) -> RecordWrite:
    """Take it before reading what a change depends on, and store it with the change.

    Of two such changes at once, one then loses the race and starts again, so both cannot pass one limit.
    """
    path = (*owner, "turns", subject)
    return RecordWrite(path, {}, unchanged_since(await records.get(path)))


def line_for(call: Call, *subject: Hashable, places: int = 1) -> asyncio.Semaphore:
    """This process's line for a subject. It lasts only while someone is in it."""
    lines = call.services.shared.setdefault("lines", WeakValueDictionary())
    if (line := lines.get(subject)) is None:
        line = lines[subject] = asyncio.Semaphore(places)
    return line


@asynccontextmanager
async def turn_to_read(call: Call, files: str) -> AsyncIterator[None]:
    """Only a few files of one kind are read at once, and only one of them is this user's."""
    async with line_for(call, "reading", files, call.user_id), line_for(call, "reading", files, places=MOST_READERS):
        yield


@contextmanager
def at_most(call: Call, most: int, things: str, refusal: RememberError) -> Iterator[None]:
    """Counts one of the user's things while it lasts, and refuses it if this process has `most` of theirs already."""
    running: Counter[str] = call.services.shared.setdefault(things, Counter())
    if running[call.user_id] >= most:
        raise refusal
    running[call.user_id] += 1
    try:
        yield
    finally:
        running -= Counter([call.user_id])
