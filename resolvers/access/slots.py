"""A user's requests run a few at a time, so that many connections win no larger share of the process."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext

from ...fairness.in_flight import InFlight, in_flight
from ...fairness.share import Shares, Slot, current_slot, waiting_outside, working_for
from ..core.context import RequestContext
from .reauthorize import renew


@asynccontextmanager
async def request_slot(ctx: RequestContext, is_urgent: Callable[[], bool] = lambda: False) -> AsyncIterator[None]:
    """The code inside works for the actor's user. Inside another user's slot, it frees that one meanwhile."""
    shares, outer = ctx.services.state.of(Shares), current_slot.get()
    share, request, capacity = shares.of(ctx.actor), in_flight.get(), ctx.services.limits.max_running
    if ctx.impersonated_view or (outer and not outer.has_ended and outer.share is share):
        yield  # It is part of a request that has its slot, as `viewAs` is.
        return
    working = working_for.set(share)
    try:
        with nullcontext(request) if request and not request.has_ended else InFlight() as request:
            request.open(shares, ctx.services.limits, ctx.actor)
            with waiting_outside():
                if (waits := not share.slots.try_take(1, capacity)) and is_urgent():
                    waits, share.slots.used = False, share.slots.used + 1
                elif waits:
                    await share.slots.take(1, capacity)
                holding = current_slot.set(slot := Slot(shares, share, capacity))
                try:
                    if waits:  # A key, a grant or a memory may have ended meanwhile.
                        await renew(ctx)
                    yield
                finally:
                    slot.end()
                    current_slot.reset(holding)
    finally:
        working_for.reset(working)
