"""What only a service key may do: list the users, and erase one."""

from ...model.base import Json
from ...model.errors import Forbidden, NotFound, quoted
from ...stores.records import RecordWrite
from ..access.keys import list_keys
from ..commit.confirmations import Confirmation, Outcome, Preview, ask
from ..core.context import RequestContext
from .users import erase_user, find_user, user_ids

ERASE = "erase_user"


async def all_user_ids(ctx: RequestContext) -> list[str]:
    if not ctx.actor.owns_every_tenant:
        raise Forbidden("Only a service key may list the users, and only without the header X-Remember-User.")
    return await user_ids(ctx.services)


async def _require_erasable(ctx: RequestContext, user_id: str) -> None:
    actor = ctx.actor
    # Whoever runs `remember approve` can run `remember user erase` too.
    if not (actor.channel == "cli" or (actor.is_service and ctx.owns(user_id))):
        raise Forbidden("Only a service key may erase a user, and not while X-Remember-User names another.")
    if any(key.service for key in await list_keys(ctx.services, user_id)):
        raise Forbidden(f"{quoted(user_id)} holds a service key. Revoke it first, or use `remember user erase`.")


async def ask_to_erase(ctx: RequestContext, user_id: str) -> Confirmation:
    await _require_erasable(ctx, user_id)
    if not (user := await find_user(ctx.services, user_id)):
        raise NotFound(f"Nothing is stored for {quoted(user_id)}.")
    question = f"Erase {quoted(user_id)} ({user.holdings}) for good? This cannot be undone."
    preview = Preview(relationships_count=user.relationships)
    return await ask(ctx, ERASE, {"user_id": user_id}, question, preview, needs_person=True)


async def confirm_erasure(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    """Every key of the asker's user sees the token, so the one that confirms is checked too."""
    await _require_erasable(ctx, payload["user_id"])
    await ctx.services.records.commit([consume])
    await erase_user(ctx.services, payload["user_id"])
    ctx.cache.clear()
    return Outcome(success=True, message=f"{quoted(payload['user_id'])} is erased.", action=ERASE)
