from datetime import date
from uuid import UUID

import pytest

from remember.resolvers.search.dates import DateRange, days_named
from remember.resolvers.search.prompt import estimated_tokens
from remember.stores.embedders import open_embedder

pytestmark = pytest.mark.usefixtures("steady_ranks")

RANKING = "hits { score why { signal score } memory { content } }"


async def found(user, query, more=""):
    search = await user.one(f"query($q: String!) {{ searchMemories(query: $q {more}) {{ {RANKING} }} }}", q=query)
    return [hit["memory"]["content"] for hit in search["hits"]]


def turn(number, content, **fields):
    return {"content": content, "context": {"conversation_id": "talk", "turn_number": number}, **fields}


@pytest.mark.parametrize(
    ("query", "content", "fields"),
    [
        ("绿茶", "我喜欢喝绿茶", {}),
        ("cafe", "Café Noir", {}),
        ("buying", "I bought it", {}),
        ('tier1-test AND "x', "tier1", {}),
        ("hiking", "Boots", {"tags": ["hikes"]}),
        ("saffron", "Paella", {"structured_content": {"spices": ["saffron"]}}),
    ],
)
async def test_keywords_find(ann, query, content, fields):
    await ann.load({"content": content, **fields}, {"content": "Something else"})
    assert await found(ann, query, "alpha: 0") == [content]


async def test_without_a_model_it_searches_by_keyword(world, ann):
    world.services.embedder = open_embedder("none")
    await ann.load({"content": "green tea"}, {"content": "red wine"})
    assert await found(ann, "teas") == ["green tea"]


async def test_an_answer_is_found_by_the_question_before_it(ann):
    others = [{"content": f"note {number}"} for number in range(30)]
    await ann.load(turn(1, "Al: Which instrument do you play?"), turn(2, "Bo: Cello, mostly."), *others)
    assert "Bo: Cello, mostly." in await found(ann, "instrument", "limit: 2")


async def test_yesterday_counts_from_when_it_was_written(ann):
    await ann.load(
        {"content": "Dentist yesterday", "created_at": "2024-05-08T20:00:00Z"},
        {"content": "Dentist", "created_at": "2024-08-01T20:00:00Z"},
    )
    assert (await found(ann, "dentist on 7 May 2024"))[0] == "Dentist yesterday"


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("May 7th, 2023", [DateRange(date(2023, 5, 7), date(2023, 5, 7))]),
        ("last March", [DateRange(date(2024, 3, 1), date(2024, 3, 31))]),
        ("last weekend", [DateRange(date(2024, 5, 4), date(2024, 5, 5))]),
        ("I may march on 31 June 2023", []),
    ],
)
def test_days_named(text, days):
    assert days_named(text, date(2024, 5, 8)) == days


async def test_hidden_rows_change_nothing_for_a_grantee(ann, bob):
    await ann.load(turn(2, "Bo: Cello, mostly."), {"content": "A cello lesson"})
    await ann.share("bob", 0.5)
    query = f'{{ searchMemories(query: "cello instrument", tenant: "ann") {{ {RANKING} }} }}'
    before = await bob.one(query)
    await ann.load(turn(1, "Al: Which instrument? A cello?", trust=0.3))
    await found(ann, "lesson", "limit: 1")
    await ann.services.flush()
    assert len(before["hits"]) == 2
    assert await bob.one(query) == before


async def test_a_superseded_memory_ranks_below_its_successor(ann):
    old, new = str(UUID(int=1)), str(UUID(int=2))
    await ann.load(
        {"id": old, "content": "Paris"},
        {"id": new, "content": "Berlin", "supersedes": old},
        {"content": "Rome", "supersedes": new},
    )
    assert await found(ann, "Paris") == ["Rome", "Berlin", "Paris"]


async def test_weight_breaks_ties_and_buries_nothing(ann):
    await ann.load(
        {"content": "green tea", "weight": 0.1},
        {"content": "Green tea", "weight": 0.2},
        {"content": "green door", "weight": 1, "access_count": 500},
    )
    assert await found(ann, "green tea") == ["Green tea", "green tea", "green door"]


async def test_access_raises_the_computed_weight(ann):
    id = await ann.remember("tea")
    await found(ann, "tea")
    await found(ann, "tea", "track_access: false")
    await ann.services.flush()
    memory = await ann.one("query($id: ID!) { memory(id: $id) { access_count computed_weight } }", id=id)
    assert memory == {"access_count": 1, "computed_weight": pytest.approx(0.5 * 1.5 * 1.3)}


async def test_low_trust_is_withheld_and_counted(ann):
    await ann.load({"content": "tea secret", "trust": 0.1}, {"content": "tea"})
    assert await found(ann, "tea") == ["tea"]
    assert await ann.one('{ searchMemories(query: "tea") { withheld_low_trust } }') == {"withheld_low_trust": 1}
    assert len(await found(ann, "tea", "include_low_trust: true")) == 2


async def test_pages_neither_overlap_nor_skip(ann):
    await ann.load(*({"content": f"tea {number}"} for number in range(130)))
    pages = [await found(ann, "tea", f"limit: 45 offset: {start} track_access: false") for start in (0, 45, 90)]
    assert len({content for page in pages for content in page}) == sum(map(len, pages)) == 130


async def test_a_date_range_keeps_both_bounds_and_the_whole_last_day(ann):
    await ann.load(*({"content": f"tea {day}", "created_at": f"2024-05-0{day}T02:00:00Z"} for day in (1, 2, 3)))
    assert await found(ann, "tea", 'filters: {date_from: "2024-05-02", date_to: "2024-05-02"}') == ["tea 2"]


async def test_the_prompt_fits_its_budget(ann):
    await ann.load({"content": "tea\n" * 500})
    prompt = (await ann.one('{ searchMemories(query: "tea") { prompt(max_tokens: 50) } }'))["prompt"]
    assert prompt.count("\n") == 1
    assert 30 < estimated_tokens(prompt) <= 50


async def test_similar_memories_and_relationships(ann):
    tea, twin, _ = [await ann.remember(text) for text in ("green tea", "Green tea!", "a red door")]
    similar = await ann.one("query($id: ID) { findSimilar(memory_id: $id) { memory { id } } }", id=tea)
    assert similar == [{"memory": {"id": twin}}]
    await ann.relate(tea, twin, observation="Something else")
    id = await ann.relate(tea, twin, observation="Both are drinks")
    hits = await ann.one('{ searchRelationships(query: "drink", alpha: 0) { relationship { id } } }')
    assert hits == [{"relationship": {"id": id}}]
