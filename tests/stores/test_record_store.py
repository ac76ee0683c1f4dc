"""The `RecordStore` contract, on both engines."""

import asyncio
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from remember.stores.records import Expect, RecordWrite, WriteConflict
from support import racer
from support.firestore import new_project

NOTES = ("users", "ann", "notes")
NOTE = (*NOTES, "one")
LONG = "x" * 3000
ODD_IDS = [
    *["", " ", ".", "..", "/", "a/b", "a%2Fb", "a//b", "__x__", "__id7__", "____", "~", "~a", "%", "_", "a\0b", "a\n"],
    *[
        "a",
        "A",
        "ab",
        "a b",
        "a.b",
        "a\\b",
        "a'b",
        "é",
        "e\u0301",
        "日本",
        "\uffff",
        "😀",
        "\U0010ffff",
        "a\U0010ffffz",
    ],
    *[LONG, f"{LONG}a", f"{LONG}b", f"{LONG}c", f"{LONG}d", "😀" * 128],
]


@pytest.fixture(params=["sqlite", "firestore"])
def place(request, tmp_path):
    if request.param == "sqlite":
        return "sqlite", str(tmp_path)
    request.getfixturevalue("firestore")
    return "firestore", new_project()


@pytest.fixture
async def records(place):
    store = racer.open_records(*place)
    yield store
    await store.close()


async def fill(records, paths):
    await records.commit([RecordWrite(path, {"at": list(path)}) for path in paths])


async def ids(records, collection=NOTES, **options):
    return [record.id for record in await records.children(collection, **options)]


async def walked(records, under=()):
    return sorted([record.path async for record in records.walk(under)])


def large(size, seed=0):
    return {"text": random.Random(seed).randbytes(size // 2).hex()}


async def test_an_empty_store_reads_as_empty(records):
    await records.check()
    await records.commit([])
    await records.put(NOTE, None)
    await records.delete_tree(NOTE)
    assert await records.get_many([]) == []
    assert await records.get(NOTE) is None
    assert await records.children(NOTES) == []
    assert await records.find("notes", "due_at", "<=", 1) == []


async def test_a_write_replaces_the_record_whole(records):
    await records.put(NOTE, {"a": 1, "b": 2})
    await records.put(NOTE, {"b": 3})
    record = await records.get(NOTE)
    assert (record.path, record.data) == (NOTE, {"b": 3})
    await records.put(NOTE, {})
    assert (await records.get(NOTE)).data == {}


async def test_many_are_read_in_the_order_asked(records):
    await fill(records, [(*NOTES, "a"), (*NOTES, "b")])
    found = await records.get_many([(*NOTES, name) for name in "bxab"])
    assert [record and record.id for record in found] == ["b", None, "a", "b"]


@pytest.mark.parametrize(
    "data",
    [
        {"nested": [[1, [2.5, None]], [], [{"a": [[]]}]], "deep": json.loads("[" * 40 + "]" * 40)},
        {"": 1, "a.b": 2, "__name__": 3, "`": 4, "_json": 5, "_path": 6, "_parts": 7, "k" * 2000: {"__x__": {"": 8}}},
        {"int": 1, "float": 1.0, "true": True, "big": 2**64 - 1, "small": -(2**63), "tiny": 5e-324, "null": None},
        {"text": '\0\n"\\😀\uffff', "time": "2025-03-01T10:00:00Z"},
        {f"key{number}": number for number in range(45_000)},
        {"old": "\x01" * 256 * 1024, "new": "\x02" * 256 * 1024},
        {"text": "😀" * 600_000},
        large(12_000_000),
    ],
    ids=["nesting", "keys", "numbers", "text", "many keys", "escapes", "wide characters", "12 MB"],
)
async def test_any_json_survives(records, data):
    await records.put(NOTE, data)
    reads = [await records.get(NOTE), *await records.children(NOTES), *[each async for each in records.walk()]]
    assert [json.dumps(record.data) == json.dumps(data) for record in reads] == [True] * 3


async def test_any_text_is_an_id_of_its_own(records):
    paths = [("users", name, "notes", name) for name in ODD_IDS]
    await fill(records, paths)
    assert [tuple(record.data["at"]) for record in await records.get_many(paths)] == paths
    assert await walked(records) == sorted(paths)
    for name in ODD_IDS:
        assert await ids(records, ("users", name, "notes")) == [name]
        assert await walked(records, ("users", name)) == [("users", name, "notes", name)]


async def test_children_keep_order_prefix_cursor_and_limit(records):
    await fill(records, [(*NOTES, name) for name in ODD_IDS] + [(*NOTE, "notes", "a"), ("users", "bo", "notes", "a")])
    assert await ids(records) == sorted(ODD_IDS, key=str.encode)
    chance = random.Random(1)
    for _ in range(80):
        prefix = chance.choice(["", "", "", "a", "_", "%", "x", "😀", LONG, chance.choice(ODD_IDS)])
        after = chance.choice([None, "b", f"{LONG}b", chance.choice(ODD_IDS)])
        descending, limit = chance.choice([False, True]), chance.choice([None, 0, 1, 2, 7])
        expected = [
            name
            for name in sorted(ODD_IDS, key=str.encode, reverse=descending)
            if name.startswith(prefix) and (after is None or (name < after if descending else name > after))
        ]
        assert await ids(records, prefix=prefix, after=after, descending=descending, limit=limit) == expected[:limit]


async def test_more_records_than_a_page(records):
    names = [f"{number:04}" for number in range(1100)]
    await records.commit([RecordWrite((*NOTES, name), {"user_id": "new"}, Expect.ABSENT) for name in names])
    assert await ids(records, descending=True) == names[::-1]
    assert await ids(records, limit=700) == names[:700]
    assert len({record.id for record in await records.find("notes", "user_id", "==", "new")}) == 1100
    assert len(await walked(records)) == 1100
    await records.delete_tree(("users", "ann"))
    assert await walked(records) == []


async def test_find_reads_every_collection_of_a_name_in_order(records):
    stored = {
        ("users", "ann", "jobs", "a"): {"due_at": "2025-03", "until": 2},
        ("users", "bo", "jobs", "b"): {"due_at": "2025-01", "until": 2.5},
        ("jobs", "c"): {"due_at": "2025-02", "until": -1},
        ("jobs", "d"): {"due_at": None},
        ("jobs", "e"): {"due_at": f"{LONG}b"},
        ("jobs", "f"): {"due_at": f"{LONG}a"},
        ("other", "g"): {"due_at": "2025-01", "until": 0},
    }
    await records.commit([RecordWrite(path, data) for path, data in stored.items()])

    async def found(*query):
        return "".join(record.id for record in await records.find("jobs", *query))

    assert await found("due_at", "<=", "2025-03") == "bca"
    assert await found("due_at", "<=", "2025-03", 2) == "bc"
    assert await found("due_at", "==", "2025-01") == "b"
    assert await found("due_at", "==", f"{LONG}a", 1) == "f"
    assert await found("due_at", "<=", "z", 4) == "bcaf"
    assert await found("until", "<=", 2.5) == "cab"
    assert await found("until", "==", 2.0) == "a"


async def test_a_revision_never_comes_back(records):
    revisions = []
    for data in [{"a": 1}, {"a": 1}, None, {"a": 1}]:
        await records.put(NOTE, data)
        revisions += [(await records.get(NOTE)).revision] if data else []
    assert len(set(revisions)) == 3
    assert (await records.children(NOTES))[0].revision == revisions[-1]


@pytest.mark.parametrize("data", [{"a": 3}, None], ids=["write", "delete"])
@pytest.mark.parametrize("fault", ["exists", "changed", "deleted", "written again"])
async def test_one_failed_expectation_stops_the_whole_commit(records, fault, data):
    await records.put(NOTE, {"a": 1})
    expect = Expect.ABSENT if fault == "exists" else (await records.get(NOTE)).revision
    for step in {"exists": [], "changed": [{"a": 2}], "deleted": [None], "written again": [None, {"a": 1}]}[fault]:
        await records.put(NOTE, step)
    before = await records.children(NOTES)
    with pytest.raises(WriteConflict):
        await records.commit([RecordWrite((*NOTES, "other"), {}), RecordWrite(NOTE, data, expect)])
    assert await records.children(NOTES) == before


async def test_met_expectations_let_a_commit_through(records):
    await records.put(NOTE, None, Expect.ABSENT)
    await records.put(NOTE, {"a": 1}, Expect.ABSENT)
    await records.put(NOTE, {"a": 2}, (await records.get(NOTE)).revision)
    await records.put(NOTE, None, (await records.get(NOTE)).revision)
    assert await records.get(NOTE) is None


async def test_a_commit_of_many_megabytes_is_still_all_or_nothing(records):
    writes = [RecordWrite((*NOTES, f"{number:02}"), large(200_000, number)) for number in range(60)]
    await records.put(("users", "ann"), {})
    with pytest.raises(WriteConflict):
        await records.commit([*writes, RecordWrite(("users", "ann"), {}, Expect.ABSENT)])
    assert await ids(records) == []
    await records.commit(writes)
    assert [record.data for record in await records.children(NOTES)] == [write.data for write in writes]


async def test_a_large_record_is_read_whole_while_it_is_replaced(records):
    versions = [large(1_200_000, seed) for seed in range(6)]
    await records.put(NOTE, versions[0])

    async def replace():
        for version in versions[1:]:
            await records.put(NOTE, version)

    writer = asyncio.create_task(replace())
    while not writer.done():
        assert versions.count((await records.get(NOTE)).data) == 1
        await asyncio.sleep(0)
    await writer


async def test_a_tree_ends_where_its_path_does(records):
    inside = [("users", "ann"), NOTE, (*NOTE, "deeper", "x"), ("users", "ann", "notes2", "y")]
    outside = [("users", "an"), ("users", "anna"), ("users", "ann/notes", "one", "z"), ("user_preferences", "ann")]
    await fill(records, inside + outside)
    assert await walked(records, ("users", "ann")) == sorted(inside)
    assert await walked(records, NOTES) == [NOTE, (*NOTE, "deeper", "x")]
    assert await walked(records, ("user_preferences",)) == [("user_preferences", "ann")]
    await records.put(("users", "ann"), None)
    assert await records.get(NOTE)
    await records.delete_tree(("users", "ann"))
    assert await walked(records) == sorted(outside)


def race(place, job, count):
    # Run as a module, so that the files beside it do not shadow the libraries of the same name.
    command = [sys.executable, "-m", "support.racer", *place, job, str(count)]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[1]}
    with subprocess.Popen(command, **options) as first, subprocess.Popen(command, **options) as second:
        assert [each.stdout.readline() for each in (first, second)] == ["ready\n"] * 2
        for each in (first, second):
            each.stdin.close()
        return [won for each in (first, second) for won in json.load(each.stdout)]


async def test_two_processes_consume_each_token_exactly_once(records, place):
    tokens = [racer.token_path(number) for number in range(40)]
    await fill(records, tokens)
    assert sorted(race(place, "consume", 40)) == sorted(path[-1] for path in tokens)
    assert await walked(records) == []


async def test_fifty_writers_in_two_processes_lose_no_update(records, place):
    await records.put(racer.COUNTER, {"count": 0})
    assert sorted(race(place, "increment", 25)) == list(range(1, 51))
    assert (await records.get(racer.COUNTER)).data == {"count": 50}
