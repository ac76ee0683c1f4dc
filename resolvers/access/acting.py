"""A service key acts for a user: for a whole request, or for one field that names a tenant."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import replace

from ...model.actor import Actor
from ...model.base import parse_user_id
from ...model.errors import Forbidden
from ..core.context import RequestContext
from ..core.services import Services
from .erasures import require_not_erased
from .slots import request_slot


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
        ctx.services.rate_limit.charge(parse_user_id(tenant))
        ctx.tenants_charged.add(tenant)


@asynccontextmanager
async def as_owner_of(ctx: RequestContext, tenant: str) -> AsyncIterator[RequestContext]:
    """For an actor who owns every tenant: a part of the request, made as that tenant's user, on the same limits."""
    part = copy(ctx)
    part.actor = _bound_to(ctx.actor, tenant)
    await require_not_erased(ctx.services, tenant, ctx.started_at)
    rows, size = part.rows_read, part.bytes_used
    try:
        async with request_slot(part):
            yield part
    finally:
        ctx.count_rows(part.rows_read - rows)
        ctx.count_bytes(part.bytes_used - size)
