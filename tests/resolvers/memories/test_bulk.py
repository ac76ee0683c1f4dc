"""`updateMemories`, `deleteMemories` and `restoreMemories`."""

import uuid

import pytest

from support.life import CONFIRM, read

TRIP = '{path: ["structured_content", "project"], operator: Equal, valueText: "trip"}'
ASKED = "token message needs_person preview { count relationships_count memories { content } widens { memories } }"


@pytest.fixture
async def ids(ann):
    projects = {"a": "trip", "b": "trip", "c": "work"}
    return [
        await ann.remember(text, structured_content={"project": project}, tags=["old"], trust=0.3)
        for text, project in projects.items()
    ]


def call(name, arguments, selection=f"{{ {ASKED} }}"):
    return f"mutation {{ {name}Memories({arguments}) {selection} }}".replace("'", '"').replace("()", "")


async def done(user, name, arguments):
    return await user.one(CONFIRM, token=(await user.one(call(name, arguments)))["token"])


async def test_an_update_changes_each_match_once_with_history(ann, ids):
    update = call("update", f"where: {TRIP}, add_tags: ['new'], remove_tags: ['old'], trust: 0, type: 'event'", "")
    assert [await ann.one(update), await ann.one(update)] == [2, 0]
    rows = [await read(ann, id, "tags trust type version history { action }") for id in ids]
    changed = {"tags": ["new"], "trust": 0, "type": "event", "version": 2, "history": [{"action": "update_memories"}]}
    assert rows == [changed, changed, {"tags": ["old"], "trust": 0.3, "type": "note", "version": 1, "history": []}]
    assert await ann.one(call("update", f"ids: {ids[1:]}, where: {TRIP}, add_tags: ['both']", "")) == 1
    assert await ann.one(call("update", "ids: [], trust: 1", "")) == 0
    near = await ann.one('{ Get { Memory(nearText: {concepts: "a"}) { id } } }')
    assert len(near["Memory"]) == 3, "each keeps its vector"


async def test_one_bad_memory_stops_them_all(ann, bob, ids):
    full, his = await ann.remember("d", tags=[str(n) for n in range(1000)]), await bob.remember("his")
    await done(ann, "delete", f"ids: {ids[2:]}")
    for other, code in (
        (str(uuid.uuid4()), "NOT_FOUND"),
        (his, "NOT_FOUND"),
        (ids[2], "BAD_USER_INPUT"),
        (full, "BAD_USER_INPUT"),
    ):
        assert (await ann.error(call("update", f"ids: {[ids[0], other]}, add_tags: ['x']", "")))["code"] == code
    assert (await ann.error(call("delete", f"ids: {[ids[0], his]}")))["code"] == "NOT_FOUND"
    assert await read(ann, ids[0], "version") == {"version": 1}


@pytest.mark.parametrize("name", ["update", "delete", "restore", "purge"])
async def test_bad_input_names_its_cause(world, ann, ids, name):
    more, selection = ("trust: 0", "") if name == "update" else ("", "{ token }")
    error = await ann.error(call(name, more, selection))
    assert (error["code"], "`ids`, `where`" in error["message"]) == ("BAD_USER_INPUT", True)
    if name == "restore":
        await done(ann, "delete", f"where: {TRIP}")
    world.limit(max_batch=1)
    for arguments in (f"where: {TRIP}", f"ids: {ids[:2]}"):
        error = await ann.error(call(name, f"{arguments} {more}", selection))
        assert (error["code"], error["limit"], " 2" in error["message"]) == ("LIMIT_EXCEEDED", "max_batch", True)
    reader = world.user("ann", read_only=True)
    assert (await reader.error(call(name, f"ids: {ids[:1]} {more}", selection)))["code"] == "FORBIDDEN"


@pytest.mark.parametrize("change", ["", "add_tags: ['a'], remove_tags: ['a']", "trust: 2", "type: ' '"])
async def test_an_update_must_make_sense(ann, ids, change):
    assert (await ann.error(call("update", f"ids: {ids} {change}", "")))["code"] == "BAD_USER_INPUT"


async def test_a_confirmation_covers_the_memories_that_it_counted(ann, ids):
    await ann.relate(ids[0], ids[2])
    asked = await ann.one(call("delete", f"where: {TRIP}, reason: 'Cancelled'"))
    assert (asked["preview"]["count"], asked["preview"]["relationships_count"]) == (2, 1)
    await ann.remember("later", structured_content={"project": "trip"})
    assert await ann.contents() == ["a", "b", "c", "later"]
    assert await ann.one(CONFIRM, token=asked["token"]) == {"success": True, "message": "Deleted 2 memories."}
    assert not (await ann.one(CONFIRM, token=asked["token"]))["success"]
    assert await ann.contents() == ["c", "later"]
    row = await read(ann, ids[0], "deletion_reason history { action }")
    assert row == {"deletion_reason": "Cancelled", "history": [{"action": "delete_memories"}]}

    assert (await done(ann, "delete", f"ids: {ids}"))["message"] == "Deleted 1 memory."
    assert (await done(ann, "restore", f"where: {TRIP}"))["message"] == "Restored 2 memories."
    assert (await done(ann, "restore", f"where: {TRIP}"))["message"] == "Restored 0 memories."
    assert await ann.contents() == ["a", "b", "later"]


async def test_an_agent_cannot_widen_access_with_them(world, ann, bob, ids):
    agent = world.user("ann", agent=True)
    await ann.share("bob", 0.5)
    refusal = await agent.error(call("update", f"where: {TRIP}, trust: 1", ""))
    assert (refusal["code"], await bob.contents("ann")) == ("FORBIDDEN", [])
    assert (await ann.one(CONFIRM, token=refusal["confirmation"]["token"]))["success"]
    assert await bob.contents("ann") == ["a", "b"]

    assert (await done(agent, "delete", f"where: {TRIP}"))["success"]
    asked = await agent.one(call("restore", f"where: {TRIP}"))
    assert asked["preview"]["widens"] == [{"memories": 2}]
    refusal = await agent.error(CONFIRM, token=asked["token"])
    assert (refusal["code"], await bob.contents("ann")) == ("FORBIDDEN", [])
    assert (await ann.one(CONFIRM, token=refusal["confirmation"]["token"]))["success"]
    assert await bob.contents("ann") == ["a", "b"]
