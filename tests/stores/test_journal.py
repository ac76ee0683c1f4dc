"""The embedded engine with its records elsewhere: a write that is cut short anywhere ends up whole, or absent."""

import asyncio
from contextlib import closing

import pytest

from remember.model.errors import Unavailable
from remember.stores import paths
from remember.stores.embedded import Database, EmbeddedIndex, SqliteRecords
from remember.stores.journal import lease
from remember.stores.records import Expect, RecordWrite
from support.indexes import Death, all_rows, memory, opened_index

NOTE = ("users", "ann", "notes", "one")
CHANGE = [memory(1, "changed", expect=1, version=2), memory(2, "second", expect=Expect.ABSENT)]
NEW_ROWS = [memory(2, "second", expect=Expect.ABSENT)]


@pytest.fixture
async def stores(tmp_path):
    with closing(Database(tmp_path / "records")) as other:
        async with opened_index(tmp_path, records=SqliteRecords(other)) as opened:
            await opened[0].write("ann", [memory(1, "first")])
            yield opened


def cut_short(monkeypatch, store, method, fault, *, done, skip=0):
    """After `skip` calls, the next fails, with its work done or not."""
    real, calls = getattr(store, method), iter(range(skip))

    async def failing(*arguments):
        if next(calls, None) is not None:
            return await real(*arguments)
        monkeypatch.setattr(store, method, real)
        if done:
            await real(*arguments)
        raise fault

    monkeypatch.setattr(store, method, failing)


async def contents(index):
    return [row["content"] for row in await all_rows(index)]


async def end_the_lease(records):
    await records.update(paths.LEASE("ann"), lambda head: head | {"until": 0} if "until" in head else head)


async def settled(index, records):
    await end_the_lease(records)
    await index.journal.recover()
    assert not lease.is_open(await records.get(paths.LEASE("ann")))
    return await contents(index), bool(await records.get(NOTE))


WHOLE, ABSENT = (["changed", "second"], True), (["first"], False)


@pytest.mark.parametrize(
    ("place", "fault", "done", "outcome"),
    [
        ("records", Unavailable("no answer"), True, WHOLE),
        ("records", Unavailable("no answer"), False, ABSENT),
        ("rows", Death(), False, WHOLE),
        ("rows", Death(), True, WHOLE),
        ("rows", Unavailable("disk full"), False, ABSENT),
        ("rows", Unavailable("disk fault"), True, ABSENT),
    ],
)
async def test_rows_and_records_stay_together(stores, monkeypatch, place, fault, done, outcome):
    index, records = stores
    cut_short(
        monkeypatch, *((records, "commit") if place == "records" else (index.database, "write")), fault, done=done
    )
    with pytest.raises(type(fault)):
        await index.write("ann", CHANGE, [RecordWrite(NOTE, {}, Expect.ABSENT)])
    assert await settled(index, records) == outcome


async def test_rows_that_are_taken_back_leave_every_process(stores, monkeypatch):
    index, records = stores
    cut_short(monkeypatch, records, "commit", Death(), done=False, skip=1)
    with pytest.raises(Death):
        await index.write("ann", NEW_ROWS)
    another = EmbeddedIndex(index.database)
    assert await contents(another) == ["first", "second"]
    assert await settled(index, records) == ABSENT
    assert await contents(another) == ["first"]


async def test_a_writer_that_outwaited_its_turn_overwrites_nothing(stores, tmp_path, monkeypatch):
    index, records = stores
    write, waiting, go_on = index.database.write, asyncio.Event(), asyncio.Event()

    async def slow(work):
        waiting.set()
        await go_on.wait()
        return await write(work)

    monkeypatch.setattr(index.database, "write", slow)
    late = asyncio.create_task(index.write("ann", CHANGE))
    await waiting.wait()
    later = lease.time.time() + 60
    monkeypatch.setattr(lease.time, "time", lambda: later)
    async with opened_index(tmp_path, records=records) as (another, _):
        await another.write("ann", [memory(1, "newer", expect=2, version=3)])
    go_on.set()
    with pytest.raises(Unavailable, match="too long"):
        await late
    assert await contents(index) == ["newer", "second"]
