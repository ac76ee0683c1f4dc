"""History, the audit trail and waiting requests name who acted, and with which key."""

import pytest

from support.life import CONFIRM, UPDATE, read

WHO = "actor_id by_agent key_id key_label approved_by"
PENDING = "{ pendingConfirmations { token by_agent key_id key_label } }"
GRANT = 'mutation { grantAccess(input: {accessor_user_id: "bob", trust_level: 0.5}) { trust_level } }'


@pytest.fixture
async def agent(world, ann):
    await ann.prefer("privacy.allow_cross_user_access", True)
    return await world.user_with_key("ann", agent=True, label="Notes bot")


def doing_of(agent, approved_by=None):
    key = {"key_id": agent.actor.key_id, "key_label": "Notes bot"}
    return {"actor_id": "ann", "by_agent": True, "approved_by": approved_by, **key}


async def latest(ann, id):
    [entry] = (await read(ann, id, f"history(limit: 1) {{ {WHO} }}"))["history"]
    assert await ann.one(f"{{ actions(limit: 1) {{ {WHO} }} }}") == [entry]
    return entry


async def test_an_edit_stays_the_agents_when_the_person_approves_it(ann, agent):
    id = await ann.remember("diary", trust=0)
    await ann.share("bob", 0.5)
    await agent.data(UPDATE, id=id, input={"title": "Diary"})
    assert await latest(ann, id) == doing_of(agent)
    await agent.error(UPDATE, id=id, input={"trust": 1})
    [waiting] = await ann.one(PENDING)
    assert (waiting["by_agent"], waiting["key_id"], waiting["key_label"]) == (True, agent.actor.key_id, "Notes bot")
    await ann.data(CONFIRM, token=waiting["token"])
    assert await latest(ann, id) == doing_of(agent, approved_by="ann")


async def test_so_does_a_deletion(ann, agent):
    id = await ann.remember("old")
    await ann.data(CONFIRM, **await agent.one(f'mutation {{ deleteMemory(id: "{id}") {{ token }} }}'))
    assert await ann.one(f"{{ actions(limit: 1) {{ {WHO} }} }}") == [doing_of(agent, approved_by="ann")]


async def test_a_request_that_is_put_again_keeps_its_asker(ann, agent):
    id = await ann.remember("secret", trust=0)
    await agent.error(GRANT)
    await ann.data(UPDATE, id=id, input={"trust": 1})
    for _ in range(2):
        [waiting] = await ann.one(PENDING)
        await ann.data(CONFIRM, token=waiting["token"])
    [entry] = await ann.one(f"{{ auditTrail(limit: 1) {{ event {WHO} }} }}")
    assert entry == {"event": "grant_access", **doing_of(agent, approved_by="ann")}


async def test_the_owner_is_not_told_what_a_grantee_calls_their_key(world, ann):
    id = await ann.remember("Tea at four")
    await ann.share("bob", 1, access_level="read_write")
    bob = await world.user_with_key("bob", label="Job hunt")
    await bob.data(UPDATE, id=id, input={"content": "Tea at five"}, tenant="ann")
    unnamed = {"actor_id": "bob", "by_agent": False, "key_id": None, "key_label": None, "approved_by": None}
    assert await latest(ann, id) == unnamed
    assert "Job hunt" not in str(await ann.one(f"{{ auditTrail {{ {WHO} }} }}"))
