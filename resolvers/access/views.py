"""Reads what the policy needs to know about a caller. Nothing is kept between requests, so a revocation is instant."""

from collections.abc import Awaitable, Callable

import orjson

from ...model.base import checked_user_id
from ...model.grant import Grant
from ...model.preferences import Preferences
from ...model.properties import Kind
from ...model.rows import Row
from ...policy.fields import redact
from ...policy.view import LONGEST_CHAIN, View, grantee_view, no_access, owner_view
from ...stores.hits import Hit
from ..core.context import Call
from .audit import note_reading
from .records import grants_path, parse_preferences, preferences_path


async def preferences_of(call: Call, user_id: str) -> Preferences:
    key = ("preferences", user_id)
    if key not in call.memo:
        record = await call.services.records.get(preferences_path(user_id))
        call.memo[key] = parse_preferences(user_id, record and record.data)
    return call.memo[key]


async def chain_of(owner: str, accessor: str, grant_of: Callable[[str], Awaitable[Grant | None]]) -> list[Grant]:
    """An accessor's grant, and each that it was passed on from."""
    chain: list[Grant] = []
    while accessor != owner and len(chain) < LONGEST_CHAIN and (grant := await grant_of(accessor)):
        chain.append(grant)
        accessor = grant.granted_by
    return chain


async def stored_grant(call: Call, owner: str, accessor: str) -> Grant | None:
    record = await call.services.records.get((*grants_path(owner), accessor))
    return Grant.model_validate(record.data) if record else None


async def stored_chain(call: Call, owner: str, accessor: str) -> list[Grant]:
    return await chain_of(owner, accessor, lambda user: stored_grant(call, owner, user))


async def view_of(call: Call, owner: str, accessor: str) -> View | None:
    """What one user may see of another's memories, if anything."""
    if call.rehearsal:
        return call.rehearsal if owner == call.rehearsal.owner else None
    if owner == accessor:
        return owner_view(owner, call.now)
    key = ("view", owner, accessor)
    if key not in call.memo:
        sharing_is_on = (await preferences_of(call, owner)).privacy.allow_cross_user_access
        call.memo[key] = grantee_view(owner, sharing_is_on, await stored_chain(call, owner, accessor), call.now)
    return call.memo[key]


async def open_view(call: Call, tenant: str | None = None) -> View:
    """The caller's view of a tenant, which is their own by default."""
    default = call.rehearsal.owner if call.rehearsal else call.user_id
    view = await view_of(call, default if tenant is None else checked_user_id(tenant), call.user_id)
    if view is None:
        raise no_access()
    if not view.is_owner and not call.rehearsal:
        call.views_used.setdefault(view.owner, view)
    return view


def shown(call: Call, view: View, kind: Kind, hits: list[Hit]) -> list[Row]:
    """The one way from an engine's hits to a caller: counted, audited and redacted."""
    call.count_rows(len(hits))
    note_reading(call, view, [hit.id for hit in hits])
    if view.is_owner:
        call.count_bytes(sum(len(hit.document) for hit in hits))
        return [redact(view, kind, hit.row()) for hit in hits]
    rows = []
    for hit in hits:
        rows.append(redact(view, kind, hit.row()))
        call.count_bytes(len(orjson.dumps(rows[-1])))  # The size of what is hidden may decide nothing.
    return rows
