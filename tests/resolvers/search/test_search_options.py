"""What narrows a ranked search, and what tips its order."""

from datetime import timedelta
from uuid import UUID

import pytest

from remember.model.times import utc_now
from remember.resolvers.search.prompt import estimated_tokens
from support.mcp import connect

pytestmark = pytest.mark.usefixtures("steady_ranks")

PLACES = {"tea in Oslo": (59.9139, 10.7522), "tea west": (-16.8, 179.999), "tea east": (-16.8, -179.999)}


async def hits(user, query, more=""):
    """The signals of each hit by its content, best first."""
    fields = "hits { why { signal score } memory { content } }"
    search = await user.one(f'{{ searchMemories(query: "{query}" track_access: false {more}) {{ {fields} }} }}')
    return {hit["memory"]["content"]: {each["signal"]: each["score"] for each in hit["why"]} for hit in search["hits"]}


def gps(latitude, longitude):
    return {"gps": {"latitude": latitude, "longitude": longitude}}


@pytest.fixture
async def travelled(ann):
    await ann.load({"content": "tea"}, *({"content": text, "location": gps(*at)} for text, at in PLACES.items()))


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ("near_location: {latitude: 59.92, longitude: 10.7522}", {"tea in Oslo"}),
        ("near_location: {latitude: 59.92, longitude: 10.7522} radius_meters: 500", set()),
        ("near_location: {latitude: -16.8, longitude: 179.998}", {"tea west", "tea east"}),
        ("near_here: true", {"tea west", "tea east"}),
        ("near_current_location: true", {"tea west", "tea east"}),
        ('near_location: {latitude: 59.92 longitude: 10.75 accuracy: 9 timestamp: "2020-01-01"}', {"tea in Oslo"}),
    ],
)
async def test_a_place_narrows_the_search(world, travelled, filters, expected):
    ann = world.user("ann", client_context={"location": gps(-16.8, -179.998)})
    assert (await hits(ann, "tea", f"filters: {{{filters}}}")).keys() == expected


@pytest.mark.parametrize(
    ("filters", "advice"),
    [
        ("near_here: true", "X-User-Location"),
        ("radius_meters: 5", "needs a centre"),
        ("near_here: true near_location: {latitude: 1, longitude: 1}", "not both"),
    ],
)
async def test_a_place_that_is_unclear_is_refused(ann, filters, advice):
    error = await ann.error(f'{{ searchMemories(query: "tea" filters: {{{filters}}}) {{ hits {{ score }} }} }}')
    assert error["code"] == "BAD_USER_INPUT"
    assert advice in error["message"]


async def test_a_relationship_lifts_a_memory_but_not_past_the_match(ann):
    tea, kettle, *_ = [await ann.remember(text) for text in ("green tea", "a kettle", "a door", "some rain")]
    before = await hits(ann, "green tea")
    await ann.relate(tea, kettle, strength=1)
    found = await hits(ann, "green tea")
    totals = [sum(why.values()) for why in (before["a kettle"], found["a kettle"], found["green tea"])]
    assert totals[0] + 0.1 < totals[1] < totals[2]
    assert [content for content, why in found.items() if "related" in why] == ["a kettle"]


async def test_the_default_limit_and_alpha_are_preferences(ann):
    await ann.load({"content": "tea"}, {"content": "rain"}, {"content": "snow"})
    await ann.prefer("search.default_limit", 2)
    assert len(await hits(ann, "tea")) == 2
    assert len(await hits(ann, "tea", "limit: 3")) == 3
    await ann.prefer("search.default_alpha", 0)
    [why] = (await hits(ann, "tea")).values()
    assert "meaning" not in why
    assert "keywords" not in (await hits(ann, "tea", "alpha: 1"))["tea"]


async def test_low_trust_can_be_included_by_preference(ann):
    await ann.load({"content": "tea", "trust": 0.1})
    await ann.prefer("search.include_low_trust", True)
    assert list(await hits(ann, "tea")) == ["tea"]
    assert not await hits(ann, "tea", "include_low_trust: false")


@pytest.mark.parametrize(
    ("preference", "use"),
    [
        ("weight_by_access", {"access_count": 9}),
        ("weight_by_recency", {"last_accessed_at": (utc_now() - timedelta(days=1)).isoformat()}),
    ],
)
async def test_use_breaks_a_tie_unless_that_is_switched_off(ann, preference, use):
    await ann.load({"id": str(UUID(int=1)), "content": "tea"}, {"id": str(UUID(int=2)), "content": "Tea", **use})
    assert list(await hits(ann, "tea")) == ["Tea", "tea"]
    await ann.prefer(f"search.{preference}", False)
    assert list(await hits(ann, "tea")) == ["tea", "Tea"]


async def test_a_fact_stands_above_turns_that_cover_the_question_only_between_them(ann):
    talk = ("Al: Is the spare room free?", "Bo: The key thing is rest.", "Al: I will paint the shed.")
    turns = [
        {"content": text, "context": {"conversation_id": "talk", "turn_number": number}}
        for number, text in enumerate(talk, 1)
    ]
    await ann.load(*turns, {"content": "Shed key: under the flowerpot"})
    found = await hits(ann, "spare shed key")
    assert "stands_alone" in next(iter(found.values()))


async def test_the_prompt_passes_over_what_does_not_fit(ann):
    dated = {"created_at": "2024-05-01T10:00:00Z"}
    await ann.load(*({"content": text, **dated} for text in ("green tea", "green tea " + "and so on " * 9, "tea")))
    search = await ann.one('{ searchMemories(query: "green tea") { prompt(max_tokens: 40) } }')
    assert search["prompt"] == "- [2024-05-01] green tea\n- [2024-05-01] tea\n"
    assert estimated_tokens(search["prompt"]) <= 40


async def test_a_tool_takes_a_position_as_a_browser_gives_it(world, ann, travelled):
    position = {"lat": 59.92, "lng": 10.75, "accuracy": 12.5, "speed": None, "timestamp": 1_700_000_000_000}
    async with connect(world, ann) as agent:
        found = await agent.use("search_memory", query="tea", filters={"near_location": position})
    assert [each["content"] for each in found["memories"]] == ["tea in Oslo"]
