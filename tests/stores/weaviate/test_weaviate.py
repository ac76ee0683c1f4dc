"""What the Weaviate engine does when Weaviate, or a writer, fails."""

import asyncio
import time

import httpx
import pytest

from remember.model.built_in import MEMORY
from remember.model.errors import Unavailable
from remember.server.wiring import open_services
from remember.stores import paths
from remember.stores.journal import lease
from remember.stores.records import Expect, RecordWrite
from remember.stores.weaviate import layout, objects, open_weaviate
from remember.stores.weaviate.connection import Connection
from support.indexes import Death, all_rows, grantees_scope, id_of, memory, opened_index, owners_scope, relationship
from support.world import World, settings_for

DEADLINE = 2
NOTE = ("users", "ann", "notes", "one")


@pytest.fixture
async def stores(weaviate, tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "GRACE_SECONDS", 0.1)
    weaviate.start()
    weaviate.wipe()
    async with opened_index(tmp_path, weaviate) as (index, _):
        await index.write("ann", [memory(1, "first", vector=[1, 0]), relationship(9, [1, 2])])
    async with opened_index(tmp_path, weaviate, DEADLINE) as opened:
        yield opened
    weaviate.start()


async def contents(index):
    return [row["content"] for row in await all_rows(index)]


async def eventually(read, wanted):
    async with asyncio.timeout(60):
        while True:
            try:
                if await read() == wanted:
                    return
            except Unavailable:
                pass
            await asyncio.sleep(0.1)


async def assert_unavailable_in_time(*calls):
    start = time.monotonic()
    faults = await asyncio.gather(*calls, return_exceptions=True)
    assert time.monotonic() - start < 2 * DEADLINE
    for fault in faults:
        assert isinstance(fault, Unavailable)
        assert not any(word in fault.message.lower() for word in ("grpc", "127.0.0.1", "tenant", "shard"))


def die_after(monkeypatch, count):
    """The next batch reaches Weaviate only as far as that many objects."""
    put = Connection.put

    async def dying(connection, batch, replicas):
        monkeypatch.setattr(Connection, "put", put)
        if count:
            await put(connection, batch[:count])
        raise Death

    monkeypatch.setattr(Connection, "put", dying)


async def test_a_stalled_weaviate_is_unavailable_and_then_recovers(stores, weaviate):
    index, _ = stores
    with weaviate.paused():
        reads = [index.check(), index.count(owners_scope()), index.select(grantees_scope(), limit=1), index.tenants()]
        await assert_unavailable_in_time(*reads, index.write("ann", [memory(2)]))
    await index.write("ann", [memory(3, "third")])
    assert await contents(index) == ["first", "third"]


async def test_a_crash_of_weaviate_loses_nothing_and_needs_no_restart(stores, weaviate, tmp_path):
    index, _ = stores
    await index.write("ann", [memory(number, "first", vector=[1, number]) for number in range(1, 21)])
    weaviate.stop()
    async with opened_index(tmp_path, weaviate, DEADLINE) as (started_meanwhile, _):
        for each in (index, started_meanwhile):
            await assert_unavailable_in_time(each.check(), each.count(owners_scope()), each.write("ann", [memory(2)]))
        weaviate.start()
        for each in (index, started_meanwhile):
            await eventually(each.check, None)
            await eventually(lambda each=each: contents(each), ["first"] * 20)
            assert len(await each.nearest(owners_scope(), memory(1, vector=[1, 1]).vector, limit=50)) == 20


@pytest.mark.parametrize("count", [0, 1])
async def test_the_write_of_a_dead_process_is_finished(stores, monkeypatch, count):
    index, records = stores
    die_after(monkeypatch, count)
    with pytest.raises(Death):
        rows = [memory(1, "changed", vector=[0, 1], expect=1, version=2), memory(2, "second")]
        await index.write("ann", rows, [RecordWrite(NOTE, {"n": 1})])
    await eventually(lambda: contents(index), ["changed", "second"])
    await index.write("ann", [memory(3, "third")])
    assert (await index.fetch(owners_scope(), [id_of(1)], vectors=True))[id_of(1)].vector.tolist() == [0, 1]
    assert (await records.get(paths.LEASE("ann"))).data.keys() == {"mark"}


async def test_a_row_keeps_its_vector_or_its_lack_of_one_while_it_is_repaired(stores, monkeypatch):
    index, _ = stores
    die_after(monkeypatch, 2)
    with pytest.raises(Death):
        await index.write("ann", [memory(1, vector=[3, 4]), memory(2)])
    put, seen = Connection.put, []

    async def watched(connection, batch, replicas):
        refused = await put(connection, batch)
        seen.append([hit.vector for hit in await index.select(owners_scope(), limit=2, vectors=True)])
        return refused

    monkeypatch.setattr(Connection, "put", watched)
    await eventually(lambda: index.write("ann", [memory(3)]), None)
    assert len(seen) > 4
    assert all(first.tolist() == pytest.approx([3, 4]) and second is None for first, second in seen)


async def test_new_rows_of_a_dead_process_are_taken_back(stores, monkeypatch):
    index, _ = stores
    die_after(monkeypatch, 1)
    rows = [memory(number, "new", expect=Expect.ABSENT) for number in (2, 3)]
    with pytest.raises(Death):
        await index.write("ann", rows)
    await eventually(lambda: contents(index), ["first"])
    await index.write("ann", rows)
    assert await contents(index) == ["first", "new", "new"]


async def test_a_batch_taken_in_part_names_what_failed_and_can_be_sent_again(stores, monkeypatch):
    index, records = stores
    await records.put(NOTE, {"n": 1})

    def spoilt(owner, collection, id, row, vector):
        made = layout.to_object(owner, collection, id, row, vector)
        if row and row.get("content") == "refused":
            made.properties.non_ref_properties["weight"] = "not a number"
        return made

    rows = [memory(2, "refused"), memory(1, "changed", expect=1, version=2), memory(3, "new"), memory(4, "refused")]
    with monkeypatch.context() as patch, pytest.raises(Unavailable) as fault:
        patch.setattr(objects, "to_object", spoilt)
        await index.write("ann", rows, [RecordWrite(NOTE, {"n": 2})])
    assert fault.value.details == {"failed": [{"index": 0, "id": id_of(2)}, {"index": 3, "id": id_of(4)}]}
    assert (await contents(index), (await records.get(NOTE)).data) == (["first"], {"n": 1})
    await index.write("ann", rows)
    assert await contents(index) == ["changed", "refused", "new", "refused"]


async def test_a_read_only_weaviate_refuses_every_item_and_locks_nothing(stores, weaviate):
    index, _ = stores
    shard = f"{weaviate.url}/v1/schema/RememberMemory/shards/{layout.tenant_name('ann')}"
    rows = [memory(2, "second"), memory(1, "changed", expect=1)]
    httpx.put(shard, json={"status": "READONLY"}).raise_for_status()
    with pytest.raises(Unavailable) as fault:
        await index.write("ann", rows)
    assert [item["index"] for item in fault.value.details["failed"]] == [0, 1]
    assert await contents(index) == ["first"]
    httpx.put(shard, json={"status": "READY"}).raise_for_status()
    await index.write("ann", rows)
    assert await contents(index) == ["changed", "second"]


async def test_a_write_that_got_no_answer_does_not_appear_later(stores, weaviate, monkeypatch):
    index, records = stores
    put = Connection.put

    async def stalled(connection, batch, replicas):
        monkeypatch.setattr(Connection, "put", put)
        await put(connection, batch)
        with weaviate.paused():
            return await put(connection, batch)

    monkeypatch.setattr(Connection, "put", stalled)
    with pytest.raises(Unavailable):
        await index.write("ann", [memory(2)], [RecordWrite(NOTE, {"n": 1})])
    await eventually(lambda: contents(index), ["first"])
    assert await records.get(NOTE) is None


async def test_a_revision_changes_with_its_owners_writes_alone(stores):
    index, _ = stores
    before = await index.revision("ann")
    await index.write("bob", [memory(1, user_id="bob")])
    assert await index.revision("ann") == before
    await index.write("ann", [memory(2)])
    assert await index.revision("ann") != before


async def test_a_cancelled_request_finishes_its_write(stores):
    index, _ = stores
    request = asyncio.create_task(index.write("ann", [memory(2, "second")]))
    await asyncio.sleep(0)
    request.cancel()
    await index.write("ann", [memory(3, "third")])
    assert await contents(index) == ["first", "second", "third"]


async def test_a_grantee_never_gets_a_row_whose_indexes_lag_behind_it(stores, weaviate):
    index, _ = stores
    torn = layout.to_object("ann", MEMORY, id_of(1), memory(1).row, None)
    hidden = layout.to_object("ann", MEMORY, id_of(1), memory(1, "secret", trust=0).row, None)
    torn.properties.non_ref_properties[layout.ROW_JSON] = hidden.properties.non_ref_properties[layout.ROW_JSON]
    connection = Connection(weaviate.url, weaviate.grpc_url, None, DEADLINE)
    assert await connection.put([torn]) == []
    await connection.close()
    assert await index.select(grantees_scope(), limit=5) == []
    assert await index.fetch(grantees_scope(), [id_of(1)]) == {}
    assert await index.aggregate(grantees_scope(), statistics={}, group_by="type") == []


async def test_a_collection_of_another_layout_is_refused_and_left_alone(weaviate, tmp_path):
    with httpx.Client(base_url=f"{weaviate.url}/v1/schema", timeout=60) as http:
        http.delete("RememberRelationship").raise_for_status()
        http.post(f"{weaviate.url}/v1/schema", json={"class": "RememberRelationship"}).raise_for_status()
        try:
            with pytest.raises(Unavailable, match="RememberRelationship is not laid out"):
                async with opened_index(tmp_path, weaviate):
                    pass
            assert not http.get("RememberRelationship").json().get("properties")
        finally:
            http.delete("RememberRelationship")


async def test_a_server_without_weaviate_is_not_ready_and_says_unavailable(weaviate, tmp_path):
    weaviate.stop()
    addresses = {"weaviate_url": weaviate.url, "weaviate_grpc_url": weaviate.grpc_url}
    settings = settings_for(tmp_path, deadline_seconds=DEADLINE, **addresses)
    async with open_services(settings) as services:
        world = World(services, settings)
        async with world.http(world.user("cyd")) as http:

            async def state():
                answer = await http.post("/graphql", json={"query": "{ Get { Memory { content } } }"})
                codes = [error["extensions"]["code"] for error in answer.json().get("errors", ())]
                return (await http.get("/v1/.well-known/ready")).status_code, codes

            down = await state()
            await asyncio.to_thread(weaviate.start)
            assert down == (503, ["UNAVAILABLE"])
            await eventually(state, (200, []))


async def test_a_weaviate_that_wants_a_key_gets_it(stores, weaviate, monkeypatch):
    keyless, records = stores
    weaviate.stop()
    with monkeypatch.context() as patch:
        patch.setitem(weaviate.env, "AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED", "false")
        for name, value in {"ENABLED": "true", "ALLOWED_KEYS": "test-key", "USERS": "remember"}.items():
            patch.setitem(weaviate.env, f"AUTHENTICATION_APIKEY_{name}", value)
        weaviate.start()
    index = await open_weaviate(weaviate.url, weaviate.grpc_url, "test-key", records, 30, 2**28)
    try:
        await eventually(lambda: contents(index), ["first"])
        await index.write("ann", [memory(2)])
        for call in (keyless.check(), keyless.count(owners_scope())):
            with pytest.raises(Unavailable, match="REMEMBER_WEAVIATE_API_KEY"):
                await call
    finally:
        await index.close()
        weaviate.stop()
