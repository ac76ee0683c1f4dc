"""Who may set or end a grant, and what a new one keeps of the one before."""

from collections.abc import Sequence

from ..model.errors import BadInput, Forbidden, quoted
from ..model.grant import Grant, GrantInput
from ..model.times import format_time, parse_time
from .view import MAX_CHAIN_LENGTH, View, chain_holds

AUTO_APPROVED_LEVEL = 0.25


def require_in_charge(view: View, existing: Grant | None) -> None:
    """An admin touches only what they passed on themselves, and never what the owner has ended."""
    if view.is_owner:
        return
    if view.access_level != "admin":
        raise Forbidden("Only the owner, or a grantee with admin access, may change who has access.")
    if existing and (existing.granted_by != view.actor_id or existing.revoked_by == view.tenant):
        raise Forbidden("That user's access is not yours to change. Ask the owner.")


def new_grant(view: View, terms: GrantInput, chain: Sequence[Grant]) -> Grant:
    """`chain` is the accessor's grant until now, and each that it was passed on from.

    The new scope and expiry need no check against an admin's own, because a view applies the whole chain.
    """
    existing = chain[0] if chain else None
    granter = view.actor_id
    if terms.accessor_user_id in (view.tenant, granter):
        raise BadInput("A grant is for someone other than the owner and yourself. Name another user.")
    if terms.expires_at and parse_time(terms.expires_at) <= view.now:
        raise BadInput("`expires_at` has already passed. To end access now, revoke it.")
    require_in_charge(view, existing)
    if terms.trust_level > view.trust_level:
        raise Forbidden(f"You may pass on a trust level of at most your own, which is {view.trust_level:g}.")
    if len(view.grants) >= MAX_CHAIN_LENGTH:
        raise Forbidden("This access has been passed on too many times to pass it on again. Ask the owner.")
    now = format_time(view.now)
    # The whole chain must hold, or what the accessor passed on before their source ended would come back to life.
    unbroken_since = chain[0].admin_since if chain_holds(view.tenant, chain, view.now) else None
    return Grant(
        **terms.to_json(),
        owner_user_id=view.tenant,
        granted_by=granter,
        granted_at=now,
        admin_since=(unbroken_since or now) if terms.access_level == "admin" else None,
        blocked_memory_ids=existing.blocked_memory_ids if existing else [],
    )


def rated(grant: Grant, level: float, reason: str) -> Grant:
    """The owner rates only their own grants: an admin could read the reason in one of theirs, and undo the level."""
    if grant.granted_by != grant.owner_user_id:
        raise BadInput(
            f"That access was passed on by {quoted(grant.granted_by)}. To set its level, give a grant of your own."
        )
    return grant.model_copy(update={"trust_level": level, "trust_reason": reason})


def as_seen_by(view: View, grant: Grant) -> Grant:
    """An admin reads back the terms that they wrote, and nothing that the owner's memories have added."""
    return grant if view.is_owner else grant.model_copy(update={"blocked_memory_ids": []})
