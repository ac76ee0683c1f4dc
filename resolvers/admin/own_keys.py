"""What callers may do with their own keys. No credential gets one that is stronger than itself."""

from datetime import timedelta

from ...model.base import Json, Label, Model, Time
from ...model.errors import BadInput, Forbidden, LimitExceeded, quoted_list
from ...model.key_limits import LimitTerms
from ...model.times import format_time, parse_time
from ...stores.records import Record
from ..access.exclusions import fail_safe_exclusions
from ..access.keys import ApiKey, create_key, list_keys, revoke_key, working_record, working_record_of
from ..access.views import open_view
from ..core.context import RequestContext

MAX_KEYS = 100
MINTED_LIFE = timedelta(hours=1)


class ApiKeyInput(LimitTerms):
    """The terms of a new key."""

    label: Label | None = None
    """What it is for."""
    read_only: bool | None = None
    """Whether it can change nothing."""
    agent: bool | None = None
    """Whether it is for an agent, and so cannot widen anyone's access without you."""
    expires_at: Time | None = None
    """When it stops working by itself. It never outlasts the key that makes it, or that you signed in with.
    The default is never, or in an hour if a service key makes it."""


class NewApiKey(Model):
    """A key that has just been made."""

    secret: str
    """What to send as `Authorization: Bearer …`. Only its hash is stored, so it is shown this once."""
    key: ApiKey
    """Its terms."""


def require_in_charge(ctx: RequestContext) -> None:
    ctx.require_writable()
    if not ctx.actor.can_approve:
        who = "An agent" if ctx.actor.is_agent else "A limited key"
        raise Forbidden(f"{who} cannot make or revoke keys. The person can, in the console or with `remember key`.")


async def limits_to_store(ctx: RequestContext, terms: LimitTerms) -> Json:
    """The request gets a warning for each name that may be misspelt."""
    known = (await ctx.services.current_catalog()).by_class_name
    if unknown := [name for name in terms.allowed_classes or () if name not in known]:
        ctx.warn(f"There is no class {quoted_list(unknown)}. Check its spelling: names match exactly.")
    excluded = await fail_safe_exclusions(ctx, await open_view(ctx), terms.excluded_tags or [])
    if both := [tag for tag in terms.allowed_tags or () if tag in excluded]:
        raise BadInput(f"The tag {quoted_list(both)} is both allowed and excluded. Leave it out of one list.")
    limits = terms.model_dump(include=set(LimitTerms.model_fields)) | {"excluded_tags": excluded}
    return {name: value for name, value in limits.items() if value not in (None, [])}


async def _maker(ctx: RequestContext) -> Record | None:
    """The key that a new one must not outlast. A session stands for the key that started it, if a link did not."""
    if not ctx.actor.key_id:
        return None
    own = await working_record_of(ctx.services, ctx.actor.key_id)
    if not own.data.get("session"):
        return own
    return await working_record(ctx.services, own.data["parent"]) if "parent" in own.data else None


def _service_behind(maker: Record) -> str | None:
    """Revoking a service key that has leaked must end all the keys that came from it."""
    return maker.id if maker.data.get("service") else maker.data.get("parent")


async def own_keys(ctx: RequestContext) -> list[ApiKey]:
    """A backend may have a user of its own name, to whom its key is none of their business."""
    keys = await list_keys(ctx.services, ctx.actor.user_id)
    return [key for key in keys if ctx.actor.owns_every_tenant or not key.service]


async def terms_of_own_key(ctx: RequestContext, terms: ApiKeyInput) -> tuple[str | None, Json]:
    """The `parent` and the terms to create it with, if the caller may have such a key."""
    require_in_charge(ctx)
    if terms.expires_at and parse_time(terms.expires_at) <= ctx.now:
        raise BadInput("`expires_at` has passed. Give a later time, or leave it out.")
    if sum(not key.session for key in await own_keys(ctx)) >= MAX_KEYS:
        raise LimitExceeded(f"You have {MAX_KEYS} keys. Revoke one that you no longer use.")
    maker = await _maker(ctx)
    wanted = terms.expires_at or (format_time(ctx.now + MINTED_LIFE) if ctx.actor.is_service else None)
    end = min(filter(None, [wanted, maker and maker.data.get("expires_at")]), key=parse_time, default=None)
    limits = {"read_only": bool(terms.read_only), "agent": bool(terms.agent), "expires_at": end}
    limits |= await limits_to_store(ctx, terms)
    return _service_behind(maker) if maker else None, limits | {"label": terms.label}


async def create_own_key(ctx: RequestContext, given: ApiKeyInput) -> NewApiKey:
    parent, terms = await terms_of_own_key(ctx, given)
    secret, key = await create_key(ctx.services, ctx.actor.user_id, parent, **terms)
    return NewApiKey(secret=secret, key=key)


async def revoke_own_key(ctx: RequestContext, id: str) -> ApiKey:
    require_in_charge(ctx)
    return await revoke_key(ctx.services, id, ctx.actor.user_id, service=ctx.actor.owns_every_tenant)
