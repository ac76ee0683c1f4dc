"""Compares what someone may see before and after a change."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..model.built_in import RELATIONSHIP
from ..model.errors import quoted_list
from ..model.grant import Grant
from ..model.preferences import EnforcementMode, PrivacyPreferences
from ..model.rows import Row
from ..model.times import parse_time
from .clauses import classes_allowed
from .hints import Disclosure, disclosure
from .matches import matches
from .rewrite import scope_of
from .view import ACCESS_ORDER, View

MODE_ORDER: tuple[EnforcementMode, ...] = ("query", "hybrid", "prompt")
HIGHER_DEFAULT = "a higher trust for new memories"
DECIDING_FIELDS = ("trust", "type", "tags", "expires_at", "deleted_at", "memory_ids", "source_ids")


def _allows_more(before: list[str], after: list[str]) -> bool:
    """For a list in which empty allows all."""
    return bool(before) and not (after and set(after) <= set(before))


def lifted_exclusions(before: Grant, after: Grant) -> list[str]:
    return sorted(set(before.excluded_tags) - set(after.excluded_tags))


def only_takes_away(before: Grant, after: Grant) -> bool:
    if before.revoked or after.revoked:
        return not before.revoked
    return any(wider_grant(after, before)) and not any(wider_grant(before, after))


def wider_grant(before: Grant, after: Grant) -> Iterator[str]:
    if after.trust_level > before.trust_level:
        yield "a higher trust level"
    if ACCESS_ORDER.index(after.access_level) > ACCESS_ORDER.index(before.access_level):
        yield f"{after.access_level} access"
    if _allows_more(before.allowed_memory_types, after.allowed_memory_types):
        yield "more types"
    if _allows_more(before.allowed_tags, after.allowed_tags):
        yield "more tags"
    if classes_allowed(after.allowed_classes) - classes_allowed(before.allowed_classes):
        yield "more classes"
    if lifted := lifted_exclusions(before, after):
        yield f"what is tagged {quoted_list(lifted)} (no longer excluded)"
    if set(before.blocked_memory_ids) - set(after.blocked_memory_ids):
        yield "a block lifted"
    if before.expires_at and (not after.expires_at or parse_time(after.expires_at) > parse_time(before.expires_at)):
        yield "a later expiry"


def wider_terms(before: View | None, after: View) -> list[str]:
    """How a view grew. This covers memories that are yet to be made, which no count of rows can."""
    if before is None or [each.granted_by for each in before.grants] != [each.granted_by for each in after.grants]:
        return [f"{after.access_level} access at trust level {after.trust_level:g}"]
    return list(
        dict.fromkeys(term for pair in zip(before.grants, after.grants, strict=True) for term in wider_grant(*pair))
    )


def wider_privacy(before: PrivacyPreferences, after: PrivacyPreferences, had_view: bool) -> list[str]:
    """How the preferences give more to someone who has a view. To one who had none, any hint is new."""
    terms = []
    if after.default_trust_level > before.default_trust_level:
        terms.append(HIGHER_DEFAULT)
    if MODE_ORDER.index(after.enforcement_mode) > MODE_ORDER.index(before.enforcement_mode if had_view else "query"):
        terms.append("hints of memories above their level")
    return terms


def wider_for_key(view: View, before: PrivacyPreferences, after: PrivacyPreferences) -> list[str]:
    """How the preferences give more to a limited key: new memories would reach its `min_trust`."""
    least = (view.limits and view.limits.min_trust) or 0.0
    return [HIGHER_DEFAULT] * (before.default_trust_level < least <= after.default_trust_level)


def decides_who_sees(before: Row, after: Row) -> bool:
    """Whether a change to a row touches anything that a clause tests."""
    return any(before.get(name) != after.get(name) for name in DECIDING_FIELDS)


def memory_gain(view: View, mode: EnforcementMode, before: Row, after: Row) -> Disclosure:
    """What a viewer may learn of a changed memory, if that is more than before, now or once it would have expired."""
    moments = [view.now, *([max(parse_time(before["expires_at"]), view.now)] if "expires_at" in before else [])]
    for moment in moments:
        then = replace(view, now=moment)
        if (gained := disclosure(then, mode, after)) > disclosure(then, mode, before):
            return gained
    return Disclosure.NOTHING


def sees_relationship(view: View, row: Row, memories: Mapping[str, Row]) -> bool:
    return matches(scope_of(view, RELATIONSHIP).filter, row, memories)
