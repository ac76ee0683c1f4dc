"""What an owner is told of terms before they are saved, and of access that was passed on."""

import pytest

SEEN = "{ Get { Memory { content } } }"
TRY = """query($user: String!, $terms: GrantPatch, $query: String!) {
  viewAs(accessor: $user, terms: $terms, query: $query) }"""
UPDATE = (
    "mutation($user: String!, $terms: GrantPatch!) { updateGrant(accessor_user_id: $user, input: $terms) { version } }"
)
GRANT = "mutation($input: GrantInput!, $tenant: String) { grantAccess(input: $input, tenant: $tenant) { version } }"
REVOKE = "mutation($user: String!) { revokeAccess(accessor_user_id: $user) { revoked } }"


@pytest.fixture(autouse=True)
async def passed_on(ann, bob):
    for tag, trust in [("work", 1), ("home", 1), ("health", 1), ("money", 0.3)]:
        await ann.remember(tag, tags=[tag], trust=trust)
    await ann.share("bob", 0.5, access_level="admin", excluded_tags=["health"], trust_summary="Gossips")
    await bob.data(GRANT, tenant="ann", input={"accessor_user_id": "cy", "trust_level": 0.5, "excluded_tags": ["home"]})


@pytest.mark.parametrize(
    "terms", [{}, {"excluded_tags": None}, {"excluded_tags": ["#Work"]}, {"allowed_tags": ["money"]}]
)
@pytest.mark.parametrize(
    ("user", "revoked"), [("bob", False), ("cy", False), ("dee", True), ("bob", True), ("cy", True)]
)
async def test_a_preview_shows_what_saving_gives(world, ann, user, revoked, terms):
    if revoked:
        await ann.data(REVOKE, user="bob")
    terms = terms | {"trust_level": 1}
    preview = (await ann.one(TRY, user=user, terms=terms, query=SEEN))["data"]["Get"]["Memory"]
    if revoked:
        await ann.data(GRANT, input={name: value or [] for name, value in terms.items()} | {"accessor_user_id": user})
    else:
        await ann.data(UPDATE, user=user, terms=terms)
    assert sorted(each["content"] for each in preview) == sorted(await world.user(user).contents("ann"))


async def test_a_preview_for_someone_new_needs_a_level(ann):
    assert "trust_level" in (await ann.error(TRY, user="dee", terms={"allowed_tags": []}, query=SEEN))["message"]


async def test_the_owner_sees_the_sources_and_the_admin_only_what_they_passed_on(world, ann, bob):
    fields = "accessor_user_id has_ended sources { accessor_user_id excluded_tags }"
    owners, admins = f"{{ grants {{ {fields} }} }}", f"{{ sharedWithMe {{ passed_on {{ {fields} }} }} }}"
    cy = {"accessor_user_id": "cy", "has_ended": False, "sources": []}
    sources = [{"accessor_user_id": "bob", "excluded_tags": ["health"]}]
    assert await ann.one(owners) == [cy | {"accessor_user_id": "bob"}, cy | {"sources": sources}]
    assert await bob.one(admins) == [{"passed_on": [cy]}]
    for other in (world.user("cy"), await world.user_with_key("bob", min_trust=0.1)):
        assert await other.one(admins) == [{"passed_on": []}]

    for level in ("read", "admin"):
        world.clock.advance(seconds=1)
        await ann.data(UPDATE, user="bob", terms={"access_level": level})
        assert [each["has_ended"] for each in await ann.one(owners)] == [False, True]
        assert await bob.one(admins) == [{"passed_on": []}]


async def test_the_trail_is_filtered_by_event(ann):
    await ann.data(REVOKE, user="cy")
    entries = await ann.one('{ auditTrail(events: ["revoke_access", "read"]) { event accessor_user_id } }')
    assert entries == [{"event": "revoke_access", "accessor_user_id": "cy"}]
