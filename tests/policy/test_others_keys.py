"""What one user's agent does to another's limited keys, and what a user learns of a backend of their name."""

from dataclasses import replace

import pytest

from support.spaces import CHANGE, CONFIRM, DELETE, PURGE, invite, team, write

WAITING = "{ pendingConfirmations { token message } }"


async def agent_in(world, person, space):
    """One whose first write to the space has been approved."""
    agent = await world.user_with_key(person.id, agent=True)
    first = {"space": space, "id": await write(person, space, "First"), "input": {"title": "One"}}
    await person.data(CONFIRM, token=(await agent.error(CHANGE, **first))["confirmation"]["token"])
    return agent


@pytest.mark.parametrize("is_space", [True, False])
async def test_a_change_that_shows_another_users_key_more_waits(world, ann, is_space):
    space = await team(ann, bob="reader") if is_space else None
    agent = await agent_in(world, ann, space) if is_space else world.user("ann", agent=True)
    await ann.share("bob", 1)
    key, _ = [await world.user_with_key("bob", label="Bob's coder", excluded_tags=["health"]) for _ in range(2)]
    id = await write(ann, space, "My diagnosis", tags=["health"])
    await agent.data(CHANGE, space=space, id=id, input={"tags": ["health", "old"]})
    held = (await agent.error(CHANGE, space=space, id=id, input={"tags": []}))["confirmation"]
    assert "'bob' would get 1 more memory, through a limited key" in held["message"]
    assert (len(held["preview"]["widens"]), "coder" in str(held), key.actor.key_id in str(held)) == (1, False, False)
    assert "My diagnosis" not in await key.contents(space or "ann")
    assert (await ann.one(CONFIRM, token=held["token"]))["success"]
    assert "My diagnosis" in await key.contents(space or "ann")


async def test_a_preview_counts_what_a_grantees_key_gains_beside_what_the_grantee_does(world, ann):
    await ann.share("bob", 0.5)
    await world.user_with_key("bob", excluded_tags=["health"])
    ids = [await ann.remember("A gift", trust=0.3), await ann.remember("My diagnosis", trust=0.9, tags=["health"])]
    both = 'mutation($ids: [ID!]) { updateMemories(ids: $ids, trust: 0.9, remove_tags: ["health"]) }'
    held = (await world.user("ann", agent=True).error(both, ids=ids))["confirmation"]
    gains = [(each["memory_ids"], each["terms"]) for each in held["preview"]["widens"]]
    assert gains == [(ids[:1], []), (ids[1:], ["through a limited key"])]
    assert (await ann.one(CONFIRM, token=held["token"]))["success"]


async def test_a_yes_for_a_grantees_key_is_no_yes_for_the_grantee(world, ann, bob):
    await ann.share("bob", 1)
    await world.user_with_key("bob", excluded_tags=["health"])
    id = await ann.remember("My diagnosis", tags=["health"])
    held = (await world.user("ann", agent=True).error(CHANGE, id=id, input={"tags": []}))["confirmation"]
    await ann.share("bob", 1, excluded_tags=["health"])
    assert not (await ann.one(CONFIRM, token=held["token"]))["success"]
    assert (await bob.contents("ann"), len(await ann.one(WAITING))) == ([], 1)


async def test_a_user_called_anyone_is_not_taken_for_anyone_who_asks(world, ann):
    await ann.share("anyone", 1)
    await ann.prefer("privacy.auto_approve_requests", True)
    key = await world.user_with_key("anyone", min_trust=0.6)
    await world.user("ann", agent=True).remember("Tea", trust=0.7)
    assert (await key.contents("ann"), len(await ann.one(WAITING))) == ([], 1)


async def test_a_new_memory_waits_for_the_trust_that_a_teammates_key_needs(world, ann):
    space = await team(ann, bob="reader")
    agent, key = await agent_in(world, ann, space), await world.user_with_key("bob", min_trust=0.8)
    await write(agent, space, "Tea", trust=0.9)
    assert (await key.contents(space), len(await ann.one(WAITING))) == ([], 1)


async def test_a_user_with_a_backends_name_learns_nothing_of_its_work(world, ann):
    space = await team(ann)
    id, namesake, operator = await write(ann, space, "Quince"), world.user("backend"), world.user("backend")
    operator.actor = replace(operator.actor, channel="cli")
    backend, agent = await world.backend(), await world.backend(agent=True)
    tokens = [(await backend.one(asking, space=space, id=id))["token"] for asking in (DELETE, PURGE)]
    await agent.error(CHANGE, space=space, id=id, input={"title": "Jam"})
    await backend.data('mutation { eraseUser(user_id: "ann") { token } }')
    await invite(backend, space, "bob", "reader")
    for user in (namesake, await world.backend("backend")):
        assert await user.one(WAITING) == await user.one("{ auditTrail { event } }") == []
        assert not (await user.one("mutation($token: String!) { deny(token: $token) { success } }", token=tokens[0]))[
            "success"
        ]
    assert len(await backend.one(WAITING)) == len(await operator.one(WAITING)) == 4
    assert (await backend.one(CONFIRM, token=tokens[0]))["success"]
