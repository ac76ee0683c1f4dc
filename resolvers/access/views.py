"""Reads what the policy needs to know about a caller. Every request reads it afresh, so a revocation is instant."""

from collections.abc import Awaitable, Callable, Iterable

import orjson

from ...model.base import is_space_id, parse_tenant
from ...model.collection import Collection
from ...model.grant import Grant
from ...model.preferences import Preferences
from ...model.rows import Row
from ...policy.fields import redact_all
from ...policy.rewrite import everything_in
from ...policy.view import MAX_CHAIN_LENGTH, Role, View, grantee_view, member_view, no_access
from ...stores import paths
from ...stores.hits import Hit
from ..core.context import RequestContext
from .audit import audit_no_access, audit_read
from .memberships import membership
from .records import grant_in, parse_preferences, preferences_in

ROWS_COUNTED_TOGETHER = 20


class _Preferences(dict[str, Preferences]):
    """By user."""


class _Views(dict[tuple[str, str], View | None]):
    """By tenant and accessor."""


async def preferences_of(ctx: RequestContext, user_id: str) -> Preferences:
    known = ctx.cache.of(_Preferences)
    if user_id not in known:
        record = await ctx.services.records.get(paths.PREFERENCES(user_id))
        known[user_id] = preferences_in(record) if record else parse_preferences(user_id, None)
    return known[user_id]


async def chain_of(tenant: str, accessor: str, grant_of: Callable[[str], Awaitable[Grant | None]]) -> list[Grant]:
    """An accessor's grant, and each that it was passed on from."""
    chain: list[Grant] = []
    while accessor != tenant and len(chain) < MAX_CHAIN_LENGTH and (grant := await grant_of(accessor)):
        chain.append(grant)
        accessor = grant.granted_by
    return chain


async def stored_grant(ctx: RequestContext, tenant: str, accessor: str) -> Grant | None:
    record = await ctx.services.records.get(paths.GRANTS(tenant, accessor))
    return grant_in(record) if record else None


async def stored_chain(ctx: RequestContext, tenant: str, accessor: str) -> list[Grant]:
    return await chain_of(tenant, accessor, lambda user: stored_grant(ctx, tenant, user))


async def granted_view(ctx: RequestContext, tenant: str, accessor: str) -> View | None:
    """What a grant lets one user see of a tenant, if anything."""
    known, key = ctx.cache.of(_Views), (tenant, accessor)
    if key not in known:
        sharing_is_on = (await preferences_of(ctx, tenant)).privacy.allow_cross_user_access
        known[key] = grantee_view(tenant, sharing_is_on, await stored_chain(ctx, tenant, accessor), ctx.now)
    return known[key]


async def _users_view(ctx: RequestContext, tenant: str) -> View | None:
    """What the actor's user may see of a tenant, whatever their key."""
    if ctx.owns(tenant):
        return View(ctx.actor.user_id, tenant, Role.OWNER, ctx.now)
    if is_space_id(tenant):
        member = await membership(ctx, tenant)
        return member_view(ctx.actor.user_id, tenant, member.role, ctx.now) if member and member.role else None
    return await granted_view(ctx, tenant, ctx.actor.user_id)


async def view_of(ctx: RequestContext, tenant: str) -> View | None:
    """What the actor may see of a tenant, if anything."""
    if ctx.impersonated_view:
        return ctx.impersonated_view if tenant == ctx.impersonated_view.tenant else None
    view = await _users_view(ctx, tenant)
    return view and view.limited_by(ctx.actor.limits)


async def open_view(ctx: RequestContext, tenant: str | None = None) -> View:
    """The caller's view of a tenant, which is their own by default."""
    default = ctx.impersonated_view.tenant if ctx.impersonated_view else ctx.tenant
    tenant = default if tenant is None else parse_tenant(tenant)
    view = await view_of(ctx, tenant)
    if view is None:
        if await stored_grant(ctx, tenant, ctx.actor.user_id):
            audit_no_access(ctx, tenant)
        raise no_access(tenant)
    if not view.is_owner and not ctx.impersonated_view:
        ctx.views_used.setdefault(view.tenant, view)
    return view


async def visible_rows(ctx: RequestContext, collection: Collection, ids: Iterable[str]) -> dict[str, Row]:
    """Those of the ids that the caller sees in their own tenant, be they deleted or expired."""
    hits = await ctx.services.index.fetch(everything_in(await open_view(ctx), collection), ids)
    return {id: hit.row() for id, hit in hits.items()}


def redact_and_audit(ctx: RequestContext, view: View, collection: Collection, hits: list[Hit]) -> list[Row]:
    """The one way from an engine's hits to a caller: counted, audited and redacted."""
    ctx.count_rows(len(hits))
    audit_read(ctx, view, [hit.id for hit in hits])
    if not view.is_grantee:
        ctx.count_bytes(sum(len(hit.row_json) for hit in hits))
        return [hit.row() for hit in hits]
    rows: list[Row] = []
    for start in range(0, len(hits), ROWS_COUNTED_TOGETHER):
        rows += redact_all(view, collection, map(Hit.row, hits[start : start + ROWS_COUNTED_TOGETHER]))
        ctx.count_bytes(len(orjson.dumps(rows[start:])))  # The size of what is hidden may decide nothing.
    return rows
