"""Each limit just under and just over, also by way of fragments and variables."""

import orjson
import pytest

from remember.gql.execution import run
from remember.gql.parsing import Request
from remember.gql.rules.max_argument_size import TAKING_ANY_JSON
from remember.stores.embedders import open_embedder
from support.generate import Bare, literal
from support.schema import GRAPHQL_SCHEMA

LEAF = {"path": ["type"], "operator": Bare("Equal"), "valueText": "note"}
WHERE = "query($where: GetObjectsMemoryWhereInpObj) { Get { Memory(where: $where) { id } } }"


async def exceeded(user, query, **variables):
    error = await user.error(query, **variables)
    assert error["code"] == "LIMIT_EXCEEDED", error
    return error["limit"]


def hops(depth):
    names = ["Get", "Memory", *["relationships", "memories"] * depth][: depth - 1]
    return "{ " + " { ".join([*names, "id"]) + " }" * depth


async def test_depth(ann):
    await ann.data(hops(12))
    assert await exceeded(ann, hops(13)) == "max_depth"
    assert await exceeded(ann, hops(3000)) == "max_depth"
    chain = " ".join(f"fragment f{n} on Memory {{ relationships {{ memories {{ ...f{n + 1} }} }} }}" for n in range(5))
    assert (
        await exceeded(ann, f"{{ Get {{ Memory {{ ...f0 }} }} }} {chain} fragment f5 on Memory {{ id }}") == "max_depth"
    )


async def test_aliases(ann):
    def aliased(count):
        return " ".join(f"a{n}: id" for n in range(count))

    await ann.data(f"{{ Get {{ Memory {{ {aliased(30)} }} }} }}")
    assert await exceeded(ann, f"{{ Get {{ Memory {{ {aliased(31)} }} }} }}") == "max_aliases"
    fragment = f"fragment f on Memory {{ {aliased(16)} }}"
    twice = "{ Get { Memory { ...f relationships { memories { ...f } } } } } " + fragment
    assert await exceeded(ann, twice) == "max_aliases"


async def test_tokens(ann):
    def with_values(count):
        where = LEAF | {"operator": Bare("ContainsAny"), "valueText": ["a"] * count}
        return f"{{ Get {{ Memory(where: {literal(where)}) {{ id }} }} }}"

    await ann.data(with_values(19_970))
    assert await exceeded(ann, with_values(20_000)) == "max_tokens"
    assert (
        await exceeded(ann, WHERE, where=LEAF | {"operator": "ContainsAny", "valueText": ["a"] * 20_001})
        == "max_tokens"
    )


async def test_fragments_that_multiply_and_fields_that_repeat(ann):
    doubling = " ".join(f"fragment f{n} on Memory {{ ...f{n + 1} ...f{n + 1} }}" for n in range(40))
    assert (
        await exceeded(ann, f"{{ Get {{ Memory {{ ...f0 }} }} }} {doubling} fragment f40 on Memory {{ id }}")
        == "max_tokens"
    )
    assert await exceeded(ann, f"{{ Get {{ Memory {{ {'id ' * 5000} }} }} }}") == "max_tokens"
    cycle = await ann.error("{ Get { Memory { ...f } } } fragment f on Memory { ...f }")
    assert cycle["code"] == "GRAPHQL_VALIDATION_FAILED"


@pytest.mark.parametrize("as_variable", [False, True])
async def test_filters(ann, as_variable):
    def request(where):
        return (
            (WHERE, {"where": where})
            if as_variable
            else (f"{{ Get {{ Memory(where: {literal(where)}) {{ id }} }} }}", {})
        )

    def wide(nodes):
        return request({"operator": Bare("Or"), "operands": [LEAF] * (nodes - 1)})

    def nested(depth):
        return LEAF if depth == 1 else {"operator": Bare("Not"), "operands": nested(depth - 1)}

    for query, variables in (wide(1000), request(nested(20))):
        await ann.data(query, **variables)
    for (query, variables), limit in ((wide(1001), "max_filter_nodes"), (request(nested(21)), "max_filter_depth")):
        assert await exceeded(ann, query, **variables) == limit


async def test_offset_and_limit(ann):
    page = "query($limit: Int, $offset: Int) { Get { Memory(limit: $limit, offset: $offset) { id } } }"
    await ann.data(page, limit=10, offset=9990)
    assert await exceeded(ann, page, limit=11, offset=9990) == "max_results"


async def test_rows_that_are_asked_for(ann):
    def asking(count):
        fields = " ".join(f"a{n}: Memory(limit: $n) {{ id }}" for n in range(count))
        return f"query($n: Int = 10000) {{ Get {{ {fields} }} }}"

    await ann.data(asking(5))
    assert await exceeded(ann, asking(6)) == "max_rows"


async def test_rows_that_hops_multiply(world, ann):
    ids = [await ann.remember("it") for _ in range(6)]
    for _ in range(3):
        await ann.relate(*ids)
    world.limit(max_rows=2000)
    await ann.data(hops(5))
    answer = await ann.ask(hops(12))
    assert list(answer) == ["errors"]
    assert [error["extensions"] for error in answer["errors"]] == [{"code": "LIMIT_EXCEEDED", "limit": "max_rows"}]


async def test_content_and_batches(world, ann):
    world.limit(max_content_bytes=10, max_batch=3)
    create = "mutation($inputs: [MemoryInput!]!) { createMemories(inputs: $inputs) { id } }"
    await ann.data(create, inputs=[{"content": "é" * 5}] * 3)
    assert await exceeded(ann, create, inputs=[{"content": "fits"}, {"content": "é" * 5 + "x"}]) == "max_content_bytes"
    assert await exceeded(ann, create, inputs=[{"content": "x"}] * 4) == "max_batch"
    assert len(await ann.contents()) == 3


async def test_a_batch_is_counted_over_all_aliases_and_as_it_is_written(world, ann):
    world.limit(max_batch=3)
    twice = (
        "mutation($i: [MemoryInput!]!) { a: createMemories(inputs: $i) { id } b: createMemories(inputs: $i) { id } }"
    )
    assert await exceeded(ann, twice, i=[{"content": "x"}] * 2) == "max_batch"
    item = '{content: "x", structured_content: {a: {operator: 1}}}'
    assert await exceeded(ann, f"mutation {{ createMemories(inputs: [{item * 4}]) {{ id }} }}") == "max_batch"
    await ann.data(f"mutation {{ createMemories(inputs: [{item * 3}]) {{ id }} }}")
    assert len(await ann.contents()) == 3


async def test_each_operation_has_aliases_of_its_own(world, ann):
    world.limit(max_aliases=1)
    text = "query A($n: Int) { a: Get { Memory(limit: $n) { id } } } query B { b: __typename }"
    assert await run(ann.context(), Request(text, {}, "B")) == {"data": {"b": "Query"}}


async def test_a_variable_counts_each_time_that_it_is_used(world, ann):
    def repeated(count):
        return f"mutation($text: String!) {{ createMemories(inputs: [{'{content: $text}' * count}]) {{ id }} }}"

    world.limit(max_body_bytes=10_000)
    assert await exceeded(ann, repeated(11), text="x" * 1000) == "max_body_bytes"
    await ann.data(repeated(9), text="x" * 1000)
    assert len(await ann.contents()) == 9


async def test_each_word_of_a_value_or_a_pattern_counts(world, ann):
    def of(path, operator, text):
        return {"path": [path], "operator": operator, "valueText": text}

    world.limit(max_tokens=50, max_filter_nodes=4)
    await ann.data(WHERE, where=of("tags", "ContainsAny", ["long read"] * 50))
    assert await exceeded(ann, WHERE, where=of("content", "ContainsAny", ["long read"] * 26)) == "max_tokens"
    await ann.data(WHERE, where=of("content", "Like", "a* b* c* d*"))
    for operator in ("Like", "GreaterThan"):
        assert await exceeded(ann, WHERE, where=of("content", operator, "a* b* c* d* e*")) == "max_filter_nodes"
    twice = WHERE.replace("Memory(", "a: Memory(where: $where) { id } Memory(")
    assert await exceeded(ann, twice, where=of("content", "Like", "a* b* c*")) == "max_filter_nodes"


@pytest.mark.parametrize("character", ["a", "語", "\x01", '"'])
async def test_an_answer_is_measured_in_bytes(world, ann, character):
    await ann.remember("x" + character * 10_000)
    query = f"{{ Get {{ Memory {{ {' '.join(f'a{number}: content' for number in range(30))} }} }} }}"
    size = len(orjson.dumps(await ann.ask(query)))
    world.limit(max_answer_bytes=size + 200)
    await ann.data(query)
    world.limit(max_answer_bytes=size - 200)
    assert await exceeded(ann, query) == "max_answer_bytes"


async def test_the_size_of_an_answer(world, ann):
    ids = [await ann.remember("x" * 1000) for _ in range(2)]
    for _ in range(20):
        await ann.relate(*ids)
    world.limit(max_answer_bytes=20_000)
    await ann.data("{ Get { Memory { content a: content } } }")
    for fields in (
        " ".join(f"a{n}: content" for n in range(11)),
        f"{'a' * 11_000}: id",
        "relationships { memories { content } }",
    ):
        assert await exceeded(ann, f"{{ Get {{ Memory {{ {fields} }} }} }}") == "max_answer_bytes"
    world.limit(max_answer_bytes=2000)
    assert await exceeded(ann, "{ Get { Memory { id } } }") == "max_answer_bytes"


async def test_a_hidden_field_takes_nothing_of_a_grantees_allowance(world, ann, bob):
    await ann.remember("Tea", trust=1, context={"notes": "x" * 10_000})
    await ann.share("bob", 0.5)
    world.limit(max_answer_bytes=2000)
    assert await bob.contents("ann") == ["Tea"]


@pytest.mark.parametrize(
    "operation",
    [
        "query($vector: [Float!]!) { Get { Memory(nearVector: {vector: $vector}) { id } } }",
        "query($vector: [Float!]!) { Explore(nearVector: {vector: $vector}) { beacon } }",
        "query($vector: [Float!]!) { Get { Memory(hybrid: {searches: [{nearVector: {vector: $vector}}]}) { id } } }",
        'mutation($vector: [Float!]!) { createMemories(inputs: [{content: "it", vector: $vector}]) { id } }',
    ],
)
async def test_a_vector_is_measured_before_its_numbers_are_looked_at(world, ann, operation):
    world.services.embedder = open_embedder("none")
    await ann.data(operation, vector=[1] * 8192)
    assert "has 8,193 items" in (await ann.error(operation, vector=["no number"] + [1] * 8192))["message"]


async def test_any_other_list_is_measured_first_too(ann):
    create = "mutation($input: MemoryInput!) { createMemory(input: $input) { id } }"
    error = await ann.error(create, input={"content": "it", "context": {"tags": [1] * 8193}})
    assert (error["code"], "'tags' has 8,193 items" in error["message"]) == ("BAD_USER_INPUT", True)


async def test_a_users_own_json_may_have_longer_lists(ann):
    given = []
    for type in GRAPHQL_SCHEMA.type_map.values():
        for name, field in getattr(type, "fields", {}).items():
            given += field.args.items() if hasattr(field, "args") else [(name, field)]
    assert {name for name, each in given if "JSON" in str(each.type)} == TAKING_ANY_JSON
    await ann.data(
        'mutation($data: JSON) { storeVolatile(input: {namespace: "a", key: "b", content: "c", data: $data}) { key } }',
        data={"vector": [1] * 9000},
    )
