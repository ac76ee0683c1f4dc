"""An idle server, and an idle subscription, make no reads that Firestore would bill."""

import asyncio

import pytest
from google.api_core.exceptions import ResourceExhausted
from google.cloud.firestore_v1.services.firestore import FirestoreAsyncClient

from remember.model.errors import Unavailable
from remember.server.doctor import FAILED, examine
from remember.stores.firestore import listeners, open_firestore
from remember.stores.firestore.connection import Connection
from support.firestore import new_project
from support.relay import relaying
from support.world import settings_for

NOTE = ("users", "ann", "notes", "one")


@pytest.fixture
def reads(firestore, monkeypatch):
    """Has an item for each get and query that is sent to the emulator."""
    made, read = [], Connection._read

    def counted(connection, method, request):
        made.append(request)
        return read(connection, method, request)

    monkeypatch.setattr(Connection, "_read", counted)
    return made


async def polled(records, ask, expected):
    async with asyncio.timeout(20):
        while True:
            with records.polling():
                if await ask() == expected:
                    return
            await asyncio.sleep(0.01)


async def assert_comes_to_rest(reads, seconds=0.3):
    async with asyncio.timeout(20):
        while True:
            before = len(reads)
            await asyncio.sleep(seconds)
            if len(reads) == before:
                return


async def test_a_poll_sees_every_change_and_reads_only_then(reads):
    async def ask():
        found = [await mine.get(NOTE)], await mine.children(NOTE[:3]), await mine.find("notes", "due_at", "<=", "2030")
        return [[each.data["due_at"] for each in records if each] for records in found]

    mine, other = open_firestore(project := new_project(), 30), open_firestore(project, 30)
    for due_at, is_due in ((None, False), ("2031", False), ("2029", True), ("2032", False), (None, False)):
        await other.put(NOTE, due_at and {"due_at": due_at})
        there = [due_at] if due_at else []
        await polled(mine, ask, [there, there, there if is_due else []])
    await asyncio.sleep(0.3)
    await polled(mine, ask, [[], [], []])
    reads.clear()
    for _ in range(20):
        await polled(mine, ask, [[], [], []])
    assert reads == []

    with mine.polling():
        outliving = asyncio.create_task(mine.get(NOTE))
    await outliving
    assert len(reads) == 1, "what a poll leaves running reads for itself"
    await asyncio.gather(mine.close(), other.close())


async def test_a_poll_misses_nothing_while_its_stream_is_broken(reads, firestore, monkeypatch):
    async def ask():
        return (record := await mine.get(NOTE)) and record.data

    async def costs_nothing():
        before = len(reads)
        return await ask() == {"a": 1} and len(reads) == before

    other = open_firestore(project := new_project(), 30)
    with relaying(firestore.port, delay=0) as relay:
        monkeypatch.setenv("FIRESTORE_EMULATOR_HOST", f"127.0.0.1:{relay.port}")
        mine = open_firestore(project, 30)
        await polled(mine, ask, None)
        relay.stop()
        await other.put(NOTE, {"a": 1})
        relay.start()
        await polled(mine, costs_nothing, True)

        monkeypatch.setattr(listeners, "UNUSED_SECONDS", 0)
        await polled(mine, lambda: mine.children(("others",)), [])
        assert len(mine._listeners._by_id) <= 1, "a listener that nobody asks is removed"
        await asyncio.gather(mine.close(), other.close())


async def test_a_spent_quota_is_named_at_once(firestore, tmp_path, monkeypatch):
    def refuse(*_, **__):
        calls.append(None)
        raise ResourceExhausted("Quota exceeded.")

    calls, records = [], open_firestore(new_project(), 30)
    monkeypatch.setattr(FirestoreAsyncClient, "batch_get_documents", refuse)
    with pytest.raises(Unavailable, match="quota"):
        await records.get(NOTE)
    assert len(calls) == 1
    await records.close()
    findings = {each.subject: each async for each in examine(settings_for(tmp_path, firestore_project=new_project()))}
    assert (findings["Firestore"].verdict, "quota" in findings["Firestore"].words) == (FAILED, True)
