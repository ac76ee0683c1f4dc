"""A user's requests run a few at a time, so that many connections win no larger share of the process or its memory."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from ..resolvers.access.reauthorize import renew
from ..resolvers.core.context import RequestContext
from ..resolvers.core.locks import semaphore_for


@asynccontextmanager
async def request_slot(ctx: RequestContext, is_urgent: Callable[[], bool] = lambda: False) -> AsyncIterator[None]:
    """A user's agents have slots of their own, so that they cannot keep the person waiting."""
    semaphore = semaphore_for(
        ctx, "requests", ctx.actor.user_id, ctx.actor.is_agent, size=ctx.services.limits.max_running
    )
    waits = semaphore.locked()
    if ctx.impersonated_view or (waits and is_urgent()):  # `viewAs` is part of a request that has its slot.
        yield
        return
    async with semaphore:
        if waits:  # A key, a grant or a memory may have ended meanwhile.
            await renew(ctx)
        yield
