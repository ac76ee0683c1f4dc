"""The engine on a Weaviate that its operator has set up otherwise, and at the limits of a read."""

import asyncio
import itertools
from contextlib import contextmanager

import httpx
import numpy as np
import pytest
from structlog.testing import capture_logs

from remember.model.errors import LimitExceeded, Unavailable
from remember.model.query import Keyword, Sort
from remember.stores.records import Expect
from remember.stores.weaviate import keywords, layout, objects
from remember.stores.weaviate.connection import Connection, WeaviateError
from support.indexes import all_rows, grantees_scope, memory, numbers, opened_index, owners_scope

EAST = np.array([1, 0], np.float32)
TEA = Keyword({"tea": 1.0}, {"content": 1.0})


@pytest.fixture
async def index(weaviate, tmp_path):
    weaviate.wipe()
    async with opened_index(tmp_path, weaviate, max_bytes=500_000) as (index, _):
        await index.write("ann", [memory(1, "first", vector=[1, 0])])
        yield index


@contextmanager
def restarted(weaviate, **settings):
    weaviate.stop()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(weaviate, "env", weaviate.env | settings)
            weaviate.start()
        yield
    finally:
        weaviate.stop()
        weaviate.start()


async def test_caps_on_searches_messages_and_objects(index, weaviate):
    caps = {"MAXIMUM_CONCURRENT_GET_REQUESTS": "1", "MAXIMUM_ALLOWED_OBJECTS_COUNT": "50"}
    with restarted(weaviate, GRPC_MAX_MESSAGE_SIZE="1000000", REPLICATION_MAXIMUM_FACTOR="1", **caps):
        await index.check()
        with pytest.raises(WeaviateError):
            await index.write("ann", [memory(number, expect=Expect.ABSENT) for number in range(2, 62)])
        for number in range(2, 12):
            await index.write("ann", [memory(number, structured_content={"text": "x" * 200_000})])
        assert numbers(await index.select(owners_scope(), limit=20)) == list(range(1, 12))
        found = await asyncio.gather(*(index.select(owners_scope(), limit=1) for _ in range(8)))
        assert list(map(numbers, found)) == [[1]] * 8


async def test_read_only_mode_is_a_refusal_and_too_few_results_are_not_ready(index, weaviate):
    with restarted(weaviate, OPERATIONAL_MODE="ReadOnly"):
        await index.check()
        with pytest.raises(WeaviateError) as fault:
            await index.write("ann", [memory(1, "changed")])
        assert "read-only mode" in fault.value.cause
    with restarted(weaviate, QUERY_MAXIMUM_RESULTS="9999"):
        with pytest.raises(WeaviateError) as fault:
            await index.check()
        assert "QUERY_MAXIMUM_RESULTS" in fault.value.cause


async def test_an_inactive_tenant_wakes_up(index, weaviate):
    def put_to_sleep():
        tenants = [{"name": layout.tenant_name("ann"), "activityStatus": "INACTIVE"}]
        httpx.put(f"{weaviate.url}/v1/schema/RememberMemory/tenants", json=tenants).raise_for_status()

    put_to_sleep()
    assert await index.count(owners_scope()) == 1
    put_to_sleep()
    assert numbers(await index.nearest(owners_scope(), EAST, limit=5)) == [1]
    put_to_sleep()
    await index.write("ann", [memory(2)])
    put_to_sleep()
    assert await index.tenants() == ["ann"]
    put_to_sleep()
    await index.erase("ann")
    assert await all_rows(index) == []


async def test_what_weaviate_quotes_is_not_logged(index, monkeypatch):
    def spoilt(*arguments):
        made = layout.to_object(*arguments)
        made.properties.non_ref_properties["weight"] = "a private word"
        return made

    monkeypatch.setattr(objects, "to_object", spoilt)
    with capture_logs() as logs, pytest.raises(Unavailable):
        await index.write("ann", [memory(2)])
    assert "invalid number" in str(logs) and "private" not in str(logs)


async def test_a_long_read_holds_no_more_than_an_answer_may(index, monkeypatch):
    hidden = {"context": {"notes": "x" * 1000}}
    rows = [memory(n, "tea", vector=[1, n], title=f"{3000 - n}", trust=1, **hidden) for n in range(1, 1301)]
    await index.write("ann", rows)
    scope = owners_scope()
    for read in (index.select(scope, limit=2000), index.nearest(scope, EAST, limit=2000)):
        with pytest.raises(LimitExceeded, match="500,000 bytes"):
            await read
    with pytest.raises(LimitExceeded):
        await index.keyword(scope, TEA, limit=2000)
    assert numbers(await index.select(scope, offset=1298, limit=5, sort=[Sort("title")])) == [2, 1]
    assert (await index.aggregate(scope, statistics={"trust": 0}))[0].statistics["trust"]["sum"] == 1300
    assert len(await all_rows(index)) == 1300
    assert len(await index.select(grantees_scope(), limit=1200)) == 1200

    at_once = await index.keyword(grantees_scope(), TEA, limit=3)
    monkeypatch.setattr(keywords, "LITTLE_TEXT", 0)
    assert await index.keyword(grantees_scope(), TEA, limit=3) == at_once


@pytest.mark.parametrize("missed", [{1, 2}, {2, 3, 4}])
@pytest.mark.parametrize("read", ["select", "scan"])
async def test_a_long_list_has_a_row_that_some_readings_miss(index, monkeypatch, read, missed):
    search, readings = Connection.search, itertools.count(1)

    async def amid_writes(connection, request):
        """Weaviate misses the row, as it may while it gives the row a new vector."""
        return () if next(readings) in missed else await search(connection, request)

    async def never_the_same(owner):
        return object()

    monkeypatch.setattr(Connection, "search", amid_writes)
    monkeypatch.setattr(index.journal, "revision", never_the_same)
    assert len(await (all_rows(index) if read == "scan" else index.select(owners_scope(), limit=1000))) == 1
