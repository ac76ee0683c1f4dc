"""How much of a memory a viewer may learn, and when a change lets them learn more."""

import pytest

from remember.model.built_in import MEMORY, RELATIONSHIP
from remember.model.filters import conditions
from remember.model.preferences import PrivacyPreferences
from remember.policy.hints import HINTS_OF_ONE_MEMORY, MAX_HINTS, Disclosure, disclosure, hint_for, hintable
from remember.policy.matches import matches
from remember.policy.rewrite import scope_of
from remember.policy.widening import decides_who_sees, memory_gain, sees_relationship, wider_privacy, wider_terms
from support.policy import ID, OTHER_ID, OWNER, admin, day, grant, memory, relationship, through, view

NOTHING, EXISTENCE, KIND, OUTLINE, WHOLE = Disclosure
TERMS = {
    "access_level": "read_write",
    "allowed_memory_types": ["note", "event"],
    "allowed_tags": ["home", "work"],
    "excluded_tags": ["private"],
    "blocked_memory_ids": [ID],
    "expires_at": day(2),
}


@pytest.mark.parametrize(
    ("level", "trust", "told"),
    [
        (0.3, 0.7, WHOLE),
        (0.3, 0.69, OUTLINE),
        (0.3, 0.45, OUTLINE),  # Short by 0.25000000000000006, unless it is rounded.
        (0.3000004, 0.449999, KIND),
        (0.2999996, 0.45, OUTLINE),
        (0.3, 0.2, KIND),
        (0.3, 0.199999, EXISTENCE),
        (1, 0, EXISTENCE),
    ],
)
def test_the_further_the_level_falls_short_the_less_is_told(level, trust, told):
    assert disclosure(view(level), "prompt", memory(trust)) is told
    assert disclosure(view(level), "hybrid", memory(trust)) is (told if trust else NOTHING)
    assert disclosure(view(level), "query", memory(trust)) is (WHOLE if told is WHOLE else NOTHING)


@pytest.mark.parametrize(
    "fields", [{"type": "ghost"}, {"tags": ["private"]}, {"deleted_at": day(-1)}, {"expires_at": day(-1)}], ids=str
)
def test_a_memory_that_fails_on_more_than_trust_gives_no_hint(fields):
    assert disclosure(view(excluded_tags=["private"]), "prompt", memory(0.4, **fields)) is NOTHING


def test_what_may_be_read_is_not_hinted():
    scope = hintable(view(), "prompt")
    assert scope.collection is MEMORY
    assert [matches(scope.filter, memory(trust), {}) for trust in (0.4, 0.5)] == [True, False]


def test_the_owner_gets_no_hints_and_anyone_else_three():
    assert hintable(OWNER, "prompt") is None
    assert (MAX_HINTS, HINTS_OF_ONE_MEMORY) == (3, 3)


@pytest.mark.parametrize(
    ("trust", "more", "guidance"),
    [
        (0.6, {"type": "note", "month": "2026-02", "title": "T", "summary": "S"}, "the title and the summary"),
        (0.3, {"type": "note", "month": "2026-02"}, "which month"),
        (0.1, {}, "cannot share"),
    ],
)
def test_a_hint_has_only_what_its_tier_allows(trust, more, guidance):
    hint = hint_for(view(0.3), memory(trust, title="T", summary="S", hint="Ask me")).to_json()
    assert guidance in hint.pop("guidance")
    assert hint == {"id": ID, "text": "Ask me", **more}


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        ({"level": 0.51}, "a higher trust level"),
        ({"access_level": "admin"}, "admin access"),
        ({"allowed_memory_types": []}, "more types"),
        ({"allowed_memory_types": ["note", "todo"]}, "more types"),
        ({"allowed_tags": ["health"]}, "more tags"),
        ({"excluded_tags": ["other"]}, "what is tagged 'private' (no longer excluded)"),
        ({"blocked_memory_ids": [OTHER_ID]}, "a block lifted"),
        ({"expires_at": day(3)}, "a later expiry"),
        ({"expires_at": None}, "a later expiry"),
    ],
    ids=str,
)
def test_wider_terms_are_named_wherever_in_the_chain_they_are(changed, said):
    before, after, passed_on = grant(**TERMS), grant(**TERMS | changed), grant(to="cy", by="bob")
    assert wider_terms(through(before), through(after)) == [said]
    assert wider_terms(through(passed_on, before), through(passed_on, after)) == [said]
    assert wider_terms(through(before, before), through(after, after)) == [said]


def test_the_same_or_narrower_terms_are_not_wider():
    narrower = {"access_level": "read", "allowed_tags": ["home"], "excluded_tags": ["private", "x"]}
    narrower |= {"level": 0.4, "blocked_memory_ids": [ID, OTHER_ID], "expires_at": day(1)}
    assert wider_terms(view(**TERMS), view(**TERMS)) == []
    assert wider_terms(view(**TERMS), view(**TERMS | narrower)) == []
    assert wider_terms(view(access_level="admin"), view(**TERMS)) == []


@pytest.mark.parametrize("before", [None, through(grant(1, by="cy"), admin(1, to="cy"))])
def test_access_from_a_new_source_is_wider(before):
    assert wider_terms(before, view()) == ["read access at trust level 0.5"]


def test_wider_preferences():
    def wider(name, before, after, had_view=True):
        return wider_privacy(PrivacyPreferences(**{name: before}), PrivacyPreferences(**{name: after}), had_view)

    hints, modes = ["hints of memories above their level"], ["query", "hybrid", "prompt"]
    for before in modes:
        for after in modes:
            assert wider("enforcement_mode", before, after) == hints * (modes.index(after) > modes.index(before))
            assert wider("enforcement_mode", before, after, had_view=False) == hints * (after != "query")
    assert wider("default_trust_level", 0.5, 0.6) == ["a higher trust for new memories"]
    assert wider("default_trust_level", 0.5, 0.4) == []


@pytest.mark.parametrize(
    ("before", "after", "gain"),
    [
        (memory(0.4), memory(0.5), WHOLE),
        (memory(0), memory(0.4), OUTLINE),
        (memory(0.5), memory(1), NOTHING),
        (memory(0.5), memory(0.4), NOTHING),
        (memory(expires_at=day(1)), memory(expires_at=day(2)), WHOLE),
        (memory(expires_at=day(1)), memory(), WHOLE),
        (memory(), memory(expires_at=day(1)), NOTHING),
        (memory(expires_at=day(2)), memory(expires_at=day(1)), NOTHING),
        (memory(expires_at=day(-2)), memory(expires_at=day(-1)), NOTHING),
        (memory(0.4, expires_at=day(1)), memory(0.5, expires_at=day(1)), WHOLE),
    ],
)
def test_what_a_changed_memory_newly_shows(before, after, gain):
    assert memory_gain(view(), "prompt", before, after) is gain


def test_a_relationship_is_judged_by_the_members_that_are_given():
    assert sees_relationship(view(), relationship(memory_ids=[ID]), {ID: memory()})
    assert not sees_relationship(view(), relationship(memory_ids=[ID]), {ID: memory(0)})


def test_every_field_that_a_clause_tests_decides_who_sees():
    tested = {each.path for each in conditions(scope_of(view(**TERMS), RELATIONSHIP).filter)}
    for name in tested - {"id", "user_id", "required_trust"} | {"memory_ids"}:
        assert decides_who_sees(memory(), memory() | {name: "changed"}), name
    assert not decides_who_sees(memory(), memory(content="changed"))
