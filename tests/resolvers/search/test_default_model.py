"""What search does with a real model's sense of a text."""

import asyncio

import pytest

from remember.stores.embedders import DEFAULT_MODEL, open_embedder

SEARCH = "query($q: String!) { searchMemories(query: $q) { hits { is_match relevance memory { content } } prompt } }"
NOTES = ["I live in Berlin.", "I was born in Cork.", "ok thanks", "I moved to Lisbon.", "I spent a weekend in Ghent."]
JAPANESE = ["明日は歯医者の予約があります", "週末に友達と映画を見ました"]


@pytest.fixture(scope="module")
def model():
    loaded = open_embedder(DEFAULT_MODEL)
    asyncio.run(loaded.load())
    return loaded


@pytest.fixture(autouse=True)
def with_the_model(world, model):
    world.services.embedder = model


async def test_a_later_statement_ranks_first_only_if_it_changes_the_fact(ann):
    await ann.load(*({"content": text, "created_at": f"202{year}-01-01T00:00:00Z"} for year, text in enumerate(NOTES)))
    for question, expected in (
        ("Where do I live?", "I moved to Lisbon."),
        ("Where was I born?", "I was born in Cork."),
        ("Where did I live before?", "I live in Berlin."),
    ):
        result = await ann.one(SEARCH, q=question)
        assert (result["hits"][0]["memory"]["content"], result["hits"][0]["is_match"]) == (expected, True)
        assert "ok thanks" not in result["prompt"]
    assert not any(hit["is_match"] for hit in (await ann.one(SEARCH, q="What is my blood type?"))["hits"])


async def test_no_likeness_is_claimed_in_a_script_that_the_model_cannot_read(ann):
    await ann.load({"content": JAPANESE[0]}, {"content": "Dentist on Monday"})
    create = "mutation($text: String!) { createMemory(input: {content: $text}) { near_duplicates { similarity } } }"
    assert await ann.one(create, text=JAPANESE[1]) == {"near_duplicates": []}
    assert await ann.one(create, text=JAPANESE[1]) == {"near_duplicates": [{"similarity": pytest.approx(1, abs=0.01)}]}
    answer = await ann.ask(SEARCH, q="歯医者")
    assert answer["data"]["searchMemories"]["hits"] == [
        {"is_match": True, "relevance": None, "memory": {"content": JAPANESE[0]}}
    ]
    assert "REMEMBER_EMBEDDING_MODEL" in str(answer["extensions"])
    assert [hit["memory"]["content"] for hit in (await ann.one(SEARCH, q="dentist"))["hits"]] == ["Dentist on Monday"]


async def test_a_question_has_the_same_vector_with_its_words_as_without(model):
    vectors = await model.embed_question("Who plays chess?")
    assert (vectors.whole == (await model.embed_queries(["Who plays chess?"]))[0]).all()
    chess, piano = await model.embed_documents(["A chess board", "A grand piano"])
    assert vectors.words["chess?"] @ (chess - piano) > vectors.words["plays"] @ (chess - piano)
