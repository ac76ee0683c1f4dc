"""Which rows each clause lets through."""

import pytest

from remember.model.built_in import BUILT_IN, MEMORY, RELATIONSHIP
from remember.model.filters import And, Condition, Operator, Or, any_value
from remember.model.query import DeletedFilter
from remember.policy.matches import matches
from remember.policy.rewrite import everything_of, scope_by_id, scope_of
from remember.policy.scope import Scope
from support.policy import ID, NOW, OTHER_ID, OWNER, admin, day, grant, memory, relationship, sees, through, view

MEMBERS = {ID: memory(), OTHER_ID: memory(id=OTHER_ID)}


def sees_link(viewer, row, members=MEMBERS, **asked):
    return matches(scope_of(viewer, RELATIONSHIP, **asked).filter, row, members)


@pytest.mark.parametrize(
    ("trust", "level", "visible"),
    [(0.7, 0.3, True), (0.69, 0.3, False), (0.9, 0.3, True), (1, 0, True), (0, 1, False), (1e-9, 1, True)],
)
def test_trust_against_level(trust, level, visible):
    assert sees(view(level), memory(trust)) == visible
    assert sees(OWNER, memory(trust))


@pytest.mark.parametrize(
    ("terms", "shown", "hidden"),
    [
        ({"allowed_memory_types": ["note", "event"]}, {"type": "event"}, {"type": "Note"}),
        ({"allowed_tags": ["home", "work"]}, {"tags": ["x", "work"]}, {"tags": []}),
        ({"excluded_tags": ["private"]}, {"tags": ["x"]}, {"tags": ["x", "private"]}),
        ({"blocked_memory_ids": [ID]}, {"id": OTHER_ID}, {"id": ID}),
        *(({}, {}, {"type": type}) for type in ("action", "audit", "history", "system", "ghost")),
    ],
    ids=str,
)
def test_the_terms_of_every_grant_in_a_chain_apply(terms, shown, hidden):
    own, source = {"to": "cy", "by": "bob"}, admin()
    for viewer in (view(**terms), through(grant(**own, **terms), source), through(grant(**own), admin(**terms))):
        assert sees(viewer, memory(**shown))
        assert not sees(viewer, memory(**hidden))
    assert sees(OWNER, memory(**hidden))


@pytest.mark.parametrize("viewer", [OWNER, view()], ids=["owner", "grantee"])
def test_nobody_lists_what_is_deleted_expired_or_another_users(viewer):
    assert sees(viewer, memory(expires_at=day(1)))
    assert sees_link(viewer, relationship())
    for fields in ({"deleted_at": day(-1)}, {"user_id": "anna"}):
        assert not sees(viewer, memory(**fields))
        assert not sees_link(viewer, relationship(**fields))
    assert not sees(viewer, memory(expires_at=day(0)))


@pytest.mark.parametrize(
    ("deleted", "expected"), [("exclude", [True, False]), ("include", [True, True]), ("only", [False, True])]
)
def test_the_owner_chooses_whether_to_see_deleted_rows(deleted, expected):
    deleted, states = DeletedFilter(deleted), [{}, {"deleted_at": day(-1)}]
    assert [sees(OWNER, memory(**each), deleted=deleted) for each in states] == expected
    assert [sees_link(OWNER, relationship(**each), deleted=deleted) for each in states] == expected
    by_id = scope_by_id(OWNER, MEMORY, deleted).filter
    assert [matches(by_id, memory(expires_at=day(-1), **each), {}) for each in states] == expected


def test_by_id_a_grantee_reaches_no_more_than_in_a_list():
    for collection in BUILT_IN:
        assert scope_by_id(view(), collection) == scope_of(view(), collection)
    assert not matches(scope_by_id(OWNER, MEMORY).filter, memory(deleted_at=day(-1)), {})


def test_everything_of_an_owner_is_theirs_alone():
    everything = everything_of("ann", MEMORY, NOW).filter
    assert matches(everything, memory(0, deleted_at=day(-1), expires_at=day(-1)), {})
    assert not matches(everything, memory(user_id="bob"), {})


@pytest.mark.parametrize("other", [memory(0.4), memory(deleted_at=day(-1)), memory(expires_at=day(-1)), None])
def test_a_grantee_needs_every_member_of_a_relationship(other):
    members = {ID: memory()} | ({OTHER_ID: other} if other else {})
    assert not sees_link(view(), relationship(), members)
    assert sees_link(OWNER, relationship(), members)


def test_of_a_relationships_own_labels_only_an_excluded_tag_counts():
    viewer = through(grant(to="cy", by="bob", allowed_memory_types=["note"]), admin(excluded_tags=["private"]))
    assert sees_link(viewer, relationship(type="causes", tags=["x"]))
    assert not sees_link(viewer, relationship(tags=["private"]))


def test_each_clause_has_a_name_and_a_reason_and_the_owners_terms_are_secret():
    def described(collection):
        clauses = scope_of(view(), collection).clauses
        assert all(each.reason.endswith(".") for each in clauses)
        return " ".join(each.name + "?" * each.secret + "!" * each.timed for each in clauses)

    assert described(MEMORY) == "owner trust type scope? blocks? derived deleted expiry!"
    assert described(RELATIONSHIP) == "owner members? scope? deleted"
    assert scope_of(OWNER, MEMORY, deleted=DeletedFilter.only).clauses[1].name == "deleted"


def test_a_callers_filter_only_narrows():
    anything, events = Or((And(()),)), any_value("type", ["event"])
    assert not sees(view(), memory(0), where=anything)
    assert not sees(view(), memory(), where=events)
    scope = scope_of(view(), MEMORY, events)
    assert scope.tenant == "ann"
    assert scope.narrowed(None) is scope
    assert matches(scope.visible, memory(), {})
    assert not matches(scope.visible, memory(0), {})
    narrowed = scope.narrowed(Condition("id", Operator.EQUAL, ID)).filter
    rows = [memory(type="event"), memory(), memory(type="event", id=OTHER_ID), memory(0, type="event")]
    assert [matches(narrowed, row, {}) for row in rows] == [True, False, False, False]


def test_a_scope_cannot_be_made_or_changed_outside_the_policy():
    with pytest.raises(TypeError, match="policy"):
        Scope(OWNER, MEMORY, ())
    scope = scope_of(view(), MEMORY)
    for value, name in ((scope, "clauses"), (scope.view, "grants"), (scope.clauses[0], "filter")):
        with pytest.raises(AttributeError):
            setattr(value, name, ())
