import pytest

from remember.stores.calibration import Calibration
from remember.stores.embedders.none import NoEmbedder
from support.mcp import connect
from support.volatile import store

FIELDS = "content source score title page document_id id key age_seconds expires_at"
DOCUMENT = "3f867e61-7900-4220-b2da-96973ae983e4"


@pytest.fixture(params=["toy", "none"], autouse=True)
async def stocked(request, world, ann):
    world.services.embedder._calibration = Calibration()  # The toy knows no synonyms, so its own would be lax.
    if request.param == "none":
        world.services.embedder = NoEmbedder()
    await ann.remember("The boiler pressure was low in May")
    passage = {"document_id": DOCUMENT, "title": "Manual", "type": "document"}
    await ann.load(
        *(passage | {"content": f"Boiler pressure {number}", "page": number} for number in range(1, 8)),
        passage | {"content": "The boiler has a warranty of two years from the day of sale", "page": 8},
    )
    world.clock.advance(days=1)
    await store(ann, "gauge", "Boiler pressure is 1.4 bar")
    await store(ann, "parcel", "A parcel arrives at noon")
    world.clock.advance(minutes=10)


async def recall(user, arguments=""):
    return await user.one(f'{{ recall(query: "boiler pressure" {arguments}) {{ {FIELDS} }} }}')


async def test_each_hit_says_where_it_came_from_and_how_fresh_it_is(world, ann):
    hits = await recall(ann)
    assert sorted(hit["source"] for hit in hits) == [*["document"] * 5, "memory", "volatile"]
    one = {hit["source"]: hit for hit in hits}
    assert (one["document"]["title"], one["document"]["document_id"]) == ("Manual", DOCUMENT)
    assert one["document"]["content"] == f"Boiler pressure {one['document']['page']}"
    assert (one["volatile"]["key"], one["volatile"]["age_seconds"] // 300) == ("gauge", 2)
    assert one["volatile"]["expires_at"] and one["memory"]["id"] and one["memory"]["age_seconds"] // 86400 == 1
    async with connect(world, ann) as agent:
        by_agent = (await agent.use("recall", query="boiler pressure"))["hits"]
    assert sorted(hit["content"] for hit in by_agent) == sorted(hit["content"] for hit in hits)


async def test_the_limits_and_the_threshold_apply(ann):
    async def pages(arguments):
        return sorted(hit["page"] for hit in await recall(ann, arguments) if hit["source"] == "document")

    assert await pages("document_limit: 20") == list(range(1, 8))
    assert await pages("document_limit: 20, document_threshold: 0") == list(range(1, 9))
    assert [hit["source"] for hit in await recall(ann, "document_limit: 0, volatile_limit: 0")] == ["memory"]
    assert [hit["source"] for hit in await recall(ann, "document_limit: 0, limit: 0")] == ["volatile"]
    assert (await ann.error('{ recall(query: " ") { content } }'))["code"] == "BAD_USER_INPUT"


async def test_it_is_the_callers_own_and_withholds_what_ranked_search_does(ann, bob):
    await ann.share("bob", 1.0)
    assert await recall(bob) == []
    await ann.remember("The boiler pressure is a secret", trust=0)
    answer = await ann.ask('{ recall(query: "boiler pressure") { content } }')
    assert "secret" not in str(answer["data"]) and "include_low_trust" in str(answer["extensions"])
