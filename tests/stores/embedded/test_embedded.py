"""What is particular to the embedded engine. The contract suites have the rest."""

import asyncio
import sqlite3
import stat
import threading
import time
import uuid
from dataclasses import replace

import numpy as np
import pytest

from remember.model.built_in import MEMORY
from remember.model.collection import Distance
from remember.model.errors import Unavailable
from remember.model.query import Keyword
from remember.model.rows import make_row
from remember.model.times import utc_now
from remember.policy.rewrite import everything_of
from remember.stores.columnar import scan, signs, vectors
from remember.stores.embedded import Database, EmbeddedIndex, SqliteRecords, residents
from remember.stores.embedded import database as database_module
from remember.stores.embedded.database import write_lock
from remember.stores.embedded.shard import Shard
from remember.stores.index import RowWrite


def note(owner, content, id=None):
    times = {"created_at": "2025-01-01", "updated_at": "2025-01-01"}
    row = make_row(MEMORY, {"id": id or str(uuid.uuid4()), "user_id": owner, "content": content, **times})
    return RowWrite(MEMORY, row, np.ones(384, np.float32))


async def found(index, owner, word):
    scope = everything_of(owner, MEMORY, utc_now())
    return [hit.row()["content"] for hit in await index.keyword(scope, Keyword({word: 1}, {"content": 1}), limit=500)]


@pytest.fixture
def open_index(tmp_path):
    databases = []

    def open_one(**options):
        databases.append(Database(tmp_path / "data"))
        return EmbeddedIndex(databases[-1], **options)

    yield open_one
    for database in databases:
        database.close()


async def test_another_connection_sees_each_write_and_an_erasure_at_once(open_index):
    writer, reader = open_index(), open_index()
    first = note("ann", "green tea")
    await writer.write("ann", [first])
    assert await found(reader, "ann", "tea") == ["green tea"]
    await writer.write("ann", [note("ann", "black coffee", first.row["id"])])
    assert (await found(reader, "ann", "tea"), await found(reader, "ann", "coffee")) == ([], ["black coffee"])
    await writer.erase("ann")
    await writer.write("ann", [note("ann", "tea"), note("ann", "tea")])
    assert (await found(reader, "ann", "tea"), await found(reader, "ann", "coffee")) == (["tea", "tea"], [])


async def test_rows_keep_their_vectors_while_there_are_two_lengths(open_index):
    index, scope = open_index(), everything_of("ann", MEMORY, utc_now())
    one, other = note("ann", "one"), note("ann", "other")
    for writes, expected in [
        ([(one, 3), (other, 3)], {"one": 3, "other": 3}),
        ([(one, 5)], {"one": 5, "other": 3}),
        ([(other, 3)], {"one": 5, "other": 3}),
        ([(other, 5)], {"one": 5, "other": 5}),
    ]:
        await index.write("ann", [replace(each, vector=np.ones(length, np.float32)) for each, length in writes])
        for reader in (index, open_index()):
            hits = await reader.select(scope, limit=9, vectors=True)
            assert {hit.row()["content"]: len(hit.vector) for hit in hits} == expected
            near = await reader.nearest(scope, np.ones(5, np.float32), limit=9)
            assert len(near) == list(expected.values()).count(5)


async def test_idle_users_leave_memory_and_come_back(open_index):
    index = open_index(memory_budget=1_000_000)
    for _ in range(2):
        for owner in "abcdefgh":
            if not await found(index, owner, "tea"):
                await index.write(owner, [note(owner, "tea") for _ in range(100)])
            assert len(await found(index, owner, "tea")) == 100
            assert 200_000 < index.residents.nbytes <= 1_000_000


async def test_a_tenant_that_fills_the_budget_stays_beside_small_ones_until_it_is_idle(open_index, monkeypatch):
    index, loads, catch_up = open_index(memory_budget=1_000_000), [], Shard._catch_up
    monkeypatch.setattr(Shard, "_catch_up", lambda shard, may: loads.append(shard._tenant) or catch_up(shard, may))
    await index.write("large", [note("large", "tea") for _ in range(500)])
    for owner in "abcd":
        await index.write(owner, [note(owner, "tea")])
    await found(index, "large", "tea")
    alone = index.residents.nbytes
    for owner in "aabcd":
        assert (await found(index, owner, "tea"), len(await found(index, "large", "tea"))) == (["tea"], 500)
        assert 1_000_000 < alone < index.residents.nbytes <= alone + 100_000
    assert loads == ["large", *"abcd"]
    monkeypatch.setattr(residents, "IDLE_SECONDS", 0)
    await found(index, "a", "tea")
    assert index.residents.nbytes < 1_000_000


async def test_only_its_owner_can_read_the_files(open_index, tmp_path):
    await open_index().write("ann", [note("ann", "tea")])
    assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "data").iterdir()} == {0o600}
    assert stat.S_IMODE((tmp_path / "data").stat().st_mode) == 0o700


def test_a_store_from_a_newer_version_is_left_alone(tmp_path):
    Database(tmp_path).close()
    connection = sqlite3.connect(tmp_path / "remember.sqlite3")
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    before = (tmp_path / "remember.sqlite3").read_bytes()
    with pytest.raises(Unavailable, match="format version 99"):
        Database(tmp_path)
    assert (tmp_path / "remember.sqlite3").read_bytes() == before


def corpus(shape, random, size):
    noise = random.normal(size=(size, 384))
    return {
        "scattered": noise,
        "clustered": noise + random.normal(size=(40, 384))[random.integers(40, size=size)],
        "all alike": noise * 0.3 + random.normal(size=384),
        "a few large numbers": noise * np.where(np.arange(384) < 5, 12, 1),
    }[shape].astype(np.float32)


@pytest.mark.parametrize(("exact_up_to", "least_recall"), [(10**6, 1), (0, 0.98)])
@pytest.mark.parametrize("shape", ["scattered", "clustered", "all alike", "a few large numbers"])
def test_the_scan_keeps_the_true_nearest(monkeypatch, shape, exact_up_to, least_recall):
    monkeypatch.setattr(scan, "EXACT_UP_TO", exact_up_to)
    monkeypatch.setattr(signs, "MIN_KEPT", 600)
    random = np.random.default_rng(0)
    queries, rows = np.split(corpus(shape, random, 4030), [30])
    stored, visible = vectors.Vectors(384), random.random(len(rows)) < 0.6
    stored.put(list(range(len(rows))), [row.tobytes() for row in rows])
    kept = []
    for query in queries:
        cosines = np.where(visible, rows @ query / np.linalg.norm(rows, axis=1), -np.inf)
        search = scan.Scan([(0, stored)], visible, Distance.COSINE, query, 10)
        slots, _ = search.nearest(3.0, lambda some: [row.tobytes() for row in rows[some]])
        assert visible[slots].all()
        kept.append(np.isin(np.argsort(-cosines)[:10], slots).mean())
    assert np.mean(kept) >= least_recall


@pytest.mark.parametrize("comparison", ["==", "<="])
async def test_a_find_reads_only_the_records_that_it_gives(open_index, monkeypatch, comparison):
    database, plans = open_index().database, []
    query = database.query
    monkeypatch.setattr(
        database, "query", lambda sql, *rest: plans.extend(query(f"EXPLAIN QUERY PLAN {sql}", *rest)) or []
    )
    await SqliteRecords(database).find("audit", "expires_at", comparison, "2025")
    assert "records_by_expires_at" in plans[0][-1]


async def test_every_write_and_checkpoint_holds_the_lock_that_keeps_them_apart(open_index, monkeypatch):
    monkeypatch.setattr(database_module, "QUIET_SECONDS", 0)
    index, locked = open_index(), {}
    database = index.database

    def note_lock(sql):
        if sql.startswith(("COMMIT", "PRAGMA wal_checkpoint", "VACUUM")):
            try:
                with write_lock(database.path.parent).acquire(blocking=False):
                    locked.setdefault(sql, set()).add(False)
            except TimeoutError:
                locked.setdefault(sql, set()).add(True)

    await database.write(lambda connection: connection.set_trace_callback(note_lock))
    await index.write("ann", [note("ann", "tea")])
    await index.erase("ann")
    monkeypatch.setattr(database_module, "can_scrub", lambda *_: False)
    await database.compact()
    assert locked == {"COMMIT": {True}, "PRAGMA wal_checkpoint(TRUNCATE)": {True}, "VACUUM": {True}}


async def test_a_write_waits_for_one_of_another_owners_and_not_for_all(open_index):
    index, order = open_index(), []

    async def write(owner):
        await index.write(owner, [note(owner, "tea")])
        order.append(owner)

    await asyncio.gather(*map(write, ["ann"] * 5 + ["bob"]))
    assert order.index("bob") == 1


@pytest.mark.parametrize("in_a_snapshot", [False, True])
async def test_closing_waits_for_a_read_in_another_thread(tmp_path, in_a_snapshot):
    database, reading = Database(tmp_path), threading.Event()

    def read():
        with database.snapshot() as connection:
            connection.create_function("slow", 0, lambda: reading.set() or time.sleep(0.2) or 7)
            if in_a_snapshot:
                return [connection.execute("SELECT slow()").fetchone() for _ in range(2)]
        return database.query("SELECT slow() UNION ALL SELECT slow()")

    answer = asyncio.create_task(asyncio.to_thread(read))
    await asyncio.to_thread(reading.wait)
    database.close()
    assert await answer == [(7,), (7,)]
