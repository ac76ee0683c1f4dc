from datetime import timedelta

from remember.model.built_in import MEMORY
from remember.model.times import format_time
from remember.resolvers.commit import history
from remember.resolvers.commit.apply import ChangeSet, RowChange, apply
from remember.resolvers.query.lookup import own_memories
from remember.stores import paths
from remember.stores.records import RecordWrite
from support.life import CONFIRM, EVERY_FIELD, REVERT, UPDATE, change, delete, read, restore, vector_of
from support.schema import GRAPHQL_SCHEMA

HISTORY = "history { version action actor_id by_agent reason changes { field old_value new_value } }"
ACTIONS = "{ actions { action actor_id by_agent channel reason memory_ids relationship_ids } }"


async def test_history_has_each_change_with_its_values_who_and_why(world, ann, bob):
    id = await ann.remember("Tea at four", tags=["tea"])
    await world.user("ann", agent=True).data(UPDATE, id=id, input={"title": "Tea", "tags": None}, reason="tidying")
    await ann.share("bob", 1, access_level="read_write")
    await bob.data(UPDATE, id=id, input={"content": "Tea at five"}, tenant="ann")
    assert (await read(ann, id, HISTORY))["history"] == [
        {
            "version": 3,
            "action": "update_memory",
            "actor_id": "bob",
            "by_agent": False,
            "reason": None,
            "changes": [{"field": "content", "old_value": "Tea at four", "new_value": "Tea at five"}],
        },
        {
            "version": 2,
            "action": "update_memory",
            "actor_id": "ann",
            "by_agent": True,
            "reason": "tidying",
            "changes": [
                {"field": "tags", "old_value": ["tea"], "new_value": []},
                {"field": "title", "old_value": None, "new_value": "Tea"},
            ],
        },
    ]


async def test_history_is_the_owners_even_when_a_grantee_has_the_same_id(ann, bob):
    id = await ann.remember("my PIN is 1234")
    await change(ann, id, content="I have a PIN")
    await bob.load({"id": id, "content": "his own"})
    await ann.share("bob", 1, access_level="admin")
    query = 'query($id: ID!) { memory(id: $id, tenant: "ann") { content history { version } } }'
    assert await bob.one(query, id=id) == {"content": "I have a PIN", "history": None}
    assert await read(bob, id, "history { version }") == {"history": []}


async def test_history_comes_in_pages(ann):
    id = await ann.remember("v1")
    for version in range(2, 6):
        await change(ann, id, content=f"v{version}")
    first = (await read(ann, id, "history(limit: 3) { id version }"))["history"]
    rest = (await read(ann, id, f'history(before: "{first[-1]["id"]}") {{ version }}'))["history"]
    assert [entry["version"] for entry in first + rest] == [5, 4, 3, 2]


async def test_a_revert_reaches_every_earlier_version_and_can_be_reverted(ann):
    id = await ann.remember("first", title="One", context={"notes": "n"})

    async def state():
        fields = await read(ann, id, EVERY_FIELD)
        return fields | {"version": None, "updated_at": None, "vector": await vector_of(ann, id)}

    states = {1: await state()}
    for patch in ({"content": "second", "tags": ["a"]}, {"title": None, "trust": 0.1}, {"context": None, "weight": 1}):
        await change(ann, id, **patch)
        states[len(states) + 1] = await state()
    for target in (2, 1, 4, 5, 3):
        version = (await ann.one(REVERT, id=id, version=target))["version"]
        states[version] = await state()
        assert states[version] == states[target]
    assert list(states) == list(range(1, 10))


async def test_a_revert_never_deletes_or_expires(world, ann):
    id = await ann.remember("old", expires_at=format_time(world.clock() + timedelta(hours=1)))
    await delete(ann, id, "oops")
    assert "Restore it first" in (await ann.error(REVERT, id=id, version=1))["message"]
    await restore(ann, id)
    await change(ann, id, content="new", expires_at=None)
    world.clock.advance(hours=2)
    assert "has passed" in (await ann.ask(REVERT, id=id, version=2))["extensions"]["warnings"][0]
    assert await ann.contents() == ["old"]
    actions = [entry["action"] for entry in (await read(ann, id, HISTORY))["history"]]
    assert actions == ["revert_memory", "update_memory", "restore_memory", "delete_memory"]


async def test_a_revert_says_which_versions_there_are(ann):
    id = "00000000-0000-4000-8000-000000000001"
    await ann.load({"id": id, "content": "imported", "version": 7})
    assert "no earlier one" in (await ann.error(REVERT, id=id, version=6))["message"]
    await change(ann, id, content="eighth")
    await change(ann, id, content="ninth")
    for version in (1, 9, 10):
        assert "from 7 to 8" in (await ann.error(REVERT, id=id, version=version))["message"]


async def test_an_agents_revert_to_wider_trust_waits_for_the_person(world, ann, bob):
    id = await ann.remember("diary", trust=0.9)
    await change(ann, id, trust=0)
    await ann.share("bob", 0.5)
    waiting = await world.user("ann", agent=True).error(REVERT, id=id, version=1)
    assert (await bob.contents("ann"), len((await read(ann, id, HISTORY))["history"])) == ([], 1)
    await ann.data(CONFIRM, token=waiting["confirmation"]["token"])
    assert (await bob.contents("ann"), len((await read(ann, id, HISTORY))["history"])) == (["diary"], 2)


async def test_actions_tell_the_owner_what_agents_and_people_did(world, ann, bob):
    agent = world.user("ann", agent=True)
    a, b = await agent.remember("a"), await ann.remember("b")
    link = await agent.relate(a, b)
    await delete(ann, a, "wrong")
    await ann.error(UPDATE, id=a, input={"title": "refused"})
    plain = {"actor_id": "ann", "channel": "api", "reason": None, "memory_ids": [], "relationship_ids": []}
    assert await ann.one(ACTIONS) == [
        plain | {"action": "delete_memory", "by_agent": False, "memory_ids": [a], "reason": "wrong"},
        plain | {"action": "create_relationship", "by_agent": True, "relationship_ids": [link]},
        plain | {"action": "create_memory", "by_agent": False, "memory_ids": [b]},
        plain | {"action": "create_memory", "by_agent": True, "memory_ids": [a]},
    ]
    for only, count in (("by_agent: true", 2), (f'memory_id: "{a}"', 2), ('action: "delete_memory"', 1)):
        assert len(await ann.one(f"{{ actions({only}) {{ id }} }}")) == count
    assert await bob.one(ACTIONS) == []
    assert await ann.contents() == ["b"]


async def test_a_batch_is_one_action_and_no_history(world, ann):
    inputs = [{"content": f"note {number}"} for number in range(50)]
    await ann.data("mutation($inputs: [MemoryInput!]!) { createMemories(inputs: $inputs) { id } }", inputs=inputs)
    [action] = await ann.one(ACTIONS)
    assert len(action["memory_ids"]) == 50
    assert [each async for each in world.services.records.walk(("users", "ann")) if "history" in each.path[2]] == []


async def test_a_large_write_is_split_over_actions_and_loses_no_id(ann, monkeypatch):
    monkeypatch.setattr(history, "IDS_AN_ACTION", 2)
    query = "mutation($inputs: [MemoryInput!]!) { createMemories(inputs: $inputs) { id } }"
    ids = [row["id"] for row in await ann.one(query, inputs=[{"content": text} for text in "abc"])]
    assert [action["memory_ids"] for action in await ann.one(ACTIONS)] == [ids[2:], ids[:2]]


async def test_a_change_that_skips_versions_mislabels_none(ann):
    async def jump(id, version, records=()):
        [before] = (await own_memories(ann.context(), [id])).values()
        row = RowChange(MEMORY, before, before | {"content": "later", "version": version}, None)
        await apply(ann.context(), ChangeSet("ann", "import", [row], list(records)))

    id = await ann.remember("first")
    await jump(id, 5)
    assert "no version 4" in (await ann.error(REVERT, id=id, version=4))["message"]
    await ann.data(REVERT, id=id, version=1)
    assert await ann.contents() == ["first"]
    collection = paths.history_kind(MEMORY)("ann", id)
    await jump(id, 9, [RecordWrite((*collection, "brought"), {"version": 9})])
    assert sorted(each.data["version"] for each in await ann.services.records.children(collection)) == [5, 6, 9]


def test_no_mutation_edits_the_records():
    words = ("action", "history", "audit")
    assert [name for name in GRAPHQL_SCHEMA.mutation_type.fields if any(word in name.lower() for word in words)] == []


async def test_a_number_that_becomes_a_truth_value_is_a_change(ann):
    id = await ann.remember("it", structured_content={"done": 1})
    await ann.data(UPDATE, id=id, input={"structured_content": {"done": True}})
    await ann.data(REVERT, id=id, version=1)
    assert repr(await read(ann, id, "structured_content")) == repr({"structured_content": {"done": 1}})
