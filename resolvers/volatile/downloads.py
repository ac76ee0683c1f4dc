"""Downloads on a user's behalf, within what the operator allows."""

from ...model.base import Json
from ...model.errors import Forbidden, RateLimited
from ...sources.web import Download, Web, successful
from ..core.context import Call
from ..core.locks import at_most
from .stored_settings import effective_under

MOST_AT_ONCE = 4


async def allowance(call: Call) -> Json:
    """The `sources.` settings. Refuses while sources are off."""
    allowed = {each.key: each.value for each in await effective_under(call.services, call.user_id, "sources.")}
    if not allowed["sources.enabled"]:
        raise Forbidden(
            "This server fetches nothing from outside until its operator runs "
            "`remember settings set sources.enabled true`."
        )
    return allowed


async def download(call: Call, url: str, *, trusted: bool = False, most_bytes: int | None = None) -> Download:
    """The answer, whatever its status. Only an address that the operator set is `trusted`."""
    allowed = await allowance(call)
    web: Web = call.services.shared.setdefault("web", Web())
    cap, seconds = int(allowed["sources.max_bytes"]), allowed["sources.timeout_seconds"]
    too_many = RateLimited(f"You have {MOST_AT_ONCE} downloads under way. Wait for one to end.", retry_after=1)
    with at_most(call, MOST_AT_ONCE, "downloads", too_many):
        return await web.get(url, most_bytes=min(cap, most_bytes or cap), seconds=seconds, trusted=trusted)


async def fetch_public(call: Call, url: str) -> Download:
    """The `body`, `content_type` and final `url` of a user's address, which must be public."""
    return successful(await download(call, url))
