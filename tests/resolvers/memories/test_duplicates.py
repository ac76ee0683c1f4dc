"""`on_duplicate`."""

import asyncio

import pytest

from support import life

CREATE = "mutation($inputs: [MemoryInput!]!) { createMemories(inputs: $inputs) { id } }"


async def test_skip_gives_back_the_same_text_whatever_its_case_and_spacing(ann):
    first = await ann.remember("I am vegetarian", tags=["food", "me"], topic="Diet")
    again = await ann.remember(" i AM\n vegetarian ", tags=["me", "food"], topic="diet", on_duplicate="skip")
    assert (again, await ann.contents()) == (first, ["I am vegetarian"])
    assert await ann.remember("I am vegetarian", tags=["food", "me"], topic="Diet") != first


@pytest.mark.parametrize(
    "other", [{"trust": 0.1}, {"tags": ["x"]}, {"topic": "diet"}, {"title": "Diet"}, {"content": "I am vegetarian!"}]
)
async def test_anything_else_is_stored(ann, other):
    first = await ann.remember("I am vegetarian")
    assert await ann.remember(**{"content": "I am vegetarian", "on_duplicate": "skip"} | other) != first


async def test_a_deleted_or_replaced_memory_is_no_original(ann):
    await life.delete(ann, deleted := await ann.remember("Tea"))
    assert await ann.remember("Tea", on_duplicate="skip") != deleted
    berlin = await ann.remember("Berlin", topic="home")
    lisbon = await ann.remember("Lisbon", topic="home")
    assert await ann.remember("Lisbon", topic="home", on_duplicate="skip") == lisbon
    assert await ann.remember("Berlin", topic="home", on_duplicate="skip") != berlin


async def test_a_batch_behaves_as_its_creates_would_one_by_one(ann):
    cities = ["Berlin", "Berlin", "Lisbon", "Berlin"]
    rows = await ann.one(CREATE, inputs=[{"content": each, "topic": "home", "on_duplicate": "skip"} for each in cities])
    ids = [row["id"] for row in rows]
    assert [ids.index(id) for id in ids] == [0, 0, 2, 3]


async def test_creates_at_the_same_moment_store_one(ann):
    assert len(set(await asyncio.gather(*(ann.remember("Tea", on_duplicate="skip") for _ in range(5))))) == 1
