from unittest.mock import AsyncMock

import pytest

from remember.stores.calibration import Calibration
from support.life import delete, read

BOTH = "near_duplicates { memory { content } } relationship_suggestions { memory { content } }"
TEXT = "the spare key to the shed is under the blue flower pot"
AGAIN = f"{TEXT} now"
RELATED = "the shed needs a blue roof and a spare door"


@pytest.fixture(autouse=True)
def plain_cosines(world):
    """The toy model knows no synonyms, so to calibrate it would make a few shared words mean the same."""
    world.services.embedder.calibration = AsyncMock(return_value=Calibration())


def contents(memory):
    return [found and [each["memory"]["content"] for each in found] for found in memory.values()]


async def test_a_create_reports_near_duplicates_and_memories_worth_relating(ann, bob):
    await bob.remember(TEXT)
    for text in (AGAIN, RELATED, "Noor teaches mathematics"):
        await ann.remember(text)
    made = await ann.one(f'mutation {{ createMemory(input: {{content: "{TEXT}"}}) {{ {BOTH} }} }}')
    assert contents(made) == [[AGAIN], [AGAIN, RELATED]]
    assert len(await ann.contents()) == 4
    assert await ann.one("{ Aggregate { Memory { access_count { sum } } } }") == {
        "Memory": [{"access_count": {"sum": 0}}]
    }


async def test_what_is_linked_already_is_not_suggested(ann):
    old, related = await ann.remember(AGAIN), await ann.remember(RELATED)
    id = await ann.remember(TEXT, supersedes=old)
    await ann.relate(id, related)
    assert contents(await read(ann, id, BOTH)) == [[AGAIN], []]
    assert TEXT not in contents(await read(ann, old, BOTH))[1]


async def test_the_preference_governs_suggestions_alone(ann):
    await ann.remember(AGAIN)
    await ann.prefer("notifications.relationship_suggestions", False)
    assert contents(await read(ann, await ann.remember(TEXT), BOTH)) == [[AGAIN], []]


async def test_nothing_deleted_expired_or_withheld_is_reported(ann):
    await delete(ann, await ann.remember(AGAIN))
    await ann.remember(AGAIN, expires_at="2001-01-01T00:00:00Z")
    await ann.remember(f"{TEXT} secretly", trust=0.1)
    id = await ann.remember(TEXT)
    assert contents(await read(ann, id, BOTH)) == [[], []]
    await ann.prefer("search.include_low_trust", True)
    assert contents(await read(ann, id, BOTH)) == [[f"{TEXT} secretly"]] * 2


async def test_a_grantee_is_told_neither(ann, bob):
    id = await ann.remember(TEXT)
    await ann.remember(AGAIN)
    await ann.share("bob", 1, access_level="admin")
    assert contents(await bob.one(f'{{ memory(id: "{id}", tenant: "ann") {{ {BOTH} }} }}')) == [None, None]


async def test_a_memory_without_a_vector_has_none(world, ann):
    world.services.embedder.reads_text = False
    await ann.remember(TEXT, vector=[1, 0])
    assert contents(await read(ann, await ann.remember(TEXT), BOTH)) == [[], []]


async def test_the_searches_count_against_the_row_limit(world, ann):
    await ann.load(*({"content": word} for word in ("one", "two", "three")))
    world.limit(max_rows=20)
    assert (await ann.error("{ Get { Memory { near_duplicates { similarity } } } }"))["code"] == "LIMIT_EXCEEDED"
