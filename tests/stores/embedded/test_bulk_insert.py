"""A large write goes in by parts, and is still one write."""

import asyncio
import uuid
from contextlib import closing

import numpy as np
import pytest

from remember.model.built_in import MEMORY
from remember.model.rows import make_row
from remember.model.times import utc_now
from remember.policy.rewrite import everything_of
from remember.stores.embedded import Database, EmbeddedIndex, bulk_insert, index
from remember.stores.embedded.backups import back_up
from remember.stores.embedded.rows import insert_rows, values_of
from remember.stores.index import RowWrite
from remember.stores.records import Expect, RecordWrite, WriteConflict

VECTOR = np.ones(3, np.float32)


def new(number, content="large"):
    times = {"created_at": "2025-01-01", "updated_at": "2025-01-01"}
    fields = {"id": str(uuid.UUID(int=number, version=4)), "user_id": "ann", "content": content, **times}
    return RowWrite(MEMORY, make_row(MEMORY, fields), VECTOR, Expect.ABSENT)


LARGE = [new(number) for number in range(7)]


@pytest.fixture
def store(tmp_path, monkeypatch):
    for module in (index, bulk_insert):
        monkeypatch.setattr(module, "PART", 2)
    with closing(Database(tmp_path)) as database:
        yield EmbeddedIndex(database)


async def seen(store):
    """The same to a reader that was there before, and to a new one."""
    scope, answers = everything_of("ann", MEMORY, utc_now()), []
    for reader in (store, EmbeddedIndex(store.database)):
        answers.append(sorted(hit.row()["content"] for hit in await reader.nearest(scope, VECTOR, limit=100)))
    assert answers[0] == answers[1]
    return answers[0]


def on_disk(store):
    return store.database.query("SELECT count(*) FROM rows")[0][0]


async def under_way(store, along=()):
    writing = asyncio.create_task(store.write("ann", LARGE, along))
    while not on_disk(store):
        await asyncio.sleep(0)
    return writing


async def test_an_erasure_ends_a_write_that_waits_for_the_lock(store):
    async with bulk_insert._alone(store.database):
        writing = asyncio.create_task(store.write("ann", LARGE))
        while not await store.tenants():
            await asyncio.sleep(0)
        await store.erase("ann")
    with pytest.raises(WriteConflict):
        await writing
    assert (on_disk(store), await store.tenants()) == (0, [])


async def test_a_backup_counts_no_part(store, tmp_path):
    await store.write("ann", [new(100, "small")])
    hidden = [values_of("ann", each, each.row, bulk_insert.GAP + number) for number, each in enumerate(LARGE)]
    await store.database.write(lambda connection: insert_rows(connection, hidden, "DO NOTHING"))
    assert back_up(tmp_path, tmp_path / "backup").rows == 1


async def test_the_owner_goes_on_meanwhile_and_sees_no_part(store, monkeypatch):
    write, looked = store.database.write, asyncio.Event()

    async def revealing_late(work):
        if getattr(work, "__name__", "") == "reveal":
            await looked.wait()
        return await write(work)

    monkeypatch.setattr(store.database, "write", revealing_late)
    writing = await under_way(store)
    await store.write("ann", [new(100, "small")])
    assert await seen(store) == ["small"]
    looked.set()
    await writing
    assert await seen(store) == ["large"] * 7 + ["small"]


@pytest.mark.parametrize("number", [0, 6])
async def test_it_loses_whole_to_a_write_of_one_of_its_ids(store, number):
    writing = await under_way(store)
    await store.write("ann", [new(number, "small")])
    with pytest.raises(WriteConflict):
        await writing
    assert (await seen(store), on_disk(store)) == (["small"], 1)


async def test_an_erasure_meanwhile_leaves_nothing(store):
    writing = await under_way(store)
    await store.erase("ann")
    with pytest.raises(WriteConflict):
        await writing
    assert on_disk(store) == 0


async def test_a_record_that_has_changed_takes_it_all_back(store):
    with pytest.raises(WriteConflict):
        await store.write("ann", LARGE, [RecordWrite(("users", "ann"), {}, "an old revision")])
    assert on_disk(store) == 0


async def test_abandoned_parts_never_appear(store):
    writing = await under_way(store)
    writing.cancel()
    await asyncio.wait([writing])
    assert await seen(store) == []
    batches = [[new(start + number, "later") for number in range(3)] for start in (100, 200)]
    await asyncio.gather(*(store.write("ann", batch) for batch in batches))
    assert (await seen(store), on_disk(store)) == (["later"] * 6, 6)
