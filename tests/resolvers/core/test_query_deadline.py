"""A slow embedding endpoint holds a search for a few seconds, and its user's other requests not at all."""

import asyncio

import httpx
import orjson
import pytest

from remember.stores.embedders.endpoint import EndpointEmbedder

SEARCH = '{ searchMemories(query: "tea") { hits { relevance memory { content } } } }'


class SlowEndpoint:
    def __init__(self, model):
        self.model, self.is_up, self.waiting = model, asyncio.Event(), 0

    async def answer(self, request):
        self.waiting += 1
        try:
            await self.is_up.wait()
        finally:
            self.waiting -= 1
        vectors = await self.model.embed_documents(orjson.loads(request.content)["input"])
        return httpx.Response(200, json={"data": [{"embedding": each.tolist()} for each in vectors]})

    async def until_waiting(self, count):
        async with asyncio.timeout(30):
            while self.waiting != count:
                await asyncio.sleep(0.005)


@pytest.fixture
async def endpoint(world, ann):
    await ann.remember("green tea")
    slow = SlowEndpoint(world.services.embedder)
    world.services.embedder = EndpointEmbedder(slow.model.name, "http://127.0.0.1/v1", None)
    world.services.embedder._client = httpx.AsyncClient(transport=httpx.MockTransport(slow.answer))
    yield slow
    slow.is_up.set()


async def test_requests_that_wait_for_the_model_hold_no_slot_and_only_some_reach_it(world, ann, endpoint):
    world.limit(max_running=2, max_query_embedding_seconds=60)
    waiting = [asyncio.create_task(each) for _ in range(4) for each in (ann.data(SEARCH), ann.remember("black tea"))]
    await endpoint.until_waiting(4)
    assert await ann.contents() == ["green tea"]
    assert endpoint.waiting == 4
    endpoint.is_up.set()
    await asyncio.gather(*waiting)


async def test_a_search_goes_by_keywords_at_the_deadline_and_by_meaning_once_the_model_is_back(world, ann, endpoint):
    world.limit(max_query_embedding_seconds=0.2)
    for answer in await asyncio.gather(*(ann.ask(SEARCH) for _ in range(3))):
        assert answer["data"]["searchMemories"]["hits"] == [{"relevance": None, "memory": {"content": "green tea"}}]
        assert "did not answer within 0.2 s" in answer["extensions"]["warnings"][0]
    for query in (
        '{ Get { Memory(nearText: {concepts: ["tea"]}) { id } } }',
        '{ findSimilar(text: "tea") { __typename } }',
    ):
        assert (await ann.error(query))["code"] == "UNAVAILABLE"
    await endpoint.until_waiting(1)  # One call goes on, for an endpoint that is loading its model.
    endpoint.is_up.set()
    world.limit(max_query_embedding_seconds=60)
    assert (await ann.one(SEARCH))["hits"][0]["relevance"] is not None
