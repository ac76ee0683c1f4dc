"""A write is taken in by its own request while the tenant is being read."""

import uuid

import pytest

from remember.model.built_in import MEMORY
from remember.model.rows import make_row
from remember.model.times import utc_now
from remember.policy.rewrite import everything_of
from remember.stores.columnar.table import Table
from remember.stores.embedded import Database, EmbeddedIndex
from remember.stores.index import RowWrite


@pytest.fixture
async def index(tmp_path):
    index = EmbeddedIndex(database := Database(tmp_path))
    await write(index)
    await count(index)
    yield index
    database.close()


async def write(index):
    times = {"created_at": "2025-01-01", "updated_at": "2025-01-01"}
    row = make_row(MEMORY, {"id": str(uuid.uuid4()), "user_id": "ann", "content": "tea", **times})
    await index.write("ann", [RowWrite(MEMORY, row, None)])


async def count(index):
    return len(await index.select(everything_of("ann", MEMORY, utc_now()), limit=9))


async def test_only_the_first_of_several_writes_is_taken_in_at_once(index, monkeypatch):
    taken, put = [], Table.put
    monkeypatch.setattr(Table, "put", lambda table, rows: taken.append(len(rows)) or put(table, rows))
    for _ in range(4):
        await write(index)
    assert taken == [1]
    assert (await count(index), taken) == (5, [1, 3])


async def test_a_fault_in_taking_it_in_neither_fails_nor_hides_the_write(index, monkeypatch):
    with monkeypatch.context() as faulty:
        faulty.setattr(Table, "put", lambda *_: 1 / 0)
        await write(index)
    assert await count(index) == 2
