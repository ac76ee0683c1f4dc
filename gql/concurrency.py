"""A user's requests run a few at a time, so that many connections win no larger share of the process or its memory."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from ..resolvers.access.reauthorize import renew
from ..resolvers.core.context import Call
from ..resolvers.core.locks import line_for


@asynccontextmanager
async def in_turn(call: Call, is_urgent: Callable[[], bool] = lambda: False) -> AsyncIterator[None]:
    """A user's agents have a line of their own, so that they cannot keep the person waiting."""
    line = line_for(call, "requests", call.user_id, call.caller.is_agent, places=call.services.limits.max_running)
    waits = line.locked()
    if call.rehearsal or (waits and is_urgent()):  # A rehearsal is part of a request that has its turn.
        yield
        return
    async with line:
        if waits:  # A key, a grant or a memory may have ended meanwhile.
            await renew(call)
        yield
