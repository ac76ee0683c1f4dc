"""The embedded engine with its records elsewhere: a write that is cut short anywhere ends up whole, or absent."""

import asyncio
from contextlib import closing

import pytest

from remember.model.errors import LimitExceeded, Unavailable
from remember.stores import paths
from remember.stores.embedded import Database, EmbeddedIndex, SqliteRecords
from remember.stores.embedded.journalled import SqliteRows
from remember.stores.journal import lease
from remember.stores.journal.changes import change_of
from remember.stores.journal.queues import WriteQueue
from remember.stores.journal.rows import RowsRefused
from remember.stores.records import Expect, RecordWrite, WriteConflict
from support.indexes import Death, all_rows, id_of, memory, opened_index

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


def note(number):
    return (*NOTE[:3], str(number))


def creates(index, numbers):
    return [
        index.write("ann", [memory(n, str(n), expect=Expect.ABSENT)], [RecordWrite(note(n), {}, Expect.ABSENT)])
        for n in numbers
    ]


async def outcomes(writes):
    return [each and type(each) for each in await asyncio.gather(*writes, return_exceptions=True)]


async def noted(records):
    return [int(each.id) for each in await records.children(NOTE[:3])]


async def test_writes_that_wait_share_a_commit(stores, monkeypatch):
    index, records = stores
    commit, sizes = records.commit, []
    monkeypatch.setattr(records, "commit", lambda writes: sizes.append(len(writes)) or commit(writes))
    assert await outcomes(creates(index, range(10, 26))) == [None] * 16
    assert sizes == [2, 1, 16, 1]
    assert (await contents(index), await noted(records)) == (["first", *map(str, range(10, 26))], [*range(10, 26)])


async def test_each_write_of_a_group_answers_for_its_own_expectations(stores):
    index, records = stores
    await records.put(note(4), {})
    edits = [index.write("ann", [memory(1, text, expect=1, version=2)]) for text in ("won", "lost")]
    stale = index.write("ann", [memory(8), memory(9, expect=7)], [RecordWrite(note(9), {})])
    found = await outcomes([*creates(index, [2, 3, 4]), stale, *edits, *creates(index, [5])])
    assert found == [None, None, WriteConflict, WriteConflict, None, WriteConflict, None]
    assert (await contents(index), await noted(records)) == (["won", "2", "3", "5"], [2, 3, 4, 5])


@pytest.mark.parametrize("fault", [RowsRefused, LimitExceeded])
async def test_a_write_that_a_store_refuses_takes_no_other_with_it(stores, monkeypatch, fault):
    index, records = stores
    apply, commit = SqliteRows.apply, records.commit

    async def refusing_a_row(rows, held, images):
        bad = {each.key for each in images if each.row and each.id == id_of(4)}
        return bad | await apply(rows, held, [each for each in images if each.key not in bad])

    async def refusing_a_record(writes):
        if any(each.path == note(4) for each in writes):
            raise LimitExceeded("Too large.", limit="commit")
        await commit(writes)

    if fault is RowsRefused:
        monkeypatch.setattr(SqliteRows, "apply", refusing_a_row)
    else:
        monkeypatch.setattr(records, "commit", refusing_a_record)
    assert await outcomes(creates(index, [2, 3, 4, 5])) == [None, None, fault, None]
    assert (await contents(index), await noted(records)) == (["first", "2", "3", "5"], [2, 3, 5])


@pytest.mark.parametrize(("fault", "kept"), [(Death(), [2, 3, 4]), (Unavailable("disk fault"), [2])])
async def test_a_group_that_is_cut_short_ends_up_whole_or_absent(stores, monkeypatch, fault, kept):
    index, records = stores
    cut_short(monkeypatch, index.database, "write", fault, done=True, skip=1)
    assert await outcomes(creates(index, [2, 3, 4])) == [None, type(fault), type(fault)]
    assert ((await settled(index, records))[0], await noted(records)) == (["first", *map(str, kept)], kept)


async def test_a_write_whose_wait_ends_while_its_group_is_being_stored_is_told_the_truth():
    queue, stored = WriteQueue(deadline=0.05), []

    async def store(group, _):
        await asyncio.sleep(0.2 if stored else 0)
        stored.extend(group)
        for each in group:
            each.outcome.set_result(asyncio.create_task(asyncio.sleep(0)))

    changes = [change_of([memory(number)], ()) for number in (1, 2, 3, 3)]
    assert await outcomes(queue.submit(each, store) for each in changes) == [None, None, None, Unavailable]
    assert stored == changes[:3]
