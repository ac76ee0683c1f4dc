"""An agent cannot widen access, by any route."""

from datetime import timedelta

import pytest

from remember.model.times import format_time
from support.mcp import Person, connect

UPDATE = "mutation($id: ID!, $input: MemoryPatch!) { updateMemory(id: $id, input: $input) { version } }"
GRANT = "mutation($input: GrantInput!, $tenant: String) { grantAccess(input: $input, tenant: $tenant) { trust_level } }"
PREFER = "mutation($path: String!, $value: JSON!) { updatePreference(path: $path, value: $value) { new_value } }"
CONFIRM = "mutation($token: String!) { confirm(token: $token) { success } }"
PENDING = "{ pendingConfirmations { token } }"
TERMS = {
    "accessor_user_id": "bob",
    "trust_level": 0.5,
    "allowed_memory_types": ["note", "event"],
    "allowed_tags": ["home", "work"],
    "excluded_tags": ["private"],
    "expires_at": "2999-01-01T00:00:00Z",
}


@pytest.fixture
def agent(world):
    return world.user("ann", agent=True)


@pytest.fixture
async def shared(ann):
    await ann.prefer("privacy.allow_cross_user_access", True)
    await ann.data(GRANT, input=TERMS)


async def held(agent, query, **variables):
    error = await agent.error(query, **variables)
    assert error["code"] == "FORBIDDEN", error
    return error["confirmation"]


def counts(confirmation):
    return [
        (each["accessor_user_id"], each["memories"], each["relationships"])
        for each in confirmation["preview"]["widens"]
    ]


@pytest.mark.parametrize(
    ("hidden", "patch"),
    [
        ({"trust": 0.4}, {"trust": 0.5}),
        ({"tags": ["home", "private"]}, {"tags": ["home"]}),
        ({"tags": []}, {"tags": ["work"]}),
        ({"type": "journal"}, {"type": "note"}),
        ({"type": "ghost"}, {"type": None}),
        ({"expires_at": "2025-01-01"}, {"expires_at": None}),
    ],
)
async def test_an_update_that_reveals_waits_for_the_person(ann, bob, agent, shared, hidden, patch):
    id = "00000000-0000-4000-8000-000000000000"
    await ann.load({"id": id, "content": "it", "tags": ["home"], "trust": 0.5, **hidden})
    await ann.relate(id, await ann.remember("other", tags=["home"]))
    confirmation = await held(agent, UPDATE, id=id, input=patch)
    assert counts(confirmation) == [("bob", 1, 1)]
    assert await bob.contents("ann") == ["other"]
    assert (await agent.error(CONFIRM, token=confirmation["token"]))["code"] == "FORBIDDEN"
    assert await bob.one(CONFIRM, token=confirmation["token"]) == {"success": False}
    assert await ann.one(CONFIRM, token=confirmation["token"]) == {"success": True}
    assert await ann.one(CONFIRM, token=confirmation["token"]) == {"success": False}
    assert await bob.contents("ann") == ["it", "other"]


@pytest.mark.parametrize("patch", [{"content": "new"}, {"trust": 0.45}, {"trust": 0}, {"tags": ["work"]}])
async def test_an_update_that_reveals_nothing_goes_through(ann, agent, shared, patch):
    id = await ann.remember("it", tags=["home"], trust=0.4)
    assert await agent.one(UPDATE, id=id, input=patch) == {"version": 2}


async def test_putting_off_an_expiry_waits(world, ann, agent, shared):
    soon, later = (format_time(world.clock() + timedelta(days=days)) for days in (1, 2))
    id = await ann.remember("it", tags=["home"], expires_at=later)
    await agent.data(UPDATE, id=id, input={"expires_at": soon})
    await held(agent, UPDATE, id=id, input={"expires_at": later})


async def test_a_fuller_hint_waits(ann, agent, shared):
    await ann.prefer("privacy.enforcement_mode", "hybrid")
    id = await ann.remember("it", tags=["home"], trust=0)
    assert (await held(agent, UPDATE, id=id, input={"trust": 0.3}))["preview"]["widens"][0]["terms"] == [
        "a fuller hint"
    ]


async def test_a_revert_and_a_restore_wait(ann, bob, agent, shared):
    id = await ann.remember("it", tags=["home"])
    await ann.data(UPDATE, id=id, input={"trust": 0})
    await held(agent, "mutation($id: ID!) { revertMemory(id: $id, version: 1) { id } }", id=id)
    await ann.data(UPDATE, id=id, input={"trust": 1})
    deletion = await agent.one("mutation($id: ID!) { deleteMemory(id: $id) { token } }", id=id)
    assert await agent.one(CONFIRM, **deletion) == {"success": True}
    restoring = await agent.one("mutation($id: ID!) { restoreMemory(id: $id) { token } }", id=id)
    confirmation = await held(agent, CONFIRM, **restoring)
    assert await bob.contents("ann") == []
    assert restoring not in await ann.one(PENDING)
    assert await ann.one(CONFIRM, token=confirmation["token"]) == {"success": True}
    assert await bob.contents("ann") == ["it"]


async def test_revealing_a_relationship_waits(ann, agent, shared):
    one, two, hidden = [await ann.remember("it", tags=tags) for tags in (["home"], ["home"], [])]
    update = "mutation($id: ID!, $input: RelationshipPatch!) { updateRelationship(id: $id, input: $input) { id } }"
    tagged, with_hidden = await ann.relate(one, two, tags=["private"]), await ann.relate(one, hidden)
    assert counts(await held(agent, update, id=tagged, input={"tags": []})) == [("bob", 0, 1)]
    assert counts(await held(agent, update, id=with_hidden, input={"memory_ids": [one, two]})) == [("bob", 0, 1)]
    await agent.data(update, id=tagged, input={"observation": "Still private"})


@pytest.mark.parametrize(
    "wider",
    [
        {"accessor_user_id": "cy"},
        {"trust_level": 0.51},
        {"access_level": "read_write"},
        {"allowed_memory_types": []},
        {"allowed_memory_types": ["note", "journal"]},
        {"allowed_tags": []},
        {"allowed_tags": ["health"]},
        {"excluded_tags": ["other"]},
        {"expires_at": None},
        {"expires_at": "2999-01-01T00:00:01Z"},
    ],
    ids=str,
)
async def test_wider_terms_wait_even_while_they_show_nothing(agent, shared, wider):
    assert (await held(agent, GRANT, input=TERMS | wider))["preview"]["widens"][0]["terms"]


@pytest.mark.parametrize(
    "narrower",
    [
        {},
        {"trust_level": 0.4},
        {"allowed_memory_types": ["note"]},
        {"allowed_tags": ["home"]},
        {"excluded_tags": ["private", "other"]},
        {"expires_at": "2998-01-01T00:00:00Z"},
    ],
    ids=str,
)
async def test_narrower_terms_and_a_revocation_go_through(agent, shared, narrower):
    await agent.data(GRANT, input=TERMS | narrower)
    await agent.data('mutation { revokeAccess(accessor_user_id: "bob") { revoked } }')
    await held(agent, GRANT, input=TERMS | narrower)


async def test_the_preview_counts_what_each_user_would_gain(ann, bob, agent):
    ids = [await ann.remember("it", trust=trust) for trust in (0.9, 0.5, 0.5, 0.1)]
    await ann.relate(*ids[:2])
    await ann.share("bob", 0.2, access_level="admin")
    confirmation = await held(agent, GRANT, input={"accessor_user_id": "bob", "trust_level": 0.5})
    assert counts(confirmation) == [("bob", 2, 1)]
    assert "'bob' would get 2 more memories, 1 more relationship, a higher trust level" in confirmation["message"]


async def test_nothing_can_be_planted_while_sharing_is_off(ann, agent):
    await held(agent, GRANT, input=TERMS)
    await ann.data(GRANT, input=TERMS)
    await held(agent, UPDATE, id=await ann.remember("it", tags=["home"], trust=0), input={"trust": 1})
    await held(agent, PREFER, path="privacy.auto_approve_requests", value=True)


@pytest.mark.parametrize(
    ("name", "wider", "narrower"),
    [
        ("allow_cross_user_access", True, False),
        ("auto_approve_requests", True, False),
        ("default_trust_level", 0.5, 0.2),
        ("enforcement_mode", "prompt", "hybrid"),
        ("enforcement_mode", "hybrid", "query"),
    ],
)
async def test_a_privacy_preference_waits_only_when_it_widens(ann, agent, shared, name, wider, narrower):
    await ann.prefer(f"privacy.{name}", wider)
    await agent.prefer(f"privacy.{name}", narrower)
    await agent.prefer("search.default_limit", 5)
    confirmation = await held(agent, PREFER, path=f"privacy.{name}", value=wider)
    assert await ann.one(CONFIRM, token=confirmation["token"]) == {"success": True}
    assert await ann.one(f"{{ preferences {{ privacy {{ {name} }} }} }}") == {"privacy": {name: wider}}


async def test_with_nobody_to_see_it_nothing_waits(ann, agent):
    await agent.prefer("privacy.allow_cross_user_access", True)
    await agent.prefer("privacy.default_trust_level", 0.8)
    await agent.remember("it", trust=1)
    assert await ann.one(PENDING) == []


async def test_a_reset_and_a_higher_rating_wait(ann, bob, agent):
    id = await ann.remember("it", trust=0)
    await ann.share("bob", 1)
    for _ in range(3):
        await bob.data('mutation($id: ID!) { accessMemory(id: $id, tenant: "ann") { __typename } }', id=id)
    await held(agent, 'mutation($id: ID!) { resetBlock(accessor_user_id: "bob", memory_id: $id) { revoked } }', id=id)
    await held(agent, 'mutation { noteTrust(accessor_user_id: "bob", reason: "kind", rating: 0.9) { rating } }')


async def test_a_create_above_the_default_is_stored_at_the_default_until_then(ann, bob, agent):
    await ann.share("bob", 0.3)
    create = "mutation($inputs: [MemoryInput!]!) { createMemories(inputs: $inputs) { trust } }"
    answer = await agent.ask(
        create, inputs=[{"content": "open", "trust": 0.9}, {"content": "still hidden", "trust": 0.6}]
    )
    assert answer["data"]["createMemories"] == [{"trust": 0.5}, {"trust": 0.6}]
    [confirmation] = answer["extensions"]["waiting"]
    assert counts(confirmation) == [("bob", 1, 0)]
    assert await bob.contents("ann") == []
    assert await ann.one(CONFIRM, token=confirmation["token"]) == {"success": True}
    assert await bob.contents("ann") == ["open"]


async def test_an_approval_is_for_what_was_previewed(ann, bob, agent, shared):
    id = await ann.remember("harmless", tags=["home"], trust=0)
    confirmation = await held(agent, UPDATE, id=id, input={"trust": 1})
    await agent.data(UPDATE, id=id, input={"content": "the real secret"})
    assert await ann.one(CONFIRM, token=confirmation["token"]) == {"success": False}
    assert await bob.contents("ann") == await ann.one(PENDING) == []


async def test_an_admins_agent_waits_for_the_admin(world, ann, bob):
    await ann.remember("it")
    await ann.share("bob", 1, access_level="admin")
    await ann.share("dee", 1)
    terms = {"accessor_user_id": "cy", "trust_level": 1}
    confirmation = await held(world.user("bob", agent=True), GRANT, input=terms, tenant="ann")
    assert counts(confirmation) == [("cy", 1, 0)]
    assert await bob.one(CONFIRM, token=confirmation["token"]) == {"success": True}
    assert await world.user("cy").contents("ann") == ["it"]


@pytest.mark.parametrize(("answer", "granted"), [("yes", True), ("no", False), (None, False)])
async def test_through_mcp_the_person_is_asked(world, ann, bob, answer, granted):
    await ann.prefer("privacy.allow_cross_user_access", True)
    async with connect(world, ann, person=answer and Person(answer)) as agent:
        await agent.attempt("grant_access", accessor_user_id="bob", trust_level=1)
        assert bool((await agent.use("list_access"))["grants"]) == granted
    assert len(await ann.one(PENDING)) == (answer is None)


async def test_the_command_lists_and_answers_what_waits(world, ann, agent, cli):
    if world.settings.weaviate_url:
        pytest.skip("the command runs on the embedded store")
    tokens = [(await held(agent, GRANT, input=TERMS | {"accessor_user_id": name}))["token"] for name in ("bob", "cy")]
    listing = cli.run("approve", "--user", "ann")
    assert all(text in listing for text in [*tokens, "'bob' would get read access at trust level 0.5"])
    cli.run("approve", tokens[0], "--user", "ann")
    cli.run("approve", tokens[1], "--deny", "--user", "ann")
    assert await ann.one("{ grants { accessor_user_id } }") == [{"accessor_user_id": "bob"}]
    assert "unknown, used or expired" in cli.attempt("approve", tokens[0], "--user", "ann").stderr
