"""Downloads on a user's behalf, within what the operator allows."""

from ...fairness.share import waiting_outside
from ...model.base import Json
from ...model.errors import Forbidden, RateLimited
from ...sources.web import Download, successful
from ..core.context import RequestContext
from ..core.locks import concurrency_limit
from .stored_settings import effective_under

MAX_AT_ONCE = 4


async def allowance(ctx: RequestContext) -> Json:
    """The `sources.` settings. Refuses while sources are off."""
    allowed = {each.key: each.value for each in await effective_under(ctx.services, ctx.actor.user_id, "sources.")}
    if not allowed["sources.enabled"]:
        raise Forbidden(
            "This server fetches nothing from outside until its operator runs "
            "`remember settings set sources.enabled true`."
        )
    return allowed


async def warn_if_sources_are_off(ctx: RequestContext) -> str | None:
    """For a task that has just been scheduled. Gives the warning too."""
    try:
        await allowance(ctx)
    except Forbidden as error:
        ctx.warn(error.message)
        return error.message
    return None


async def download(ctx: RequestContext, url: str, *, trusted: bool = False, max_bytes: int | None = None) -> Download:
    """The answer, whatever its status. Only an address that the operator set is `trusted`."""
    allowed = await allowance(ctx)
    cap, seconds = int(allowed["sources.max_bytes"]), allowed["sources.timeout_seconds"]
    too_many = RateLimited(f"You have {MAX_AT_ONCE} downloads under way. Wait for one to end.", retry_after=1)
    with concurrency_limit(ctx, MAX_AT_ONCE, "downloads", too_many), waiting_outside():
        return await ctx.services.web.get(url, max_bytes=min(cap, max_bytes or cap), seconds=seconds, trusted=trusted)


async def fetch_public(ctx: RequestContext, url: str) -> Download:
    """The `body`, `content_type` and final `url` of a user's address, which must be public."""
    return successful(await download(ctx, url))
