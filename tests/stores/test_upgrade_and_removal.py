"""The rest of the `MemoryIndex` contract: collections that change, and rows that go for good."""

import sqlite3
from contextlib import asynccontextmanager, closing
from dataclasses import replace

import httpx
import numpy as np
import pytest

from remember.model.built_in import BUILT_IN, MEMORY
from remember.model.collection import Catalog
from remember.model.filters import Condition, Operator, is_null
from remember.model.query import Keyword, Sort
from remember.stores import index as contract
from remember.stores.embedded import Database, SqliteRecords
from remember.stores.index import RowRemoval
from remember.stores.layouts import IncompatibleStore, Layout
from remember.stores.records import RecordWrite, WriteConflict
from support.collections import BOOK, BOOK_2, WITH_BOOKS, WITH_BOOKS_2, book
from support.indexes import Death, all_rows, id_of, memory, numbers, opened_index, owners_scope

EAST = np.array([1, 0], np.float32)
NOTE = ("users", "ann", "notes", "one")


@pytest.fixture
def process(engine, server, tmp_path):
    """Opens the same stores once more, as a process that knows those collections."""
    with closing(Database(tmp_path / "records")) as other:
        records = SqliteRecords(other) if engine == "journalled" else None
        yield lambda catalog: opened_index(tmp_path, server, records=records, catalog=catalog)


async def shelved(process):
    async with process(WITH_BOOKS) as (index, _):
        await index.write("ann", [book(1, "one"), book(2, "two words", vector=(0, 1)), book(3, "now three words")])
        await index.write("bob", [book(4, "his own", owner="bob")])


async def require_upgraded(index):
    async def passing(where):
        return numbers(await index.select(owners_scope(where, BOOK_2), limit=10, sort=[Sort("words", True)]))

    assert await passing(Condition("format", Operator.EQUAL, "paper")) == [3, 2, 1]
    assert await passing(is_null("lent_to")) == [3, 2, 1]
    assert await passing(is_null("lent_to", False)) == []
    assert await passing(Condition("words", Operator.GREATER_THAN, 1)) == [3, 2]
    assert numbers(await index.nearest(owners_scope(None, BOOK_2), EAST, limit=3)) == [1, 3, 2]
    assert [(row["words"], row["version"]) for row in await all_rows(index, BOOK_2, "bob")] == [(2, 1)]
    assert (await index.layouts())["Book"] == Layout(2)


async def test_a_collection_and_then_properties_are_added_to_a_store_in_use(index):
    await index.write("ann", [memory(1)])
    assert len(await all_rows(index)) == 1
    await index.upgrade(WITH_BOOKS)
    await index.write("ann", [book(1, "one"), book(2, "two words", vector=(0, 1)), book(3, "now three words")])
    await index.write("bob", [book(4, "his own", owner="bob")])
    assert len(await all_rows(index, BOOK)) == 3

    await index.upgrade(WITH_BOOKS_2)
    await require_upgraded(index)
    await index.write("ann", [book(5, collection=BOOK_2, lent_to="cy")])
    assert numbers(await index.select(owners_scope(is_null("lent_to", False), BOOK_2), limit=9)) == [5]
    assert [row["content"] for row in await all_rows(index)] == ["a note"]
    await index.erase("ann")
    assert await all_rows(index, BOOK_2) == []


async def test_an_upgrade_that_is_killed_at_any_step_is_finished_by_the_next(process, server, tmp_path, monkeypatch):
    monkeypatch.setattr(contract, "PAGE", 2)
    await shelved(process)
    for survived in range(100):
        steps = iter(range(survived))

        def dying(step, steps=steps):
            async def step_or_death(*arguments, **options):
                if arguments[0] != "GET" and next(steps, None) is None:
                    raise Death
                return await step(*arguments, **options)

            return step_or_death

        # Each run gets one step further than the last, from wherever that one left the store.
        with pytest.raises((Death, StopAsyncIteration)) as ending:
            async with process(WITH_BOOKS) if not survived else _as_it_is(process, monkeypatch) as (index, _):
                if server:
                    index._connection.rest, index.amend = dying(index._connection.rest), dying(index.amend)
                else:
                    index.set_layout, index.amend = dying(index.set_layout), dying(index.amend)
                await contract.MemoryIndex.upgrade(index, WITH_BOOKS_2)
                raise StopAsyncIteration
        if ending.type is StopAsyncIteration:
            break
    assert survived >= 4
    async with process(WITH_BOOKS_2) as (index, _):
        await require_upgraded(index)


@asynccontextmanager
async def _as_it_is(process, monkeypatch):
    """A process that has not begun its upgrade."""

    async def nothing(*_, **__):
        pass

    with monkeypatch.context() as patch:
        patch.setattr(contract.MemoryIndex, "upgrade", nothing)
        patch.setattr("remember.stores.weaviate.schema.Schema.refresh", nothing)
        opening = process(WITH_BOOKS_2)
        opened = await opening.__aenter__()
    try:
        yield opened
    finally:
        await opening.__aexit__(None, None, None)


@pytest.mark.parametrize("known", [BUILT_IN, WITH_BOOKS], ids=["a collection", "a property"])
async def test_a_release_that_lacks_something_refuses_the_store(process, known):
    await shelved(process)
    async with process(WITH_BOOKS_2):
        pass
    with pytest.raises(IncompatibleStore, match=r"version 2 of the collection Book.*Upgrade Remember"):
        async with process(known):
            pass
    async with process(WITH_BOOKS_2) as (index, _):
        await require_upgraded(index)


async def test_a_running_process_stops_writing_to_a_file_that_a_newer_one_has_upgraded(tmp_path):
    async with opened_index(tmp_path) as (older, _):
        await older.write("ann", [memory(1)])
        async with opened_index(tmp_path, catalog=WITH_BOOKS):
            with closing(sqlite3.connect(older.database.path)) as file:
                assert file.execute("PRAGMA user_version").fetchone() == (2,), "release 0.1.0 refuses it too"
        with pytest.raises(IncompatibleStore):
            await older.write("ann", [memory(2)])


async def test_a_removed_row_is_in_no_answer_of_any_process(process):
    quince = Keyword({"quince": 1.0}, {"content": 1.0})
    async with process(BUILT_IN) as (index, records), process(BUILT_IN) as (other, _):
        await index.write("ann", [memory(1, "quince jam", vector=[1, 0]), memory(2, "plum jam", vector=[0, 1])])
        await index.write("bob", [memory(1, "quince pie", user_id="bob")])
        assert numbers(await other.keyword(owners_scope(), quince, limit=9)) == [1]
        revision = await other.revision("ann")

        await index.write("ann", [RowRemoval(MEMORY, id_of(1), 1), memory(3)], [RecordWrite(NOTE, {"gone": 1})])
        for each in (index, other):
            assert [row["id"] for row in await all_rows(each)] == [id_of(2), id_of(3)]
            assert await each.keyword(owners_scope(), quince, limit=9) == []
            assert numbers(await each.nearest(owners_scope(), EAST, limit=9)) == [2]
            assert len(await all_rows(each, owner="bob")) == 1
        assert await other.revision("ann") != revision
        assert await records.get(NOTE)


async def test_a_removal_that_expects_another_version_changes_nothing(index):
    await index.write("ann", [memory(1, version=2), memory(2)])
    with pytest.raises(WriteConflict):
        await index.write("ann", [RowRemoval(MEMORY, id_of(2), 1), RowRemoval(MEMORY, id_of(1), 1)])
    assert len(await all_rows(index)) == 2
    await index.write("ann", [RowRemoval(MEMORY, id_of(number)) for number in (1, 2, 9)])
    assert await index.tenants() == []
    await index.write("ann", [memory(1, "again")])
    assert [row["content"] for row in await all_rows(index)] == ["again"]


async def test_a_removed_rows_text_leaves_the_files_once_they_are_compacted(tmp_path):
    async with opened_index(tmp_path) as (index, _):
        await index.write(
            "ann", [memory(number, f"{'quince' if number == 7 else 'plum'} " * 40) for number in range(99)]
        )
        await index.write("ann", [RowRemoval(MEMORY, id_of(7))])
        await index.compact()
        assert [file.name for file in tmp_path.iterdir() if b"quince" in file.read_bytes()] == []


async def test_the_first_releases_rows_are_found_by_their_context(process, server):
    for each in BUILT_IN if server else ():
        httpx.delete(f"{server.url}/v1/schema/Remember{each.name}", trust_env=False, timeout=60)
    first = Catalog(
        tuple(
            replace(each, version=1, derived=tuple(one for one in each.derived if one.name != "context_terms"))
            for each in BUILT_IN
        )
    )
    async with process(first) as (index, _):
        await index.write("ann", [replace(memory(1, context={"summary": "Quinces"}), collection=first["Memory"])])
    async with process(BUILT_IN) as (index, _):
        assert numbers(
            await index.keyword(owners_scope(), Keyword({"quinc": 1.0}, {"context_terms": 1.0}), limit=9)
        ) == [1]
