"""What is particular to Firestore: the layout that others see, and outages."""

import asyncio
import json

import pytest
from google.api_core.exceptions import FailedPrecondition, NotFound, ServiceUnavailable
from google.auth.credentials import AnonymousCredentials
from google.cloud.firestore import DELETE_FIELD, Client
from google.cloud.firestore_v1.services.firestore import FirestoreAsyncClient
from structlog.testing import capture_logs

from remember.model.errors import Unavailable
from remember.stores.firestore import open_firestore
from remember.stores.records import Expect, RecordWrite, WriteConflict
from support.firestore import new_project, running_firestore

NOTE = ("users", "ann", "notes", "one")
LARGE = {"text": "x" * 1_500_000}


@pytest.fixture
def client(firestore):
    return Client(project=new_project(), credentials=AnonymousCredentials())


@pytest.fixture
async def records(client):
    store = open_firestore(client.project, deadline=30)
    yield store
    await store.close()


def parts(client):
    return len(list(client.collection_group("_parts").select([]).stream()))


@pytest.mark.parametrize(
    "path", ["user_preferences/ann@example.com", "user_permissions/ann/allowed_accessors/bo", "users/Zoë/requests/7"]
)
async def test_ordinary_ids_stay_readable(records, client, path):
    await records.put(tuple(path.split("/")), {"trust_level": 0.5, "expires_at": "2030"})
    stored = client.document(path).get().to_dict()
    assert stored.keys() == {"_path", "_json", "_key", "_write", "_expires_at", "_shard"}
    assert json.loads(stored["_json"])["trust_level"] == 0.5


async def test_rising_times_are_spread_over_shards_and_found_in_order_beside_unsharded_ones(records, client):
    times = {f"user {number}": f"20{number:02}" for number in range(60)}
    await records.commit([RecordWrite(("users", user, "notes", "one"), {"due_at": at}) for user, at in times.items()])
    assert len({each.get("_shard") for each in client.collection_group("notes").stream()}) > 20
    for user in list(times)[::3]:  # as release 0.1.0 wrote them
        change = {"due_at": times[user], "_due_at": DELETE_FIELD, "_shard": DELETE_FIELD}
        client.document(f"users/{user}/notes/one").update(change)
    for limit, count in ((None, 41), (5, 5)):
        assert [each.path[1] for each in await records.find("notes", "due_at", "<=", "2040", limit)] == [*times][:count]
    with records.polling():
        assert [each.path[1] for each in await records.find("notes", "due_at", "<=", "2000")] == ["user 0"]


async def test_parts_go_with_their_record(records, client):
    await records.put(NOTE, LARGE)
    await records.put(NOTE, LARGE)
    await records.put(NOTE, LARGE, (await records.get(NOTE)).revision)
    with pytest.raises(WriteConflict):
        await records.put(NOTE, LARGE, Expect.ABSENT)
    assert parts(client) == 2
    for removal in (records.put(NOTE, {}), records.put(NOTE, None), records.delete_tree(NOTE[:2])):
        await records.put(NOTE, LARGE)
        await removal
        assert parts(client) == 0


async def test_another_applications_documents_are_left_alone(records, client):
    client.document("users/ann").set({"name": "Ann"})
    for call in (records.get(NOTE[:2]), records.put(NOTE[:2], {})):
        with pytest.raises(Unavailable, match="another application"):
            await call
    assert [record async for record in records.walk()] == []
    await records.delete_tree(NOTE[:2])
    assert client.document("users/ann").get().to_dict() == {"name": "Ann"}


@pytest.mark.parametrize("fate", ["applied", "lost", "applied and replaced"])
async def test_a_commit_that_breaks_off_is_made_once(records, monkeypatch, fate):
    commit = FirestoreAsyncClient.commit

    async def broken(*arguments, **options):
        monkeypatch.setattr(FirestoreAsyncClient, "commit", commit)
        if fate != "lost":
            await commit(*arguments, **options)
        if fate == "applied and replaced":
            await records.put(NOTE, {"count": 7})
        raise ServiceUnavailable("connection reset")

    await records.put(NOTE, {"count": 0})
    monkeypatch.setattr(FirestoreAsyncClient, "commit", broken)
    counting = records.update(NOTE, lambda data: {"count": data["count"] + 1})
    if fate == "applied and replaced":
        with pytest.raises(Unavailable):
            await counting
    else:
        await counting
    assert (await records.get(NOTE)).data == {"count": 7 if fate == "applied and replaced" else 1}


async def test_queries_that_production_refuses(records, monkeypatch):
    """The emulator takes both."""
    run_query = FirestoreAsyncClient.run_query

    def strict(client, request, **options):
        query = request.structured_query
        test = query.where.field_filter
        assert test.op.name != "EQUAL" or test.field not in [each.field for each in query.order_by]
        if query.from_[0].collection_id == "unindexed":
            raise FailedPrecondition("The query requires an index.")
        return run_query(client, request, **options)

    monkeypatch.setattr(FirestoreAsyncClient, "run_query", strict)
    await records.put(NOTE, {"user_id": "ann"})
    assert len(await records.find("notes", "user_id", "==", "ann")) == 1
    with capture_logs() as logs, pytest.raises(Unavailable):
        await records.find("unindexed", "user_id", "==", "ann")
    assert "firestore.indexes.json" in logs[0]["fix"]


async def test_a_missing_database_is_no_missing_record(records, monkeypatch):
    async def refuse(*_, **__):
        raise NotFound("The database (default) does not exist for this project.")

    await records.put(NOTE, {"a": 1})
    monkeypatch.setattr(FirestoreAsyncClient, "get_document", refuse)
    assert (await records.get(NOTE)).data == {"a": 1}
    monkeypatch.setattr(FirestoreAsyncClient, "batch_get_documents", refuse)
    with capture_logs() as logs, pytest.raises(Unavailable):
        await records.get(NOTE)
    assert "(default) database" in logs[0]["fix"]


def test_missing_credentials_name_the_fix(monkeypatch, tmp_path):
    monkeypatch.delenv("FIRESTORE_EMULATOR_HOST", raising=False)
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "missing.json"))
    with pytest.raises(Unavailable, match="GOOGLE_APPLICATION_CREDENTIALS"):
        open_firestore("any", deadline=1)


async def assert_unavailable(records):
    calls = [
        records.check(),
        records.get(NOTE),
        records.put(("system", "late"), {}, Expect.ABSENT),
        records.children(NOTE[:3]),
        records.find("notes", "due_at", "<=", 1),
        anext(records.walk()),
        records.delete_tree(("users", "bo")),
    ]
    outcomes = await asyncio.wait_for(asyncio.gather(*calls, return_exceptions=True), timeout=5)
    assert [type(outcome) for outcome in outcomes] == [Unavailable] * len(calls)


async def recovered(records):
    for _ in range(30):
        try:
            return await records.check()
        except Unavailable:
            continue
    pytest.fail("The store did not recover.")


async def test_slow_or_down_is_unavailable_until_it_is_back():
    with running_firestore() as emulator:
        records = open_firestore(new_project(), deadline=1)
        patient = open_firestore(new_project(), deadline=30)
        await patient.put(NOTE, {"a": 1})
        await recovered(records)

        with emulator.paused():
            await assert_unavailable(records)
        await recovered(records)

        emulator.stop()
        await assert_unavailable(records)
        emulator.start()
        await recovered(records)
        await patient.put(NOTE, {"a": 2}, Expect.ABSENT)
        assert (await patient.get(NOTE)).data == {"a": 2}
        await records.close()
        await patient.close()
