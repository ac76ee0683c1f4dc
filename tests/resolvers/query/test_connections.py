import random
import uuid
from base64 import urlsafe_b64decode

import pytest

from remember.model.built_in import MEMORY
from remember.model.query import Sort
from remember.resolvers.query.cursors import CursorPosition, Order
from support.life import delete

PAGE = """query($sort: [GetObjectsMemorySortInpObj], $where: GetObjectsMemoryWhereInpObj, $first: Int, $after: String,
                $tenant: String) {
  memories(sort: $sort, where: $where, first: $first, after: $after, tenant: $tenant) {
    totalCount nodes { id } edges { cursor node { id content } }
    pageInfo { hasNextPage hasPreviousPage startCursor endCursor }
  }
}"""
GET = "query($sort: [GetObjectsMemorySortInpObj]) { Get { Memory(sort: $sort, limit: 10000) { id } } }"
SORTS = ["created_at", "-weight", "expires_at", "-expires_at weight", "-id", "title", "-title -weight", "content"]
SORTS += ["-content", "tags", "-tags", "coordinates", "-turn_number type"]


def sort_of(text):
    return [{"path": [key.lstrip("-")], "order": "desc" if key[0] == "-" else "asc"} for key in text.split()]


def rows(count, seed):
    pick = random.Random(seed)
    for _ in range(count):
        yield {
            "id": str(uuid.UUID(int=pick.getrandbits(128), version=4)),
            "content": pick.choice(["", "long " * 60]) + pick.choice(["Tea", "tea", "the", "Éclair", "zebra"]),
            "title": pick.choice([None, "Apple", "apple", "apple pie", "Banana", "東京"]),
            "tags": pick.sample(["a", "B", "c", "d" * 150, "e" * 150], pick.randrange(4)),
            "weight": pick.choice([0, 0.1, 0.7]),
            "created_at": f"2025-03-0{pick.randint(1, 3)}T10:00:00.{pick.randint(1, 2)}Z",
            "expires_at": pick.choice([None, "2090-01-01T00:00:00Z", "2091-01-01T00:00:00Z"]),
            "context": pick.choice([None, {"turn_number": 0}, {"turn_number": 2}]),
            "location": pick.choice([None, {"gps": {"latitude": pick.randint(1, 2), "longitude": pick.randint(1, 2)}}]),
        }


def ids(nodes):
    return [node["id"] for node in nodes]


async def walk(user, after=None, **variables):
    found = []
    while True:
        page = await user.one(PAGE, after=after, **variables)
        found += ids(page["nodes"])
        if not page["pageInfo"]["hasNextPage"]:
            return found
        after = page["pageInfo"]["endCursor"]


async def in_order(user, sort):
    return ids((await user.one(GET, sort=sort_of(f"{sort} id")))["Memory"])


async def test_a_page_has_relays_shape_and_the_newest_first(ann):
    made = [await ann.remember(text) for text in ("one", "two", "three")]
    page = await ann.one(PAGE, first=2)
    assert ids(page["nodes"]) == [edge["node"]["id"] for edge in page["edges"]] == made[:0:-1]
    start, end = (edge["cursor"] for edge in page["edges"])
    assert page["pageInfo"] == {"hasNextPage": True, "hasPreviousPage": False, "startCursor": start, "endCursor": end}
    last = await ann.one(PAGE, first=1, after=end)
    assert (ids(last["nodes"]), last["totalCount"], last["pageInfo"]["hasNextPage"]) == (made[:1], 3, False)
    only = await ann.one(PAGE, first=0, where={"path": ["content"], "operator": "Equal", "valueText": "two"})
    assert (only["edges"], only["totalCount"], only["pageInfo"]["endCursor"]) == ([], 1, None)

    link = await ann.relate(*made[:2])
    assert await ann.one("{ relationships { totalCount nodes { id } } }") == {"totalCount": 1, "nodes": [{"id": link}]}


async def test_pages_join_up_to_the_sorted_list(ann):
    await ann.load(*rows(70, seed=1))
    for sort in SORTS:
        assert await walk(ann, sort=sort_of(sort), first=9) == await in_order(ann, sort), sort


async def test_a_cursor_keeps_its_place_when_rows_come_and_its_own_goes(ann):
    await ann.load(*rows(30, seed=2))
    edges = {sort: (await ann.one(PAGE, sort=sort_of(sort), first=15))["edges"][-1] for sort in SORTS}
    await ann.load(*rows(400, seed=3))
    lists = {sort: await in_order(ann, sort) for sort in SORTS}
    gone = {edge["node"]["id"] for edge in edges.values()}
    for id in gone:
        await delete(ann, id)
    for sort, edge in edges.items():
        rest = [id for id in lists[sort][lists[sort].index(edge["node"]["id"]) + 1 :] if id not in gone]
        page = await ann.one(PAGE, sort=sort_of(sort), first=5, after=edge["cursor"])
        assert ids(page["nodes"]) == rest[:5], sort


async def test_a_cursor_keeps_its_place_when_the_list_has_shrunk(ann):
    await ann.load(*rows(400, seed=4))
    listed = await in_order(ann, "title")
    cursor = (await ann.one(PAGE, sort=sort_of("title"), first=390))["pageInfo"]["endCursor"]
    where = {"path": ["id"], "operator": "ContainsAny", "valueText": listed[300:]}
    assert await walk(ann, cursor, sort=sort_of("title"), where=where, first=4) == listed[390:]


@pytest.mark.parametrize("sort", ["content", "-content"])
async def test_no_row_is_passed_over_when_the_long_text_of_a_cursor_changes(ann, sort):
    await ann.load(*({"content": f"{'long ' * 1000}{letter}"} for letter in "abcd"))
    listed = await in_order(ann, sort)
    cursor = (await ann.one(PAGE, sort=sort_of(sort), first=2))["pageInfo"]["endCursor"]
    await ann.data('mutation($id: ID!) { updateMemory(id: $id, input: {content: "short"}) { id } }', id=listed[1])
    assert len(cursor) < 500
    assert set(listed[2:]) <= set(await walk(ann, cursor, sort=sort_of(sort), first=1))


async def test_pages_go_on_past_ten_thousand_rows(world, ann):
    await ann.load(*({"content": f"note {number:05}", "vector": [1.0] * 64} for number in range(10_030)))
    query = PAGE.replace("edges { cursor node { id content } }", "")
    for sort in ("created_at", "-content"):
        first = await ann.one(query, sort=sort_of(sort), first=10_000)
        rest = await walk(ann, first["pageInfo"]["endCursor"], sort=sort_of(sort), first=20)
        assert (len(rest), len({*ids(first["nodes"]), *rest}), first["totalCount"]) == (30, 10_030, 10_030)


async def test_hidden_rows_change_no_byte_of_a_grantees_pages(ann, bob):
    await ann.load(*(row | {"trust": 0.9} for row in rows(12, seed=5)))
    await ann.share("bob", 0.5)
    before = [await bob.one(PAGE, tenant="ann", sort=sort_of(sort), first=5) for sort in ("title", "weight")]
    await ann.load(*(row | {"trust": 0.1} for row in rows(40, seed=6)))
    assert [await bob.one(PAGE, tenant="ann", sort=sort_of(sort), first=5) for sort in ("title", "weight")] == before
    assert before[0]["totalCount"] == 12
    payload = urlsafe_b64decode(before[1]["pageInfo"]["endCursor"] + "==")[6:].decode()
    assert payload.endswith(f'["{before[1]["nodes"][-1]["id"]}"]],0,""]') and len(payload) < 60
    assert (await bob.error(PAGE, tenant="ann", sort=sort_of("access_count")))["code"] == "FORBIDDEN"
    assert (await ann.error(PAGE, tenant="bob"))["code"] == "FORBIDDEN"


async def test_a_cursor_of_another_list_is_refused(ann, bob):
    await ann.remember("Tea", trust=1)
    await ann.share("bob", 1)
    anns = (await ann.one(PAGE))["pageInfo"]["endCursor"]
    bobs = (await bob.one(PAGE, tenant="ann"))["pageInfo"]["endCursor"]
    order = Order("ann", "ann", MEMORY, [Sort("created_at", True)])
    id = (str(uuid.uuid4()),)
    made_up = [order.cursor(CursorPosition(keys)) for keys in [(), (id,), (("soon",), id), ((), ("x",)), ((1, 2), id)]]
    errors = [
        await bob.error(PAGE, tenant="ann", after=anns),
        await bob.error(PAGE, after=bobs),
        await ann.error(PAGE, after=anns, sort=sort_of("created_at")),
        await ann.error("query($after: String) { relationships(after: $after) { totalCount } }", after=anns),
        *[await ann.error(PAGE, after=cursor) for cursor in ["é", "x", anns[:-3], *made_up]],
    ]
    assert {(error["code"], "not a cursor of this list" in error["message"]) for error in errors} == {
        ("BAD_USER_INPUT", True)
    }
    assert (await ann.error(PAGE, first=-1))["code"] == "BAD_USER_INPUT"
    assert (await ann.error(PAGE, first=10_001))["code"] == "LIMIT_EXCEEDED"
