"""A download, an embedding or a wait can take minutes, and a key, a grant or a user can end meanwhile.

So a request that has become slow is checked again before it writes, and before its answer leaves.
"""

from datetime import timedelta

from ...model.errors import Conflict
from ..core.context import RequestContext
from .erasures import require_not_erased
from .keys import require_key_still_works, with_current_limits
from .views import open_view

SLOW = timedelta(seconds=1)


def _is_slow(ctx: RequestContext) -> bool:
    return ctx.services.clock() - ctx.now >= SLOW


async def require_user_not_erased(ctx: RequestContext) -> None:
    """A user's own keys end with their erasure. A service key, and a caller with no key, must be told of it."""
    if ctx.actor.is_service or not ctx.actor.key_id:
        await require_not_erased(ctx.services, ctx.actor.user_id, ctx.started_at)


async def recheck_if_slow(ctx: RequestContext) -> None:
    """Raises unless the key still works, and each grant and role that the request has used is as it was."""
    if not _is_slow(ctx):
        return
    await require_key_still_works(ctx.services, ctx.actor)
    await require_user_not_erased(ctx)
    present = RequestContext(ctx.services, ctx.actor)
    for tenant, view in ctx.views_used.items():
        now = await open_view(present, tenant)
        if (now.role, now.grants) != (view.role, view.grants):
            raise Conflict("Your access changed while this request ran. Send it again.")


async def renew(ctx: RequestContext) -> None:
    """After a wait: raises unless the key still works, and moves the request on to the present moment."""
    ctx.actor = await with_current_limits(ctx.services, ctx.actor)
    await require_user_not_erased(ctx)
    ctx.now = ctx.services.clock()


async def start_next_change(ctx: RequestContext) -> None:
    """Each field of a mutation acts on the access of its own moment."""
    ctx.views_used.clear()
    if _is_slow(ctx):
        await renew(ctx)
        ctx.cache.clear()
