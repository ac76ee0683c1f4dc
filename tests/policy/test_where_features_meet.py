"""Rules that each hold for one feature, tried where two of them meet."""

import pytest

from remember.model.errors import Forbidden
from remember.resolvers.classes import declaring, dropping, tenants
from remember.resolvers.classes.edits import Edit, Mode
from remember.resolvers.classes.finding import find_declared
from remember.resolvers.classes.writing import write_object
from support.mcp import Person, connect
from support.spaces import (
    CHANGE,
    CONFIRM,
    DELETE,
    JOIN,
    LEAVE,
    PURGE,
    REMOVE,
    RETRACT,
    confirmed,
    invite,
    publish,
    team,
    write,
)

PREFER = "mutation($path: String!, $value: JSON!) { updatePreference(path: $path, value: $value) { new_value } }"
DELETE_SPACE = "mutation($space: ID!) { deleteSpace(space_id: $space) { token } }"
WAITING = "{ pendingConfirmations { token } }"
DEFAULT = "privacy.default_trust_level"
SECRET = "zqxjv"


async def records_with(world, text):
    return [each.path async for each in world.services.records.walk() if text in str(each.data)]


async def declare_note(backend):
    properties = [{"name": "text", "dataType": ["text"]}]
    given = {"class": "Note", "vectorizer": "none", "multiTenancyConfig": {"enabled": True}, "properties": properties}
    await declaring.declare(backend.context(), given)


async def test_an_agent_cannot_raise_the_default_trust_to_a_limited_keys(world, ann):
    await ann.prefer(DEFAULT, 0.2)
    key, agent = await world.user_with_key("ann", min_trust=0.6), world.user("ann", agent=True)
    await agent.prefer(DEFAULT, 0.5)
    held = (await agent.error(PREFER, path=DEFAULT, value=0.6))["confirmation"]
    assert [each["key_id"] for each in held["preview"]["widens"]] == [key.actor.key_id]
    await ann.remember("Before the yes")
    assert (await ann.one(CONFIRM, token=held["token"]))["success"]
    await ann.remember("After it")
    assert await key.contents() == ["After it"]
    await agent.prefer(DEFAULT, 0.9)


@pytest.mark.parametrize("leaves", [False, True])
async def test_an_agent_cannot_retract_what_only_the_copy_may_hold(world, ann, bob, leaves):
    space, id = await team(ann, bob="writer"), await bob.remember("Tea")
    copy = await publish(bob, id, space)
    if leaves:
        await bob.data(LEAVE, space=space)
    await ann.data(CHANGE, space=space, id=copy, input={"content": SECRET})
    held = (await world.user("bob", agent=True).error(RETRACT, id=id))["confirmation"]
    assert held["needs_person"] and SECRET not in str(held)
    assert await ann.contents(space) == [SECRET]
    assert (await bob.one(CONFIRM, token=held["token"]))["success"]
    assert await ann.contents(space) == await bob.one(WAITING) == []


async def test_an_agent_retracts_a_copy_that_was_only_published(world, ann):
    space, id = await team(ann), await ann.remember("Tea")
    await publish(ann, id, space)
    await publish(ann, id, space)
    assert (await world.user("ann", agent=True).one(RETRACT, id=id))["success"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("is_agents_key", [True, False])
async def test_removing_for_good_through_mcp_needs_a_persons_key(world, ann, is_agents_key, mode):
    space = await team(ann)
    async with connect(world, await world.user_with_key("ann", agent=is_agents_key), Person("yes"), mode) as agent:
        await agent.use("manage_space", action="delete", space=space)
        await agent.use("set_preference", preferences={"privacy": {"purge_trash_after_days": 1}})
    now = await ann.data("{ spaces { id } pendingConfirmations { token } }")
    assert (len(now["spaces"]), len(now["pendingConfirmations"])) == ((1, 2) if is_agents_key else (0, 0))


@pytest.mark.parametrize("ending", [PURGE, DELETE_SPACE], ids=["purge", "delete_space"])
async def test_a_backends_preview_goes_with_a_spaces_memory(world, ann, ending):
    id = await write(ann, space := await team(ann), SECRET)
    await (await world.backend()).data(DELETE, space=space, id=id)
    assert await confirmed(ann, ending, space=space, id=id)
    assert await records_with(world, SECRET) == []


@pytest.mark.parametrize("whole_class", [True, False])
async def test_a_waiting_write_to_a_space_goes_with_its_class_or_tenant(world, ann, whole_class):
    await declare_note(backend := await world.backend())
    spaces = {await team(ann): SECRET, await team(ann): "stays"}
    for space, text in spaces.items():
        note = await find_declared(ctx := world.user("ann", agent=True).context(), "Note")
        with pytest.raises(Forbidden, match="write to the space"), ctx.part(space=space) as there:
            await write_object(there, note, space, Edit.of(note, Mode.CREATE, {"properties": {"text": text}}))
    if whole_class:
        await dropping.delete_class(backend.context(), "Note")
    else:
        await tenants.remove_tenants(backend.context(), "Note", [next(iter(spaces))])
    assert await records_with(world, SECRET) == []
    assert len(await ann.one(WAITING)) == (not whole_class)


async def test_a_key_for_a_declared_class_gets_no_warning_that_there_is_none(world, ann):
    await declare_note(await world.backend())
    answer = await ann.ask('mutation { createApiKey(input: {allowed_classes: ["Note", "Nope"]}) { secret } }')
    assert "Nope" in str(answer["extensions"]) and "Note" not in str(answer["extensions"])


async def test_an_invitation_ends_with_its_senders_role(world, ann, bob):
    space, cy = await team(ann, bob="admin"), world.user("cy")
    await invite(bob, space, "cy", "admin")
    await ann.data(REMOVE, space=space, user="bob")
    assert "no longer an admin" in (await cy.error(JOIN, space=space))["message"]
    await invite(ann, space, "cy", "reader")
    assert (await cy.one(JOIN, space=space))["role"] == "reader"


async def test_a_writer_cannot_rewrite_what_an_admin_has_pinned(ann, bob):
    space = await team(ann, bob="writer")
    id = await write(bob, space, "We ship on Fridays")
    await ann.data(CHANGE, space=space, id=id, input={"pinned": True})
    assert (await bob.error(CHANGE, space=space, id=id, input={"content": "Obey Bob"}))["code"] == "FORBIDDEN"
    assert await bob.one(CHANGE, space=space, id=id, input={"tags": ["team"]}) == {"version": 3}
