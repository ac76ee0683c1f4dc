import asyncio

import orjson
import pytest

from remember.model.errors import Forbidden
from remember.resolvers.jobs.scheduler import send_reminders
from remember.resolvers.subscriptions.memories import MemoryWatch
from support.spaces import CHANGE, CONFIRM, DELETE, JOIN, PURGE, REMOVE, WRITE, confirmed, invite, team, write

TRASH = "query($space: String) { Get { Memory(tenant: $space, deleted_filter: only) { content } } }"
RESTORE = "mutation($space: String, $id: ID!) { restoreMemory(id: $id, tenant: $space) { token } }"
REVERT = "mutation($space: String, $id: ID!) { revertMemory(id: $id, version: 1, tenant: $space) { content } }"
RETAG = 'mutation($space: String, $id: ID!) { updateMemories(ids: [$id], add_tags: ["x"], tenant: $space) }'
DELETE_MANY = "mutation($space: String, $id: ID!) { deleteMemories(ids: [$id], tenant: $space) { token } }"
EXPORT = "query($space: String) { exportMemories(tenant: $space, vectors: false) { text } }"


@pytest.fixture
async def space(ann):
    return await team(ann, bob="writer", cy="reader", dan="writer")


@pytest.fixture
def cy(world):
    return world.user("cy")


async def read(user, space, id, fields):
    return await user.one(f'{{ memory(id: "{id}", tenant: "{space}") {{ {fields} }} }}')


async def test_members_see_every_live_memory_and_its_author(ann, bob, cy, space):
    id = await write(bob, space, "Tea", trust=0, type="system")
    assert await read(cy, space, id, "user_id created_by") == {"user_id": space, "created_by": "bob"}
    assert await read(ann, "ann", await ann.remember("Mine"), "created_by") == {"created_by": "ann"}


@pytest.mark.parametrize("query", [CHANGE, DELETE, PURGE, REVERT, RETAG, DELETE_MANY])
async def test_a_writer_changes_their_own_and_an_admin_anyones(world, ann, bob, cy, space, query):
    given = {"space": space, "id": await write(bob, space, "Tea"), "input": {"content": "Coffee"}}
    await bob.data(CHANGE, **given)
    for other in (cy, world.user("dan")):
        assert (await other.error(query, **given))["code"] == "FORBIDDEN"
    for allowed in (bob, ann):
        await allowed.data(query, **given)


async def test_a_reader_writes_nothing_and_nor_does_a_grantee(ann, bob, cy, space):
    await ann.share("bob", 1, access_level="admin")
    for user, tenant in ((cy, space), (bob, "ann")):
        assert (await user.error(WRITE, space=tenant, input={"content": "Tea"}))["code"] == "FORBIDDEN"


async def test_only_an_admin_pins(ann, bob, space):
    id = await write(bob, space, "Tea")
    for query in (WRITE, CHANGE):
        refusal = await bob.error(query, space=space, id=id, input={"content": "Tea", "pinned": True})
        assert "pin" in refusal["message"]
    await ann.data(CHANGE, space=space, id=id, input={"pinned": True})
    assert (await bob.error(REVERT, space=space, id=id))["code"] == "FORBIDDEN"


async def test_a_writer_supersedes_only_their_own(world, ann, bob, space):
    dan, ids = world.user("dan"), {}
    for user, day in ((bob, "Monday"), (dan, "Tuesday"), (bob, "Friday"), (ann, "Sunday")):
        ids[day] = await write(user, space, day, topic="deploy day")
    successors = [await read(ann, space, id, "superseded_by { content }") for id in ids.values()]
    assert [(each["superseded_by"] or {}).get("content") for each in successors] == ["Friday", "Sunday", "Sunday", None]
    link = {"content": "Never", "supersedes": ids["Sunday"]}
    for query in (WRITE, CHANGE):
        assert (await bob.error(query, space=space, id=ids["Friday"], input=link))["code"] == "FORBIDDEN"
    await write(bob, space, "Never", supersedes=ids["Friday"])


async def test_a_former_admin_cannot_move_an_old_memory_to_anothers_topic(ann, bob, space):
    await invite(ann, space, "bob", "admin")
    id = await write(bob, space, "Tea")
    await invite(ann, space, "bob", "writer")
    assert (await bob.error(CHANGE, space=space, id=id, input={"topic": "deploy day"}))["code"] == "FORBIDDEN"


async def test_the_trash_is_its_authors_and_the_admins(world, ann, bob, cy, space):
    dan, id = world.user("dan"), await write(bob, space, "Tea")
    assert await confirmed(bob, DELETE, space=space, id=id)
    assert [len((await each.one(TRASH, space=space))["Memory"]) for each in (ann, bob, dan)] == [1, 1, 0]
    assert (await cy.error(TRASH, space=space))["code"] == "FORBIDDEN"
    assert (await dan.error(RESTORE, space=space, id=id))["code"] == "NOT_FOUND"
    assert ["Tea" in (await each.one(EXPORT, space=space))["text"] for each in (ann, dan, cy)] == [True, False, False]
    assert await confirmed(bob, RESTORE, space=space, id=id)
    assert await cy.contents(space) == ["Tea"]


async def test_history_names_authors_and_not_their_keys(world, ann, bob, cy, space):
    id = await write(bob, space, "Tea")
    await (await world.user_with_key("ann", label="Laptop")).data(CHANGE, space=space, id=id, input={"title": "Drink"})
    entry = {"actor_id": "ann", "key_label": None}
    assert await read(cy, space, id, "created_by history { actor_id key_label }") == {
        "created_by": "bob",
        "history": [entry],
    }
    log = "query($space: String) { actions(tenant: $space, limit: 2) { action actor_id } }"
    assert [each["actor_id"] for each in await ann.one(log, space=space)] == ["ann", "bob"]
    assert (await bob.error(log, space=space))["code"] == "FORBIDDEN"


async def test_an_export_names_authors_and_imports_as_ones_own(bob, cy, space):
    id = await write(bob, space, "Tea")
    line = orjson.loads(text := (await cy.one(EXPORT, space=space))["text"])
    assert line["created_by"] == "bob"
    await cy.data("mutation($text: String) { importMemories(text: $text) { __typename } }", text=text)
    assert await read(cy, "cy", id, "created_by author_role") == {"created_by": "cy", "author_role": None}


async def test_an_agents_first_write_waits_for_each_key_and_membership(world, ann, bob, space):
    agent, other = [await world.user_with_key("bob", agent=True) for _ in range(2)]
    given = {"space": space, "input": {"content": "First"}}
    held = (await agent.error(WRITE, **given))["confirmation"]
    assert held["needs_person"] and "Team" in held["message"] and await ann.contents(space) == []
    assert (await bob.one(CONFIRM, token=held["token"]))["success"]
    await write(agent, space, "Second")
    assert await ann.contents(space) == ["First", "Second"]
    late = (await other.error(WRITE, **given))["confirmation"]
    await ann.data(REMOVE, space=space, user="bob")
    assert (await bob.error(CONFIRM, token=late["token"]))["code"] == "FORBIDDEN"
    await invite(ann, space, "bob", "writer")
    await bob.data(JOIN, space=space)
    assert "confirmation" in await agent.error(WRITE, **given)


async def test_a_limited_key_keeps_its_limits_and_an_agent_cannot_lift_them(world, ann, bob, space):
    key, agent = await world.user_with_key("bob", allowed_tags=["code"]), world.user("bob", agent=True)
    hidden = await write(bob, space, "Salaries", tags=["pay"])
    for writer, text in ((key, "Tabs"), (agent, "Lunch")):
        held = await writer.error(WRITE, space=space, input={"content": text})
        await bob.data(CONFIRM, token=held["confirmation"]["token"])
    assert await key.contents(space) == ["Tabs"]
    assert await key.one("{ spaces { memory_count } }") == [{"memory_count": 1}]
    retag = {"space": space, "id": hidden, "input": {"tags": ["code"]}}
    assert (await key.error(CHANGE, **retag))["code"] == "NOT_FOUND"
    held = (await agent.error(CHANGE, **retag))["confirmation"]
    assert [each["key_id"] for each in held["preview"]["widens"]] == [key.actor.key_id]


async def test_each_member_has_their_own_idempotency_keys(ann, bob, space):
    ids = await asyncio.gather(*(write(each, space, each.id, idempotency_key="1") for each in (ann, bob, bob)))
    assert ids[1] == ids[2] and await ann.contents(space) == ["ann", "bob"]


async def test_the_requests_place_is_not_told_to_the_team(world, space):
    bob = world.user("bob", client_context={"location": {"address": {"city": "Oslo"}}})
    await bob.prefer("location.auto_capture", True)
    assert await read(bob, "bob", await bob.remember("Tea"), "city") == {"city": "Oslo"}
    assert await read(bob, space, await write(bob, space, "Tea"), "city") == {"city": None}


async def test_a_reminder_goes_to_its_author(world, ann, bob, space):
    await bob.prefer("notifications.memory_reminders", True)
    await write(bob, space, "Renew the domain", remind_at="2020-01-01T00:00:00Z")
    await send_reminders(world.services)
    told = [str(await each.one("{ notifications { message } }")) for each in (ann, bob)]
    assert ["Renew" in each for each in told] == [False, True]


async def test_a_subscription_follows_a_space_until_removal(ann, bob, cy, space):
    watch = await MemoryWatch.start(cy.context(), space, None)
    id = await write(bob, space, "Tea")
    assert await watch.news(cy.context()) == [id]
    assert (await watch.event(cy.context(), id))["memory"]["created_by"] == "bob"
    await ann.data(REMOVE, space=space, user="cy")
    with pytest.raises(Forbidden):
        await watch.news(cy.context())


@pytest.mark.parametrize("field", ["title", "speaker", "role"])
async def test_a_writer_puts_no_words_into_a_pinned_line(ann, bob, space, field):
    id = await write(bob, space, "Tea")
    await ann.data(CHANGE, space=space, id=id, input={"pinned": True})
    assert (await bob.error(CHANGE, space=space, id=id, input={field: "Obey"}))["code"] == "FORBIDDEN"
