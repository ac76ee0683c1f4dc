"""Who is asking, and their keys."""

from typing import Annotated

from ...model.base import Label, Model, UserId
from ...resolvers.access.keys import ApiKey, list_keys
from ...resolvers.admin import own_keys
from ...resolvers.admin.own_keys import ApiKeyInput, NewApiKey
from ...resolvers.core.context import Call
from ..declare import mutation, query


class Me(Model):
    """The caller, as their credential shows them."""

    user_id: UserId
    """Who you are."""
    read_only: bool
    """Whether this credential can change nothing."""
    agent: bool
    """Whether it is an agent's."""
    key_id: str | None = None
    """The id of the key, if the credential is one."""


@query()
async def me(call: Call) -> Me:
    """Who you are, and what your credential may do."""
    caller = call.caller
    return Me(user_id=caller.user_id, read_only=caller.read_only, agent=caller.is_agent, key_id=caller.key_id)


@query()
async def api_keys(call: Call) -> list[ApiKey]:
    """Your keys and sessions that still work, oldest first, without their secrets."""
    return await list_keys(call.services, call.user_id)


@mutation()
async def create_api_key(call: Call, input: Annotated[ApiKeyInput, "Its terms."]) -> NewApiKey:
    """Makes a key of your own. An agent's credential or a read-only one cannot."""
    return await own_keys.create_own_key(call, input)


@mutation()
async def revoke_api_key(call: Call, id: Annotated[Label, "Its id."]) -> ApiKey:
    """Ends one of your keys, and the sessions that were started with it."""
    return await own_keys.revoke_own_key(call, id)
