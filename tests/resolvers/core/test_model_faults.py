"""An embedding endpoint that gives vectors of another length, or none, and is then mended."""

import asyncio
import json

import httpx
import pytest

from remember.model.errors import Unavailable
from remember.stores.embedders import open_embedder
from support.toy_model import toy_vector

SEARCH = '{ searchMemories(query: "green tea") { hits { memory { content } relevance } } }'
BY_MEANING = [
    SEARCH,
    '{ Get { Memory(nearText: {concepts: "green tea"}) { content } } }',
    '{ Get { Memory(hybrid: {query: "green tea"}) { content } } }',
    '{ findSimilar(text: "I like green tea") { similarity } }',
    '{ checkDisclosure(accessor: "bob", draft: "I like green tea") { safe } }',
    '{ recall(query: "green tea") { content } }',
    'mutation { createMemory(input: {content: "rain"}) { content } }',
]


class Endpoint:
    length, is_up, calls = 64, True, 0

    def answer(self, request):
        self.calls += 1
        if not self.is_up:
            raise httpx.ConnectError("refused")
        vectors = [toy_vector(text)[: self.length].tolist() for text in json.loads(request.content)["input"]]
        return httpx.Response(200, json={"data": [{"embedding": each} for each in vectors]})


@pytest.fixture
def endpoint(world):
    served = Endpoint()
    world.services.embedder = open_embedder("any", "http://127.0.0.1/v1")
    world.services.embedder._client = httpx.AsyncClient(transport=httpx.MockTransport(served.answer))
    return served


@pytest.mark.parametrize("query", BY_MEANING)
async def test_vectors_of_another_length_are_refused_until_the_endpoint_is_mended(endpoint, ann, query):
    await ann.load({"content": "I like green tea"})
    for _ in range(2):  # Before anything about the model is known, and after.
        endpoint.length = 48
        error = await ann.error(query)
        assert (error["code"], "48 numbers" in error["message"]) == ("UNAVAILABLE", True)
        endpoint.length = 64
        assert await ann.one(query) not in ([], {"Memory": []}, {"hits": []}, {"safe": True})


async def test_an_empty_store_forgets_what_it_measured_of_the_wrong_model(endpoint, ann):
    endpoint.length = 48
    await ann.one(SEARCH)
    endpoint.length = 64
    await ann.load({"content": "I like green tea"})
    assert (await ann.one(SEARCH))["hits"][0]["relevance"] > 0.5


@pytest.mark.parametrize("query", [SEARCH, '{ recall(query: "green tea") { content } }'])
async def test_a_search_goes_by_keywords_while_the_model_is_away(endpoint, ann, query):
    await ann.load({"content": "I like green tea"}, {"content": "rain"})
    endpoint.is_up, endpoint.calls = False, 0
    answer = await ann.ask(query)
    assert "I like green tea" in str(answer["data"]) and "rain" not in str(answer["data"])
    [warning] = answer["extensions"]["warnings"]
    assert "keywords alone" in warning and "REMEMBER_EMBEDDING_URL" in warning and endpoint.calls == 1
    endpoint.is_up = True
    assert "extensions" not in await ann.ask(query)


async def test_a_search_in_any_script_stops_waiting_for_an_endpoint_that_hangs(world, endpoint, ann):
    await ann.load({"content": "зелёный чай"})
    world.limit(max_query_embedding_seconds=0.05)
    mended = asyncio.Event()

    async def hanging(request):
        await mended.wait()
        return endpoint.answer(request)

    world.services.embedder._client = httpx.AsyncClient(transport=httpx.MockTransport(hanging))
    answer = await asyncio.wait_for(ann.ask(SEARCH.replace("green tea", "зелёный чай")), 20)
    assert "зелёный чай" in str(answer["data"]) and "keywords alone" in answer["extensions"]["warnings"][0]
    mended.set()


async def test_a_hidden_field_changes_no_score_when_the_model_leaves_in_mid_search(world, bob, monkeypatch):
    async def away(*_):
        raise Unavailable("The model is away.")

    for owner, city in (("ann", "Zürich"), ("cy", "Zurich")):
        tea = {"content": "I like to drink green tea at home", "location": {"address": {"city": city}}}
        await world.user(owner).load({"content": "green tea свежезаваренный"}, tea)
        await world.user(owner).share("bob", 0.5)
    query = 'query($of: String) { searchMemories(query: "green tea", tenant: $of) { hits { relevance } } }'
    await bob.data(SEARCH)
    monkeypatch.setattr(world.services.embedder, "embed_probes", away)
    with_umlaut, without = [await bob.ask(query, of=owner) for owner in ("ann", "cy")]
    assert with_umlaut == without and without["extensions"]["warnings"]
    assert any(hit["relevance"] for hit in without["data"]["searchMemories"]["hits"])
