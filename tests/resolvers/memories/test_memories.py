import asyncio
from datetime import timedelta

import pytest

from remember.model.times import format_time
from support.life import CREATE, EVERY_FIELD, UPDATE, change, delete, read, vector_of

CREATE_MANY = "mutation($inputs: [MemoryInput!]!) { createMemories(inputs: $inputs) { id content } }"
MISSING = "00000000-0000-4000-8000-00000000dead"
PLACE = {
    "address": {
        "formatted": "7 Rua da Graça, 1170-165 Lisboa",
        "street": "7 Rua da Graça",
        "city": "Lisboa",
        "state": "Lisboa",
        "country": "PT",
        "postal_code": "1170-165",
        "timezone": "Europe/Lisbon",
    },
    "gps": {
        "latitude": 38.717412,
        "longitude": -9.130345,
        "accuracy": 4.0,
        "altitude": 81.5,
        "timestamp": "2025-03-01T10:00:00Z",
    },
    "source": "gps",
    "confidence": 0.9,
    "is_approximate": False,
}
FULL = {
    "content": "The custard tarts are best before ten",
    "title": "Tarts",
    "summary": "Go early",
    "type": "recipe",
    "category": "food",
    "weight": 0.0,
    "trust": 0.125,
    "confidence": 0.75,
    "tags": ["food", "Lisbon"],
    "references": ["https://example.org/tarts"],
    "structured_content": {"price": 1.2, "days": ["Mon", None]},
    "hint": "Something about a trip",
    "expires_at": "2999-01-01T00:00:00Z",
    "remind_at": "2998-01-01T00:00:00Z",
    "location": PLACE,
    "context": {
        "conversation_id": "c1",
        "conversation_title": "The trip",
        "turn_number": 0,
        "summary": "Planning",
        "participants": [{"user_id": "ann", "role": "user"}],
        "timestamp": "2025-03-01T10:00:00Z",
        "timezone": "Europe/Lisbon",
        "source": {"type": "conversation", "platform": "web", "client": "chat"},
        "environment": {"location": PLACE, "device": "phone"},
        "tags": ["travel"],
        "notes": "On the tram",
    },
}


@pytest.fixture
async def full(ann):
    await ann.prefer("location.precision", "exact")
    return await ann.remember(**FULL)


async def test_every_field_comes_back_as_it_was_given(ann, full):
    stored = await read(ann, full, EVERY_FIELD)
    assert {name: stored[name] for name in FULL} == FULL


async def test_content_alone_gets_the_defaults(ann):
    stored = await read(ann, await ann.remember("Buy milk"), "user_id type weight trust confidence tags version")
    assert stored == {
        "user_id": "ann",
        "type": "note",
        "weight": 0.5,
        "trust": 0.5,
        "confidence": 1,
        "tags": [],
        "version": 1,
    }


@pytest.mark.parametrize("fields", [{"content": " "}, {"weight": 1.5}, {"trust": -0.1}, {"expires_at": "soon"}])
async def test_one_bad_input_is_named_and_stores_none_of_its_batch(ann, fields):
    error = await ann.error(CREATE_MANY, inputs=[{"content": "fine"}, {"content": "bad", **fields}])
    assert error["code"] == "BAD_USER_INPUT"
    assert f"inputs.1.{next(iter(fields))}" in error["message"]
    assert await ann.contents() == []


@pytest.mark.parametrize("fields", [{"content": "é" * 51}, {"structured_content": {"text": "x" * 100}}])
async def test_the_size_limit_holds_on_create_and_update(world, ann, fields):
    id = await ann.remember("small")
    world.limit(max_content_bytes=100)
    for error in (
        await ann.error(CREATE, input={"content": "x", **fields}),
        await ann.error(UPDATE, id=id, input=fields),
    ):
        assert error["code"] == "LIMIT_EXCEEDED"
        assert f"`{next(iter(fields))}`" in error["message"]


async def test_editing_the_text_keeps_every_other_field(ann, full):
    before = await read(ann, full, EVERY_FIELD)
    await ann.prefer("location.precision", "none")
    await change(ann, full, content="They are sold out by noon")
    after = await read(ann, full, EVERY_FIELD)
    assert {name for name in before if before[name] != after[name]} == {"content", "version", "updated_at"}
    assert after["version"] == 2


async def test_null_clears_a_field_or_returns_it_to_its_default(ann, full):
    await change(ann, full, title=None, location=None, type=None, weight=None, tags=None, expires_at=None)
    assert await read(ann, full, "title location { source } city type weight tags expires_at summary") == {
        "title": None,
        "location": None,
        "city": None,
        "type": "note",
        "weight": 0.5,
        "tags": [],
        "expires_at": None,
        "summary": "Go early",
    }


async def test_clearing_trust_never_widens_it(ann):
    private, public = await ann.remember("a", trust=0.1), await ann.remember("b", trust=0.9)
    answer = await ann.ask(UPDATE, id=private, input={"trust": None})
    assert "stays 0.1" in answer["extensions"]["warnings"][0]
    await change(ann, public, trust=None)
    assert [(await read(ann, id, "trust"))["trust"] for id in (private, public)] == [0.1, 0.5]


async def test_context_is_patched_field_by_field_and_a_location_whole(ann, full):
    context = {"notes": None, "turn_number": 4, "source": {"client": "app"}}
    await change(ann, full, context=context, location={"address": {"city": "Porto"}})
    stored = await read(ann, full, f"{EVERY_FIELD} turn_number city coordinates {{ latitude }}")
    source = FULL["context"]["source"] | {"client": "app"}
    assert stored["context"] == FULL["context"] | context | {"source": source}
    assert (stored["turn_number"], stored["city"], stored["coordinates"]) == (4, "Porto", None)


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        ({}, "names no field"),
        ({"content": None}, "`content` cannot be cleared"),
        ({"content": " "}, "blank"),
        ({"expires_at": "2001-01-01T00:00:00Z"}, "has passed"),
        ({"vector": [1, 2]}, "has 2 numbers"),
    ],
)
async def test_a_bad_update_changes_nothing(ann, patch, words):
    id = await ann.remember("kept")
    error = await ann.error(UPDATE, id=id, input=patch)
    assert (error["code"], words in error["message"]) == ("BAD_USER_INPUT", True)
    assert await read(ann, id, "content version") == {"content": "kept", "version": 1}


async def test_only_a_change_of_text_embeds_again(ann):
    own = [1.0] + [0.0] * 63
    id = await ann.remember("red apples", vector=own)
    await change(ann, id, tags=["fruit"], summary="Apples", content="red apples")
    assert await vector_of(ann, id) == own
    await change(ann, id, title="Pears")
    assert await vector_of(ann, id) == await vector_of(ann, await ann.remember("red apples", title="Pears"))
    await change(ann, id, content="plums", vector=own)
    assert await vector_of(ann, id) == own
    await change(ann, id, vector=None)
    assert await vector_of(ann, id) == await vector_of(ann, await ann.remember("plums", title="Pears"))


async def test_without_a_model_new_text_keeps_the_callers_vector_and_says_so(world, ann):
    world.services.embedder.reads_text = False
    id = await ann.remember("old", vector=[1, 0])
    answer = await ann.ask(UPDATE, id=id, input={"content": "new"})
    assert "Send a new `vector`" in answer["extensions"]["warnings"][0]
    assert await vector_of(ann, id) == [1, 0]


async def test_a_stale_version_is_a_conflict(ann):
    id = await ann.remember("one")
    assert (await ann.one(UPDATE, id=id, input={"content": "two"}, expected=1))["version"] == 2
    error = await ann.error(UPDATE, id=id, input={"content": "three"}, expected=1)
    assert (error["code"], error["current_version"]) == ("CONFLICT", 2)
    assert await ann.contents() == ["two"]


async def test_updates_at_one_moment_lose_nothing(ann):
    id = await ann.remember("text")
    patches = {"title": "T", "summary": "S", "category": "C", "hint": "H", "content": "new"}
    await asyncio.gather(*(change(ann, id, **{name: value}) for name, value in patches.items()))
    assert await read(ann, id, " ".join(["version", *patches])) == patches | {"version": 6}
    racers = [ann.ask(UPDATE, id=id, input={"title": f"T{n}"}, expected=6) for n in range(4)]
    assert ["errors" not in answer for answer in await asyncio.gather(*racers)].count(True) == 1


async def test_an_expired_memory_can_be_fetched_and_extended(world, ann):
    id = await ann.remember("parking spot", expires_at=format_time(world.clock() + timedelta(hours=1)))
    world.clock.advance(hours=2)
    assert await ann.contents() == []
    await change(ann, id, expires_at=format_time(world.clock() + timedelta(hours=1)))
    assert await ann.contents() == ["parking spot"]


async def test_a_retried_create_stores_one_memory(ann, bob):
    racing = await asyncio.gather(*(ann.remember("once", idempotency_key="k/1") for _ in range(5)))
    assert {*racing, await ann.remember("once", idempotency_key="k/1")} == {racing[0]}
    assert await bob.remember("his", idempotency_key="k/1") != racing[0]
    assert (await ann.contents(), await bob.contents()) == (["once"], ["his"])


async def test_keys_in_a_batch_keep_its_order(ann):
    first = await ann.remember("a", idempotency_key="a")
    inputs = [{"content": text, "idempotency_key": key} for text, key in (("b", "b"), ("a", "a"), ("b", "b"))]
    made = await ann.one(CREATE_MANY, inputs=[*inputs, {"content": "c"}])
    assert [row["content"] for row in made] == ["b", "a", "b", "c"]
    assert (made[1]["id"], made[2]["id"]) == (first, made[0]["id"])
    assert await ann.contents() == ["a", "b", "c"]


async def test_a_reused_key_says_what_was_not_stored(ann):
    id = await ann.remember("first", idempotency_key="k")
    answer = await ann.ask(CREATE, input={"content": "second", "idempotency_key": "k"})
    assert answer["data"]["createMemory"]["id"] == id
    assert "was not stored" in answer["extensions"]["warnings"][0]
    await delete(ann, id)
    assert (await ann.error(CREATE, input={"content": "first", "idempotency_key": "k"}))["code"] == "CONFLICT"


async def test_a_failed_create_does_not_use_up_its_key(ann):
    await ann.error(CREATE, input={"content": "x", "idempotency_key": "k", "supersedes": MISSING})
    await ann.remember("y", idempotency_key="k")
    assert await ann.contents() == ["y"]


async def test_supersedes_names_a_memory_of_ones_own_and_makes_no_circle(ann, bob):
    old, his = await ann.remember("I live in Porto"), await bob.remember("his", trust=1)
    await bob.share("ann", 1)
    new = await ann.remember("I live in Lisbon", supersedes=old)
    assert await read(ann, new, "supersedes") == {"supersedes": old}
    for other in (his, MISSING):
        assert (await ann.error(CREATE, input={"content": "x", "supersedes": other}))["code"] == "NOT_FOUND"
        assert (await ann.error(UPDATE, id=old, input={"supersedes": other}))["code"] == "NOT_FOUND"
    for circle in (old, new):
        assert "supersede itself" in (await ann.error(UPDATE, id=old, input={"supersedes": circle}))["message"]


async def test_a_writing_grantee_edits_the_text_and_gets_a_redacted_row(ann, bob, full):
    await ann.share("bob", 0.9, access_level="read_write")
    query = """mutation($id: ID!) { updateMemory(id: $id, tenant: "ann", input: {content: "Edited"}) {
        content version hint city location { source } history { version } } }"""
    edited = await bob.one(query, id=full)
    assert edited == {"content": "Edited", "version": 2, "hint": None, "city": None, "location": None, "history": None}
    kept = await read(ann, full, "content hint city user_id")
    assert kept == {"content": "Edited", "hint": FULL["hint"], "city": "Lisboa", "user_id": "ann"}


@pytest.mark.parametrize("patch", [{"trust": 1}, {"tags": []}, {"type": None}, {"expires_at": None}, {"vector": [1]}])
async def test_a_writing_grantee_changes_nothing_but_text(ann, bob, patch):
    id = await ann.remember("shared")
    await ann.share("bob", 1, access_level="admin")
    assert (await bob.error(UPDATE, id=id, input={"title": "x", **patch}, tenant="ann"))["code"] == "FORBIDDEN"
    assert await read(ann, id, "version") == {"version": 1}


async def test_a_grantees_update_cannot_tell_hidden_deleted_and_missing_apart(ann, bob):
    hidden, deleted = await ann.remember("secret", trust=0), await ann.remember("gone")
    await delete(ann, deleted)
    for level, code in (("read", "FORBIDDEN"), ("read_write", "NOT_FOUND")):
        await ann.share("bob", 1, access_level=level)
        told = set()
        for id in (hidden, deleted, MISSING):
            error = await bob.error(UPDATE, id=id, input={"content": "x"}, tenant="ann", expected=7)
            told.add((error["code"], error["message"].replace(id, "")))
        assert [code for code, _ in told] == [code]


@pytest.mark.parametrize("day", ["2025-03-01T00:00:00Z", "2025-02-28T16:00:00-08:00", "2025-03-01T05:30:00+05:30"])
async def test_a_utc_day_is_a_range_with_both_bounds_in_any_notation(ann, day):
    times = {"before": "2025-02-28T23:59:59Z", "within": "2025-02-28T18:00:00-08:00", "after": "2025-03-02T00:00:00Z"}
    await ann.load(*({"content": text, "created_at": time} for text, time in times.items()))
    query = f"""{{ Get {{ Memory(where: {{operator: And, operands: [
        {{path: ["created_at"], operator: GreaterThanEqual, valueDate: "{day}"}},
        {{path: ["created_at"], operator: LessThan, valueDate: "2025-03-02T09:00:00+09:00"}}]}})
        {{ content created_at }} }} }}"""
    assert (await ann.one(query))["Memory"] == [{"content": "within", "created_at": "2025-03-01T02:00:00Z"}]


async def test_search_syntax_is_just_text(ann):
    text = 'tier1-test AND "x'
    await ann.remember(text)
    await ann.remember("unrelated")
    query = "query($text: String!) { Get { Memory(bm25: {query: $text}) { content } } }"
    assert (await ann.one(query, text=text))["Memory"] == [{"content": text}]
