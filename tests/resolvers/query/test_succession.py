"""Topics, links and validity."""

import pytest

from remember.model.times import parse_time
from remember.resolvers.access.views import open_view
from remember.resolvers.query.lookup import own_memories
from remember.resolvers.query.succession import current_of
from support import life

LINE = """query($tenant: String) {
  Get { Memory(tenant: $tenant, sort: {path: ["valid_from"]}) { content valid_to superseded_by { content } } }
}"""


def year(number):
    return f"{number}-01-01T00:00:00Z"


async def lived(user, city, since, topic="home city", **fields):
    return await user.remember(city, topic=topic, context={"timestamp": year(since)}, **fields)


async def line(user, tenant=None):
    rows = (await user.one(LINE, tenant=tenant))["Memory"]
    return [(row["content"], (row["superseded_by"] or {}).get("content"), row["valid_to"]) for row in rows]


async def test_the_order_on_a_topic_is_that_of_validity_and_not_of_arrival(ann):
    await lived(ann, "Lisbon", 2024)
    await lived(ann, "Berlin", 2019, topic="Home  City")
    await lived(ann, "Oslo", 2021)
    await lived(ann, "Baker", 2020, topic="job")
    assert await line(ann) == [
        ("Berlin", "Oslo", year(2021)),
        ("Baker", None, None),
        ("Oslo", "Lisbon", year(2024)),
        ("Lisbon", None, None),
    ]


async def test_a_memory_without_a_timestamp_begins_when_it_is_made_and_equals_go_by_arrival(ann):
    query = "mutation($inputs: [MemoryInput!]!) { createMemories(inputs: $inputs) { %s } }"
    inputs = [{"content": text, "topic": "mood"} for text in "abc"]
    rows = await ann.one(query % "created_at valid_from superseded_by { content }", inputs=inputs)
    assert [row["valid_from"] for row in rows] == [row["created_at"] for row in rows]
    assert [row["superseded_by"] for row in rows] == [{"content": "b"}, {"content": "c"}, None]


async def test_a_hidden_or_deleted_successor_leaves_no_trace(ann, bob):
    berlin = await lived(ann, "Berlin", 2019, trust=1)
    await lived(ann, "A clinic", 2020, trust=0.1)
    await lived(ann, "A secret", 2021, topic=None, trust=0.1, supersedes=berlin)
    await ann.share("bob", 0.5)
    assert await line(bob, "ann") == [("Berlin", None, None)]
    lisbon = await lived(ann, "Lisbon", 2024, trust=1)
    assert await line(bob, "ann") == [("Berlin", "Lisbon", year(2024)), ("Lisbon", None, None)]
    await life.delete(ann, lisbon)
    assert await line(bob, "ann") == [("Berlin", None, None)]


async def test_a_link_wins_over_the_order_of_time(ann):
    wrong = await lived(ann, "Bern", 2022)
    await lived(ann, "Berlin", 2019, supersedes=wrong)
    assert [each[:2] for each in await line(ann)] == [("Berlin", None), ("Bern", "Berlin")]


@pytest.mark.parametrize(("at", "current"), [(2020, None), (2022, "Oslo"), (2025, "Lisbon"), (2027, "Porto")])
async def test_the_current_one_ends_a_line_of_topics_and_links(ann, at, current):
    berlin = await lived(ann, "Berlin", 2019)
    await lived(ann, "Oslo", 2021)
    await lived(ann, "Porto", 2026, topic=None, supersedes=await lived(ann, "Lisbon", 2024))
    ctx = ann.context()
    rows = list((await own_memories(ctx, [berlin])).values())
    found = await current_of(ctx, await open_view(ctx), rows, parse_time(year(at)))
    assert [hit.row()["content"] for hit in found.values()] == ([current] if current else [])


async def test_a_new_memory_names_the_current_ones_that_it_may_replace(ann):
    await ann.remember("I live in Bonn", topic="home")
    berlin = await ann.remember("I live in Berlin", topic="home")
    await ann.remember("Tomato soup needs basil")
    create = 'mutation { createMemory(input: {content: "Now I live in Lisbon"}) { may_replace { memory { id } } } }'
    assert await ann.one(create) == {"may_replace": [{"memory": {"id": berlin}}]}
