"""The clauses that the policy puts into every query, each with its reason."""

from dataclasses import dataclass
from functools import cache

from ..model.filters import AllMembers, And, Condition, Filter, Not, Operator, any_value, is_null
from ..model.grant import Grant
from ..model.query import DeletedFilter
from .view import View

NEVER_SHARED_TYPES = ("action", "audit", "history", "system", "ghost")


@dataclass(frozen=True, slots=True)
class Clause:
    """`secret` marks a filter that holds the owner's terms, which the grantee is not shown.

    `timed` marks one that holds the time of the request, so that an engine does not try to reuse its result.
    """

    name: str
    reason: str
    filter: Filter
    secret: bool = False
    timed: bool = False


def owned(view: View) -> Clause:
    # The engines already keep each user apart. This is the second lock on the same door.
    return Clause("owner", "Only this tenant's rows.", Condition("user_id", Operator.EQUAL, view.tenant))


def deletion(deleted: DeletedFilter) -> list[Clause]:
    if deleted is DeletedFilter.include:
        return []
    if deleted is DeletedFilter.only:
        return [Clause("deleted", "Only deleted rows, as asked.", is_null("deleted_at", False))]
    return [Clause("deleted", "Deleted rows are left out.", is_null("deleted_at"))]


def unexpired(view: View) -> Clause:
    # A row with no expiry fails every comparison, so `Not` keeps it.
    expired = Condition("expires_at", Operator.LESS_THAN_EQUAL, view.now)
    return Clause("expiry", "Expired memories are left out.", Not(expired), timed=True)


def shareable() -> Filter:
    return Condition("trust", Operator.GREATER_THAN, 0.0)


def trusted(view: View) -> Clause:
    within_level = Condition("required_trust", Operator.LESS_THAN_EQUAL, view.trust_level)
    reason = f"A grant at level {view.trust_level:g} shows memories that require no more, and none at trust 0."
    return Clause("trust", reason, And((shareable(), within_level)))


@cache
def shareable_type() -> Clause:
    reason = "Memories of these types are never shared."
    return Clause("type", reason, Not(any_value("type", NEVER_SHARED_TYPES)))


def _without_excluded_tags(grant: Grant) -> list[Filter]:
    return [Not(any_value("tags", grant.excluded_tags))] if grant.excluded_tags else []


def in_scope(view: View) -> Clause:
    terms: list[Filter] = []
    for grant in view.grants:
        if grant.allowed_memory_types:
            terms.append(any_value("type", grant.allowed_memory_types))
        if grant.allowed_tags:
            terms.append(any_value("tags", grant.allowed_tags))
        terms += _without_excluded_tags(grant)
    return Clause("scope", "Only the types and tags that the grant covers.", And(tuple(terms)), secret=True)


def unblocked(view: View) -> Clause:
    blocked = [id for grant in view.grants for id in grant.blocked_memory_ids]
    filter = Not(any_value("id", blocked)) if blocked else And(())
    return Clause("blocks", "No memory that the accessor is blocked from.", filter, secret=True)


def memory_clauses(view: View, deleted: DeletedFilter) -> list[Clause]:
    shared = [] if view.is_owner else [trusted(view), shareable_type(), in_scope(view), unblocked(view)]
    return [owned(view), *shared, *deletion(deleted), unexpired(view)]


def relationship_clauses(view: View, deleted: DeletedFilter) -> list[Clause]:
    if view.is_owner:
        return [owned(view), *deletion(deleted)]
    visible = And(tuple(clause.filter for clause in memory_clauses(view, DeletedFilter.exclude)))
    tags = And(tuple(term for grant in view.grants for term in _without_excluded_tags(grant)))
    return [
        owned(view),
        Clause("members", "Only relationships whose every member is visible.", AllMembers(visible), secret=True),
        Clause("scope", "No relationship with a tag that the grant excludes.", tags, secret=True),
        *deletion(deleted),
    ]
