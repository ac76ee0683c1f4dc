"""The client's methods, in this process and over HTTP alike."""

import asyncio
import inspect
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from uuid import uuid4

import pytest
from graphql import parse, validate

from remember import AsyncRemember, BadInput, Conflict, Forbidden, InvalidQuery, LimitExceeded, NotFound, Remember
from remember.client import options, queries
from support.schema import GRAPHQL_SCHEMA


def contents(found):
    return sorted(getattr(each, "memory", each).content for each in found)


def test_a_memorys_life(ann, name):
    made = ann.add("Prefers window seats", metadata={"project": "trip"}, tags=["travel"])
    assert (made.user_id, made.metadata, made.tags, made.version) == (name, {"project": "trip"}, ["travel"], 1)
    assert abs(datetime.now(UTC) - made.created_at) < timedelta(minutes=5)
    assert ann.get(made.id) == made

    changed = ann.update(made.id, content="Prefers aisle seats", tags=None)
    assert (changed.content, changed.metadata, changed.tags) == ("Prefers aisle seats", made.metadata, [])
    assert ann.update(made.id, metadata=None).metadata == {}
    with pytest.raises(Conflict):
        ann.update(made.id, content="Stands", expected_version=1)

    ann.delete(made.id)
    assert (ann.get(made.id), ann.search("seats")) == (None, [])
    assert contents(ann.memories(deleted_filter="only")) == ["Prefers aisle seats"]
    ann.restore(made.id)
    assert ann.get(made.id).content == "Prefers aisle seats"


def test_search_and_prompt(ann):
    for text, project in [("Prefers window seats", "trip"), ("Seats for the kitchen", "home"), ("Packs light", "trip")]:
        ann.add(text, metadata={"project": project})
    first, second = ann.search("window seats", metadata={"project": "trip"})
    assert (first.memory.content, second.memory.content) == ("Prefers window seats", "Packs light")
    assert first.score > second.score
    assert ann.search("seats", as_of=datetime(2020, 1, 1, tzinfo=UTC)) == []
    assert contents(ann.search("kitchen", limit=1)) == ["Seats for the kitchen"]
    assert ann.prompt("window seats", max_tokens=30).endswith("Prefers window seats\n")
    assert "window" not in ann.prompt("window seats", metadata={"project": "home"})


def test_messages(ann):
    ann.add_messages("chat-1", [{"role": "user", "content": "Hi", "at": datetime(2025, 3, 1, tzinfo=UTC)}])
    said = [{"role": "assistant", "content": "Hello", "name": "Ada", "metadata": {"model": "small"}}]
    [reply] = ann.add_messages("chat-1", said, metadata={"project": "trip"}, tags=["travel"])
    assert (reply.conversation_id, reply.turn_number, reply.role, reply.speaker) == ("chat-1", 2, "assistant", "Ada")
    assert (reply.metadata, reply.tags) == ({"project": "trip", "model": "small"}, ["travel"])
    assert [each.valid_from.year for each in ann.memories(metadata={"project": None})] == [2025]


def test_metadata_filters(ann):
    when = datetime(2025, 3, 1, 10)
    values = {
        "text": "The Trip",
        "stopword": "the",
        "long id": 2**53 + 1,
        "its neighbour": 2**53,
        "fraction": 0.5,
        "one": 1,
        "true": True,
        "time": when,
        "day": date(2024, 5, 6),
        "uuid": uuid4(),
        "nested": {"a.b": {"c": 'x" }'}},
        "list": ["red", "green"],
        "nothing": None,
    }
    for label, value in values.items():
        ann.add(label, metadata={"it": value, "kind": "value"})
    for label, value in values.items():
        assert contents(ann.memories(metadata={"it": value, "kind": "value"})) == [label]
    assert contents(ann.memories(metadata={"it": "red"})) == ["list"]
    assert ann.memories(metadata={"it": ["red", "blue"]}) == ann.memories(metadata={"it": "the trip"}) == []
    below_two = {"path": ["structured_content", "it"], "operator": "LessThan", "valueInt": 2}
    assert contents(ann.memories(metadata={"kind": "value"}, where=below_two)) == ["fraction", "one"]


def test_many_at_once_and_for_good(ann):
    said = [{"role": "user", "content": text} for text in ("Has asthma", "Takes an inhaler")]
    first, second = ann.add_messages("visit", said, metadata={"project": "health"})
    kept = ann.add("Likes tea")
    for change in (ann.delete_many, ann.purge_many):
        with pytest.raises(BadInput):
            change(metadata={})
        assert change([]) == change(metadata={"project": "none"}) == 0
    assert (ann.delete_many(metadata={"project": "health"}), ann.memories()) == (2, [kept])
    assert ann.restore_many([first.id]) == 1
    ann.purge(second.id)
    assert ann.purge_many(metadata={"project": "health"}) == 1
    assert ann.memories(deleted_filter="include") == [kept]
    with pytest.raises(NotFound):
        ann.purge(first.id)


def test_lists_are_paged(ann, monkeypatch):
    monkeypatch.setattr("remember.client.asynchronous.PAGE", 2)
    for number in range(5):
        ann.add(str(number))
    for limit, expected in [(None, "43210"), (3, "432"), (0, "")]:
        assert "".join(each.content for each in ann.memories(limit=limit)) == expected


def test_users_are_apart_and_can_be_erased(memory, ann, name):
    bob = memory.user(f"bob {name}")
    secret = ann.add("Has asthma")
    bob.add("Likes tea")
    assert (bob.get(secret.id), contents(bob.search("asthma"))) == (None, ["Likes tea"])
    with pytest.raises(Forbidden):
        bob.search("asthma", tenant=name)
    assert contents(memory.search("asthma", tenant=name)) == ["Has asthma"]
    assert {name, f"bob {name}"} <= set(memory.users())
    memory.erase_user(name)
    assert (ann.memories(), name in memory.users(), contents(bob.memories())) == ([], False, ["Likes tea"])


@pytest.mark.parametrize("user_id", [None, 7, "", " ann", "ann\n", "ann\r\nX-Remember-User: bob", "x" * 129])
def test_a_doubtful_user_is_nobody(memory, user_id):
    with pytest.raises(BadInput):
        memory.user(user_id).add("tea")


def test_errors_are_exceptions_by_code(ann):
    for error, code, call in [
        (NotFound, "NOT_FOUND", lambda: ann.delete(str(uuid4()))),
        (BadInput, "BAD_USER_INPUT", lambda: ann.add("tea", trust=2)),
        (BadInput, "BAD_USER_INPUT", lambda: ann.add("tea", colour="green")),
        (BadInput, "BAD_USER_INPUT", lambda: ann.add("tea", metadata={"ratio": float("nan")})),
        (BadInput, "BAD_USER_INPUT", lambda: ann.add("tea", metadata={"it": object()})),
        (BadInput, "BAD_USER_INPUT", lambda: ann.add("half \ud83d")),
        (BadInput, "BAD_USER_INPUT", lambda: ann.search("tea", metadata="trip")),
        (InvalidQuery, "GRAPHQL_PARSE_FAILED", lambda: ann.graphql("{")),
        (InvalidQuery, "GRAPHQL_VALIDATION_FAILED", lambda: ann.graphql("{ nothing }")),
        (Forbidden, "FORBIDDEN", ann.users),
        (LimitExceeded, "LIMIT_EXCEEDED", lambda: ann.add("x" * 300_000)),
    ]:
        with pytest.raises(error) as raised:
            call()
        assert raised.value.code == code
    assert raised.value.details == {"limit": "max_content_bytes"}
    with pytest.raises(TypeError, match="metdata"):
        ann.search("tea", metdata={"project": "trip"})
    assert ann.memories() == []


def test_graphql_and_warnings(ann, name, caplog):
    query = "mutation($input: MemoryInput!) { createMemory(input: $input) { user_id } }"
    with caplog.at_level(logging.WARNING, "remember"):
        made = ann.graphql(query, {"input": {"content": "tea", "expires_at": datetime(2020, 1, 1)}})
    assert made == {"createMemory": {"user_id": name}}
    assert "`expires_at` has passed" in caplog.text


def test_one_client_serves_threads_and_loops_and_blocks_inside_one(ann):
    async def as_in_a_notebook():
        await asyncio.gather(ann.aio.add("awaited"), ann.aio.add("awaited"))
        return ann.add("blocking")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: asyncio.run(as_in_a_notebook()), range(4)))
    assert contents(ann.memories()) == ["awaited"] * 8 + ["blocking"] * 4


def test_closing_a_user_leaves_the_others_and_a_closed_client_opens_again(memory, name):
    with memory.user(name) as ann:
        made = ann.add("tea")
    memory.close()
    assert ann.get(made.id) == made


def test_both_classes_have_the_same_methods():
    def methods(cls):
        return {name: inspect.signature(each) for name, each in vars(cls).items() if name[0] != "_"}

    assert methods(Remember) == methods(AsyncRemember)


def test_every_query_and_option_fits_the_schema():
    texts = [text for text in vars(queries).values() if str(text).startswith(("query(", "mutation("))]
    assert len(texts) > 10
    assert [error for text in texts for error in validate(GRAPHQL_SCHEMA, parse(text))] == []
    for known, type in [(options.AddOptions, "MemoryInput"), (options.UpdateOptions, "MemoryPatch")]:
        assert known.__annotations__.keys() - GRAPHQL_SCHEMA.type_map[type].fields.keys() == {"metadata"}
    for known, text in [
        (options.SearchOptions, queries.SEARCH),
        (options.ListOptions, queries.MEMORIES),
        (options.MessageOptions, queries.ADD_MESSAGES),
    ]:
        assert [name for name in known.__annotations__ if f"${name}:" not in text] == ["metadata"]
