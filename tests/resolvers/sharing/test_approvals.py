"""The person approves what they were shown, whatever an agent does before they answer."""

import pytest

from remember.resolvers.admin.reindex import reindex

UPDATE = "mutation($id: ID!, $input: MemoryPatch!) { updateMemory(id: $id, input: $input) { version } }"
GRANT = 'mutation { grantAccess(input: {accessor_user_id: "bob", trust_level: 0.5}) { trust_level } }'
CONFIRM = "mutation($token: String!) { confirm(token: $token) { success message } }"
PENDING = "{ pendingConfirmations { token message preview { widens { accessor_user_id memories terms } } } }"


@pytest.fixture
async def agent(world, ann):
    await ann.prefer("privacy.allow_cross_user_access", True)
    return world.user("ann", agent=True)


async def held(agent, query, **variables):
    return (await agent.error(query, **variables))["confirmation"]["token"]


async def approves(person, token):
    return (await person.one(CONFIRM, token=token))["success"]


async def gains(person):
    [waiting] = await person.one(PENDING)
    return {each["accessor_user_id"]: each["memories"] for each in waiting["preview"]["widens"]}


@pytest.mark.parametrize("made", ["before", "after"])
async def test_a_grant_that_would_now_show_more_is_asked_for_again(ann, bob, agent, made):
    await ann.remember("open")
    secret = await ann.remember("secret", trust=0) if made == "before" else None
    token = await held(agent, GRANT)
    assert await gains(ann) == {"bob": 1}
    secret = secret or await ann.remember("secret", trust=0)
    await agent.data(UPDATE, id=secret, input={"trust": 0.5})  # Nobody has a grant yet, so this shows nothing.

    outcome = await ann.one(CONFIRM, token=token)
    assert not outcome["success"]
    assert "2 more memories" in outcome["message"]
    assert await bob.one("{ sharedWithMe { trust_level } }") == []
    assert await gains(ann) == {"bob": 2}
    assert await approves(ann, (await ann.one(PENDING))[0]["token"])
    assert await bob.contents("ann") == ["open", "secret"]


async def test_what_is_remembered_as_usual_in_the_meantime_does_not_spoil_an_approval(ann, bob, agent):
    token = await held(agent, GRANT)
    await agent.relate(await agent.remember("one"), await ann.remember("two"))
    assert await approves(ann, token)
    assert await bob.contents("ann") == ["one", "two"]


async def test_a_default_that_was_raised_in_the_meantime_does(ann, agent):
    token = await held(agent, GRANT.replace("0.5", "0.1"))
    await agent.prefer("privacy.default_trust_level", 1)
    await ann.remember("meant to be as private as ever")
    assert not await approves(ann, token)


async def test_an_update_that_would_now_show_someone_else_is_asked_for_again(ann, bob, agent):
    id = await ann.remember("secret", trust=0)
    await ann.share("cy", 0.5)
    token = await held(agent, UPDATE, id=id, input={"trust": 0.5})
    await ann.share("bob", 0.5)
    assert not await approves(ann, token)
    assert await bob.contents("ann") == []
    assert await gains(ann) == {"bob": 1, "cy": 1}


async def test_the_preview_of_a_new_grant_tells_of_hints(ann, agent):
    token = await held(agent, GRANT)
    await agent.prefer("privacy.enforcement_mode", "prompt")
    assert not await approves(ann, token)
    assert "hints of memories above their level" in (await ann.one(PENDING))[0]["message"]


def just_before(monkeypatch, store, method, interloper):
    """Runs `interloper` once, between the checks of the next write and the write itself."""
    write = getattr(store, method)

    async def delayed(*arguments):
        monkeypatch.undo()
        await interloper()
        await write(*arguments)

    monkeypatch.setattr(store, method, delayed)


async def test_an_agent_cannot_slip_in_while_an_approval_is_stored(world, ann, bob, agent, monkeypatch):
    id = await ann.remember("secret", trust=0)
    token = await held(agent, GRANT)
    just_before(monkeypatch, world.services.records, "commit", lambda: agent.data(UPDATE, id=id, input={"trust": 1}))
    assert not await approves(ann, token)
    assert await gains(ann) == {"bob": 1}


async def test_an_agents_change_that_an_approval_overtakes_is_judged_again(world, ann, bob, agent, monkeypatch):
    id = await ann.remember("secret", trust=0)
    token = await held(agent, GRANT)
    just_before(monkeypatch, world.services.index, "write", lambda: approves(ann, token))
    await held(agent, UPDATE, id=id, input={"trust": 1})
    assert await bob.contents("ann") == []


@pytest.mark.parametrize(
    "wider", [{"auto_approve_requests": True}, {"default_trust_level": 1}, {"enforcement_mode": "prompt"}], ids=str
)
async def test_nothing_can_be_planted_along_with_switching_sharing_off(ann, agent, wider):
    await ann.share("bob", 0.5)
    change = "mutation($all: JSON!) { updatePreferences(preferences: $all) { path } }"
    assert await held(agent, change, all={"privacy": {"allow_cross_user_access": False, **wider}})


async def test_a_block_is_not_lifted_behind_a_revocation(ann, bob, agent):
    id = await ann.remember("secret", trust=0)
    await ann.share("bob", 1)
    for _ in range(3):
        await bob.data('mutation($id: ID!) { accessMemory(id: $id, tenant: "ann") { __typename } }', id=id)
    await agent.data('mutation { revokeAccess(accessor_user_id: "bob") { revoked } }')
    reset = 'mutation($id: ID!) { resetBlock(accessor_user_id: "bob", memory_id: $id) { revoked } }'
    assert await approves(ann, await held(agent, reset, id=id))


@pytest.mark.parametrize("kind", ["Memory", "Document"])
async def test_the_question_before_a_restore_says_who_would_see_it(ann, agent, kind):
    add = 'mutation { addDocument(input: {text: "it"}) { document { id } } }'
    id = await ann.remember("it") if kind == "Memory" else (await ann.one(add))["document"]["id"]
    await approves(ann, (await ann.one(f'mutation {{ delete{kind}(id: "{id}") {{ token }} }}'))["token"])
    await ann.share("bob", 0.5)
    asked = await agent.one(f'mutation {{ restore{kind}(id: "{id}") {{ message }} }}')
    assert "'bob' would get 1 more memory" in asked["message"]
    assert await gains(ann) == {"bob": 1}


async def test_an_approval_does_not_bring_back_a_vector_of_an_earlier_model(world, ann, agent):
    await ann.share("bob", 0.5)
    token = await held(agent, UPDATE, id=await ann.remember("it", trust=0), input={"trust": 1})
    world.services.embedder.name = "another"
    await reindex(world.services, lambda done: None)
    assert not await approves(ann, token)
    assert await ann.one(PENDING) == []


async def test_an_admins_preview_says_nothing_of_the_owners_preferences(world, ann):
    await ann.share("cy", 1, access_level="admin")
    await ann.prefer("privacy.enforcement_mode", "prompt")
    await held(world.user("cy", agent=True), GRANT.replace("input:", 'tenant: "ann", input:'))
    assert "hints" not in (await world.user("cy").one(PENDING))[0]["message"]


async def test_a_restore_shows_no_more_than_its_question_said(ann, bob, agent):
    await ann.share("bob", 0.5, excluded_tags=["private"])
    id = await ann.remember("it")
    link = await ann.relate(id, await ann.remember("other"), tags=["private"])
    await approves(ann, (await ann.one(f'mutation {{ deleteMemory(id: "{id}") {{ token }} }}'))["token"])
    restore = f'mutation {{ restoreMemory(id: "{id}") {{ token }} }}'
    token = (await agent.one(restore))["token"]
    # It has a deleted member, so this shows nothing yet.
    await agent.data(f'mutation {{ updateRelationship(id: "{link}", input: {{tags: []}}) {{ id }} }}')

    error = await ann.error(CONFIRM, token=token)
    assert (error["code"], "1 more relationship" in error["message"]) == ("CONFLICT", True)
    assert await bob.contents("ann") == ["other"]
    assert await approves(ann, (await agent.one(restore))["token"])


async def test_a_create_above_the_default_that_an_approval_overtakes_is_judged_again(
    world, ann, bob, agent, monkeypatch
):
    token = await held(agent, GRANT.replace("0.5", "0.1"))
    just_before(monkeypatch, world.services.index, "write", lambda: approves(ann, token))
    await agent.remember("secret", trust=1)
    assert await bob.contents("ann") == []
