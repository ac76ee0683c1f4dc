"""What callers may do with their own keys. No credential gets one that is stronger than itself."""

from ...model.base import Label, Model, Time
from ...model.errors import BadInput, Forbidden, LimitExceeded, Unauthenticated
from ...model.times import parse_time
from ..access.keys import ApiKey, create_key, key_records, list_keys, revoke_key
from ..core.context import RequestContext

MAX_KEYS = 100


class ApiKeyInput(Model):
    """The terms of a new key."""

    label: Label | None = None
    """What it is for."""
    read_only: bool | None = None
    """Whether it can change nothing."""
    agent: bool | None = None
    """Whether it is for an agent, and so cannot widen anyone's access without you."""
    expires_at: Time | None = None
    """When it stops working by itself. It never outlasts the key that makes it, or that you signed in with."""


class NewApiKey(Model):
    """A key that has just been made."""

    secret: str
    """What to send as `Authorization: Bearer …`. Only its hash is stored, so it is shown this once."""
    key: ApiKey
    """Its terms."""


def _require_in_charge(ctx: RequestContext) -> None:
    ctx.require_writable()
    if ctx.actor.is_agent:
        raise Forbidden("An agent cannot make or revoke keys. The person can, in the console or with `remember key`.")


async def _end_of_credential(ctx: RequestContext) -> str | None:
    """A session stands for the key that started it, or for the person if a link did."""
    if not ctx.actor.key_id:
        return None
    keys = {each.id: each.data for each in await key_records(ctx.services, ctx.actor.user_id)}
    own = next((each for each in keys.values() if each["id"] == ctx.actor.key_id), None)
    if own and "parent" in own:
        own = keys.get(own["parent"])
    if not own:
        raise Unauthenticated("The key of this request has been revoked.")
    return None if own.get("session") else own.get("expires_at")


async def create_own_key(ctx: RequestContext, terms: ApiKeyInput) -> NewApiKey:
    _require_in_charge(ctx)
    if terms.expires_at and parse_time(terms.expires_at) <= ctx.now:
        raise BadInput("`expires_at` has passed. Give a later time, or leave it out.")
    if sum(not key.session for key in await list_keys(ctx.services, ctx.actor.user_id)) >= MAX_KEYS:
        raise LimitExceeded(f"You have {MAX_KEYS} keys. Revoke one that you no longer use.")
    end = min(filter(None, [terms.expires_at, await _end_of_credential(ctx)]), key=parse_time, default=None)
    limits = {"read_only": bool(terms.read_only), "agent": bool(terms.agent), "expires_at": end}
    secret, key = await create_key(ctx.services, ctx.actor.user_id, None, label=terms.label, **limits)
    return NewApiKey(secret=secret, key=key)


async def revoke_own_key(ctx: RequestContext, id: str) -> ApiKey:
    _require_in_charge(ctx)
    return await revoke_key(ctx.services, id, ctx.actor.user_id)
