"""The `MemoryIndex` contract, on both engines, and on the embedded one with its records elsewhere."""

import asyncio
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from remember.model.built_in import RELATIONSHIP
from remember.model.filters import And, Condition, GeoRange, Not, Operator, Or, is_null
from remember.model.query import DeletedFilter, Hybrid, Keyword, Match, Near, Sort
from remember.stores.records import Expect, RecordWrite, WriteConflict
from support.firestore import new_project
from support.indexes import (
    EARLIER,
    all_rows,
    grantees_scope,
    id_of,
    memory,
    numbers,
    opened_index,
    owners_scope,
    relationship,
)
from support.racer import open_records
from support.trials import sized

NOTE = ("users", "ann", "notes", "one")
EAST = np.array([1, 0], np.float32)
ALL_TEXT = {"content": 1.0, "title": 1.0, "summary": 1.0}


def at(latitude, longitude):
    return {"gps": {"latitude": latitude, "longitude": longitude}}


def search_for(*terms, boosts=ALL_TEXT, **more):
    return Keyword(dict.fromkeys(terms, 1.0), boosts, **more)


async def selected(index, where=None, limit=10_000, **more):
    return numbers(await index.select(owners_scope(where), limit=limit, **more))


async def test_a_user_without_rows_reads_as_empty(index):
    await index.check()
    for scope in (owners_scope(), grantees_scope(), grantees_scope(collection=RELATIONSHIP)):
        assert await index.select(scope, limit=5) == []
        assert await index.nearest(scope, np.ones(384, np.float32), limit=5) == []
        assert await index.keyword(scope, search_for("tea", boosts={"terms": 1.0}), limit=5) == []
        assert await index.aggregate(scope, statistics={}, group_by="type") == []
        assert await index.count(scope) == 0
    assert await index.keyword(owners_scope(), search_for("tea"), limit=5) == []
    await index.record_access("ann", {id_of(1): [EARLIER]})
    await index.erase("ann")
    assert await index.tenants() == []


async def test_a_row_comes_back_as_it_was_written(index):
    odd = {"text": '<"\\\0\u2028😀', "large": 2**63 - 1, "none": None, "list": [[], {}]}
    first = memory(1, "x" * 2**18, vector=[0.1, 3], structured_content=odd, expires_at="9999-12-31T23:59:59.999999Z")
    second = memory(2, "?!", title="", tags=["a\0b", "é" * 2048])
    await index.write("ann", [first, second])
    one, two = await index.select(owners_scope(), limit=5, vectors=True)
    assert (one.row(), two.row()) == (first.row, second.row)
    assert (one.vector.tolist(), two.vector) == (first.vector.tolist(), None)
    assert await selected(index, Condition("content", Operator.LIKE, "xx*")) == [1]


async def test_a_list_by_id_is_right_however_the_ids_are_spread(index):
    ids = [1, 2**120 - 1, 2**120, 2**124 - 1, 2**124, 2**127, 2**128 - 1]
    await index.write("ann", [memory(number) for number in reversed(ids)])
    for limit in range(1, len(ids) + 2):
        assert await selected(index, limit=limit, sort=[Sort("id")]) == ids[:limit]
        assert await selected(index, limit=2, offset=limit, sort=[Sort("id")]) == ids[limit : limit + 2]


async def test_users_are_kept_apart_and_erased_alone(index):
    users = ["Ann", "ann", "ann/../lee 😀"]
    for user in users:
        await index.write(user, [memory(1, f"of {user}", user_id=user)])
    await index.write("ann", [relationship(9, [1, 2])])
    assert await index.tenants() == users
    await index.erase("ann")
    assert await index.tenants() == [users[0], users[2]]
    assert await all_rows(index) == await all_rows(index, RELATIONSHIP) == []
    assert [row["content"] for row in await all_rows(index, owner="Ann")] == ["of Ann"]
    await index.write("ann", [memory(1, expect=Expect.ABSENT)])
    assert await selected(index) == [1]


async def test_filters_have_weaviates_meaning(index):
    await index.write(
        "ann",
        [
            memory(1, "Green tea, hot", title="", tags=["a b", "c"], weight=0.0, created_at="0001-01-01T00:00:00Z"),
            memory(2, "black TEA", title="Tea 😀", tags=["a"], category="Drink", context={"turn_number": 3}),
            memory(3, "the coffee", title="?", category="drink", created_at="2500-01-01T00:00:00Z"),
            memory(4, deleted_at=EARLIER),
            memory(5, expires_at=EARLIER),
        ],
    )
    cases = [
        (And(()), [1, 2, 3]),
        (Or(()), []),
        (Not(Or(())), [1, 2, 3]),
        (Or((And(()), is_null("tags"))), [1, 2, 3]),
        (Condition("content", Operator.EQUAL, "the TEA green"), [1]),
        (Condition("content", Operator.NOT_EQUAL, "green black"), [3]),
        (Not(Condition("content", Operator.EQUAL, "green black")), [1, 2, 3]),
        (Condition("content", Operator.CONTAINS_ANY, ("hot green", "coffee", "the")), [1, 3]),
        (Condition("content", Operator.LIKE, "th? *ffee"), [3]),
        (Condition("content", Operator.LESS_THAN, "d"), [2, 3]),
        (Condition("category", Operator.EQUAL, " Drink "), [2]),
        (Condition("category", Operator.EQUAL, ""), []),
        (Condition("category", Operator.NOT_EQUAL, "Drink"), [1, 3]),
        (Condition("category", Operator.GREATER_THAN, ""), [2, 3]),
        (Condition("tags", Operator.CONTAINS_ALL, ("a b", "c")), [1]),
        (Condition("tags", Operator.CONTAINS_NONE, ("a",)), [1, 3]),
        (is_null("title"), [1]),
        (is_null("tags"), [3]),
        (is_null("turn_number", False), [2]),
        (Condition("title", Operator.EQUAL, 5, on_length=True), [2]),
        (Condition("tags", Operator.LESS_THAN, 2, on_length=True), [2, 3]),
        (Condition("weight", Operator.EQUAL, -0.0), [1]),
        (Condition("turn_number", Operator.LESS_THAN, 9), [2]),
        (Condition("turn_number", Operator.NOT_EQUAL, 3), [1, 3]),
        (Condition("created_at", Operator.GREATER_THAN, datetime(2300, 1, 1, tzinfo=UTC)), [3]),
        (Condition("created_at", Operator.LESS_THAN, datetime(1000, 1, 1, tzinfo=UTC)), [1]),
        (Condition("id", Operator.GREATER_THAN, id_of(1)), [2, 3]),
        (Condition("id", Operator.LIKE, "*2"), [2]),
    ]
    assert [(where, await selected(index, where)) for where, _ in cases] == cases
    assert numbers(await index.select(owners_scope(deleted=DeletedFilter.only), limit=5)) == [4]


async def test_a_circle_has_no_cap_and_no_edge_of_the_map(index):
    crowd = [memory(number, location=at(48, 2 + number / 1e5)) for number in range(10, 860)]
    edges = [at(0, 179.9), at(0, -179.9), at(0.17, 179.83), at(89.9, 0), at(89.9, 180)]
    await index.write("ann", [*(memory(n, location=place) for n, place in enumerate(edges, 1)), memory(6), *crowd])

    def around(*circle):
        return Condition("coordinates", Operator.WITHIN_GEO_RANGE, GeoRange(*circle))

    assert await selected(index, around(0, 180, 20_000)) == [1, 2]
    assert await selected(index, around(89.9, 0, 30_000)) == [4, 5]
    assert await selected(index, Not(around(48, 2, 5000))) == [1, 2, 3, 4, 5, 6]
    assert await index.count(owners_scope(around(48, 2, 5000))) == 850
    assert await index.count(owners_scope(around(0, 0, 3e7))) == 855


async def test_sorts_put_nulls_first_ignore_case_and_keep_ties_in_order(index):
    titles = ["b", None, "<", "B", "a\n", "a!", "x" * 200 + "c", "x" * 200 + "b", "x" * 200 + "a"]
    await index.write("ann", [memory(9 - n, title=title, tags=["a", "b"][: n % 3]) for n, title in enumerate(titles)])
    await index.write("ann", [memory(20, position=1, vector=[1, 1], context={"turn_number": 1})])
    assert await selected(index) == [20, 9, 8, 7, 6, 5, 4, 3, 2, 1]
    assert await selected(index, sort=[Sort("title")], limit=8) == [20, 8, 7, 5, 4, 9, 6, 1]
    assert await selected(index, sort=[Sort("title", True)], offset=1, limit=4) == [2, 1, 9, 6]
    assert await selected(index, sort=[Sort("created_at", True)], limit=3) == [20, 9, 8]
    assert await selected(index, sort=[Sort("turn_number", True)], limit=3) == [20, 9, 8]
    assert await selected(index, sort=[Sort("tags", True), Sort("id")], limit=4) == [1, 4, 7, 2]
    assert await selected(index, limit=0) == []


async def test_nearest_is_by_distance_and_then_by_id(index):
    twins = [memory(number, vector=[number, number]) for number in range(40, 10, -1)]
    await index.write("ann", [*twins, memory(1, vector=[0, 1]), memory(2, vector=[5, 0], trust=0.1), memory(3)])
    hits = await index.nearest(owners_scope(), EAST, limit=3)
    assert numbers(hits) == [2, 11, 12]
    assert [hit.distance for hit in hits] == pytest.approx([0, 1 - 0.5**0.5, 1 - 0.5**0.5])
    assert len(await index.nearest(owners_scope(), EAST, limit=10_000)) == 32
    assert numbers(await index.nearest(owners_scope(), EAST, limit=10_000, max_distance=0)) == [2]
    assert numbers(await index.nearest(grantees_scope(), EAST, limit=1)) == [11]
    assert await index.nearest(owners_scope(), np.ones(7, np.float32), limit=1) == []


async def test_vectors_can_be_replaced_by_those_of_another_model(index):
    await index.write("ann", [memory(1, vector=[1, 0])])
    await index.write("ann", [memory(1, vector=[1, 0, 0])])
    (hit,) = await index.nearest(owners_scope(), np.ones(3, np.float32), limit=5, vectors=True)
    assert hit.vector.tolist() == [1, 0, 0]
    assert await index.nearest(owners_scope(), EAST, limit=5) == []


async def test_hidden_rows_do_not_change_a_grantees_scores(index):
    await index.write("ann", [memory(1, "green tea", vector=[1, 2]), memory(2, "tea tea and cake", vector=[2, 1])])

    async def scores():
        hybrid = Hybrid(search_for("tea", "green"), Near(EAST))
        rankings = [
            await index.keyword(grantees_scope(), search_for("tea", "green"), limit=5),
            await index.keyword(grantees_scope(), search_for("tea", boosts={"terms": 1.0}), limit=5),
            await index.hybrid(grantees_scope(), hybrid, EAST, limit=5),
        ]
        return [[(hit.id, hit.score) for hit in hits] for hits in rankings]

    before = await scores()
    assert [score for _, score in before[0]] == pytest.approx([0.4608, 0.1042], abs=1e-4)
    await index.write("ann", [memory(3, "green green", trust=0.1, vector=[1, 0]), memory(4, "tea", deleted_at=EARLIER)])
    assert await scores() == before
    narrowed = await index.keyword(
        grantees_scope(Condition("id", Operator.EQUAL, id_of(2))), search_for("tea", "green"), limit=5
    )
    assert [(hit.id, hit.score) for hit in narrowed] == before[0][1:]


@pytest.mark.parametrize("scope", [owners_scope(), grantees_scope()], ids=["owner", "grantee"])
async def test_keyword_adds_up_properties_and_breaks_ties_by_id(index, scope):
    in_content = [memory(number, "tea cup", title="other thing") for number in range(160, 100, -1)]
    in_title = [memory(number, "other thing", title="tea pot") for number in range(260, 200, -1)]
    both = memory(500, "tea with cake", title="tea for two")
    await index.write("ann", [*in_content, *in_title, both, memory(600, "green", title="leaf")])
    assert numbers(await index.keyword(scope, search_for("tea"), limit=3)) == [500, 101, 102]
    assert numbers(await index.keyword(scope, search_for("tea", "cake", match=Match.AND), limit=3)) == [500]
    assert numbers(await index.keyword(scope, search_for("green", "leaf", minimum=2), limit=3)) == []
    assert numbers(await index.keyword(scope, search_for("green", "leaf", match=Match.AND_CROSS), limit=3)) == [600]


async def test_a_grantee_sees_a_relationship_only_with_all_its_members(index):
    memories = [memory(1), memory(2), memory(3, trust=0.1), memory(4, deleted_at=EARLIER)]
    links = [relationship(10 + other, [1, other]) for other in (2, 3, 4, 5)]
    await index.write("ann", [*memories, *links, relationship(20, [1, 2], tags=["private"])])
    scope = grantees_scope(collection=RELATIONSHIP, excluded_tags=["private"])
    assert numbers(await index.select(scope, limit=10)) == [12]
    assert await index.count(scope) == 1
    assert await index.count(owners_scope(collection=RELATIONSHIP)) == 5


async def test_groups_are_by_size_and_then_by_value(index):
    tags = [['<"é', "b", "b"], ["b"], ["c"], ["a"], []]
    await index.write("ann", [memory(n, tags=each, weight=n / 4) for n, each in enumerate(tags)])
    for scope in (owners_scope(), grantees_scope()):
        groups = await index.aggregate(scope, statistics={}, group_by="tags", limit=3)
        assert [(group.value, group.count) for group in groups] == [("b", 2), ('<"é', 1), ("a", 1)]
        groups = await index.aggregate(scope, statistics={}, group_by="weight", limit=2)
        assert [group.value for group in groups] == ["0", "0.25"]
        (group,) = await index.aggregate(scope, statistics={"weight": 0, "tags": 1}, group_by="created_at")
        assert (group.value, group.statistics["weight"]["median"]) == (EARLIER, 0.5)
        assert group.statistics["tags"]["topOccurrences"] == [{"value": "b", "occurs": 3}]


async def test_nothing_stops_at_ten_thousand_rows(index):
    count = 10_050
    await index.write("ann", [memory(count - n, "tea", vector=[1, 1], position=1 + n // 2) for n in range(count)])
    assert len(await all_rows(index)) == await index.count(owners_scope()) == count
    assert sorted(await selected(index, offset=count - 2, limit=5)) == [1, 2]
    assert numbers(await index.nearest(owners_scope(), EAST, limit=2)) == [1, 2]
    assert numbers(await index.keyword(owners_scope(), search_for("tea"), limit=2)) == [1, 2]
    assert (await index.aggregate(owners_scope(), statistics={"weight": 0}))[0].statistics["weight"]["count"] == count


async def test_a_failed_expectation_stores_nothing(stores):
    index, records = stores
    await index.write("ann", [memory(1, "first", expect=Expect.ABSENT)], [RecordWrite(NOTE, {"n": 1}, Expect.ABSENT)])
    good, note = memory(1, "second", expect=1, version=2), RecordWrite(NOTE, {"n": 2})
    for rows, along in [
        ([memory(2), memory(1, expect=Expect.ABSENT)], note),
        ([memory(2), memory(1, expect=7)], note),
        ([good, memory(2, expect=1)], note),
        ([good, good], note),
        ([good], RecordWrite(NOTE, {"n": 2}, Expect.ABSENT)),
    ]:
        with pytest.raises(WriteConflict):
            await index.write("ann", rows, [along])
    assert [row["content"] for row in await all_rows(index)] == ["first"]
    assert (await records.get(NOTE)).data == {"n": 1}
    await index.write("ann", [good], [RecordWrite(NOTE, None, (await records.get(NOTE)).revision)])
    assert [row["content"] for row in await all_rows(index)] == ["second"]
    assert await records.get(NOTE) is None


async def test_access_data_and_updates_do_not_undo_each_other(index):
    await index.write("ann", [memory(1, vector=[1, 2])])
    update = index.write("ann", [memory(1, "changed", vector=[3, 4], expect=1, version=2)])
    accesses = [index.record_access("ann", {id_of(1): [EARLIER], id_of(2): [EARLIER]}) for _ in range(4)]
    await asyncio.gather(*accesses[:2], update, *accesses[2:])
    (hit,) = await index.select(owners_scope(), limit=5, vectors=True)
    assert (hit.row()["content"], hit.row()["access_count"], hit.vector.tolist()) == ("changed", 4, [3, 4])
    assert await selected(index, Condition("access_count", Operator.EQUAL, 4)) == [1]


@pytest.mark.parametrize("engine", ["embedded", "weaviate", *sized([], ["journalled"])])
async def test_fifty_writers_in_two_processes_lose_no_update(engine, server, tmp_path, request):
    services, records = [], None
    if engine != "embedded":
        request.getfixturevalue("firestore")
        services = [new_project(), *([server.url, server.grpc_url] if server else [])]
        records = open_records("firestore", services[0])
    async with opened_index(tmp_path, server, records=records) as (index, records):
        await index.write("ann", [memory(1, vector=[1, 0])])
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[1]}
        commands = [[sys.executable, "-m", "support.row_racer", name, "25", tmp_path, *services] for name in "ab"]
        with subprocess.Popen(commands[0], **options) as first, subprocess.Popen(commands[1], **options) as second:
            assert [each.stdout.readline() for each in (first, second)] == ["ready\n"] * 2
            first.stdin.close()
            second.stdin.close()
            assert (first.wait(), second.wait()) == (0, 0)
        (hit,) = await index.select(owners_scope(), limit=5, vectors=True)
        row = hit.row()
        assert sorted(row["tags"]) == sorted(f"{name}{number}" for name in "ab" for number in range(25))
        assert (row["version"], row["access_count"], hit.vector.tolist()) == (51, 50, [51, 50])
        assert [each.data["tag"] for each in await records.children(("users", "ann", "history"))] == row["tags"]
