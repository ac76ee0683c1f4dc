"""Grants, passing them on, requests for them, and the notes and trail that they leave."""

from datetime import timedelta

import pytest

from remember.model.times import format_time

GRANT = "mutation($input: GrantInput!, $tenant: String) { grantAccess(input: $input, tenant: $tenant) { granted_by } }"
REVOKE = """mutation($who: String!, $tenant: String) {
  revokeAccess(accessor_user_id: $who, tenant: $tenant, reason: "enough") { revoked revoked_reason can_access } }"""
REQUEST = 'mutation($owner: String!) { requestAccess(owner_user_id: $owner, message: "please") { success message } }'
REQUESTS = "{ accessRequests { accessor_user_id message } }"
SHARED = "{ sharedWithMe { owner_user_id trust_level access_level expires_at } }"
TRAIL = "{ auditTrail { event actor_id accessor_user_id row_ids requests } }"
NOTES = "{ trustNotes { accessor_user_id rating reason changes { old_rating new_rating changed_by } } }"
NOTICES = "{ notifications { kind details } }"


@pytest.fixture
def cy(world):
    return world.user("cy")


def terms(accessor, level, **more):
    return {"input": {"accessor_user_id": accessor, "trust_level": level, **more}, "tenant": "ann"}


async def has_access(user):
    return "errors" not in await user.ask('{ Get { Memory(tenant: "ann") { id } } }')


async def test_who_can_see_mine_and_whose_can_i_see(world, ann, bob, cy):
    until = format_time(world.clock() + timedelta(days=1))
    await ann.share("bob", 0.5, expires_at=until, trust_reason="an old friend")
    await ann.share("cy", 1)
    assert await ann.one(REVOKE, who="cy") == {"revoked": True, "revoked_reason": "enough", "can_access": False}
    await bob.contents("ann")
    await bob.contents("ann")
    [grant] = await ann.one("{ grants { accessor_user_id can_access trust_reason access_count last_accessed } }")
    assert grant.pop("last_accessed")
    assert grant == {"accessor_user_id": "bob", "can_access": True, "trust_reason": "an old friend", "access_count": 2}
    assert len(await ann.one("{ grants(include_ended: true) { revoked } }")) == 2
    mine = {"owner_user_id": "ann", "trust_level": 0.5, "access_level": "read", "expires_at": until}
    assert await bob.one(SHARED) == [mine]
    assert await cy.one(SHARED) == await bob.one("{ grants { revoked } }") == []


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (terms("ann", 1), "another user"),
        (terms("bob", 1.5), "trust_level"),
        (terms("bob", 1, access_level="root"), "read_write"),
        (terms("bob", 1, expires_at="2020-01-01T00:00:00Z"), "already passed"),
        (terms(" bob", 1), "user id"),
    ],
)
async def test_bad_terms_are_named(ann, given, cause):
    error = await ann.error(GRANT, **given)
    assert error["code"] == "BAD_USER_INPUT"
    assert cause in error["message"]


async def test_passed_on_access_is_never_wider_than_its_source(world, ann, bob, cy):
    await ann.load(
        {"content": "open", "trust": 1},
        {"content": "half", "trust": 0.5},
        {"content": "tagged", "trust": 1, "tags": ["private"]},
    )
    until = format_time(world.clock() + timedelta(days=1))
    await ann.share("bob", 0.5, access_level="admin", excluded_tags=["private"], expires_at=until)
    assert (await bob.error(GRANT, **terms("cy", 0.51)))["code"] == "FORBIDDEN"
    assert await bob.one(GRANT, **terms("cy", 0.5, access_level="admin")) == {"granted_by": "bob"}
    assert await cy.contents("ann") == ["half", "open"]
    assert (await cy.one(SHARED))[0]["expires_at"] == until
    await ann.share("bob", 0.2, access_level="admin", excluded_tags=["private"], expires_at=until)
    assert await cy.contents("ann") == ["open"]
    world.clock.advance(days=2)
    assert not await has_access(cy)


@pytest.mark.parametrize("ending", ["revocation", "demotion"])
async def test_passed_on_access_ends_with_its_source_for_good(ann, bob, cy, ending):
    await ann.share("bob", 1, access_level="admin")
    await bob.data(GRANT, **terms("cy", 1))
    await (ann.data(REVOKE, who="bob") if ending == "revocation" else ann.share("bob", 1, access_level="read_write"))
    assert not await has_access(cy)
    await ann.share("bob", 1, access_level="admin")
    assert not await has_access(cy)
    await bob.data(GRANT, **terms("cy", 1))
    assert await has_access(cy)


async def test_an_admin_never_replaces_what_the_owner_decided(world, ann, bob, cy):
    await ann.share("bob", 1, access_level="admin")
    await ann.share("cy", 0.1)
    await bob.data(GRANT, **terms("dee", 1))
    await ann.data(REVOKE, who="dee")
    for name in ("cy", "dee"):
        assert (await bob.error(GRANT, **terms(name, 1)))["code"] == "FORBIDDEN"
        assert (await bob.error(REVOKE, who=name, tenant="ann"))["code"] == "FORBIDDEN"
    for name in ("ann", "bob"):
        assert (await bob.error(GRANT, **terms(name, 1)))["code"] == "BAD_USER_INPUT"
    await bob.data(GRANT, **terms("eve", 1))
    await bob.data(REVOKE, who="eve", tenant="ann")
    assert not await has_access(world.user("eve"))
    await bob.data(GRANT, **terms("eve", 1))
    assert await has_access(world.user("eve"))


@pytest.mark.parametrize("access_level", ["read", "read_write"])
async def test_only_an_admin_passes_access_on(ann, bob, access_level):
    await ann.share("bob", 1, access_level=access_level)
    assert (await bob.error(GRANT, **terms("cy", 0)))["code"] == "FORBIDDEN"
    assert (await bob.error(REVOKE, who="nobody", tenant="ann"))["code"] == "FORBIDDEN"


async def test_a_chain_of_admins_has_an_end(world, ann):
    await ann.share("u1", 1, access_level="admin")
    for number in range(1, 5):
        await world.user(f"u{number}").data(GRANT, **terms(f"u{number + 1}", 1, access_level="admin"))
    assert await has_access(world.user("u5"))
    assert "too many times" in (await world.user("u5").error(GRANT, **terms("u6", 1)))["message"]


async def test_a_request_gets_one_answer_whoever_it_is_for(ann, bob, cy):
    await ann.prefer("privacy.allow_cross_user_access", True)
    await cy.remember("it")
    answers = [await bob.one(REQUEST, owner=name) for name in ("ann", "ann", "cy", "nobody")]
    assert answers == [answers[0]] * 4
    assert await ann.one(REQUESTS) == [{"accessor_user_id": "bob", "message": "please"}]
    assert await ann.one(NOTICES) == [{"kind": "access_request", "details": {"accessor_user_id": "bob"}}]
    assert await cy.one(REQUESTS) == await cy.one(NOTICES) == []
    assert not await has_access(bob)
    await ann.share("bob", 0.5)
    assert await ann.one(REQUESTS) == []


async def test_a_denied_request_stays_quiet_for_a_month(world, ann, bob):
    await ann.prefer("privacy.allow_cross_user_access", True)
    await ann.prefer("notifications.access_requests", False)
    await bob.data(REQUEST, owner="ann")
    await ann.data('mutation { denyAccessRequest(accessor_user_id: "bob") { success } }')
    await ann.prefer("privacy.auto_approve_requests", True)
    await bob.data(REQUEST, owner="ann")
    assert await ann.one(REQUESTS) == await ann.one(NOTICES) == []
    assert not await has_access(bob)
    world.clock.advance(days=31)
    await bob.data(REQUEST, owner="ann")
    assert await has_access(bob)


async def test_automatic_approval_is_for_those_who_never_had_a_grant(ann, bob, cy):
    await ann.share("cy", 1)
    await ann.data(REVOKE, who="cy")
    await ann.prefer("privacy.auto_approve_requests", True)
    for user in (bob, cy):
        await user.data(REQUEST, owner="ann")
    assert [(each["trust_level"], each["access_level"]) for each in await bob.one(SHARED)] == [(0.25, "read")]
    assert not await has_access(cy)
    assert [each["accessor_user_id"] for each in await ann.one(REQUESTS)] == ["cy"]


async def test_trust_notes_keep_step_with_the_grant(ann, bob):
    note = 'mutation($rating: Float) { noteTrust(accessor_user_id: "bob", reason: "told", rating: $rating) { rating } }'
    assert (await ann.error(note, rating=0.2))["code"] == "NOT_FOUND"
    await ann.share("bob", 0.5, trust_reason="a colleague")
    assert await ann.one(note, rating=0.2) == await ann.one(note) == {"rating": 0.2}
    assert (await bob.one(SHARED))[0]["trust_level"] == 0.2
    await ann.data(REVOKE, who="bob")
    [kept] = await ann.one(NOTES)
    assert (kept["rating"], kept["reason"]) == (None, "enough")
    steps = [(each["old_rating"], each["new_rating"]) for each in kept["changes"]]
    assert steps == [(0.2, None), (0.2, 0.2), (0.5, 0.2), (None, 0.5)]
    assert await bob.one(NOTES) == []


async def test_the_trail_says_who_read_what(ann, bob):
    shown, _ = [await ann.remember("it", trust=trust) for trust in (1, 0)]
    await ann.share("bob", 0.5)
    await bob.contents("ann")
    await ann.contents()
    read, granted, switched = await ann.one(TRAIL)
    assert read == {"event": "read", "actor_id": "bob", "accessor_user_id": None, "row_ids": [shown], "requests": 1}
    assert (granted["event"], granted["actor_id"], granted["accessor_user_id"]) == ("grant_access", "ann", "bob")
    assert switched["actor_id"] == "ann"
    assert await ann.one(f'{{ auditTrail(row_id: "{shown}") {{ event }} }}') == [{"event": "read"}]
    [first] = await ann.one('{ auditTrail(accessor: "bob", limit: 1) { id } }')
    assert await ann.one(f'{{ auditTrail(accessor: "bob", before: "{first["id"]}") {{ event }} }}') == [
        {"event": "grant_access"}
    ]
    assert await bob.one(TRAIL) == []


async def test_the_trail_can_be_switched_off_and_says_so(ann, bob):
    await ann.share("bob", 0.5)
    before = len(await ann.one(TRAIL))
    await ann.prefer("privacy.audit_logging", False)
    await bob.contents("ann")
    await ann.share("cy", 0.5)
    assert len(await ann.one(TRAIL)) == before + 1
    assert await ann.one("{ grants { access_count } }") == [{"access_count": 1}, {"access_count": 0}]


@pytest.mark.parametrize("granter", ["ann", "bob"])
async def test_access_that_has_ended_stays_ended_further_down_the_chain(world, ann, bob, cy, granter):
    await ann.share("bob", 1, access_level="admin")
    await bob.data(GRANT, **terms("cy", 1, access_level="admin"))
    await cy.data(GRANT, **terms("dee", 1))
    await ann.data(REVOKE, who="bob")
    await ann.share("bob", 1, access_level="admin")
    await world.user(granter).data(GRANT, **terms("cy", 1, access_level="admin"))
    assert await has_access(cy)
    assert not await has_access(world.user("dee"))


async def test_new_terms_for_an_admin_while_sharing_is_off_keep_what_they_passed_on(ann, bob, cy):
    await ann.share("bob", 1, access_level="admin")
    await bob.data(GRANT, **terms("cy", 1))
    await ann.prefer("privacy.allow_cross_user_access", False)
    await ann.data(GRANT, **terms("bob", 0.5, access_level="admin"))
    await ann.prefer("privacy.allow_cross_user_access", True)
    assert await has_access(cy)


async def test_an_owners_rating_is_never_left_where_an_admin_can_read_or_undo_it(ann, bob):
    await ann.share("bob", 1, access_level="admin")
    await bob.data(GRANT, **terms("cy", 1))
    note = (
        'mutation($rating: Float) { noteTrust(accessor_user_id: "cy", reason: "a liar", rating: $rating) { reason } }'
    )
    answer = await ann.ask(note, rating=0.1)
    assert await ann.one(note) == {"reason": "a liar"}
    revoke = 'mutation { revokeAccess(accessor_user_id: "cy", tenant: "ann") { trust_reason } }'
    assert await bob.one(revoke) == {"trust_reason": None}
    assert "passed on by 'bob'" in answer["errors"][0]["message"]
