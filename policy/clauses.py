"""The clauses that the policy puts into every query, each with its reason."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from ..model.built_in import BUILT_IN
from ..model.collection import Collection, Members, PolicyProperties
from ..model.filters import AllMembers, And, Condition, Filter, Not, Operator, Or, any_value, is_null
from ..model.grant import Grant
from ..model.key_limits import KeyLimits
from ..model.query import DeletedFilter
from .view import Role, View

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


WHOLE_SCOPE = Clause("scope", "Only the types and tags that the grant covers.", And(()), secret=True)
NO_BLOCKS = Clause("blocks", "No memory that the accessor is blocked from.", And(()), secret=True)


def owned(view: View) -> Clause:
    return _of_tenant(view.tenant)


@lru_cache(4096)
def _of_tenant(tenant: str) -> Clause:
    # The engines already keep each user apart. This is the second lock on the same door.
    return Clause("owner", "Only this tenant's rows.", Condition("user_id", Operator.EQUAL, tenant))


@cache
def deletion(deleted: DeletedFilter) -> tuple[Clause, ...]:
    if deleted is DeletedFilter.include:
        return ()
    if deleted is DeletedFilter.only:
        return (Clause("deleted", "Only deleted rows, as asked.", is_null("deleted_at", False)),)
    return (Clause("deleted", "Deleted rows are left out.", is_null("deleted_at")),)


def unexpired(view: View, path: str) -> Clause:
    # A row with no expiry fails every comparison, so `Not` keeps it.
    expired = Condition(path, Operator.LESS_THAN_EQUAL, view.now)
    return Clause("expiry", "Expired memories are left out.", Not(expired), timed=True)


def shareable(trust_path: str) -> Filter:
    return Condition(trust_path, Operator.GREATER_THAN, 0.0)


def trusted(view: View, path: str) -> Clause:
    return _at_level(view.trust_level, path)


@lru_cache(4096)
def _at_level(level: float, path: str) -> Clause:
    within_level = Condition("required_trust", Operator.LESS_THAN_EQUAL, level)
    reason = f"A grant at level {level:g} shows memories that require no more, and none at trust 0."
    return Clause("trust", reason, And((shareable(path), within_level)))


def _having(path: str | None, values: Iterable[str]) -> Filter:
    """In a collection that has no such property, no row has any of the values."""
    return any_value(path, values) if path else Or(())


@cache
def shareable_type(path: str | None) -> Clause:
    return Clause("type", "Memories of these types are never shared.", Not(_having(path, NEVER_SHARED_TYPES)))


@cache
def underived(path: str) -> Clause:
    # Whatever becomes of its sources later, a derived row can then never tell more than they do.
    return Clause("derived", "Facts that a model drew from other memories are never shared.", is_null(path))


def classes_allowed(named: Sequence[str]) -> set[str]:
    """A class that is added later is never shown by a grant or a key that was made without it in mind."""
    return set(named or BUILT_IN.by_name)


def _without_excluded_tags(terms: Grant | KeyLimits, policy: PolicyProperties) -> list[Filter]:
    return [Not(_having(policy.tags, terms.excluded_tags))] if terms.excluded_tags else []


def in_scope(view: View, policy: PolicyProperties) -> Clause:
    terms: list[Filter] = []
    for grant in view.grants:
        if grant.allowed_memory_types:
            terms.append(_having(policy.type, grant.allowed_memory_types))
        if grant.allowed_tags:
            terms.append(_having(policy.tags, grant.allowed_tags))
        terms += _without_excluded_tags(grant, policy)
    return replace(WHOLE_SCOPE, filter=And(tuple(terms))) if terms else WHOLE_SCOPE


def unblocked(view: View) -> Clause:
    blocked = [id for grant in view.grants for id in grant.blocked_memory_ids]
    return replace(NO_BLOCKS, filter=Not(any_value("id", blocked))) if blocked else NO_BLOCKS


def _by_members(view: View, policy: PolicyProperties, members: Members) -> list[Clause]:
    visible = And(tuple(each.filter for each in clauses_of(view, members.collection, DeletedFilter.exclude)))
    tags = And(tuple(term for grant in view.grants for term in _without_excluded_tags(grant, policy)))
    reason = "Only relationships whose every member is visible."
    return [
        Clause("members", reason, AllMembers(members, visible), secret=True),
        Clause("scope", "No relationship with a tag that the grant excludes.", tags, secret=True),
    ]


def _granted(view: View, collection: Collection) -> list[Clause]:
    if any(collection.class_name not in classes_allowed(grant.allowed_classes) for grant in view.grants):
        return [Clause("class", "Only the classes that the grant covers.", Or(()), secret=True)]
    policy = collection.policy
    clauses = _by_members(view, policy, policy.members) if policy.members else []
    if policy.trust:
        clauses += [trusted(view, policy.trust), shareable_type(policy.type), in_scope(view, policy), unblocked(view)]
        clauses += [underived(policy.sources)] if policy.sources else []
    return clauses or [Clause("private", "Only the owner sees the rows of this class.", Or(()))]


def _within_limits(limits: KeyLimits, collection: Collection) -> list[Clause]:
    policy, reason = collection.policy, "Only what the limits of the key allow."
    if collection.class_name not in classes_allowed(limits.allowed_classes):
        return [Clause("key", reason, Or(()), secret=True)]
    terms, clauses = _without_excluded_tags(limits, policy), []
    if policy.members:
        visible = And(tuple(each.filter for each in _within_limits(limits, policy.members.collection)))
        about = "Only relationships whose every member the key sees."
        clauses.append(Clause("members", about, AllMembers(policy.members, visible), secret=True))
    else:
        if limits.allowed_tags:
            terms.append(_having(policy.tags, limits.allowed_tags))
        if limits.min_trust:
            terms.append(
                Condition(policy.trust, Operator.GREATER_THAN_EQUAL, limits.min_trust) if policy.trust else Or(())
            )
    if policy.sources:
        terms.append(underived(policy.sources).filter)
    return [Clause("key", reason, And(tuple(terms)), secret=True), *clauses]


def limited(view: View, collection: Collection) -> list[Clause]:
    return _within_limits(view.limits, collection) if view.limits else []


def own_unless_live(view: View, policy: PolicyProperties) -> list[Clause]:
    """For a scope that reaches deleted or expired rows."""
    if view.role is not Role.WRITER:
        return []
    live = And((is_null("deleted_at"), *([unexpired(view, policy.expiry).filter] if policy.expiry else [])))
    reason = "Of a space's deleted and expired rows, a writer sees only their own."
    return [Clause("author", reason, Or((live, _having(policy.author, [view.actor_id]))), timed=True)]


def clauses_of(view: View, collection: Collection, deleted: DeletedFilter) -> list[Clause]:
    policy = collection.policy
    granted = _granted(view, collection) if view.is_grantee else []
    expiry = [unexpired(view, policy.expiry)] if policy.expiry else []
    trash = [] if deleted is DeletedFilter.exclude else own_unless_live(view, policy)
    return [owned(view), *granted, *trash, *limited(view, collection), *deletion(deleted), *expiry]
