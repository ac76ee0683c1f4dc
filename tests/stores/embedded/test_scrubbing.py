"""Removed text leaves the SQLite file, and nothing else changes, whatever others do meanwhile."""

import asyncio
import random
import re
import threading
from contextlib import closing

import pytest

from remember.model.errors import Unavailable
from remember.stores.embedded import Database, SqliteRecords, scrubbing
from remember.stores.embedded import database as database_module
from remember.stores.records import RecordWrite

NOTES = ("users", "ann", "notes")


class Notes:
    """Records of every size that come and go, so that SQLite moves them between pages."""

    def __init__(self, folder, database):
        self.folder, self.database, self.records = folder, database, SqliteRecords(database)
        self.chance, self.live, self.made = random.Random(1), {}, 0

    async def churn(self, new, removed):
        writes = dict.fromkeys(self.chance.sample(sorted(self.live), min(removed, len(self.live))))
        for _ in range(new):
            self.made += 1
            text = f"<{self.made:06}>" * self.chance.choice([1, 5, 20, 60, 200, 900])
            writes[str(self.chance.randrange(3000))] = {"text": text}
        await self.records.commit([RecordWrite((*NOTES, id), data) for id, data in writes.items()])
        self.live = {id: data for id, data in (self.live | writes).items() if data}

    def marks(self):
        return {data["text"][:8].encode() for data in self.live.values()}

    def marks_in_files(self):
        return {mark for file in self.folder.iterdir() for mark in re.findall(rb"<\d{6}>", file.read_bytes())}

    async def require_intact(self):
        assert self.database.query("PRAGMA integrity_check") == [("ok",)]
        assert {each.id: each.data for each in await self.records.children(NOTES)} == self.live


@pytest.fixture
async def notes(tmp_path):
    with closing(Database(tmp_path)) as database:
        made = Notes(tmp_path, database)
        for _ in range(12):
            await made.churn(300, 200)
        await made.churn(0, len(made.live) * 2 // 3)
        await database.empty_log()
        assert made.marks_in_files() - made.marks(), "SQLite has left copies behind"
        yield made


@pytest.mark.parametrize("in_place", [True, False])
async def test_no_copy_is_left_and_none_comes_back_from_a_cache(notes, monkeypatch, in_place):
    monkeypatch.setattr(database_module, "can_scrub", lambda *_: in_place)
    gone = notes.marks_in_files() - notes.marks()
    await notes.database.compact()
    assert notes.marks_in_files() == notes.marks()
    await notes.require_intact()
    await notes.records.commit([RecordWrite((*NOTES, id), data) for id, data in notes.live.items()][::2])
    assert not notes.marks_in_files() & gone


async def test_others_write_while_the_file_is_cleared(notes, monkeypatch):
    gone, clear, loop = notes.marks_in_files() - notes.marks(), scrubbing._clear, asyncio.get_running_loop()
    monkeypatch.setattr(scrubbing, "PAGES_A_READ", 40)
    writes = []

    def after_a_write(descriptor, page_size, first, count):
        if count > 1:
            writes.append(asyncio.run_coroutine_threadsafe(notes.churn(30, 30), loop).result(timeout=20))
        clear(descriptor, page_size, first, count)

    monkeypatch.setattr(scrubbing, "_clear", after_a_write)
    await notes.database.compact()
    assert len(writes) > 5
    assert not notes.marks_in_files() & gone
    await notes.require_intact()


async def test_a_long_read_delays_it_and_no_writer(notes, monkeypatch):
    monkeypatch.setattr(database_module, "BUSY_SECONDS", 0.3)
    reading, done = threading.Event(), threading.Event()

    def read():
        with notes.database.snapshot() as connection:
            connection.execute("SELECT count(*) FROM records").fetchall()
            reading.set()
            done.wait()

    reader = asyncio.create_task(asyncio.to_thread(read))
    try:
        await asyncio.to_thread(reading.wait)
        await notes.churn(5, 5)
        compacting = asyncio.create_task(notes.database.compact())
        await notes.churn(5, 5)
        with pytest.raises(Unavailable, match="still reading"):
            await compacting
    finally:
        done.set()
        await reader
    await notes.database.compact()
    assert notes.marks_in_files() == notes.marks()
