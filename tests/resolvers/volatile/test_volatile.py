import asyncio

import pytest

from remember.resolvers.jobs import sweeping
from remember.resolvers.jobs.sweeping import sweep
from remember.resolvers.volatile import volatile
from support.mcp import connect
from support.volatile import STORE, read, store

LIST = "query($namespace: String) { volatileRecords(namespace: $namespace) { key } }"
DELETE = 'mutation($key: String!) { deleteVolatile(namespace: "notes", key: $key) }'


async def stored_ids(world, *collection):
    return [record.id for record in await world.services.records.children(collection)]


async def test_a_second_store_replaces_the_first(ann):
    await store(ann, "a/b", "first", data={"n": 1})
    await store(ann, "A/B", "another key")
    await store(ann, "a/b", "another namespace", namespace="notes2")
    await store(ann, "a/b", "second", namespace="Notes")
    record = await read(ann, "notes", "a/b")
    assert (record["content"], record["data"], record["source"]) == ("second", None, "caller")
    assert await ann.one(LIST, namespace="notes") == [{"key": "a/b"}, {"key": "A/B"}]
    assert [await ann.one(DELETE, key="a/b") for _ in range(2)] == [True, False]
    assert len(await ann.one(LIST)) == 2


async def test_an_expired_record_is_in_no_answer_and_is_then_swept(world, ann):
    await store(ann, "brief", "parking spot", ttl_seconds=60)
    await store(ann, "usual")
    world.clock.advance(seconds=61)
    assert await read(ann, "notes", "brief") is None
    assert await ann.one(LIST) == [{"key": "usual"}]
    assert await ann.one('{ recall(query: "parking spot") { key } }') == []
    assert len(await stored_ids(world, "users", "ann", "volatile")) == 2
    await sweep(world.services)
    assert len(await stored_ids(world, "users", "ann", "volatile")) == 1
    world.clock.advance(hours=1)
    assert await ann.one(LIST) == []


async def test_the_sweep_takes_what_is_over_and_nothing_else(world, ann, bob, monkeypatch):
    monkeypatch.setattr(sweeping, "PAGE", 2)
    await ann.key()
    await ann.share("bob", 0.5, expires_at="2100-01-01T00:00:00Z")
    for number in range(5):
        await ann.data("mutation($id: ID!) { deleteMemory(id: $id) { token } }", id=await ann.remember(f"n{number}"))
    await sweep(world.services)
    assert len(await stored_ids(world, "users", "ann", "requests")) == 5
    world.clock.advance(days=100 * 365)
    await asyncio.gather(sweep(world.services), sweep(world.services))
    assert await stored_ids(world, "users", "ann", "requests") == await stored_ids(world, "users", "ann", "audit") == []
    assert len(await stored_ids(world, "api_keys")) == 1
    assert len(await ann.contents()) == 5


async def test_nobody_else_sees_them(world, ann, bob):
    await ann.share("bob", 1.0)
    await store(ann, "k", "gate code")
    assert await read(bob, "notes", "k") is None
    everything = '{ volatileRecords { key } recall(query: "gate code") { key } }'
    assert await bob.data(everything) == {"volatileRecords": [], "recall": []}
    viewed = await ann.one('query($q: String!) { viewAs(accessor: "bob", query: $q) }', q="{ volatileRecords { key } }")
    assert viewed["data"] == {"volatileRecords": []}
    reader = world.user("ann", read_only=True)
    assert (await reader.error(STORE, input={"namespace": "n", "key": "k", "content": "x"}))["code"] == "FORBIDDEN"
    assert (await reader.error(DELETE, key="k"))["code"] == "FORBIDDEN"


async def test_what_a_user_stores_is_bounded_also_at_one_moment(world, ann, monkeypatch):
    monkeypatch.setattr(volatile, "MAX_RECORDS", 3)
    monkeypatch.setattr(volatile, "MAX_TOTAL_BYTES", 1000)
    inputs = [{"namespace": "notes", "key": str(number), "content": "x"} for number in range(5)]
    answers = await asyncio.gather(*(ann.ask(STORE, input=each) for each in inputs))
    assert [each["errors"][0]["extensions"]["code"] for each in answers if "errors" in each] == ["LIMIT_EXCEEDED"] * 2
    kept = (await ann.one(LIST))[0]["key"]
    await store(ann, kept, "y" * 900)
    for size in (1000, 70_000):
        error = await ann.error(STORE, input={"namespace": "notes", "key": kept, "content": "z" * size})
        assert error["code"] == "LIMIT_EXCEEDED"
    assert (await read(ann, "notes", kept))["content"] == "y" * 900
    world.clock.advance(hours=2)
    await store(ann, "new")
    assert len(await stored_ids(world, "users", "ann", "volatile")) == 1


@pytest.mark.parametrize("fault", [{"ttl_seconds": 0}, {"ttl_seconds": 10**9}, {"namespace": "a/b"}, {"content": " "}])
async def test_a_bad_field_is_named(ann, fault):
    error = await ann.error(STORE, input={"namespace": "n", "key": "k", "content": "x"} | fault)
    assert error["code"] == "BAD_USER_INPUT" and next(iter(fault)) in error["message"]


async def test_the_routes_act_for_the_caller(world, ann, bob, outside):
    body = {"namespace": "notes", "key": "k", "content": "hello", "data": {"n": 1}, "ttl_seconds": None}
    async with world.http(ann) as client:
        assert (await client.post("/volatile/store?user=bob", json=body)).json()["data"] == {"n": 1}
        fetched = await client.post("/volatile/fetch/weather/New%20York")
        assert (fetched.json()["key"], fetched.json()["data"]["temperature"]) == ("new york", 11.5)
        assert (await client.post("/volatile/store", json=[])).status_code == 400
        assert (await client.post("/volatile/fetch/gossip/x")).status_code == 400
        assert (await client.post("/volatile/fetch/weather/Nowhere")).status_code == 404
        assert "No location" in (await client.post("/volatile/fetch/weather")).text
        del client.headers["authorization"]
        assert (await client.post("/volatile/store", json=body)).status_code == 401
        assert (await client.post("/volatile/fetch/weather/Paris")).status_code == 401
    assert (len(await ann.one(LIST)), await bob.one(LIST)) == (2, [])


async def test_an_agent_stores_reads_and_deletes(world, ann):
    async with connect(world, ann) as agent:
        await agent.use("store_volatile", namespace="build", key="main", content="green", ttl_seconds=60)
        await agent.use("store_volatile", namespace="build", key="next", content="red")
        [record] = (await agent.use("get_volatile", namespace="build", key="main"))["records"]
        assert record["content"] == "green"
        assert (await agent.error("get_volatile", key="main"))["error"] == "BAD_USER_INPUT"
        assert (await agent.use("delete_volatile", namespace="build", key="next"))["deleted"]
        world.clock.advance(seconds=61)
        assert (await agent.use("get_volatile"))["records"] == []
