"""The key of an assistant that starts its own server, and is given limits."""

from ...model.actor import Actor
from ...model.key_limits import LimitTerms
from ...stores import paths
from ..access.keys import actor_in, actor_of_key, create_key, key_records
from ..access.reauthorize import require_user_not_erased
from ..access.tokens import digest_of
from ..core.context import RequestContext
from .own_keys import limits_to_store

LABEL = "remember mcp"


async def local_actor(ctx: RequestContext, asked: LimitTerms) -> Actor:
    """The key is stored, so that a change which would show it more is held. Nobody is told its secret.

    It is found again by the limits as they were asked for, since the misspelt tags that they cover depend on the day.
    """
    services, user_id, wanted = ctx.services, ctx.actor.user_id, asked.to_json()
    for record in await key_records(services, user_id):
        if record.data.get("asked") == wanted:
            return actor_in(record)
    await require_user_not_erased(ctx)
    secret, _ = await create_key(services, user_id, agent=True, label=LABEL, **await limits_to_store(ctx, asked))
    await services.records.update(paths.API_KEYS(digest_of(secret)), lambda key: key and key | {"asked": wanted})
    return await actor_of_key(services, secret)
