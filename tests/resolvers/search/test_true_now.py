"""Search and `prompt` give what is true now, or was at a given time."""

from uuid import UUID

import pytest

from remember.resolvers.search import currency, ranking

pytestmark = pytest.mark.usefixtures("steady_ranks")

FIELDS = "hits { score is_match is_replaced why { signal score } memory { content } } prompt withheld_low_trust"


async def search(user, query, more=""):
    return await user.one(f"query($q: String!) {{ searchMemories(query: $q {more}) {{ {FIELDS} }} }}", q=query)


async def found(user, query, more=""):
    return [hit["memory"]["content"] for hit in (await search(user, query, more))["hits"]]


def said(content, day, **fields):
    return {"content": content, "context": {"timestamp": f"{day}T12:00:00Z"}, **fields}


@pytest.fixture
async def homes(ann):
    cities = {"Living in Berlin": "2020-01-01", "Porto": "2022-01-01", "Lisbon": "2024-01-01"}
    await ann.load(*(said(text, day, topic="home") for text, day in cities.items()))


async def test_the_current_memory_ranks_above_all_that_it_replaces(ann, homes):
    assert await found(ann, "living in Berlin", "alpha: 0") == ["Lisbon", "Living in Berlin"]
    assert await found(ann, "living in Berlin", "limit: 1 min_relevance: 0.6") == ["Lisbon"]
    hits = (await search(ann, "Berlin", "alpha: 0"))["hits"]
    assert [(hit["is_match"], hit["is_replaced"]) for hit in hits] == [(True, False), (True, True)]
    assert all(hit["score"] == pytest.approx(sum(part["score"] for part in hit["why"]), abs=1e-4) for hit in hits)


@pytest.mark.parametrize(
    ("as_of", "expected"),
    [("2019-12-31", []), ("2020-01-01", ["Living in Berlin"]), ("2023-01-01T00:00:00Z", ["Porto", "Living in Berlin"])],
)
async def test_as_of_gives_what_was_current_then(ann, homes, as_of, expected):
    assert await found(ann, "Berlin", f'as_of: "{as_of}"') == expected


async def test_as_of_must_be_a_time(ann):
    error = await ann.error('{ searchMemories(query: "tea" as_of: "last spring") { prompt } }')
    assert error["code"] == "BAD_USER_INPUT"
    assert "ISO 8601" in error["message"]


async def test_what_is_yet_to_begin_ranks_below_what_holds(ann, homes):
    await ann.load(said("Oslo", "2999-01-01", topic="home"))
    assert (await found(ann, "Oslo"))[0] == "Lisbon"


async def test_a_filter_holds_for_the_current_memory_too(ann):
    await ann.load(said("Berlin", "2020-01-01", topic="home", tags=["old"]), said("Lisbon", "2024-01-01", topic="home"))
    assert (await search(ann, "Berlin", 'filters: {tags: ["old"]}'))["prompt"] == "- [2020-01-01] (replaced) Berlin\n"


async def test_a_hidden_successor_or_pin_leaves_no_trace(ann, bob, homes):
    await ann.share("bob", 0.5)
    before = await search(bob, "Lisbon", 'tenant: "ann"')
    await ann.load(said("Lisbon no more", "2025-01-01", topic="home", trust=0.3, pinned=True))
    assert await search(bob, "Lisbon", 'tenant: "ann"') == before


async def test_the_prompt_has_pins_first_repeats_once_and_the_replaced_last(ann, homes):
    await ann.load(
        *(
            said(text, f"2023-0{month}-01")
            for month, text in enumerate(("Berlin wall", "berlin  WALL", "Berlin wall."), 1)
        ),
        said("Answer briefly", "2021-01-01", pinned=True),
        said("Call me Annie", "2020-01-01", pinned=True, topic="name"),
        said("Call me Ann", "2020-06-01", pinned=True, topic="name"),
        said("A private pin", "2021-01-01", pinned=True, trust=0.1),
    )
    assert (await search(ann, "Berlin wall", "alpha: 0"))["prompt"].splitlines() == [
        "- [2021-01-01] Answer briefly",
        "- [2020-06-01] Call me Ann",
        "- [2023-03-01] Berlin wall.",
        "- [2024-01-01] Lisbon",
        "- [2020-01-01] (replaced) Living in Berlin",
    ]


@pytest.mark.parametrize(
    ("question", "old", "new"),
    [
        ("what am I doing tomorrow?", "I am flying to Rome tomorrow", "Dentist on 11 December"),
        ("Was mache ich morgen?", "Ich fliege morgen nach Rom", "Ich bin am 11. Dezember beim Zahnarzt"),
    ],
)
async def test_tomorrow_counts_from_when_it_was_said(ann, question, old, new):
    await ann.load(said(old, "2024-03-05"), said(new, "2024-11-20"))
    result = await search(ann, question, 'as_of: "2024-12-10"')
    assert result["prompt"] == f"- [2024-11-20] {new}\n"
    assert [(hit["memory"]["content"], hit["is_match"]) for hit in result["hits"]][1] == (old, False)
    assert (await found(ann, question, 'as_of: "2024-03-05"'))[0] == old


@pytest.mark.parametrize(
    ("question", "speakers", "expected"),
    [
        ("Which tea does Maria like?", [{"speaker": "Tom"}, {"speaker": "Maria"}], "Maria"),
        ("Which tea does Marya like?", [{"speaker": "Tom"}, {"speaker": "Maria"}], "Maria"),
        ("Which tea do I like?", [{"role": "assistant"}, {"role": "user"}], "user"),
        ("Which tea did you suggest?", [{"role": "user"}, {"role": "assistant"}], "assistant"),
    ],
)
async def test_the_speaker_is_known_by_name_or_role(ann, question, speakers, expected):
    contexts = ({"conversation_id": str(number), "turn_number": 1} for number in (1, 2))
    await ann.load(
        *({"content": "Green tea", "context": each, **who} for each, who in zip(contexts, speakers, strict=True))
    )
    result = await search(ann, question)
    assert result["prompt"].splitlines()[0].endswith(f"] {expected}: Green tea")
    assert {part["signal"]: part["score"] for part in result["hits"][0]["why"]}["speaker"] > 0


async def test_a_rare_word_in_a_field_is_found_whatever_the_meaning_says(ann):
    field = {"content": "Omar", "structured_content": {"hobbies": "chess"}}
    await ann.load(field, *({"content": f"note {number}"} for number in range(300)))
    best = (await search(ann, "chess"))["hits"][0]
    assert (best["memory"]["content"], best["is_match"]) == ("Omar", True)


async def test_weight_decides_between_comparable_matches(ann):
    await ann.load({"content": "my green tea pot", "weight": 0}, {"content": "my green tea pot lid", "weight": 1})
    assert (await found(ann, "my green tea pot"))[0] == "my green tea pot lid"


async def test_private_memories_take_no_place_and_are_counted_in_one_ranking(ann, monkeypatch):
    scored, score = [], ranking.strengths
    monkeypatch.setattr(ranking, "strengths", lambda pool: scored.append(pool) or score(pool))
    private = ({"id": str(UUID(int=number + 1)), "content": "green tea", "trust": 0.1} for number in range(120))
    await ann.load(*private, {"content": "tea and cake"})
    result = await search(ann, "green tea", "limit: 5")
    assert [hit["memory"]["content"] for hit in result["hits"]] == ["tea and cake"]
    assert (result["withheld_low_trust"], len(scored)) == (5, 1)


@pytest.mark.parametrize("private_in_ten", [4, 8])
async def test_pages_reach_every_memory_however_many_private_ones_lie_between(ann, private_in_ten):
    trusts = [0.1 if number % 10 < private_in_ten else 0.5 for number in range(400)]
    await ann.load(*({"content": f"green tea {number}", "trust": trust} for number, trust in enumerate(trusts)))
    pages = [await found(ann, "green tea", f"limit: 45 offset: {offset}") for offset in range(0, 270, 45)]
    shown = [f"green tea {number}" for number, trust in enumerate(trusts) if trust == 0.5]
    assert sorted(text for page in pages for text in page) == sorted(shown)


async def test_nothing_is_guessed_to_replace_a_hit_that_is_not_on_the_subject(ann, monkeypatch):
    looked_at = []
    monkeypatch.setattr(currency, "likely_successor", lambda question, earlier, near: looked_at.append(earlier.text))
    await ann.load(said("I live in Berlin", "2020-01-01"), said("I moved to Lisbon", "2024-01-01"))
    await search(ann, "zebra quartz violin")
    assert not looked_at
    await search(ann, "live in Berlin")
    assert looked_at[0] == "I live in Berlin"
