"""An idle server, and an idle subscription, make no reads that Firestore would bill."""

import asyncio
from datetime import timedelta

import httpx
import orjson
import pytest
from google.api_core.exceptions import ResourceExhausted
from google.cloud.firestore_v1.services.firestore import FirestoreAsyncClient
from websockets.asyncio.client import connect

from remember.model.errors import Unavailable
from remember.model.times import format_time
from remember.resolvers.jobs import scheduler
from remember.server.doctor import FAILED, examine
from remember.server.routes.graphql_socket import PROTOCOL
from remember.server.wiring import open_services
from remember.stores.firestore import listeners, open_firestore
from remember.stores.firestore.connection import Connection
from remember.stores.journal.journal import Journal
from support.firestore import new_project
from support.relay import relaying
from support.world import World, settings_for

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


async def assert_comes_to_rest(reads):
    """Each loop takes a dozen turns or more in that time."""
    async with asyncio.timeout(20):
        while True:
            before = len(reads)
            await asyncio.sleep(0.6)
            if len(reads) == before:
                return


async def test_an_idle_server_with_subscriptions_reads_nothing_and_misses_nothing(reads, tmp_path, monkeypatch):
    async def keep_checking(url):
        async with httpx.AsyncClient(trust_env=False) as http:
            while True:
                (await http.get(f"{url}/v1/.well-known/ready")).raise_for_status()
                await asyncio.sleep(0.05)

    async def next_event():
        [event] = orjson.loads(await asyncio.wait_for(socket.recv(), 20))["payload"]["data"].values()
        return event

    keep_recovering = Journal._keep_recovering
    monkeypatch.setattr(Journal, "_keep_recovering", lambda journal, _: keep_recovering(journal, 0.05))
    for name in ("TICK_SECONDS", "SWEEP_SECONDS"):
        monkeypatch.setattr(scheduler, name, 0.05)
    monkeypatch.setattr("remember.gql.subscriptions.POLL_SECONDS", 0.05)
    monkeypatch.setattr("remember.server.routes.graphql_socket.RECHECK_SECONDS", 0.05)
    async with open_services(settings := settings_for(tmp_path, firestore_project=new_project())) as services:
        ann, bob = (world := World(services, settings)).user("ann"), world.user("bob")
        await ann.share("bob", 0.5)
        await bob.prefer("notifications.memory_reminders", True)
        await bob.remember("Dentist", remind_at=format_time(world.clock() + timedelta(days=1)))
        headers = {"Authorization": f"Bearer {await bob.key()}"}
        async with (
            world.serving() as url,
            connect(f"ws{url[4:]}/graphql", subprotocols=[PROTOCOL], additional_headers=headers, proxy=None) as socket,
        ):
            await socket.send('{"type": "connection_init"}')
            await socket.recv()
            for query in ('memoryChanged(tenant: "ann") { kind }', "notificationAdded { message }"):
                payload = {"query": f"subscription {{ {query} }}"}
                await socket.send(orjson.dumps({"type": "subscribe", "id": query, "payload": payload}).decode())
            checking = asyncio.create_task(keep_checking(url))
            await assert_comes_to_rest(reads)
            await ann.remember("Shared", trust=1)
            assert await next_event() == {"kind": "created"}
            world.clock.advance(days=2)
            assert "Dentist" in (await next_event())["message"]
            await assert_comes_to_rest(reads)
            assert checking.cancel()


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
    for method in ("get_document", "batch_get_documents"):
        monkeypatch.setattr(FirestoreAsyncClient, method, refuse)
    with pytest.raises(Unavailable, match="quota"):
        await records.get(NOTE)
    assert len(calls) == 1
    await records.close()
    findings = {each.subject: each async for each in examine(settings_for(tmp_path, firestore_project=new_project()))}
    assert (findings["Firestore"].verdict, "quota" in findings["Firestore"].words) == (FAILED, True)
