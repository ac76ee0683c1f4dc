"""The owner sees what an accessor would, and why."""

import pytest

VIEW_AS = 'query($query: String!, $level: Float) { viewAs(accessor: "bob", query: $query, trust_level: $level) }'
WHY = 'query($id: ID!) { visibility(accessor: "bob", memory_id: $id) { visible hinted checks { rule passed } } }'
LIST = '{ Get { Memory(%s sort: {path: ["trust"]}) { content access_count } } }'
ID = "00000000-0000-4000-8000-000000000000"


async def failed_rules(ann):
    answer = await ann.one(WHY, id=ID)
    failed = [check["rule"] for check in answer["checks"] if not check["passed"]]
    assert answer["visible"] == (not failed)
    return failed


async def test_view_as_gives_the_accessors_own_answer_and_leaves_no_trace(ann, bob):
    for trust in (0.2, 0.6, 1):
        await ann.remember(f"at {trust}", trust=trust)
    await ann.share("bob", 0.5)
    viewed = [await ann.one(VIEW_AS, query=LIST % tenant) for tenant in ("", 'tenant: "ann"')]
    assert await ann.one("{ grants { access_count } }") == [{"access_count": 0}]
    assert viewed == [await bob.ask(LIST % 'tenant: "ann"')] * 2


async def test_any_level_can_be_tried_without_a_grant(ann):
    for trust in (0, 0.2, 0.6):
        await ann.remember("it", trust=trust)
    assert (await ann.error(VIEW_AS, query=LIST % ""))["code"] == "FORBIDDEN"
    answers = [await ann.one(VIEW_AS, query=LIST % "", level=level) for level in (0, 0.4, 0.8, 1)]
    assert [len(answer["data"]["Get"]["Memory"]) for answer in answers] == [0, 1, 2, 2]


async def test_view_as_reaches_nothing_of_the_accessors(world, ann, bob):
    await bob.remember("bob's own", trust=1)
    await bob.prefer("search.default_limit", 42)
    await bob.share("dee", 1)
    await world.user("cy").remember("shared with bob", trust=1)
    await world.user("cy").share("bob", 1)
    await ann.share("bob", 1)
    for tenant in ("bob", "cy"):
        answer = await ann.one(VIEW_AS, query=LIST % f'tenant: "{tenant}"')
        assert answer["errors"][0]["extensions"]["code"] == "FORBIDDEN"
    own = "{ preferences { search { default_limit } } grants { revoked } sharedWithMe { trust_level } }"
    nothing = {"preferences": {"search": {"default_limit": 10}}, "grants": [], "sharedWithMe": []}
    assert await ann.one(VIEW_AS, query=own) == {"data": nothing}
    assert (await ann.error(VIEW_AS, query='mutation { deny(token: "x") { success } }'))["code"] == "FORBIDDEN"
    nested = await ann.one(VIEW_AS, query='{ viewAs(accessor: "cy", query: "{ __typename }", trust_level: 1) }')
    assert "inside" in nested["errors"][0]["message"]


@pytest.mark.parametrize(
    ("fields", "rules"),
    [
        ({}, []),
        ({"trust": 0.4}, ["trust"]),
        ({"type": "audit"}, ["type"]),
        ({"tags": ["private"], "trust": 0}, ["trust", "scope"]),
        ({"deleted_at": "2025-01-01"}, ["deleted"]),
        ({"expires_at": "2025-01-01"}, ["expiry"]),
    ],
)
async def test_visibility_names_the_rules_that_fail(ann, fields, rules):
    await ann.load({"id": ID, "content": "it", "trust": 0.5, **fields})
    assert await failed_rules(ann) == ["sharing", "grant"]
    await ann.share("bob", 0.5, excluded_tags=["private"])
    assert await failed_rules(ann) == rules
    await ann.prefer("privacy.enforcement_mode", "prompt")
    assert (await ann.one(WHY, id=ID))["hinted"] == (rules == ["trust"])
    await ann.prefer("privacy.allow_cross_user_access", False)
    assert await failed_rules(ann) == ["sharing", *rules]


async def test_visibility_judges_the_whole_chain_while_sharing_is_off(ann, world):
    await ann.load({"id": ID, "content": "it", "trust": 0.5, "tags": ["private"]})
    await ann.share("cy", 1, access_level="admin", excluded_tags=["private"])
    pass_on = 'mutation { grantAccess(tenant: "ann", input: {accessor_user_id: "bob", trust_level: 1}) { revoked } }'
    await world.user("cy").data(pass_on)
    await ann.prefer("privacy.allow_cross_user_access", False)
    assert await failed_rules(ann) == ["sharing", "scope"]
    await ann.data('mutation { revokeAccess(accessor_user_id: "cy") { revoked } }')
    assert await failed_rules(ann) == ["sharing", "grant", "scope"]
