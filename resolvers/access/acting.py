"""A request, or one field of it, is about another tenant: a user whom a service key acts for, or a space."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from ...model.actor import Actor
from ...model.base import is_space_id, parse_tenant, parse_user_id
from ...model.errors import Forbidden
from ..core.context import RequestContext
from ..core.services import Services
from .erasures import require_not_erased
from .slots import request_slot
from .views import open_view


def _bound_to(actor: Actor, user_id: str) -> Actor:
    return replace(actor, user_id=parse_user_id(user_id), owns_every_tenant=False)


async def acting_for(services: Services, actor: Actor, user_id: str) -> Actor:
    """The same credential as that user. It then reaches others only as they do, through a grant."""
    if not actor.owns_every_tenant:
        if user_id != actor.user_id:
            raise Forbidden(
                "Only a service key may name another user in X-Remember-User. "
                "`remember key create NAME --service` makes one."
            )
        return actor
    bound = _bound_to(actor, user_id)
    await require_not_erased(services, user_id, services.clock())
    return bound


def charge_to(ctx: RequestContext, tenant: str) -> None:
    """Before it was read, the request was counted as the backend's own. It moves to each tenant that it names."""
    if not ctx.tenants_charged:
        ctx.services.rate_limit.refund(ctx.actor.user_id)
    if tenant not in ctx.tenants_charged:
        ctx.services.rate_limit.charge(parse_tenant(tenant))
        ctx.tenants_charged.add(tenant)


@asynccontextmanager
async def as_owner_of(ctx: RequestContext, tenant: str) -> AsyncIterator[RequestContext]:
    """For an actor who owns every tenant: a part of the request, made as that tenant's user, on the same limits."""
    if is_space_id(tenant):  # It has no user. The key is its admin.
        async with within(ctx, tenant) as part:
            yield part
        return
    with ctx.part(_bound_to(ctx.actor, tenant)) as part:
        await require_not_erased(ctx.services, tenant, ctx.started_at)
        async with request_slot(part):
            yield part


@asynccontextmanager
async def within(ctx: RequestContext, tenant: str | None) -> AsyncIterator[RequestContext]:
    """For a use case that is about `ctx.tenant`, to be about one of the actor's spaces. Their role decides the rest."""
    if tenant is None or tenant == ctx.tenant:
        yield ctx
        return
    if not is_space_id(tenant):
        raise Forbidden("Here `tenant` must be one of your spaces. Leave it out for your own memories.")
    await open_view(ctx, tenant)
    with ctx.part(space=tenant) as part:
        yield part
