"""A user's requests run a few at a time, so that many connections win no larger share of the process or its memory."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from ..resolvers.accounts.keys import require_key_still_works
from ..resolvers.call import Call


@asynccontextmanager
async def in_turn(call: Call) -> AsyncIterator[None]:
    if call.rehearsal:  # It is part of a request that has its turn.
        yield
        return
    if (of_user := call.services.shared.get("turns")) is None:
        of_user = call.services.shared["turns"] = WeakValueDictionary[str, asyncio.Semaphore]()
    if (turns := of_user.get(call.user_id)) is None:
        turns = of_user[call.user_id] = asyncio.Semaphore(call.services.limits.max_running)
    waits = turns.locked()
    async with turns:
        if waits:  # A key, a grant or a memory may have ended meanwhile.
            await require_key_still_works(call.services, call.caller)
            call.now = call.services.clock()
        yield
