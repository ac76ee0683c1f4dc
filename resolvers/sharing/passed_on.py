"""What the owner, and the admin who passed it on, may know of access that was passed on."""

from ...model.grant import Grant
from ...policy.granting import as_seen_by
from ...policy.view import chain_holds
from ..access.records import all_grants
from ..access.views import open_view, stored_chain
from ..core.context import RequestContext


async def sources_of(ctx: RequestContext, grant: Grant) -> list[Grant]:
    """An admin is not told the terms of their own grant, or of any before it."""
    tenant = grant.owner_user_id
    return await stored_chain(ctx, tenant, grant.granted_by) if ctx.owns(tenant) else []


async def has_ended(ctx: RequestContext, grant: Grant) -> bool:
    tenant = grant.owner_user_id
    return not chain_holds(tenant, await stored_chain(ctx, tenant, grant.accessor_user_id), ctx.now)


async def passed_on_by_caller(ctx: RequestContext, tenant: str) -> list[Grant]:
    view = await open_view(ctx, tenant)
    if view.access_level != "admin" or ctx.actor.limits or ctx.impersonated_view:
        return []
    own = [
        each for each in (await all_grants(ctx.services.records, tenant)).values() if each.granted_by == view.actor_id
    ]
    return [as_seen_by(view, each) for each in own if not await has_ended(ctx, each)]
