"""A fact's line of succession."""

LINE = "query($id: ID!, $tenant: String) { memory(id: $id, tenant: $tenant) { succession { content } } }"


async def line(user, id, tenant=None):
    return [each["content"] for each in (await user.one(LINE, id=id, tenant=tenant))["succession"]]


def since(year, **fields):
    return {"context": {"timestamp": f"{year}-01-01T00:00:00Z"}, "trust": 1, **fields}


async def test_a_line_follows_topics_and_links_from_any_member_and_hides_what_is_hidden(ann, bob):
    lisbon = await ann.remember("Lisbon", **since(2024, topic="Home  City", trust=0))
    berlin = await ann.remember("Berlin", **since(2019, topic="home city"))
    oslo = await ann.remember("Oslo", **since(2025, topic="home city"))
    boat = await ann.remember("A boat", **since(2001, supersedes=oslo))  # A link wins over the order of time.
    alone = await ann.remember("Tea", **since(2020, topic="drink"))
    for id in (berlin, lisbon, oslo, boat):
        assert await line(ann, id) == ["Berlin", "Lisbon", "Oslo", "A boat"]
    assert await line(ann, alone) == ["Tea"]
    await ann.share("bob", 1)
    assert await line(bob, berlin, "ann") == ["Berlin", "Oslo", "A boat"]


async def test_of_a_long_line_the_nearest_are_given(ann):
    await ann.load(*({"content": str(year), **since(year, topic="year")} for year in range(1800, 2000)))
    id = await ann.remember("1900, later", **since(1900, topic="year"))
    assert await line(ann, id) == [*map(str, range(1851, 1901)), "1900, later", *map(str, range(1901, 1951))]


async def test_pinned_memories_can_be_listed(ann):
    await ann.load({"content": "Yes", "pinned": True}, {"content": "No", "pinned": False}, {"content": "Unsaid"})
    pinned = '{ memories(where: {path: ["pinned"], operator: Equal, valueBoolean: true}) { nodes { content } } }'
    assert await ann.one(pinned) == {"nodes": [{"content": "Yes"}]}
