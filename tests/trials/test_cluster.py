"""Three Weaviate nodes with replicas, of which one is killed under load and started again."""

import asyncio
import itertools
import time

import httpx
import numpy as np
import pytest

from remember.model.errors import Unavailable
from remember.server.doctor import OK, WARNING, examine
from remember.stores import paths
from remember.stores.index import RowRemoval
from remember.stores.journal.journal import Journal
from remember.stores.weaviate.replicas import MAX_BACKLOG
from remember.stores.weaviate.selection import Selection
from support.indexes import MEMORY, all_rows, grantees_scope, id_of, memory, numbers, opened_index, owners_scope
from support.trials import IS_FULL, report
from support.weaviate import own_nodes
from support.world import settings_for

pytestmark = pytest.mark.skipif(not IS_FULL, reason="THREE NODES NOT TESTED: set REMEMBER_TEST_TRIALS=full")


def vector_of(number):
    return np.random.default_rng(number).normal(size=16).astype(np.float32)


async def until(condition):
    async with asyncio.timeout(90):
        while not await condition():
            await asyncio.sleep(0.2)


async def doctors_finding(folder, node):
    settings = settings_for(folder, weaviate_url=node.url, weaviate_grpc_url=node.grpc_url)
    [finding] = [each async for each in examine(settings) if each.subject == "Weaviate"]
    return finding


@pytest.mark.parametrize("kills_leader", [False, True])
@pytest.mark.parametrize("async_indexing", ["false", "true"])
async def test_every_acknowledged_write_is_found_at_once_and_reaches_every_node(tmp_path, async_indexing, kills_leader):
    acknowledged, refused, new_numbers, stop = [], [], itertools.count(1), asyncio.Event()

    async def keep_writing(index):
        while not stop.is_set():
            number = next(new_numbers)
            try:
                await index.write("ann", [memory(number, vector=vector_of(number))])
            except Unavailable:
                refused.append(number)
                continue
            acknowledged.append(number)
            assert numbers(await index.nearest(owners_scope(), vector_of(number), limit=1)) == [number]
            await asyncio.sleep(0.3)

    async def seconds_for(count):
        async def has_them():
            return len(acknowledged) >= wanted

        wanted, began = len(acknowledged) + count, time.monotonic()
        await until(has_them)
        return round(time.monotonic() - began, 1)

    async def is_caught_up():
        return not await records.get(paths.BACKLOG("ann"))

    with own_nodes(3, ASYNC_INDEXING=async_indexing) as nodes:
        leader = httpx.get(f"{nodes[0].url}/v1/cluster/statistics").json()["statistics"][0]["leaderId"]
        *_, asked, killed = sorted(nodes, key=lambda node: (node.env["CLUSTER_HOSTNAME"] == leader) == kills_leader)
        async with opened_index(tmp_path, asked, deadline=5) as (index, records), asyncio.TaskGroup() as writers:
            for _ in range(4):
                writers.create_task(keep_writing(index))
            await seconds_for(12)
            killed.stop()
            pause = await seconds_for(5)
            await seconds_for(25)
            await asyncio.to_thread(killed.start)
            await until(is_caught_up)
            stop.set()
        await asyncio.sleep(2)
        for node in nodes:
            async with opened_index(tmp_path, node) as (index, records):
                assert set(numbers(await index.nearest(owners_scope(), vector_of(0), limit=5000))) >= set(acknowledged)
    report("cluster", acknowledged=len(acknowledged), refused=len(refused), seconds_for_five_after_the_kill=pause)


async def test_a_node_that_comes_back_shows_nothing_that_was_hidden_or_removed_meanwhile(tmp_path, monkeypatch):
    async def idle(*_):
        pass

    async def is_forgotten():
        return len((await index._connection.rest("GET", "/nodes"))["nodes"]) == 2

    monkeypatch.setattr(Journal, "_keep_recovering", idle)
    with own_nodes(3) as nodes:
        async with opened_index(tmp_path, nodes[0]) as (index, records):
            await index.write("ann", [memory(number, trust=1) for number in (1, 2, 3)])
            assert (await doctors_finding(tmp_path, nodes[0])).verdict == OK
            nodes[2].stop()
            await until(is_forgotten)
            finding = await doctors_finding(tmp_path, nodes[0])
            assert (finding.verdict, "node2 is down" in finding.words) == (WARNING, True)
            await index.write("ann", [memory(1, trust=0, version=2), RowRemoval(MEMORY, id_of(2)), memory(4, trust=1)])
            with pytest.raises(Unavailable, match="Nothing was stored"):
                await index.write("ann", [memory(10 + number) for number in range(MAX_BACKLOG)])

            monkeypatch.setattr(Journal, "recover", idle)
            await asyncio.to_thread(nodes[2].start)
            async with opened_index(tmp_path, nodes[2]) as (returned, _):
                unguarded = Selection(returned._connection, "ann", MEMORY)
                assert {*await (await unguarded.matching(grantees_scope().filter)).ids()} == {*map(id_of, (1, 2, 3))}
                with monkeypatch.context() as patch:
                    patch.setattr(Journal, "store_again", idle)  # As if another replica had answered the first look.
                    assert numbers(await returned.select(grantees_scope(), limit=9)) == [3]
                assert sorted(numbers(await returned.select(grantees_scope(), limit=9))) == [3, 4]
                assert [row["version"] for row in await all_rows(returned)] == [2, 1, 1]

            await index.erase("ann")
            assert [record async for record in records.walk()] == []
