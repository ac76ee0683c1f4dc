"""Who is asking, and their keys."""

from typing import Annotated

from ...model.base import Label, Model, UserId
from ...resolvers.access.keys import ApiKey
from ...resolvers.admin import own_keys
from ...resolvers.admin.own_keys import ApiKeyInput, NewApiKey
from ...resolvers.core.context import RequestContext
from ..declare import mutation, query


class Me(Model):
    """The caller, as their credential shows them."""

    user_id: UserId
    """Who you are."""
    read_only: bool
    """Whether this credential can change nothing."""
    agent: bool
    """Whether it is an agent's."""
    service: bool
    """Whether it is a backend's service key."""
    limited: bool
    """Whether it sees only a part of your memories."""
    key_id: str | None = None
    """The id of the key, if the credential is one."""


@query()
async def me(ctx: RequestContext) -> Me:
    """Who you are, and what your credential may do."""
    actor = ctx.actor
    terms = {"read_only": actor.read_only, "agent": actor.is_agent, "service": actor.is_service}
    return Me(user_id=actor.user_id, key_id=actor.key_id, limited=actor.limits is not None, **terms)


@query()
async def api_keys(ctx: RequestContext) -> list[ApiKey]:
    """Your keys and sessions that still work, oldest first, without their secrets."""
    return await own_keys.own_keys(ctx)


@mutation()
async def create_api_key(ctx: RequestContext, input: Annotated[ApiKeyInput, "Its terms."]) -> NewApiKey:
    """Makes a key of your own, or of the user that a service key acts for. It takes a person's key, with no limit."""
    return await own_keys.create_own_key(ctx, input)


@mutation()
async def revoke_api_key(ctx: RequestContext, id: Annotated[Label, "Its id."]) -> ApiKey:
    """Ends one of your keys, and the sessions that were started with it."""
    return await own_keys.revoke_own_key(ctx, id)
