"""Keyword search among more rows than are read: it equals the embedded engine's, whatever the hidden rows hold."""

import random
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import product

import pytest

from remember.model.built_in import BUILT_IN, MEMORY
from remember.model.classes.declared import declared_in, with_classes
from remember.model.classes.definition import ClassDefinition
from remember.model.filters import any_value
from remember.model.query import Keyword, Match
from remember.model.rows import make_row
from remember.model.times import format_time
from remember.model.tokens import value_tokens
from remember.policy.rewrite import scope_of
from remember.stores.index import RowWrite
from remember.stores.weaviate import keywords, selection
from remember.stores.weaviate.connection import Connection
from remember.stores.weaviate.keyword_statistics import Statistics
from support.indexes import EARLIER, NOW, grantees_scope, id_of, memory, opened_index, owners_scope

ROWS = 400
WORDS = [f"w{rank}" for rank in range(60)]
ODDS = [1 / (rank + 3) for rank in range(60)]
BOOSTS = [{"content": 1}, {"terms": 1}, {"content": 1, "title": 2.5, "summary": 1}, {"content": 0, "title": 1}]


def text(chance, most):
    return " ".join(chance.choices(WORDS, ODDS, k=chance.randint(1, most)))


@pytest.fixture
async def engines(weaviate, tmp_path, monkeypatch):
    """The hidden rows are long, and full of the words that are rare in the visible ones."""
    monkeypatch.setattr(keywords, "FEW_ROWS", 100)
    weaviate.wipe()
    chance = random.Random(1)
    rows = [
        memory(
            n, text(chance, 600 if n == 1 else 20), title=text(chance, 3) if n % 3 else None, type="ab"[n % 2], trust=1
        )
        for n in range(ROWS)
    ]
    rows += [memory(ROWS + n, " ".join(WORDS[30:] * 3), trust=0) for n in range(ROWS)]
    async with opened_index(tmp_path / "a") as (embedded, _), opened_index(tmp_path / "b", weaviate) as (scaled, _):
        for index in (embedded, scaled):
            await index.write("ann", rows)
        yield embedded, scaled


async def assert_agree(engines, scope, keyword, limit=10):
    wanted, got = [
        [(hit.id, hit.score, hit.row()) for hit in await each.keyword(scope, keyword, limit=limit)] for each in engines
    ]
    assert got == wanted, keyword
    return got


async def test_hidden_rows_change_no_score_and_no_hit(engines):
    chance, answered = random.Random(2), 0
    for _ in range(80):
        terms = {word: chance.choice([1, 1, 2]) for word in chance.sample(WORDS, chance.randint(1, 4))}
        boosts = chance.choice(BOOSTS)
        keyword = Keyword(terms, boosts, chance.choice([Match.OR, *Match]), chance.choice([1, 1, 2]))
        scope = grantees_scope(chance.choice([None, any_value("type", ["a"])]))
        answered += bool(await assert_agree(engines, scope, keyword, chance.choice([1, 10, 50])))
    assert answered > 50


async def test_no_row_is_read_to_be_counted(engines, monkeypatch):
    search, read = Connection.search, []

    async def searched(connection, request):
        read.extend(results := await search(connection, request))
        return results

    monkeypatch.setattr(Connection, "search", searched)
    monkeypatch.delattr(Connection, "aggregate")
    assert await assert_agree(engines, owners_scope(), Keyword({"w0": 1, "w1": 1}, {"terms": 1}))
    assert len(read) < ROWS / 3


async def test_a_rough_search_counts_no_word_for_the_owner_and_is_exact_for_a_grantee(engines, monkeypatch):
    keyword = Keyword(dict.fromkeys(WORDS[10:40], 1), {"terms": 1, "context_terms": 0.5}, may_be_rough=True)
    assert await assert_agree(engines, grantees_scope(), replace(keyword, boosts={"terms": 1}))
    monkeypatch.delattr(Statistics, "of_terms")
    scope = owners_scope(any_value("type", ["a"]))
    wanted, got = [[hit.row() for hit in await each.keyword(scope, keyword, limit=5)] for each in engines]
    assert got == wanted != []


async def test_counts_are_kept_until_a_write_or_an_expiry(engines, tmp_path, weaviate, monkeypatch):
    embedded, scaled = engines
    scope, keyword = grantees_scope(), Keyword({"w0": 1, "w1": 1}, {"content": 1})
    first = await assert_agree(engines, scope, keyword)
    for _ in range(2):
        await scaled.record_access("ann", {id_of(ROWS): [format_time(NOW)]})
    with monkeypatch.context() as patch:
        patch.delattr(Connection, "profiled")
        assert await assert_agree(engines, scope, keyword) == first

    longer = memory(2, "w0 " + "w9 " * 90, trust=1, expires_at=format_time(NOW + timedelta(seconds=1)))
    async with opened_index(tmp_path / "b", weaviate) as (another_process, _):
        for index in (embedded, another_process):
            await index.write("ann", [longer])
    second = await assert_agree(engines, scope, keyword)
    later = scope_of(replace(scope.view, now=NOW + timedelta(seconds=2)), MEMORY)
    assert first != second != await assert_agree(engines, later, keyword)


async def test_a_weaviate_whose_profile_has_no_count_gives_the_same_scores(engines, monkeypatch):
    monkeypatch.setattr(selection, "FILTER_SIZES", ())
    assert await assert_agree(engines, grantees_scope(), Keyword({"w3": 1, "w40": 1}, {"content": 1}))


async def test_a_declared_class_is_searched_alike_in_every_tokenization(weaviate, tmp_path, monkeypatch):
    monkeypatch.setattr(keywords, "FEW_ROWS", 0)
    weaviate.wipe()
    kinds = ["word", "lowercase", "whitespace", "field", "trigram"]
    properties = [{"name": kind, "dataType": ["text[]"], "tokenization": kind} for kind in kinds]
    settings = {"vectorizer": "none", "invertedIndexConfig": {"bm25": {"k1": 2, "b": 0.3}}}
    definition = ClassDefinition.parse({"class": "Note", "properties": properties, **settings})
    catalog = with_classes(BUILT_IN, [("Note1", 1, definition)])
    [notes], chance = declared_in(catalog), random.Random(3)
    phrases = ["Green tea", "green  TEA", "50% off", "50%20off", "tea\u00a0pot", "绿茶", "", "a-b tea"]

    def note(number):
        fields = {"id": id_of(number), "user_id": "ann", "created_at": EARLIER, "updated_at": EARLIER}
        texts = {name: chance.choices(phrases, k=chance.randint(1, 6)) for name in notes.searchable}
        return RowWrite(notes, make_row(notes, fields | texts | {"trust": 1}), None)

    rows = [note(number) for number in range(120)]
    async with (
        opened_index(tmp_path / "a", catalog=catalog) as (embedded, _),
        opened_index(tmp_path / "b", weaviate, catalog=catalog) as (scaled, _),
    ):
        for index in (embedded, scaled):
            await index.write("ann", rows)
        for name, phrase in product(notes.searchable, phrases):
            keyword = Keyword(Counter(value_tokens(notes.properties[name], phrase)), {name: 1})
            hits = await assert_agree((embedded, scaled), owners_scope(collection=notes), keyword, 3)
            assert bool(hits) == bool(keyword.terms)
