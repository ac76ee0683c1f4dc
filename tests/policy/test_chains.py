"""When a chain of grants holds, who may change one, and what a refusal costs."""

import pytest

from remember.model.errors import BadInput, Forbidden
from remember.model.grant import GrantInput
from remember.policy.escalation import penalised, warning
from remember.policy.granting import AUTO_APPROVED_LEVEL, as_seen_by, new_grant, rated, require_in_charge
from remember.policy.view import grantee_view, no_access
from support.policy import ID, NOW, OTHER_ID, OWNER, admin, day, grant, through, view

PASSED_ON = {"to": "cy", "by": "bob"}
ADMIN = through(admin())


def terms(accessor="cy", level=0.5, **more):
    return GrantInput(accessor_user_id=accessor, trust_level=level, **more)


@pytest.mark.parametrize(
    ("chain", "holds"),
    [
        ([], False),
        ([grant()], True),
        ([grant(expires_at=day(1))], True),
        ([grant(expires_at=day(0))], False),
        ([grant(revoked=True)], False),
        ([grant(**PASSED_ON)], False),
        ([grant(**PASSED_ON), admin()], True),
        ([grant(**PASSED_ON), admin(revoked=True)], False),
        ([grant(**PASSED_ON), grant(access_level="read_write")], False),
        ([grant(**PASSED_ON), admin(admin_since=day(-4))], False),
        ([grant(**PASSED_ON), admin(admin_since=day(-6), granted_at=day(-1))], True),
        ([grant(**PASSED_ON), admin(admin_since=None, granted_at=day(-1))], False),
        ([grant(to="dee", by="cy"), admin(**PASSED_ON), admin()], True),
        ([grant(to="dee", by="cy"), grant(**PASSED_ON), admin()], False),
    ],
)
def test_a_view_needs_an_unbroken_chain_and_sharing_on(chain, holds):
    assert grantee_view("ann", True, chain, NOW) == (through(*chain) if holds else None)
    assert grantee_view("ann", False, chain, NOW) is None


def test_a_view_has_the_least_of_its_chain():
    def standing(viewer):
        return viewer.is_owner, viewer.trust_level, viewer.access_level, viewer.expires_at

    assert standing(OWNER) == (True, 1, "admin", None)
    # As text, the time with a fraction would sort first.
    sooner, later = "2027-01-01T00:00:00Z", "2027-01-01T00:00:00.5Z"
    own = grant(0.9, access_level="read_write", expires_at=later)
    assert standing(through(own, admin(0.4), admin(expires_at=sooner))) == (False, 0.4, "read_write", sooner)
    assert through(admin(), grant()).access_level == "read"
    assert standing(view(0)) == (False, 0, "read", None)


def test_the_refusal_for_no_access_says_what_to_do():
    assert "Ask its owner for a grant" in no_access("ann").message


def test_a_new_grant_has_its_terms_and_keeps_only_the_blocks_of_the_last():
    earlier = grant(0.9, to="cy", revoked=True, allowed_tags=["home"], blocked_memory_ids=[ID])
    given = {"excluded_tags": ["private"], "expires_at": day(1)}
    expected = grant(1, to="cy", granted_at=day(0), blocked_memory_ids=[ID], **given)
    assert new_grant(OWNER, terms(level=1, **given), [earlier]) == expected
    passed_on = [grant(**PASSED_ON, blocked_memory_ids=[ID]), admin(blocked_memory_ids=[OTHER_ID])]
    assert new_grant(ADMIN, terms(), passed_on).blocked_memory_ids == [ID]
    assert new_grant(ADMIN, terms(), []) == grant(**PASSED_ON, granted_at=day(0))
    assert new_grant(through(admin(**PASSED_ON), admin()), terms("dee"), []).granted_by == "cy"


@pytest.mark.parametrize(
    ("chain", "since"),
    [
        ([], 0),
        ([grant(to="cy")], 0),
        ([admin(to="cy")], -5),
        ([admin(to="cy", revoked=True)], 0),
        ([admin(**PASSED_ON), admin(admin_since=day(-9))], -5),
        ([admin(**PASSED_ON), admin(revoked=True)], 0),
    ],
)
def test_admin_since_goes_back_only_as_far_as_the_last_break(chain, since):
    assert new_grant(OWNER, terms(access_level="admin"), chain).admin_since == day(since)
    assert new_grant(OWNER, terms(access_level="read_write"), chain).admin_since is None


@pytest.mark.parametrize(
    ("granter", "given", "error", "cause"),
    [
        (ADMIN, terms("ann"), BadInput, "another user"),
        (ADMIN, terms("bob"), BadInput, "another user"),
        (OWNER, terms(expires_at=day(0)), BadInput, "already passed"),
        (ADMIN, terms(level=0.51), Forbidden, "at most your own, which is 0.5"),
        (view(access_level="read_write"), terms(), Forbidden, "admin access"),
        (through(*[admin()] * 5), terms(), Forbidden, "too many times"),
    ],
)
def test_a_grant_that_cannot_be_given(granter, given, error, cause):
    with pytest.raises(error, match=cause):
        new_grant(granter, given, [])


def test_the_fourth_admin_of_a_chain_may_still_pass_access_on():
    assert new_grant(through(*[admin()] * 4), terms(), []).accessor_user_id == "cy"


@pytest.mark.parametrize(
    "theirs", [grant(to="cy"), grant(to="cy", by="dee"), grant(**PASSED_ON, revoked=True, revoked_by="ann")]
)
def test_an_admin_touches_only_what_they_passed_on_and_the_owner_left_alone(theirs):
    require_in_charge(OWNER, theirs)
    require_in_charge(ADMIN, grant(**PASSED_ON, revoked=True, revoked_by="bob"))
    with pytest.raises(Forbidden, match="not yours"):
        new_grant(ADMIN, terms(), [theirs])


def test_the_owner_rates_only_their_own_grants():
    assert rated(grant(), 0.2, "why") == grant(0.2, trust_reason="why")
    with pytest.raises(BadInput, match="passed on by 'bob'"):
        rated(grant(**PASSED_ON), 0.2, "why")


def test_an_admin_is_not_shown_blocks():
    blocked = grant(**PASSED_ON, blocked_memory_ids=[ID])
    assert as_seen_by(OWNER, blocked) == blocked
    assert as_seen_by(ADMIN, blocked) == grant(**PASSED_ON)


def test_an_automatic_grant_is_at_a_quarter():
    assert AUTO_APPROVED_LEVEL == 0.25


@pytest.mark.parametrize(("level", "lowered"), [(0.8, 0.7), (0.3, 0.2), (0.05, 0), (0.1234564, 0.023456)])
def test_each_refusal_costs_a_tenth_and_the_third_blocks(level, lowered):
    before = grant(level, blocked_memory_ids=[OTHER_ID])
    for refusals, blocked in ((1, []), (2, []), (3, [ID]), (4, [ID])):
        assert penalised(before, ID, refusals) == grant(lowered, blocked_memory_ids=[OTHER_ID, *blocked])


def test_each_warning_is_firmer():
    for refusals, words in enumerate(["has lowered", "One more will block", "now blocked", "now blocked"], 1):
        assert words in warning(refusals)
