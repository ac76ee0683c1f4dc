"""Saving a grant never shares more than was asked for: not through a misspelt tag, a forgotten term or a stale page."""

import asyncio

import pytest

from support.mcp import Person, connect

GRANT = """mutation($input: GrantInput!, $tenant: String, $version: Int) {
  grantAccess(input: $input, tenant: $tenant, expected_version: $version) { excluded_tags allowed_tags version } }"""
PATCH = """mutation($who: String!, $input: GrantPatch!, $version: Int, $tenant: String) {
  updateGrant(accessor_user_id: $who, input: $input, expected_version: $version, tenant: $tenant) {
    version granted_by trust_level excluded_tags expires_at trust_summary } }"""
REVOKE = """mutation($who: String!, $tenant: String) {
  revokeAccess(accessor_user_id: $who, tenant: $tenant) { version trust_summary excluded_tags } }"""
REQUEST = 'mutation { requestAccess(owner_user_id: "ann") { success } }'


@pytest.fixture
async def cy(world, ann):
    await ann.prefer("privacy.allow_cross_user_access", True)
    await ann.load(
        {"content": "open", "trust": 1, "tags": ["home"]},
        {"content": "ill", "trust": 1, "tags": ["health"]},
        {"content": "low", "trust": 1, "tags": ["Mental Health", "home"]},
    )
    return world.user("cy")


async def saved(user, query, **variables):
    """The grant, and its warnings as one text."""
    answer = await user.ask(query, **variables)
    assert "errors" not in answer, answer
    return *answer["data"].values(), " ".join(answer.get("extensions", {}).get("warnings", []))


async def granted(user, accessor, **terms):
    return await saved(user, GRANT, input={"accessor_user_id": accessor, "trust_level": 1, **terms}, tenant="ann")


async def has_access(user):
    return await user.one("{ sharedWithMe { trust_level } }") != []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((typed, "health") for typed in ("#health", "Health", "# HEALTH", "＃ｈｅａｌｔｈ", "health\u200b")),
        *((typed, "Mental Health") for typed in ("mentalhealth", "#mental\u00a0 health")),
    ],
)
async def test_a_misspelt_exclusion_excludes_what_was_meant_and_says_so(ann, cy, typed, meant):
    grant, warnings = await granted(ann, "cy", excluded_tags=[typed])
    assert grant["excluded_tags"] == [typed, meant]
    assert f"{meant!r} is excluded too" in warnings
    assert len(await cy.contents("ann")) == 2


async def test_an_exclusion_that_is_on_nothing_is_kept_with_a_warning(ann, cy):
    grant, warnings = await granted(ann, "cy", excluded_tags=["helth", "health"])
    assert grant["excluded_tags"] == ["helth", "health"]
    assert warnings == "The excluded tag 'helth' is on none of the memories. Check its spelling: tags match exactly."


async def test_a_tag_in_use_is_taken_at_its_word_and_a_later_spelling_is_reported(ann, cy):
    assert (await granted(ann, "cy", excluded_tags=["health"]))[1] == ""
    await ann.remember("also ill", trust=1, tags=["Health"])
    warning = "The tag 'health' is excluded, but 'Health' is not: tags match exactly."
    assert await ann.one("{ grants { warnings } }") == [{"warnings": [warning]}]
    assert (await granted(ann, "cy", excluded_tags=["health"]))[1] == warning


async def test_tags_in_the_trash_and_on_relationships_are_found_too(ann, cy):
    await ann.load({"content": "gone", "tags": ["debt", "Health"], "deleted_at": "2025-01-01"})
    await ann.relate(await ann.remember("a"), await ann.remember("b"), tags=["affair"])
    grant, _ = await granted(ann, "cy", excluded_tags=["#debt", "Affair", "Health"])
    assert grant["excluded_tags"] == ["#debt", "Affair", "Health", "debt", "affair", "health"]


async def test_an_admin_cannot_probe_for_hidden_tags(ann, bob, cy):
    await ann.share("bob", 1, access_level="admin", excluded_tags=["health"])
    grant, warnings = await granted(bob, "cy", excluded_tags=["#health", "#home"])
    assert grant["excluded_tags"] == ["#health", "#home", "home"]
    assert "'health'" not in warnings


@pytest.mark.parametrize("revoked", [True, False])
async def test_a_yes_to_a_request_keeps_the_earlier_limits(ann, cy, revoked):
    await granted(ann, "cy", excluded_tags=["Mental Health"], allowed_tags=["home"])
    if revoked:
        await ann.data(REVOKE, who="cy")
    await cy.data(REQUEST)
    assert "`excluded_tags` has 'Mental Health'" in (await granted(ann, "cy"))[1]
    assert await cy.contents("ann") == ["open"]


async def test_limits_can_still_be_dropped_on_purpose(ann, cy):
    await granted(ann, "cy", excluded_tags=["health"])
    assert "no longer exclude 'health'" in (await granted(ann, "cy"))[1]
    await granted(ann, "cy", excluded_tags=["health"])
    await ann.data(REVOKE, who="cy")
    await granted(ann, "cy", excluded_tags=[])
    assert await cy.contents("ann") == ["ill", "low", "open"]


async def test_a_patch_changes_what_it_names_and_nothing_else(ann, cy):
    await granted(ann, "cy", excluded_tags=["health"], expires_at="2999-01-01T00:00:00Z", trust_summary="friend")
    grant, _ = await saved(ann, PATCH, who="cy", input={"trust_level": 0.5, "expires_at": None}, version=1)
    kept = {"granted_by": "ann", "excluded_tags": ["health"], "trust_summary": "friend"}
    assert grant == kept | {"version": 2, "trust_level": 0.5, "expires_at": None}
    await ann.data(PATCH, who="cy", input={"excluded_tags": ["#home"]})
    assert await cy.contents("ann") == ["ill"]


@pytest.mark.parametrize(
    ("who", "patch", "code"),
    [
        ("cy", {}, "BAD_USER_INPUT"),
        ("cy", {"trust_level": None}, "BAD_USER_INPUT"),
        ("cy", {"expires_at": "2020-01-01"}, "BAD_USER_INPUT"),
        ("dee", {"trust_level": 1}, "NOT_FOUND"),
    ],
)
async def test_a_bad_patch_is_refused(ann, cy, who, patch, code):
    await granted(ann, "cy")
    assert (await ann.error(PATCH, who=who, input=patch))["code"] == code


async def test_a_stale_page_undoes_no_revocation(ann, cy):
    await granted(ann, "cy")
    assert (await ann.one(REVOKE, who="cy"))["version"] == 2
    for version in (1, 2, None):
        error = await ann.error(PATCH, who="cy", input={"trust_summary": "kind"}, version=version)
        assert (error["code"], error["current_version"], "revoked" in error["message"]) == ("CONFLICT", 2, True)
    for version in (0, 1):
        error = await ann.error(GRANT, input={"accessor_user_id": "cy", "trust_level": 1}, version=version)
        assert error["code"] == "CONFLICT"
    assert not await has_access(cy)


async def test_nor_a_penalty_nor_another_edit(ann, cy):
    await granted(ann, "cy")
    secret = await ann.remember("secret", trust=0)
    await cy.data('mutation($id: ID!) { accessMemory(id: $id, tenant: "ann") { __typename } }', id=secret)
    assert (await ann.error(PATCH, who="cy", input={"trust_level": 1}, version=1))["code"] == "CONFLICT"
    racers = [ann.ask(PATCH, who="cy", input={"trust_level": level}, version=2) for level in (0.1, 0.2, 0.3)]
    assert sum("errors" not in answer for answer in await asyncio.gather(*racers)) == 1


async def test_an_edited_note_leaves_a_passed_on_grant_under_its_source(ann, bob, cy):
    await ann.share("bob", 1, access_level="admin", excluded_tags=["health"])
    await granted(bob, "cy")
    assert (await ann.one(PATCH, who="cy", input={"trust_summary": "a gossip"}))["granted_by"] == "bob"
    assert await cy.contents("ann") == ["low", "open"]
    await ann.data(REVOKE, who="bob")
    await ann.share("bob", 1, access_level="admin")
    await ann.data(PATCH, who="cy", input={"trust_summary": "still a gossip"})
    assert not await has_access(cy)


async def test_an_admin_can_end_but_not_read_or_undo_the_owners_edit(ann, bob, cy):
    await ann.share("bob", 0.5, access_level="admin")
    await granted(bob, "cy", trust_level=0.2)
    assert (await bob.error(PATCH, who="cy", input={"trust_level": 0.6}, tenant="ann"))["code"] == "FORBIDDEN"
    await bob.data(PATCH, who="cy", input={"trust_level": 0.5}, tenant="ann")
    await ann.data(PATCH, who="cy", input={"trust_summary": "a gossip", "excluded_tags": ["health"]})
    assert (await bob.error(PATCH, who="cy", input={"excluded_tags": []}, tenant="ann"))["code"] == "FORBIDDEN"
    again = {"accessor_user_id": "cy", "trust_level": 0.5}
    assert (await bob.error(GRANT, input=again, tenant="ann"))["code"] == "FORBIDDEN"
    assert await bob.one(REVOKE, who="cy", tenant="ann") == {"version": 4, "trust_summary": None, "excluded_tags": []}


async def test_a_grant_that_the_owner_takes_over_keeps_what_it_inherited(ann, bob, cy):
    await ann.share("bob", 1, access_level="admin", excluded_tags=["Mental Health"], allowed_tags=["home"])
    await granted(bob, "cy")
    assert "passed on by 'bob'" in (await granted(ann, "cy", excluded_tags=[], allowed_tags=[]))[1]
    assert await cy.contents("ann") == ["open"]
    await granted(bob, "dee", allowed_tags=["health"])
    error = await ann.error(GRANT, input={"accessor_user_id": "dee", "trust_level": 1})
    assert "Give `allowed_tags`" in error["message"]


async def test_the_tools_patch_and_warn_alike(world, ann, cy):
    await granted(ann, "cy", expires_at="2999-01-01T00:00:00Z")
    async with connect(world, ann, person=Person("yes")) as agent:
        grant = await agent.use("update_grant", accessor_user_id="cy", excluded_tags=["#health"], expected_version=1)
        assert "'health' is excluded too" in grant["warnings"][0]
        assert (await agent.use("update_grant", accessor_user_id="cy", clear=["expires_at"]))["success"]
        [grant] = (await agent.use("list_access"))["grants"]
    assert (grant["version"], grant["excluded_tags"], "expires_at" in grant) == (3, ["#health", "health"], False)
