"""Weaviate's query surface, on rows few enough to work the answers out by hand."""

import math
import re

import pytest

from support.toy_model import toy_vector

IDS = [f"00000000-0000-4000-8000-00000000000{n}" for n in range(4)]
FIJI = {"gps": {"latitude": -16.8, "longitude": 179.99}, "address": {"city": "Taveuni"}}


@pytest.fixture(autouse=True)
async def rows(ann):
    await ann.load(
        {"id": IDS[3], "content": "Green tea", "tags": ["a", "b"], "weight": 0.2, "created_at": "2025-01-01T00:00:00Z"},
        {
            "id": IDS[1],
            "content": "tea and toast, tea",
            "title": "b",
            "tags": ["b"],
            "created_at": "2025-01-02T02:00:00Z",
        },
        {
            "id": IDS[2],
            "content": "The red bicycle",
            "title": "A",
            "location": FIJI,
            "created_at": "2025-01-03T00:00:00Z",
        },
        {"id": IDS[0], "content": "deleted tea", "deleted_at": "2025-02-01T00:00:00Z"},
    )


async def get(user, arguments, fields="id"):
    return (await user.one(f"{{ Get {{ Memory({arguments}) {{ {fields} }} }} }}"))["Memory"]


async def numbers(user, arguments):
    return [IDS.index(row["id"]) for row in await get(user, arguments)]


@pytest.mark.parametrize(
    ("path", "test", "expected"),
    [
        ("content", 'Equal valueText: "the TEA green"', [3]),
        ("content", 'NotEqual valueText: "green bicycle"', [1]),
        ("content", 'Like valueText: "t??st"', [1]),
        ("content", 'ContainsAny valueText: ["the", "red"]', [2]),
        ("tags", 'ContainsAll valueText: ["a", "b"]', [3]),
        ("tags", 'ContainsNone valueText: ["a"]', [1, 2]),
        ("tags", "IsNull valueBoolean: true", [2]),
        ("len(tags)", "GreaterThanEqual valueInt: 2", [3]),
        ("len(title)", "Equal valueInt: 0", [3]),
        ("weight", "LessThan valueNumber: 0.5", [3]),
        ("created_at", 'LessThanEqual valueDate: "2025-01-01T18:00:00-08:00"', [3, 1]),
        ("_creationTimeUnix", 'GreaterThan valueText: "1735783200000"', [2]),
        ("location.address.city", 'Equal valueText: "Taveuni"', [2]),
        ("id", f'GreaterThan valueText: "{IDS[1]}"', [3, 2]),
        (
            "coordinates",
            "WithinGeoRange valueGeoRange: {geoCoordinates: {latitude: -16.8, longitude: -179.99}, "
            "distance: {max: 2200}}",
            [2],
        ),
    ],
)
async def test_where_keeps_the_order_of_insertion(ann, path, test, expected):
    assert await numbers(ann, f'where: {{path: "{path}", operator: {test}}}') == expected


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("limit: 9", [1, 2, 3]),
        ("deleted_filter: include", [0, 1, 2, 3]),
        ("deleted_filter: only", [0]),
        (f'after: "{IDS[1]}", limit: 1', [2]),
        ('sort: {path: "title"}', [3, 2, 1]),
        ('sort: {path: "title", order: desc}, offset: 1', [2, 3]),
        (f'nearObject: {{id: "{IDS[3]}"}}', [3, 1, 2]),
        ('nearText: {concepts: "tea"}, limit: 2, sort: {path: "weight"}', [3, 1]),
        ('nearText: {concepts: "tea", distance: 0.6}', [1, 3]),
        ('nearText: {concepts: "tea", moveTo: {force: 1, concepts: "green"}}, limit: 1', [3]),
        ('bm25: {query: "green tea", searchOperator: {operator: And}}', [3]),
        ('hybrid: {query: "bicycle"}, autocut: 1', [2]),
    ],
)
async def test_order_paging_and_searches(ann, arguments, expected):
    assert await numbers(ann, arguments) == expected


async def test_bm25_counts_the_rows_that_the_caller_sees(ann, bob):
    await ann.share("bob", 1)
    rarity = math.log(1 + (3 - 2 + 0.5) / (2 + 0.5))
    expected = [3 * rarity * count / (count + 1.2 * (0.25 + 0.75 * length / 3)) for count, length in ((2, 4), (1, 2))]
    found = await get(bob, 'tenant: "ann", bm25: {query: "tea", properties: ["content^3"]}', "_additional { score }")
    assert [float(row["_additional"]["score"]) for row in found] == pytest.approx(expected, rel=1e-6)


async def test_additional_has_weaviates_types(ann):
    fields = "_additional { id distance certainty score vector creationTimeUnix }"
    [row] = await get(ann, 'nearText: {concepts: "green tea"}, limit: 1', fields)
    assert row["_additional"] == {
        "id": IDS[3],
        "distance": pytest.approx(0, abs=1e-6),
        "certainty": pytest.approx(1),
        "score": "0",
        "vector": pytest.approx(toy_vector("green tea").tolist()),
        "creationTimeUnix": "1735689600000",
    }


async def test_aggregate(ann):
    fields = """groupedBy { value } meta { count } weight { mean median mode } created_at { maximum }
                type { topOccurrences { value } }"""
    [first, second] = (await ann.one(f'{{ Aggregate {{ Memory(groupBy: "tags") {{ {fields} }} }} }}'))["Memory"]
    assert first == {
        "groupedBy": {"value": "b"},
        "meta": {"count": 2},
        "weight": {"mean": 0.35, "median": 0.35, "mode": 0.2},
        "created_at": {"maximum": "2025-01-02T02:00:00Z"},
        "type": {"topOccurrences": [{"value": "note"}]},
    }
    assert (second["groupedBy"], second["meta"]) == ({"value": "a"}, {"count": 1})


async def test_explore_spans_both_classes(ann):
    id = await ann.relate(IDS[1], IDS[2], observation="red")
    found = await ann.one('{ Explore(nearText: {concepts: "red"}, limit: 2) { beacon } }')
    assert [each["beacon"].removeprefix("weaviate://localhost/") for each in found] == [
        f"Relationship/{id}",
        f"Memory/{IDS[2]}",
    ]


async def test_arguments_may_touch_as_weaviates_python_client_writes_them(ann):
    assert await numbers(ann, 'limit: 1offset: 1where: {path: "content" operator: NotEqual valueText: "5a"}') == [1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ('where: {path: "colour", operator: Equal, valueText: "red"}', "no property 'colour'"),
        ('where: {path: "position", operator: Equal, valueInt: 1}', "no property 'position'"),
        ('where: {path: "weight", operator: Equal, valueInt: 1}', "valueNumber"),
        ('where: {path: "content", operator: Equal, valueText: "the"}', "stopwords"),
        ('where: {path: "created_at", operator: Equal, valueDate: "2025-01-01"}', "RFC 3339"),
        ('where: {path: "version", operator: Equal, valueInt: 99999999999999999999}', "64-bit"),
        ('where: {path: "weight", operator: Equal, valueNumber: 1e999}', "finite"),
        ("where: {path: [null], operator: IsNull, valueBoolean: true}", "null"),
        ("nearVector: {vector: [1, 2]}", "2 numbers"),
        ("nearVector: {vector: [0, 0]}", "not all of them zero"),
        ("nearVector: {vector: [1, null]}", "finite"),
        ('bm25: {query: "a", properties: ["content^nan"]}', "boost"),
        ('bm25: {query: "a"}, sort: {path: "weight"}', "sort"),
        ('after: "", limit: 1, offset: 1', "offset"),
        ("limit: -1", "negative"),
        ('tenant: ""', "user id"),
    ],
)
async def test_a_refusal_names_its_cause(ann, arguments, cause):
    error = await ann.error(f"{{ Get {{ Memory({arguments}) {{ id }} }} }}")
    assert error["code"] == "BAD_USER_INPUT"
    assert cause in error["message"]


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("{ Get {", "GRAPHQL_PARSE_FAILED"),
        ("", "GRAPHQL_PARSE_FAILED"),
        ("deep", "GRAPHQL_PARSE_FAILED"),
        ("{ Get { Note { id } } }", "GRAPHQL_VALIDATION_FAILED"),
        ("query($n: Int!) { Get { Memory(limit: $n) { id } } }", "BAD_USER_INPUT"),
        ("query A { __typename } query B { __typename }", "BAD_USER_INPUT"),
    ],
)
async def test_a_request_that_cannot_run_has_no_data(ann, query, code):
    answer = await ann.ask(query)
    assert list(answer) == ["errors"]
    assert answer["errors"][0]["extensions"]["code"] == code


async def test_a_fault_of_the_servers_shows_no_internals(world, ann, monkeypatch):
    async def fail(*_, **__):
        raise RuntimeError("table secrets is locked")

    monkeypatch.setattr(world.services.index, "select", fail)
    error = await ann.error("{ Get { Memory { id } } }")
    assert error["code"] == "INTERNAL"
    assert "secrets" not in error["message"]


async def test_a_score_is_explained(ann):
    async def explained(search):
        return [row["_additional"] for row in await get(ann, search, "_additional { score explainScore }")]

    [by_words] = await explained('bm25: {query: "bicycle"}')
    assert by_words["explainScore"] == f"BM25 score {by_words['score']}, over the rows that you may see"
    both, one, _ = await explained('hybrid: {query: "The red bicycle", alpha: 0.6, fusionType: rankedFusion}')
    assert re.fullmatch(r"rankedFusion: vector .* adds 0.01, keyword .* adds 0.00666667", both["explainScore"])
    assert re.fullmatch(r"rankedFusion: vector score \S+ adds 0.00983607", one["explainScore"])
    assert await explained("limit: 1") == [{"score": "0", "explainScore": None}]
