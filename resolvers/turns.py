"""Two ways for a user's requests to take turns."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from ..stores.records import Path, RecordStore, RecordWrite, unchanged_since
from .call import Call

MOST_READERS = 2


async def turn_to_write(records: RecordStore, owner: Path, subject: str) -> RecordWrite:
    """Take it before reading what a change depends on, and store it with the change.

    Of two such changes at once, one then loses the race and starts again, so both cannot pass one limit.
    """
    path = (*owner, "turns", subject)
    return RecordWrite(path, {}, unchanged_since(await records.get(path)))


@asynccontextmanager
async def turn_to_read(call: Call, files: str) -> AsyncIterator[None]:
    """Only a few files of one kind are read at once, and only one of them is this user's."""
    shared = call.services.shared
    own = shared.setdefault("reading_turns", WeakValueDictionary()).setdefault((files, call.user_id), asyncio.Lock())
    async with own, shared.setdefault(f"readers of {files}", asyncio.Semaphore(MOST_READERS)):
        yield
