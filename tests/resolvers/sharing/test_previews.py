"""What the person is shown of an agent's request, and what the audit trail keeps of it."""

import pytest

from remember.resolvers.access.keys import actor_of_key, create_key, revoke_key
from remember.resolvers.admin.sessions import session_from_key
from support.life import CONFIRM, UPDATE
from support.world import User

PENDING = """{ pendingConfirmations { token message preview { reason warnings memories { id title }
  changes { subject ids field old_value new_value } widens { memory_ids terms } } } }"""
PATCH = 'mutation($input: GrantPatch!) { updateGrant(accessor_user_id: "bob", input: $input) { version } }'
PREFER = "mutation($path: String!, $value: JSON!) { updatePreference(path: $path, value: $value) { path } }"
DENY = "mutation($token: String!) { deny(token: $token) { success } }"
TRAIL = "{ auditTrail { event action by_agent key_label row_ids changes { field old_value new_value } } }"
AUDIT_IS_ON = "{ preferences { privacy { audit_logging } } }"


@pytest.fixture
async def agent(world, ann):
    return await world.user_with_key("ann", agent=True, label="Notes bot")


@pytest.fixture
async def ill(ann):
    id = await ann.remember("I am ill", title="Diagnosis", trust=1, tags=["health"])
    await ann.share("bob", 0.5, excluded_tags=["health"])
    return id


async def held(agent, query, **variables):
    return (await agent.error(query, **variables))["confirmation"]["token"]


def values(changes):
    return {each["field"]: (each["old_value"], each["new_value"]) for each in changes}


async def test_all_that_comes_along_with_an_edit_is_shown(ann, agent, ill):
    await held(agent, UPDATE, id=ill, input={"tags": [], "title": "Lunch"}, reason="tidying")
    [waiting] = await ann.one(PENDING)
    assert values(waiting["preview"]["changes"]) == {"tags": (["health"], []), "title": ("Diagnosis", "Lunch")}
    assert (waiting["preview"]["reason"], waiting["preview"]["widens"][0]["memory_ids"]) == ("tidying", [ill])
    assert "title from 'Diagnosis' to 'Lunch'" in waiting["message"]
    assert "the key 'Notes bot'" in waiting["message"]


async def test_a_lifted_exclusion_is_named_with_the_memories_that_it_would_show(ann, agent, ill):
    await held(agent, PATCH, input={"excluded_tags": ["helth"]})
    [waiting] = await ann.one(PENDING)
    preview = waiting["preview"]
    assert preview["widens"] == [{"memory_ids": [ill], "terms": ["what is tagged 'health' (no longer excluded)"]}]
    assert preview["memories"] == [{"id": ill, "title": "Diagnosis"}]
    lifted = {"field": "excluded_tags", "old_value": ["health"], "new_value": ["helth"]}
    assert preview["changes"] == [{"subject": "grant", "ids": ["bob"], **lifted}]
    assert "'helth' is on none" in preview["warnings"][0]
    assert "It concerns 'Diagnosis'" in waiting["message"]


async def test_a_memory_cannot_be_swapped_for_one_that_was_not_shown(ann, bob, agent, ill):
    secret = await ann.remember("I am dying", trust=0, tags=["health"])
    token = await held(agent, PATCH, input={"excluded_tags": []})
    await agent.data(UPDATE, id=ill, input={"trust": 0})
    await agent.data(UPDATE, id=secret, input={"trust": 1})
    assert not (await ann.one(CONFIRM, token=token))["success"]
    assert await bob.contents("ann") == []
    assert (await ann.one(PENDING))[0]["preview"]["widens"][0]["memory_ids"] == [secret]


async def test_an_admins_preview_names_no_memory(world, ann, ill):
    await ann.share("cy", 1, access_level="admin")
    grant = 'mutation { grantAccess(tenant: "ann", input: {accessor_user_id: "dee", trust_level: 1}) { version } }'
    error = await (await world.user_with_key("cy", agent=True, label="Job hunt")).error(grant)
    assert ill not in str(error)
    [entry, *_] = await ann.one(TRAIL)
    assert (entry["event"], entry["key_label"]) == ("held", None)


async def test_revoking_a_key_cancels_what_it_and_its_sessions_asked_for(world, ann, bob, agent, ill):
    secret, key = await create_key(world.services, "ann", agent=True, label="Stolen")
    session, _ = await session_from_key(world.services, secret)
    thieves = [User(world.services, await actor_of_key(world.services, each)) for each in (secret, session)]
    tokens = [await held(each, PATCH, input={"excluded_tags": []}) for each in (agent, *thieves)]
    await thieves[0].data(f'mutation {{ deleteMemory(id: "{ill}") {{ token }} }}')
    await revoke_key(world.services, key.id)
    # As a request does that was under way at that moment.
    assert (await thieves[0].error(PATCH, input={"trust_level": 1}))["code"] == "UNAUTHENTICATED"
    assert [each["token"] for each in await ann.one(PENDING)] == tokens[:1]
    assert not (await ann.one(CONFIRM, token=tokens[1]))["success"]
    assert await bob.contents("ann") == []
    assert [each["key_label"] for each in await ann.one(TRAIL) if each["event"] == "cancelled"] == ["Stolen"] * 2


async def test_only_the_person_switches_the_trail_off_even_with_no_grant(ann, agent):
    token = await held(agent, PREFER, path="privacy.audit_logging", value=False)
    assert "would switch the audit trail off" in (await ann.one(PENDING))[0]["message"]
    assert (await ann.one(AUDIT_IS_ON))["privacy"]["audit_logging"]
    assert (await ann.one(CONFIRM, token=token))["success"]
    await agent.prefer("privacy.audit_logging", True)
    steps = [(each["event"], values(each["changes"])["privacy.audit_logging"]) for each in await ann.one(TRAIL)]
    off, on = (True, False), (False, True)
    assert steps == [("update_preference", on), ("update_preference", off), ("held", off)]


async def test_the_trail_has_what_was_held_refused_denied_and_withdrawn(ann, agent, ill):
    token = await held(agent, UPDATE, id=ill, input={"tags": [], "content": "I am very ill"}, reason="very ill")
    await agent.error(CONFIRM, token=token)
    await ann.data(DENY, token=token)
    await agent.data(DENY, token=await held(agent, PATCH, input={"trust_level": 1}))
    assert "very ill" not in str(await ann.one("{ auditTrail { reason changes { new_value } } }"))
    withdrawn, _, *of_the_edit = (await ann.one(TRAIL))[:5]
    assert (withdrawn["event"], values(withdrawn["changes"])) == ("withdrawn", {"trust_level": (0.5, 1)})
    about = {"action": "update_memory", "by_agent": True, "key_label": "Notes bot", "row_ids": [ill], "changes": []}
    assert of_the_edit == [about | {"event": event} for event in ("denied", "self_approval_refused", "held")]


async def test_the_trail_has_the_attempts_of_someone_who_was_revoked_and_none_of_a_stranger(world, ann, bob, ill):
    await ann.data('mutation { revokeAccess(accessor_user_id: "bob") { revoked } }')
    for user in (bob, world.user("cy")):
        await user.error('{ Get { Memory(tenant: "ann") { id } } }')
    await bob.data('mutation { requestAccess(owner_user_id: "ann") { success } }')
    await world.services.flush()
    await ann.data('mutation { denyAccessRequest(accessor_user_id: "bob") { success } }')
    trail = {(each["event"], each["actor_id"]) for each in await ann.one("{ auditTrail(limit: 4) { event actor_id } }")}
    by_bob = {("no_access", "bob"), ("request_access", "bob")}
    assert trail == by_bob | {("deny_access_request", "ann"), ("revoke_access", "ann")}
