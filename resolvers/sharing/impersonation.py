"""Lets an owner see their memories as an accessor would."""

import uuid

from ...model.actor import Actor
from ...model.base import Id, Model, UserId
from ...model.built_in import MEMORY
from ...model.errors import BadInput, Forbidden
from ...model.grant import SCOPE, Grant, GrantInput, GrantPatch
from ...model.query import DeletedFilter
from ...policy.clauses import clauses_of
from ...policy.granting import carried_over
from ...policy.hints import Disclosure, disclosure
from ...policy.matches import matches
from ...policy.view import View, chain_holds, view_through
from ..access.exclusions import fail_safe_exclusions
from ..access.views import granted_view, open_view, preferences_of, stored_chain, stored_grant
from ..commit.revisions import patched
from ..core.context import RequestContext
from ..query.lookup import stored_hit


class VisibilityCheck(Model):
    """One rule that a memory must pass."""

    rule: str
    """sharing, grant, owner, class, trust, type, scope, blocks, deleted or expiry."""
    passed: bool
    """Whether the memory passes it."""
    reason: str
    """What the rule asks for."""


class Visibility(Model):
    """Why an accessor does or does not see one of your memories."""

    accessor_user_id: UserId
    """The accessor."""
    memory_id: Id
    """The memory."""
    visible: bool
    """Whether they see it."""
    hinted: bool
    """Whether, not seeing it, they may get a hint of it."""
    checks: list[VisibilityCheck]
    """Every rule. Without a grant, only the first two."""


def _require_other(ctx: RequestContext, accessor: str) -> None:
    if accessor == ctx.actor.user_id:
        raise BadInput("You see all of your own memories. Name another user.")


async def accessors_view(ctx: RequestContext, accessor: str) -> View | None:
    _require_other(ctx, accessor)
    view = await granted_view(ctx, ctx.tenant, accessor)
    return view and view.limited_by(ctx.actor.limits)


async def _supposed_view(ctx: RequestContext, accessor: str, trust_level: float) -> View:
    """As if sharing were on and the accessor had a grant at that level, with the scope and blocks of any they have."""
    _require_other(ctx, accessor)
    stored = await stored_grant(ctx, ctx.tenant, accessor)
    names = {"owner_user_id": ctx.tenant, "accessor_user_id": accessor, "granted_at": ctx.timestamp}
    terms = {"granted_by": ctx.actor.user_id, "trust_level": trust_level, "revoked": False}
    grant = Grant.parse((stored.to_json() if stored else names) | terms)
    return view_through(ctx.tenant, [grant], ctx.now).limited_by(ctx.actor.limits)


async def _view_once_saved(ctx: RequestContext, accessor: str, patch: GrantPatch) -> View:
    """As if sharing were on, and the terms were saved: in a grant that holds, or else as a new one."""
    _require_other(ctx, accessor)
    own, chain = await open_view(ctx), await stored_chain(ctx, ctx.tenant, accessor)
    values = {name: [] if value is None and name in SCOPE else value for name, value in patched({}, patch).items()}
    if holds := chain_holds(ctx.tenant, chain, ctx.now):
        fields = chain[0].to_json() | values
    else:
        terms = GrantInput.parse(values | {"accessor_user_id": accessor})
        blocked = list({id for each in chain for id in each.blocked_memory_ids})
        fields = terms.to_json() | carried_over(own, terms, chain, False) | {"blocked_memory_ids": blocked}
        fields |= {"owner_user_id": ctx.tenant, "granted_by": ctx.tenant, "granted_at": ctx.timestamp}
    if not holds or patch.excluded_tags:
        fields["excluded_tags"] = await fail_safe_exclusions(ctx, own, fields.get("excluded_tags") or [])
    grant = Grant.parse({name: value for name, value in fields.items() if value is not None})
    return view_through(ctx.tenant, [grant, *chain[1:] * holds], ctx.now).limited_by(ctx.actor.limits)


async def impersonate(
    ctx: RequestContext, accessor: str, trust_level: float | None = None, terms: GrantPatch | None = None
) -> RequestContext:
    """A request that sees the caller's memories as the accessor would.

    It is made by a user who does not exist, so nothing of the accessor's own, or shared with them, is in its reach.
    """
    if ctx.impersonated_view:
        raise BadInput("`viewAs` cannot be used inside `viewAs`.")
    if terms and trust_level is not None:
        raise BadInput("Give the `trust_level` inside `terms`, or leave `terms` out.")
    if terms:
        view = await _view_once_saved(ctx, accessor, terms)
    elif trust_level is not None:
        view = await _supposed_view(ctx, accessor, trust_level)
    else:
        view = await accessors_view(ctx, accessor)
    if view is None:
        raise Forbidden(
            "That user has no access to your memories now. Give a `trust_level` to see what one would show."
        )
    nobody = Actor(f"nobody-{uuid.uuid4()}", is_agent=True, read_only=True, limits=ctx.actor.limits)
    return RequestContext(ctx.services, nobody, impersonated_view=view)


async def visibility(ctx: RequestContext, accessor: str, memory_id: str) -> Visibility:
    view = await accessors_view(ctx, accessor)
    row = (await stored_hit(ctx, await open_view(ctx), MEMORY, memory_id)).row()
    privacy = (await preferences_of(ctx, ctx.tenant)).privacy
    chain = await stored_chain(ctx, ctx.tenant, accessor)
    in_force = chain_holds(ctx.tenant, chain, ctx.now)
    checks = [
        VisibilityCheck(rule="sharing", passed=privacy.allow_cross_user_access, reason="Sharing is switched on."),
        VisibilityCheck(rule="grant", passed=in_force, reason="They have a grant that is not revoked or expired."),
    ]
    if chain:
        checks += [
            VisibilityCheck(rule=clause.name, passed=matches(clause.filter, row, {}), reason=clause.reason)
            for clause in clauses_of(view_through(ctx.tenant, chain, ctx.now), MEMORY, DeletedFilter.exclude)
        ]
    told = disclosure(view, privacy.enforcement_mode, row) if view else Disclosure.NOTHING
    return Visibility(
        accessor_user_id=accessor,
        memory_id=memory_id,
        visible=told is Disclosure.WHOLE,
        hinted=Disclosure.NOTHING < told < Disclosure.WHOLE,
        checks=checks,
    )
