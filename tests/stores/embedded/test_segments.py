"""Segment files change no answer, whatever becomes of them, and keep nothing of a row that was removed."""

import asyncio
import errno
import os
import shutil
import stat
import threading
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from remember.model.built_in import MEMORY, RELATIONSHIP
from remember.model.filters import Condition, Operator
from remember.model.json_paths import JsonPath
from remember.model.query import Keyword
from remember.model.times import format_time
from remember.stores.columnar import scan, signs, vectors
from remember.stores.columnar.tail import Tail
from remember.stores.embedded import builder, building, survey
from remember.stores.embedded.backups import back_up, restore
from remember.stores.embedded.database import FILE_NAME
from remember.stores.index import RowRemoval
from remember.stores.records import Expect
from support.generated_reads import MOMENTS, ROWS, Chance, plain
from support.indexes import grantees_scope, id_of, memory, numbers, opened_index, owners_scope, relationship
from support.processes import eventually
from support.segments import segment_files, use_small_segments, without_files

TEA = Keyword({"tea": 1.0}, {"content": 1.0})
SIZE = 40


@pytest.fixture(autouse=True)
def small_segments(monkeypatch):
    use_small_segments(monkeypatch, tail_rows=10, piece_rows=20)


def vector_of(number):
    return np.random.default_rng(number).normal(size=32)


def notes(trusts=(0.0, 1.0), size=SIZE):
    return [
        memory(n, f"tea {'leaf ' * n}", trust=trusts[n % 2], tags=[f"t{n % 3}"], vector=vector_of(n), position=n + 1)
        for n in range(size)
    ]


async def answers(index):
    scope = grantees_scope()
    return [
        plain("select", await index.select(scope, limit=99, vectors=True)),
        plain("keyword", await index.keyword(scope, TEA, limit=5)),
        plain("nearest", await index.nearest(scope, vector_of(0).astype(np.float32), limit=5)),
        await index.aggregate(scope, statistics={"trust": 1}, group_by="tags"),
    ]


async def filled(folder, rows):
    async with opened_index(folder) as (index, _):
        await index.write("ann", rows)
        found = await answers(index)
    assert segment_files(folder)
    return found


@pytest.fixture
def rows_loaded(monkeypatch):
    """The ids of the rows that went into any tail."""
    loaded, put = [], Tail.put
    monkeypatch.setattr(Tail, "put", lambda tail, rows: loaded.extend(row[0] for row in rows) or put(tail, rows))
    return loaded


@pytest.mark.parametrize("merge_ratio", [0.4, 4])
async def test_generated_reads_are_answered_as_without_files(tmp_path, monkeypatch, merge_ratio):
    use_small_segments(monkeypatch, tail_rows=15, piece_rows=40)
    monkeypatch.setattr(building, "MERGE_RATIO", merge_ratio)
    monkeypatch.setattr(scan, "EXACT_UP_TO", 20)
    monkeypatch.setattr(signs, "MIN_KEPT", 1)
    chance, most_files = Chance(merge_ratio), 0
    async with (
        opened_index(tmp_path / "a") as (writer, _),
        opened_index(tmp_path / "a") as (reader, _),
        without_files(tmp_path / "b") as reference,
    ):
        for size in (ROWS, 5, 30, 3, 60, 8):
            rows = [*(chance.memory() for _ in range(size)), *(chance.relationship() for _ in range(size // 2))]
            read = {id_of(chance.randrange(ROWS)): [format_time(chance.choice(MOMENTS))] for _ in range(3)}
            removed = [RowRemoval(MEMORY, id_of(chance.randrange(ROWS))) for _ in range(size % 2 * 4)]
            for index in (writer, reference):
                await index.write("ann", [*rows, *removed])
                await index.record_access("ann", read)
            if size == 3:
                await writer.compact()
            for _ in range(50):
                method, arguments = chance.read()
                wanted, got = [plain(method, await getattr(each, method)(**arguments)) for each in (reference, reader)]
                assert got == wanted, (method, arguments)
            most_files = max(most_files, len(segment_files(tmp_path / "a")))
    assert most_files >= (3 if merge_ratio < 1 else 2)
    assert not segment_files(tmp_path / "b")


async def test_a_start_loads_only_the_tail_and_so_does_a_removal(tmp_path, rows_loaded):
    await filled(tmp_path, notes())
    rows_loaded.clear()
    async with opened_index(tmp_path) as (index, _), opened_index(tmp_path) as (other, _):
        await other.write("ann", [memory(99, "tea")])
        assert len(await index.keyword(owners_scope(), TEA, limit=99)) == SIZE + 1
        await other.write("ann", [RowRemoval(MEMORY, id_of(7))])
        assert len(await index.keyword(owners_scope(), TEA, limit=99)) == SIZE
        await other.compact()
        assert 7 not in numbers(await index.keyword(owners_scope(), TEA, limit=99))
    assert set(rows_loaded) == {id_of(99)}


async def test_a_fetch_by_id_loads_no_other_row_and_keeps_to_the_policy(tmp_path, rows_loaded):
    async with without_files(tmp_path) as index:
        await index.write("ann", [*notes(), relationship(50, [1, 3]), relationship(51, [1, 2])])
        assert list(await index.fetch(grantees_scope(), map(id_of, (1, 2, 77)))) == [id_of(1)]
        assert list(await index.fetch(grantees_scope(None, RELATIONSHIP), map(id_of, (50, 51)))) == [id_of(50)]
        assert await index.fetch(owners_scope(owner="bob"), [id_of(1), "\ud800"]) == {}
    assert set(rows_loaded) == set(map(id_of, (1, 2, 3, 50, 51)))


def flip_bytes(file):
    """In every column, and not in the directory."""
    data = np.fromfile(file, np.uint8)
    data[: file.read_bytes().rindex(b'{"label"') : 16] ^= 1
    data.tofile(file)


def flip_a_token(file):
    file.write_bytes(file.read_bytes().replace(b"leaftea", b"leafsea"))


DAMAGE = {
    "missing": Path.unlink,
    "empty": lambda file: file.write_bytes(b""),
    "cut short": lambda file: os.truncate(file, file.stat().st_size // 2),
    "zeros": lambda file: file.write_bytes(bytes(file.stat().st_size)),
    "flipped bytes": flip_bytes,
    "one changed token": flip_a_token,
    "another store's": lambda file: shutil.copyfile(segment_files(file.parent.with_name("other"))[0], file),
}


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_damaged_file_is_noticed_and_built_again(tmp_path, damage):
    await filled(tmp_path / "other", notes(trusts=(1.0, 0.0)))
    wanted = await filled(folder := tmp_path / "data", notes())
    async with opened_index(folder) as (running, _):
        for is_running in (False, True):
            DAMAGE[damage](file := segment_files(folder)[0])
            if not is_running:
                async with opened_index(folder) as (index, _):
                    assert await answers(index) == wanted
            assert await answers(running) == wanted
            assert not file.exists()
            assert len(segment_files(folder)) == 2


async def test_the_files_of_a_release_with_other_tokens_are_not_read(tmp_path, monkeypatch):
    with monkeypatch.context() as other_release:
        for module in (building, survey):
            other_release.setattr(module, "RECIPE", "other")
        other_release.setattr("remember.stores.columnar.postings.row_tokens", lambda *_: ["coffee"])
        await filled(tmp_path, notes())
    theirs = segment_files(tmp_path)
    async with opened_index(tmp_path) as (index, _):
        assert len(await index.keyword(owners_scope(), TEA, limit=99)) == SIZE
    assert set(theirs).isdisjoint(segment_files(tmp_path))


@pytest.mark.parametrize("by_hand", [False, True])
async def test_files_from_after_a_backup_are_not_read_once_it_is_back(tmp_path, by_hand):
    folder, backup = tmp_path / "data", tmp_path / "backup"
    await filled(folder, notes(size=20))
    back_up(folder, backup)
    await filled(folder, notes(trusts=(1.0, 1.0)))
    if by_hand:
        shutil.copyfile(backup, folder / FILE_NAME)
    else:
        restore(folder, backup)
        assert segment_files(folder) == []
    async with without_files(folder) as index:  # These get the change numbers of the rows that bob could see.
        await index.write("ann", notes(trusts=(0.0, 0.0)))
    async with opened_index(folder) as (index, _):
        assert await index.count(grantees_scope()) == 0
        assert await index.count(owners_scope()) == SIZE


def no_room(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("writing", [no_room, lambda file, *_: file.write(b"not what was written")])
async def test_on_a_disk_that_keeps_no_file_every_read_is_answered(tmp_path, monkeypatch, writing):
    wanted = await filled(tmp_path / "other", notes())
    monkeypatch.setattr(building, "write_segment", writing)
    async with opened_index(tmp_path / "data") as (index, _):
        await index.write("ann", notes())
        assert await answers(index) == wanted
    assert segment_files(tmp_path / "data") == []


def test_a_read_only_folder_is_searched_past_a_damaged_file(tmp_path, monkeypatch):
    wanted = asyncio.run(filled(tmp_path, notes()))
    flip_a_token((files := segment_files(tmp_path))[0])

    def refuse(*_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    async def search():
        async with opened_index(tmp_path) as (index, _):
            with monkeypatch.context() as read_only:
                read_only.setattr(Path, "unlink", refuse)
                read_only.setattr(builder.FileLock, "acquire", refuse)
                return await answers(index)

    assert asyncio.run(search()) == wanted
    assert segment_files(tmp_path) == files


async def test_a_large_write_leaves_its_files_behind_and_small_ones_get_them_in_the_background(tmp_path, monkeypatch):
    async with opened_index(tmp_path / "small") as (index, _):
        for each in notes():
            await index.write("ann", [each])
        await asyncio.to_thread(eventually, lambda: segment_files(tmp_path / "small"))
    monkeypatch.setattr("remember.stores.embedded.index.PART", 10)
    async with opened_index(tmp_path / "large") as (index, _):
        await index.write("ann", [replace(each, expect=Expect.ABSENT) for each in notes()])
        assert len(segment_files(tmp_path / "large")) == 2


def secret(word, number):
    fields = {"tags": [f"{word}tag"], "category": f"{word}kind", "context": {"summary": f"{word}summary"}}
    return memory(7, f"tea {word}", vector=vector_of(number), **fields)


def traces(folder):
    codes = [vectors.quantised(vector_of(number).astype(np.float32)[None])[0].tobytes() for number in (1000, 1001)]
    marks = [b"quinc", b"medlar", id_of(7).encode(), *codes]
    return {mark for file in folder.iterdir() for mark in marks if mark in file.read_bytes()}


@pytest.mark.parametrize("way", ["purge", "purge on a full disk", "purge beside a stuck builder", "erasure"])
async def test_no_file_keeps_anything_of_any_version_of_a_removed_row(tmp_path, monkeypatch, way):
    async with opened_index(tmp_path) as (index, _):
        for first, row in ((100, secret("quince", 1000)), (200, secret("medlar", 1001))):
            await index.write("ann", [row, *(memory(number, "tea") for number in range(first, first + 12))])
            await index.count(owners_scope())
        shutil.copyfile(file := segment_files(tmp_path)[0], file.with_stem(f"{file.stem}0"))  # As a kill leaves one.
        assert len(traces(tmp_path)) == 5
        if "full" in way:
            monkeypatch.setattr(building, "write_segment", no_room)
        if "stuck" in way:
            monkeypatch.setattr(builder, "BUSY_SECONDS", 0.1)
            lock = builder.FileLock(next(tmp_path.glob("index-*.lock")))
            lock.acquire()
        await (index.erase("ann") if way == "erasure" else index.write("ann", [RowRemoval(MEMORY, id_of(7))]))
        await index.compact()
        assert traces(tmp_path) == set()
        assert bool(segment_files(tmp_path)) == (way == "purge")
        assert len(await index.keyword(owners_scope(), TEA, limit=99)) == (0 if way == "erasure" else 24)
        assert bool(list(tmp_path.glob("index-*"))) == (way != "erasure")


@pytest.mark.parametrize("step", ["new_name", "write_segment"])
async def test_a_build_that_read_a_row_before_its_purge_leaves_nothing_of_it(tmp_path, monkeypatch, step):
    reached, go_on, original = threading.Event(), threading.Event(), getattr(building, step)
    monkeypatch.setattr(building, step, lambda *given: (reached.set(), go_on.wait(), original(*given))[2])
    monkeypatch.setattr(builder, "BUSY_SECONDS", 0.1)
    written, publish = [], building.Build._publish
    monkeypatch.setattr(building.Build, "_publish", lambda *given: written.extend(traces(tmp_path)) or publish(*given))
    async with opened_index(tmp_path) as (index, _), without_files(tmp_path) as other:
        try:
            await index.write("ann", [*notes(size=15), secret("quince", 1000)])
            await asyncio.to_thread(reached.wait)
            await other.write("ann", [RowRemoval(MEMORY, id_of(7))])
            await other.compact()
        finally:
            go_on.set()
        await asyncio.to_thread(index.builder.build, "ann")
        assert (written, traces(tmp_path), len(segment_files(tmp_path))) == ([], set(), 1)


@pytest.mark.parametrize("where", [None, Condition(JsonPath("structured_content", ("a",)), Operator.IS_NULL, True)])
async def test_a_read_starts_again_if_a_row_changes_before_it_is_fetched(tmp_path, monkeypatch, where):
    await filled(tmp_path, notes())
    fetch, loop, writes = (
        survey._fetch,
        asyncio.get_running_loop(),
        [memory(1, "secret", trust=0.0), memory(50, trust=1)],
    )

    def fetch_after_a_write(*given):
        if writes and threading.current_thread() is not threading.main_thread():
            asyncio.run_coroutine_threadsafe(other.write("ann", [writes.pop(), writes.pop()]), loop).result()
        return fetch(*given)

    monkeypatch.setattr(survey, "_fetch", fetch_after_a_write)
    async with opened_index(tmp_path) as (index, _), opened_index(tmp_path) as (other, _):
        assert numbers(await index.select(grantees_scope(where), limit=99)) == [*range(3, SIZE, 2), 50]


async def test_only_its_owner_can_read_a_segment(tmp_path):
    await filled(tmp_path, notes())
    assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()} == {0o600}


async def test_a_search_too_long_for_the_loop_scans_nothing_there(tmp_path, monkeypatch):
    threads, compare = set(), scan._compare
    monkeypatch.setattr(scan, "_compare", lambda *given: threads.add(threading.current_thread()) or compare(*given))
    monkeypatch.setattr(scan, "MAX_BYTES_ON_LOOP", 5 * scan.BYTES_A_HIT)
    await filled(tmp_path, notes())
    async with opened_index(tmp_path) as (index, _):
        await answers(index)
        threads.clear()
        assert numbers(await index.nearest(owners_scope(), vector_of(3).astype(np.float32), limit=5))[0] == 3
    assert threads and threading.current_thread() not in threads


@pytest.mark.parametrize(
    ("pattern", "wanted"), [("*aa*", [2]), ("*ba*", [2, 3]), ("*é?", [4]), ("*zz*", []), ("?", [5])]
)
async def test_a_pattern_matches_within_the_words_of_a_file_and_not_across_them(tmp_path, pattern, wanted):
    words = ["aca", "acaab ba", "bab", "béb", "z", *["zy"] * 15]
    await filled(tmp_path, [memory(number, word, vector=vector_of(number)) for number, word in enumerate(words, 1)])
    async with opened_index(tmp_path) as (index, _):
        found = await index.select(owners_scope(Condition("content", Operator.LIKE, pattern)), limit=99)
    assert numbers(found) == wanted


async def test_long_rows_among_short_ones_are_built_with_rests_and_answer_alike(tmp_path, monkeypatch):
    rests = []
    monkeypatch.setattr(building, "time", SimpleNamespace(thread_time=lambda: 0, sleep=rests.append))
    long = [memory(n, "tea leaf " * 8000, trust=1.0, vector=vector_of(n), position=n + 1) for n in (50, 51, 52)]
    found = await filled(tmp_path, [*long[:2], *notes(), long[2], *notes(size=70)[60:]])
    async with without_files(tmp_path) as index:
        assert await answers(index) == found
    assert len(rests) == len(long)
