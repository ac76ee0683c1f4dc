"""Questions in plain English. Every answer is also checked against the GraphQL that comes with it."""

import random
from datetime import UTC, datetime

import pytest

from support.mcp import connect

pytestmark = pytest.mark.usefixtures("steady_ranks")

ASK = """query($query: String!, $tenant: String, $limit: Int, $filters: SearchFilters) {
  queryMemories(query: $query, tenant: $tenant, limit: $limit, filters: $filters) {
    graphql note count withheld_low_trust memories { id title }
  }
}"""
AMSTERDAM = {"address": {"city": "Amsterdam", "country": "Netherlands"}, "gps": {"latitude": 52.37, "longitude": 4.9}}
HAARLEM = {"address": {"city": "Haarlem", "country": "Netherlands"}, "gps": {"latitude": 52.38, "longitude": 4.64}}
LISBON = {"address": {"city": "Lisbon", "country": "Portugal"}, "gps": {"latitude": 38.72, "longitude": -9.14}}
SAO_PAULO = {"address": {"city": "São Paulo", "country": "Brazil"}}
ROWS = [  # Oldest first. Today is Wednesday 17 June 2026, in Amsterdam.
    ("pasta", "Lemon pasta with butter", "recipe", ["food"], "2025-03-08T18:00:00Z", AMSTERDAM),
    ("tarts", "We ate custard tarts", "note", ["food", "Travel"], "2025-05-11T09:00:00Z", LISBON),
    ("soup", "Tomato soup with lemons", "recipe", ["food", "slow cooking"], "2026-02-28T23:30:00Z", AMSTERDAM),
    ("cod", "Salt cod with eggs", "recipe", ["food", "Travel"], "2026-03-04T12:00:00Z", LISBON),
    ("stew", "Bean stew", "recipe", [], "2026-03-31T22:30:00Z", HAARLEM),
    ("samba", "A samba night with Noor", "event", ["Travel"], "2026-04-03T20:00:00Z", SAO_PAULO),
    ("noor", "Noor is my sister", "person", ["family"], "2026-06-09T08:00:00Z", None),
    ("taxes", "File the taxes; the project deadline is near", "todo", ["work"], "2026-06-12T08:00:00Z", None),
    ("rent", "The rent is 1200. 家賃を払う", "note", ["work"], "2026-06-16T08:00:00Z", None),
    ("shed", "Build a shed", "project", [], "2026-06-17T08:00:00Z", AMSTERDAM),
]


@pytest.fixture
async def ann(world):
    world.clock.set(datetime(2026, 6, 17, 10, tzinfo=UTC))
    ann = world.user("ann", client_context={"location": AMSTERDAM, "locale": {"timezone": "Europe/Amsterdam"}})
    names = ("title", "content", "type", "tags", "created_at", "location")
    await ann.load(*({"trust": 0.9, **dict(zip(names, row, strict=True))} for row in ROWS))
    return ann


async def ask(user, query, **arguments):
    answer = await user.one(ASK, query=query, **arguments)
    data = await user.data(answer["graphql"])
    if "Get" in data:
        again = data["Get"]["Memory"]
        assert data["Aggregate"]["Memory"][0]["meta"]["count"] == answer["count"]
    else:
        again = [hit["memory"] for hit in data["searchMemories"]["hits"]]
    assert [row["id"] for row in again] == [row["id"] for row in answer["memories"]]
    return answer | {"titles": " ".join(row["title"] for row in answer["memories"])}


LISTS = {
    "recipes I saved near here last March": "soup",
    "Show me my RECIPES": "stew cod soup pasta",
    "what recipes do I have?": "stew cod soup pasta",
    "recipes from March 2025": "pasta",
    "recipes from March": "cod soup",
    "recipes in 2025": "pasta",
    "recipes not from March 2026": "stew pasta",
    "recipes from March 2025 or April 2026": "stew pasta",
    "recipes since March": "stew cod soup",
    "recipes before March 2026": "pasta",
    "recipes after March 2026": "stew",
    "memories between March and April": "samba stew cod soup",
    "memories between March and May last year": "tarts pasta",
    "memories from 2026-03-04 to 2026-04-01": "stew cod",
    "what did I save on 3/4/2026?": "cod",
    "What have I saved on the 4th of March 2026": "cod",
    "what did I save yesterday": "rent",
    "yesterday’s notes": "rent",
    "everything from last week": "taxes noor",
    "things I saved in the past week": "shed rent taxes",
    "memories from the last two days": "shed rent",
    "memories from the last 3 hours": "shed",
    "today": "shed",
    "recipes in Lisbon": "cod",
    "memories from the netherlands this year": "shed stew soup",
    "events in sao paulo": "samba",
    "recipes in Lisbon or Haarlem": "stew cod",
    "recipes not in Amsterdam": "stew cod",
    "recipes that aren't from Lisbon": "stew soup pasta",
    "recipes from neither Lisbon nor Haarlem": "soup pasta",
    "recipes from the Netherlands but not Haarlem": "soup pasta",
    "recipes in Amsterdam, Netherlands": "soup pasta",
    "memories from June 9-12": "taxes noor",
    "memories from 9 to 12 June 2026": "taxes noor",
    "memories from November 2025 to March": "cod soup",
    "memories from June 9th or 16th": "rent noor",
    "memories from March and May 2025": "tarts pasta",
    "memories from June 12-20": "shed rent taxes",
    "memories from the day before yesterday": "",
    "what have I saved since Friday": "shed rent taxes",
    "notes and todos since Wednesday": "rent taxes",
    "what did I save this morning": "shed",
    "recipes older than a year": "pasta",
    "recipes no older than 3 months": "stew",
    "recipes from Q1": "cod soup",
    "recipes from this year except March": "stew",
    "recipes from 31/3/2026 onwards": "stew",
    "memories tagged food but not travel": "soup pasta",
    "memories with no tags": "shed stew",
    "food stuff, no recipes": "tarts",
    "recipes tagged food, minus the travel ones": "soup pasta",
    "non-travel recipes": "stew soup pasta",
    "everything except recipes and notes": "shed taxes noor samba",
    "everything from 2025 except recipes from Lisbon": "tarts pasta",
    "recipes without eggs or lemons": "stew",
    "notes tagged work or from Lisbon": "rent tarts",
    "top 2 most recent notes": "rent tarts",
    "notes, oldest first": "tarts rent",
    "recipes within 25 km of here": "stew soup pasta",
    "recipes nearby": "soup pasta",
    "notes tagged travel": "tarts",
    "memories tagged food and travel": "cod tarts",
    "memories tagged family or work": "rent taxes noor",
    'recipes with the tag "slow cooking"': "soup",
    "recipes not tagged food": "stew",
    "notes tagged nonesuch": "",
    "#work": "rent taxes",
    "travel recipes": "cod",
    "to-dos and events": "taxes samba",
    "people": "noor",
    "memories of type todo": "taxes",
    "my last three recipes": "stew cod soup",
    "the 2 oldest memories": "pasta tarts",
    "What was my first recipe?": "pasta",
    "what's my latest note": "rent",
    "recipes saved in March last year": "pasta",
    "recipe tagged travel": "cod",
    "top 2 recipes": "stew cod",
    "Do I have any recipes from 2025?": "pasta",
    "latest recipe about lemon": "soup",
    "what did I save recently": "shed rent taxes noor samba",
}
COUNTS = {
    "how many memories do I have?": 10,
    "How many recipes did I save last March?": 2,
    "how many of my memories are recipes": 4,
    "how many notes are tagged work": 1,
    "count my recipes in Amsterdam": 2,
    "number of recipes about lemons": 2,
    "how many memories mention Noor?": 2,
    "how many notes about 家賃": 1,
    "how many recipes are untagged": 1,
    "how many events from last year": 0,
}
UNSTRUCTURED = [
    "project deadline",
    "food",
    "recipe",
    "What did Noor cook in March 2026?",
    "What events has Noor been to?",
    "How many sisters do I have?",
    "How much did I save last month?",
    "Who tagged me in the photo?",
    "When was the last time I ate tarts?",
    "first aid",
    "What store sells salt cod?",
    "the shop nearby",
    'tier1-test AND "x',
    '"recipes from March"',
    "家賃",
    "May",
    "no smoking",
    "recipes far from Lisbon",
    "What did we eat in Lisbon?",
    "tarts that are not #food",
]
# Each begins as a request, and has a part that would turn a filter into a wrong one.
UNCLEAR = [
    "recipes from Lisbon or Oslo",
    "recipes not from Oslo",
    "notes tagged Monday",
    "recipes from Lisbon and notes from Haarlem",
    "recipes not from Lisbon in 2026",
    "notes not tagged food and travel",
    "notes from the last week of March",
    "notes from March to the wedding",
    "notes from 2 days before yesterday",
    "notes from 2025 except March",
    "notes from yesterday at 3pm",
    "notes from February 30",
    "notes from a few days ago",
    "notes about anything but work",
    "notes about rent or from Lisbon",
    "notes without a location",
    "todos that were work last week",
    "events in April",
    "people from Lisbon",
    "first aid notes",
    "how many long notes",
]


async def test_lists(ann):
    assert {query: (await ask(ann, query))["titles"] for query in LISTS} == LISTS


async def test_counts(ann):
    assert {query: (await ask(ann, query))["count"] for query in COUNTS} == COUNTS


async def test_any_other_question_is_exactly_a_ranked_search(ann):
    for query in UNSTRUCTURED + UNCLEAR:
        search = "query($query: String!) { searchMemories(query: $query, limit: 5) { hits { memory { title } } } }"
        expected = " ".join(hit["memory"]["title"] for hit in (await ann.one(search, query=query))["hits"])
        answer = await ask(ann, query)
        assert (query, answer["titles"], "where" in answer["graphql"]) == (query, expected, False)
        assert "ranked as a whole" in answer["note"]
        assert (query, "not understood" in answer["note"]) == (query, query in UNCLEAR or "What events" in query)


async def test_a_topic_is_ranked_within_the_filters(ann):
    assert (await ask(ann, "recipes with eggs from last March"))["titles"] == "cod soup"
    assert (await ask(ann, "tomato recipes"))["titles"].startswith("soup")
    assert (await ask(ann, "what did I save about tarts in Lisbon?"))["titles"].startswith("tarts")
    assert (await ask(ann, "recipes", filters={"tags": ["Travel"]}))["titles"] == "cod"


async def test_a_date_in_the_topic_hides_nothing(ann):
    for query in ("notes about the trip in March", "todos for tomorrow", "notes on the 2024 budget"):
        assert 'created_at"' not in (await ask(ann, query))["graphql"]


async def test_the_answer_says_what_only_ranks(world, ann):
    assert (await ask(ann, "recipes from Lisbon"))["note"] is None
    assert "in Oslo" in (await ask(ann, "recipes I saved in Oslo"))["note"]
    assert "or Oslo" in (await ann.ask(ASK, query="recipes from Lisbon or Oslo"))["extensions"]["warnings"][0]
    async with connect(world, ann) as agent:
        assert "ranked as a whole" in (await agent.use("query_memory", query="salt cod"))["context_summary"]


async def test_any_question_may_name_a_tag_as_one(ann):
    assert (await ask(ann, "#work when is the rent due?"))["titles"].split()[0] == "rent"
    assert set((await ask(ann, "salt tagged travel"))["titles"].split()) <= {"cod", "tarts", "samba"}


async def test_dates_follow_the_users_format_and_zone(ann):
    await ann.prefer("display.date_format", "DD.MM.YYYY")
    assert (await ask(ann, "memories from 3.4.2026"))["titles"] == "samba"
    await ann.prefer("display.timezone", "UTC")
    assert (await ask(ann, "recipes from last March"))["titles"] == "stew cod"


async def test_near_here_without_a_position(world, ann):
    lost = world.user("ann")
    assert "no valid position" in (await lost.error(ASK, query="recipes near here"))["message"]
    answer = await lost.ask(ASK, query="Where can I eat near here?")
    assert "not narrowed" in answer["extensions"]["warnings"][0]


async def test_private_memories_are_counted_and_not_listed(ann):
    await ann.remember("Secret sauce", title="sauce", type="recipe", trust=0.1)
    answer = await ask(ann, "how many recipes")
    assert (answer["count"], answer["withheld_low_trust"], answer["titles"]) == (5, 1, "stew cod soup pasta")


async def test_deleted_memories_only_when_asked_for(ann):
    await ann.load({"title": "gone", "content": "Gone", "type": "idea", "deleted_at": "2026-06-01T00:00:00Z"})
    assert (await ask(ann, "my deleted ideas"))["titles"] == "gone"
    assert "gone" not in (await ask(ann, "all my memories"))["titles"]


async def test_a_hidden_memory_changes_no_reading(ann, bob):
    await ann.share("bob", 0.5)
    queries = ["diagnoses", "health notes", "#health", "notes in Utrecht", "recipes in Lisbon", "how many memories"]
    before = [await ask(bob, query, tenant="ann") for query in queries]
    await ann.remember("Flu", type="diagnose", tags=["health"], trust=0.1, location={"address": {"city": "Utrecht"}})
    assert [await ask(bob, query, tenant="ann") for query in queries] == before
    assert "city" not in before[4]["graphql"]
    by_city = '{path: ["city"], operator: Equal, valueText: "Lisbon"}'
    search = f'{{ searchMemories(query: "cod", tenant: "ann", where: {by_city}) {{ hits {{ score }} }} }}'
    assert (await bob.error(search))["code"] == "FORBIDDEN"


async def test_any_text_stays_text(ann):
    pieces = [
        *" ".join([*LISTS, *COUNTS, *UNCLEAR]).split(),
        '"',
        "\\",
        '") { id } }',
        "'",
        "#",
        "\x00",
        "İ",
        "😀",
        "*",
        "\n",
    ]
    pieces += ["tagged", '" "', "99/99/99", "0001-01-01", "9999-12-31", "999 years", "the", "within 0 m"]
    chance = random.Random(1)
    for _ in range(150):
        query = " ".join([chance.choice(["notes", "how many memories", "x"]), *chance.choices(pieces, k=5)])
        answer = await ask(ann, query)
        assert "ranked as a whole" not in (answer["note"] or "") or "where:" not in answer["graphql"], query
