"""`where`, `sort` and `groupBy` on paths into `structured_content`."""

import operator
import random

import pytest

from support.generate import Bare, literal

DATA = {
    "trip": {"project": "Trip to Oslo", "cost": 120, "done": True, "due": "2025-03-01", "who": ["ann", "bo"]},
    "work": {"project": "work", "cost": 7.5, "done": False, "due": "2025-03-01T01:00:00+02:00", "who": ["bo"]},
    "odd": {"project": 7, "cost": "120", "done": 1, "due": "soon", "who": "ann", "a.b": 1, "id": 2**63 + 1},
    "deep": {"project": {"name": "work"}, "items": [{"n": 1}, {"n": [5, [9]]}, 3], "a": {"b": 2}, "id": 2**63},
    "empty": {"project": "", "cost": None, "who": [], "a": {}},
    "bare": None,
}


def at(keys):
    return ["structured_content", *keys.split("/")] if keys else ["structured_content"]


def condition(keys, test, **value):
    return literal({"path": at(keys), "operator": Bare(test), **value})


async def listed(user, arguments):
    return [row["content"] for row in (await user.one(f"{{ Get {{ Memory({arguments}) {{ content }} }} }}"))["Memory"]]


@pytest.fixture
async def stored(ann):
    await ann.load(*({"content": name, "structured_content": data, "trust": 1} for name, data in DATA.items()))


FILTERS = [
    ("project", "Equal", {"valueText": "Trip to Oslo"}, "trip"),
    ("project", "Equal", {"valueText": "Oslo"}, ""),
    ("project", "Equal", {"valueText": "Work"}, ""),
    ("project", "Equal", {"valueText": "work "}, ""),
    ("project", "Equal", {"valueString": "work"}, "work"),
    ("project", "Equal", {"valueText": ""}, "empty"),
    ("project", "Equal", {"valueText": "7"}, ""),
    ("project", "NotEqual", {"valueText": "work"}, "trip empty bare"),
    ("project", "Like", {"valueText": "*o*"}, "trip work"),
    ("project", "Like", {"valueText": "wor?"}, "work"),
    ("project", "GreaterThan", {"valueText": "Trip"}, "trip work"),
    ("project", "LessThan", {"valueText": "work"}, "trip empty"),
    ("project", "IsNull", {"valueBoolean": True}, "empty bare"),
    ("project/name", "Equal", {"valueText": "work"}, "deep"),
    ("cost", "Equal", {"valueNumber": 120.0}, "trip"),
    ("cost", "GreaterThan", {"valueInt": 7}, "trip work"),
    ("cost", "LessThanEqual", {"valueNumber": 7.5}, "work"),
    ("done", "Equal", {"valueBoolean": True}, "trip"),
    ("done", "Equal", {"valueInt": 1}, "odd"),
    ("due", "LessThan", {"valueDate": "2025-03-01T00:00:00Z"}, "work"),
    ("due", "Equal", {"valueDate": "2025-03-01T01:00:00+01:00"}, "trip"),
    ("who", "Equal", {"valueText": "ann"}, "trip odd"),
    ("who", "ContainsAll", {"valueText": ["ann", "bo"]}, "trip"),
    ("who", "ContainsAny", {"valueText": ["cy", "bo"]}, "trip work"),
    ("who", "ContainsNone", {"valueText": ["ann"]}, "work deep empty bare"),
    ("items/n", "GreaterThan", {"valueInt": 8}, "deep"),
    ("items", "Equal", {"valueInt": 3}, "deep"),
    ("a.b", "IsNull", {"valueBoolean": False}, "odd"),
    ("a", "IsNull", {"valueBoolean": False}, "deep"),
    ("id", "Equal", {"valueInt": 2**63 + 1}, "odd"),
    ("id", "LessThan", {"valueNumber": 2**63 + 1}, "deep"),
    ("", "IsNull", {"valueBoolean": True}, "bare"),
    ("unknown/key", "Equal", {"valueText": "work"}, ""),
]


async def test_the_values_field_says_how_to_compare(ann, stored):
    for keys, test, value, wanted in FILTERS:
        assert await listed(ann, f"where: {condition(keys, test, **value)}") == wanted.split(), (keys, test, value)
    dotted = '{path: "structured_content.a.b", operator: Equal, valueInt: 2}'
    assert await listed(ann, f"where: {dotted}") == ["deep"]


async def test_a_range_of_numbers_agrees_with_python(ann):
    chance = random.Random(1)
    numbers = [0, -0.0, 1, -1, 5e-324, -5e-324, 1e300, 2**53, 2**53 + 1, -(2**53) - 1, -(2**63), 2**64 - 1, 16, 17, 256]
    numbers += [round(chance.gauss(0, 50), chance.randrange(4)) for _ in range(25)]
    await ann.load(*({"content": str(n), "structured_content": {"x": x}} for n, x in enumerate(numbers)))
    tests = {"GreaterThan": "gt", "GreaterThanEqual": "ge", "LessThan": "lt", "LessThanEqual": "le", "Equal": "eq"}
    for bound in numbers[:25]:
        for test, name in tests.items():
            wanted = [str(n) for n, x in enumerate(numbers) if getattr(operator, name)(x, bound)]
            assert await listed(ann, f"where: {condition('x', test, valueNumber=bound)}") == wanted, (test, bound)
    in_order = await listed(ann, f"sort: {literal({'path': at('x')})}")
    assert [numbers[int(n)] for n in in_order] == sorted(numbers)


@pytest.mark.parametrize(
    ("keys", "order", "wanted"),
    [
        ("project", "asc", "deep empty bare odd trip work"),
        ("cost", "desc", "odd trip work deep empty bare"),
        ("due", "asc", "deep empty bare work trip odd"),
        ("who", "desc", "work trip odd deep empty bare"),
    ],
)
async def test_a_sort_puts_nulls_first_and_then_each_type(ann, stored, keys, order, wanted):
    sort = literal([{"path": at(keys), "order": Bare(order)}])
    for limit in (1, 2, 4, 6):
        assert await listed(ann, f"sort: {sort}, limit: {limit}") == wanted.split()[:limit]


async def test_a_connection_pages_through_such_a_sort(ann):
    values = [None, None, True, -1, 2, 2, 10, "2025-01-01", "a" * 300, "A" * 300 + "b", "b"]
    await ann.load(*({"content": str(n), "structured_content": {"x": x}} for n, x in reversed([*enumerate(values)])))
    query = """query($after: String) { memories(first: 1, after: $after, sort: {path: ["structured_content", "x"]}) {
        nodes { structured_content } pageInfo { endCursor hasNextPage } } }"""
    seen, page = [], {"pageInfo": {"endCursor": None, "hasNextPage": True}}
    while page["pageInfo"]["hasNextPage"]:
        page = await ann.one(query, after=page["pageInfo"]["endCursor"])
        seen += [node["structured_content"].get("x") for node in page["nodes"]]
    assert seen == values


async def test_groups(ann, stored):
    async def groups(keys):
        fields = "groupedBy { path value } meta { count } weight { sum }"
        found = (await ann.one(f"{{ Aggregate {{ Memory(groupBy: {literal(at(keys))}) {{ {fields} }} }} }}"))["Memory"]
        assert all(each["groupedBy"]["path"] == at(keys) for each in found)
        return [(each["groupedBy"]["value"], each["meta"]["count"], each["weight"]["sum"]) for each in found]

    assert await groups("who") == [("ann", 2, 1), ("bo", 2, 1)]
    assert [value for value, _, _ in await groups("done")] == ["false", "true", "1"]
    assert [value for value, _, _ in await groups("cost")] == ["7.5", "120", "120"]
    assert await groups("unknown") == []
    by = literal({"path": at("who"), "groups": 5, "objectsPerGroup": 5})
    search = f'bm25: {{query: "work"}}, groupBy: {by}'
    found = await ann.one(
        f"{{ Get {{ Memory({search}) {{ _additional {{ group {{ groupedBy {{ path value }} }} }} }} }} }}"
    )
    assert [row["_additional"]["group"]["groupedBy"] for row in found["Memory"]] == [{"path": at("who"), "value": "bo"}]


async def test_ranked_search_and_a_grantee_use_it_and_it_follows_changes(ann, bob, stored):
    await ann.share("bob", 0.5)
    hidden = await ann.remember("work", structured_content={"project": "work"}, trust=0.3)
    where = condition("project", "Equal", valueText="work")
    search = f'{{ searchMemories(query: "work", tenant: "ann", where: {where}) {{ hits {{ memory {{ trust }} }} }} }}'
    assert [len((await user.one(search))["hits"]) for user in (ann, bob)] == [2, 1]
    change = "mutation($id: ID!, $data: JSON) { updateMemory(id: $id, input: {structured_content: $data}) { id } }"
    for data, count in (({"project": "play"}, 1), ({"project": ["work"]}, 2), (None, 1)):
        await ann.data(change, id=hidden, data=data)
        assert len(await listed(ann, f"where: {where}")) == count


async def test_a_templates_fields_are_such_paths(ann):
    await ann.data('mutation { createTemplate(input: {template_name: "Plant", fields: [{name: "species"}]}) { id } }')
    await ann.remember("By the window", template_id="Plant", structured_content={"species": "Fern"})
    assert await listed(ann, f"where: {condition('species', 'Equal', valueText='Fern')}") == ["By the window"]


async def test_long_texts_and_many_keys(ann):
    text = "é" * 100_000
    await ann.remember("long", structured_content={"text": f"{text}end", **{f"key {n}": n for n in range(2000)}})
    assert await listed(ann, f"where: {condition('text', 'Like', valueText='é*end')}") == ["long"]
    for n in range(0, 2000, 20):
        assert await listed(ann, f"where: {condition(f'key {n}', 'Equal', valueInt=n)}") == ["long"]


async def test_explain_shows_the_path(ann):
    where = condition("a.b/c", "Equal", valueInt=1)
    query = "query($query: String!) { explain(query: $query) { rewritten } }"
    explained = await ann.one(query, query=f"{{ Get {{ Memory(where: {where}) {{ id }} }} }}")
    assert '["structured_content", "a.b", "c"]' in explained["rewritten"]


MANY = [{"path": at(str(n))} for n in range(65)]


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ('where: {path: ["content", "x"], operator: Equal, valueText: "a"}', "BAD_USER_INPUT", "not an object"),
        ('sort: {path: ["tags", "x"]}', "BAD_USER_INPUT", "`tags` is not an object"),
        ('sort: {path: ["structured_content"]}', "BAD_USER_INPUT", "Name a key"),
        (f"where: {condition('', 'Equal', valueText='a')}", "BAD_USER_INPUT", "Name a key"),
        (f"where: {condition('a', 'Like', valueInt=1)}", "BAD_USER_INPUT", "valueText"),
        (f"where: {condition('a', 'Equal')}", "BAD_USER_INPUT", "exactly one value"),
        (f"where: {condition('a', 'Equal', valueInt=1.5)}", "BAD_USER_INPUT", "whole"),
        (f"where: {condition('a', 'Equal', valueInt=[1, 2])}", "BAD_USER_INPUT", "one value"),
        (f"where: {condition('a', 'Equal', valueDate='soon')}", "BAD_USER_INPUT", "RFC 3339"),
        (f"where: {condition('a/' * 17, 'Equal', valueInt=1)}", "BAD_USER_INPUT", "at most 16 keys"),
        ('where: {path: "len(structured_content.a)", operator: Equal, valueInt: 1}', "BAD_USER_INPUT", "len()"),
        (f"sort: {literal(MANY)}", "LIMIT_EXCEEDED", "64 different paths"),
    ],
    ids=lambda value: value[:60],
)
async def test_bad_input_names_its_cause(ann, arguments, code, words):
    error = await ann.error(f"{{ Get {{ Memory({arguments}) {{ id }} }} }}")
    assert (error["code"], words in error["message"]) == (code, True), error


async def test_filters_can_need_all_of_several_tags(ann):
    for tags in (["a"], ["a", "b"], ["a", "b", "c"], ["b", "c"]):
        await ann.remember(f"tea {' '.join(tags)}", tags=tags)
    query = """query($filters: SearchFilters) {
        searchMemories(query: "tea", filters: $filters) { hits { memory { tags } } } }"""
    for filters, wanted in (
        ({"tags_all": ["a", "b"]}, ["ab", "abc"]),
        ({"tags_all": ["b"], "tags": ["c"]}, ["abc", "bc"]),
    ):
        assert (
            sorted("".join(hit["memory"]["tags"]) for hit in (await ann.one(query, filters=filters))["hits"]) == wanted
        )
