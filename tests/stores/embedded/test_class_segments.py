"""A declared class's types, tokenizations and distances read the same from files as from the tail."""

from dataclasses import replace

import pytest

from remember.model.built_in import BUILT_IN
from remember.model.classes.declared import with_classes
from remember.model.classes.definition import ClassDefinition
from remember.model.filters import Condition, Operator, is_null
from remember.model.query import Keyword, Sort
from remember.model.rows import make_row
from remember.model.tokens import value_tokens
from remember.stores.index import RowWrite
from support.generated_reads import WORDS, Chance, plain
from support.indexes import EARLIER, NOW, id_of, opened_index, owners_scope
from support.segments import segment_files, use_small_segments, without_files

DATES = [EARLIER, "2026-01-01T00:00:00Z"]
KINDS = [
    ("text", "trigram", ["green tea", "", "Teapot"], "tea"),
    ("text[]", "whitespace", WORDS, "Tea"),
    ("text", "field", ["", " a ", "b"], "a"),
    ("boolean", None, [True, False], True),
    ("boolean[]", None, [True, False], False),
    ("int[]", None, [0, -1, 2**53 + 1], -1),
    ("number[]", None, [0.0, 1.5], 1.5),
    ("date[]", None, DATES, NOW),
    ("int", None, [0, 7], 7),
]


def catalog_with(count, distance):
    properties = [
        {"name": f"own{number}", "dataType": [type], **({"tokenization": tokens} if tokens else {})}
        for number, (type, tokens, _, _) in enumerate(KINDS[:count])
    ]
    settings = {"class": "Thing", "vectorizer": "none", "vectorIndexConfig": {"distance": distance}}
    return with_classes(BUILT_IN, [("C1", count, ClassDefinition.parse(settings | {"properties": properties}))])


def thing(collection, chance):
    own = {
        name: chance.choices(values, k=chance.randint(1, 3)) if type.endswith("[]") else chance.choice(values)
        for name, (type, _, values, _) in zip(collection.fields, KINDS, strict=False)
        if chance.random() < 0.8
    }
    common = {"id": id_of(chance.randrange(60)), "user_id": "ann", "created_at": EARLIER, "updated_at": EARLIER}
    return RowWrite(collection, make_row(collection, common | {"trust": 0.5} | own), chance.vector())


def reads(collection, chance):
    scope = owners_scope(None, collection)
    yield "nearest", {"scope": scope, "vector": chance.vector()}
    for name, (type, _, _, value) in zip(collection.fields, KINDS, strict=False):
        for where in (is_null(name), *(Condition(name, each, value) for each in (Operator.EQUAL, Operator.LESS_THAN))):
            yield "select", {"scope": replace(scope, where=where), "sort": [Sort(name, True)]}
        yield "aggregate", {"scope": scope, "statistics": {name: 2}, "group_by": name}
        if type.startswith("text"):
            terms = dict.fromkeys(value_tokens(collection.properties[name], value), 1.0)
            yield "keyword", {"scope": scope, "keyword": Keyword(terms, {name: 1.0})}


@pytest.mark.parametrize("distance", ["dot", "l2-squared"])
async def test_before_and_after_a_property_is_added_until_the_class_is_dropped(tmp_path, monkeypatch, distance):
    use_small_segments(monkeypatch, tail_rows=8, piece_rows=20)
    chance = Chance(1)
    async with opened_index(tmp_path / "a") as (index, _), without_files(tmp_path / "b") as reference:
        for count, size in ((len(KINDS) - 1, 70), (len(KINDS), 4), (len(KINDS), 20)):
            index.catalog = reference.catalog = catalog_with(count, distance)
            collection = index.catalog["C1"]
            rows = [thing(collection, chance) for _ in range(size)]
            for each in (index, reference):
                await each.write("ann", rows)
            for method, arguments in reads(collection, chance):
                wanted, got = [await getattr(each, method)(**arguments, limit=7) for each in (reference, index)]
                assert plain(method, got) == plain(method, wanted), (method, arguments)
            assert segment_files(tmp_path / "a")
        await index.drop(collection)
        assert segment_files(tmp_path / "a") == []
