"""Who may set or end a grant, and what a new one keeps of the one before."""

from collections.abc import Sequence

from ..model.base import Json
from ..model.errors import BadInput, Conflict, Forbidden, quoted
from ..model.grant import SCOPE, Grant, GrantInput
from ..model.times import format_time, parse_time
from .clauses import classes_allowed
from .view import MAX_CHAIN_LENGTH, View, chain_holds

AUTO_APPROVED_LEVEL = 0.25


def require_in_charge(view: View, existing: Grant | None) -> None:
    """An admin touches only what they passed on themselves, and never what the owner has ended."""
    if view.is_owner:
        return
    if view.is_member:
        raise BadInput("A space has members, and no grants. Invite the user to it.")
    if view.access_level != "admin":
        raise Forbidden("Only the owner, or a grantee with admin access, may change who has access.")
    if existing and (existing.granted_by != view.actor_id or existing.revoked_by == view.tenant):
        raise Forbidden("That user's access is not yours to change. Ask the owner.")


def require_version(existing: Grant | None, expected: int | None) -> None:
    if expected not in (None, version := existing.version if existing else 0):
        state = "been revoked" if existing and existing.revoked else "changed"
        message = f"That user's grant has {state} since you read it, so nothing was saved. Read it again, then retry."
        raise Conflict(message, current_version=version)


def _require_may_set(view: View, existing: Grant | None, trust_level: float | None, expires_at: str | None) -> None:
    if expires_at and parse_time(expires_at) <= view.now:
        raise BadInput("`expires_at` has already passed. To end access now, revoke it.")
    require_in_charge(view, existing)
    if existing and existing.edited_by_owner and not view.is_owner:
        raise Forbidden("The owner has edited that user's access, so its terms are not yours to change. Ask the owner.")
    if trust_level is not None and trust_level > view.trust_level:
        raise Forbidden(f"You may pass on a trust level of at most your own, which is {view.trust_level:g}.")


def _allowed_by_all(name: str, lists: list[list[str]]) -> list[str]:
    """For lists in which empty allows all."""
    limiting = [each for each in lists if each]
    common = [value for value in limiting[0] if all(value in each for each in limiting)] if limiting else []
    if limiting and not common:
        raise BadInput(f"That access was passed on with limits that one list cannot hold. Give `{name}` yourself.")
    return common


def carried_over(view: View, terms: GrantInput, chain: Sequence[Grant], answers_request: bool) -> Json:
    """The lists of a new grant that keep a limit which the granter may not have in mind, by name.

    Only a grant of their own that is in force is replaced outright. One that the owner takes over from an admin keeps
    what it inherited, which the owner was never shown as its terms.
    """
    if not chain:
        return {}
    is_replaced = chain[0].granted_by == view.actor_id and chain[0].in_force(view.now) and not answers_request
    sources, kept = chain[1:] if view.is_owner else [], {}
    for name in SCOPE:
        given = getattr(terms, name)
        lists = [getattr(chain[0], name) if given is None and not is_replaced else given or []]
        lists += [getattr(source, name) for source in sources]
        if name == "excluded_tags":
            kept[name] = list(dict.fromkeys(tag for each in lists for tag in each))
        elif name == "allowed_classes" and any(lists):  # Here an empty list is a limit too.
            kept[name] = given or _allowed_by_all(name, [sorted(classes_allowed(each)) for each in lists])
        else:
            kept[name] = given or _allowed_by_all(name, lists)
    return {name: values for name, values in kept.items() if set(values) != set(getattr(terms, name) or [])}


def new_grant(view: View, terms: GrantInput, chain: Sequence[Grant]) -> Grant:
    """`chain` is the accessor's grant until now, and each that it was passed on from.

    The new scope and expiry need no check against an admin's own, because a view applies the whole chain.
    """
    existing = chain[0] if chain else None
    granter = view.actor_id
    if terms.accessor_user_id in (view.tenant, granter):
        raise BadInput("A grant is for someone other than the owner and yourself. Name another user.")
    _require_may_set(view, existing, terms.trust_level, terms.expires_at)
    if len(view.grants) >= MAX_CHAIN_LENGTH:
        raise Forbidden("This access has been passed on too many times to pass it on again. Ask the owner.")
    now = format_time(view.now)
    # The whole chain must hold, or what the accessor passed on before their source ended would come back to life.
    unbroken_since = chain[0].admin_since if chain_holds(view.tenant, chain, view.now) else None
    blocking = chain if view.is_owner else chain[:1]  # Once the owner takes it over, its sources no longer apply.
    return Grant(
        **terms.to_json(),
        owner_user_id=view.tenant,
        granted_by=granter,
        granted_at=now,
        admin_since=(unbroken_since or now) if terms.access_level == "admin" else None,
        blocked_memory_ids=list(dict.fromkeys(id for grant in blocking for id in grant.blocked_memory_ids)),
    )


def patched_grant(view: View, grant: Grant, values: Json) -> Grant:
    """`values` are new terms, or None to clear one. It keeps its source, so all that it inherits still applies."""
    _require_may_set(view, grant, values.get("trust_level"), values.get("expires_at"))
    if not grant.in_force(view.now):
        state = "was revoked" if grant.revoked else "has expired"
        message = f"That user's grant {state}, so nothing was saved. To share with them again, give a new grant."
        raise Conflict(message, current_version=grant.version)
    fields = grant.to_json() | values | {"edited_by_owner": grant.granted_by != view.actor_id}
    if fields["access_level"] != grant.access_level:
        fields["admin_since"] = format_time(view.now) if fields["access_level"] == "admin" else None
    return Grant.parse({name: value for name, value in fields.items() if value is not None})


def rated(grant: Grant, level: float, reason: str) -> Grant:
    """The owner rates only their own grants: an admin could read the reason in one of theirs, and undo the level."""
    if grant.granted_by != grant.owner_user_id:
        raise BadInput(
            f"That access was passed on by {quoted(grant.granted_by)}. To set its level, give a grant of your own."
        )
    return grant.model_copy(update={"trust_level": level, "trust_reason": reason})


def as_seen_by(view: View, grant: Grant) -> Grant:
    """An admin reads back the terms that they wrote, and nothing that the owner or their memories have added."""
    if view.is_owner:
        return grant
    owners = {"trust_summary": None, "trust_reason": None, **{name: [] for name in SCOPE}}
    return grant.model_copy(update={"blocked_memory_ids": [], **(owners if grant.edited_by_owner else {})})
