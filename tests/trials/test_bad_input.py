"""Whatever a request or a tool call holds, the answer is never INTERNAL, a hang or a stack trace.

Each field and tool is called as it is meant to be, and then with each part of those arguments made odd in turn.
"""

import json
import math
from collections import Counter
from functools import cache
from itertools import cycle

import orjson
import pytest
import structlog
from graphql import get_named_type, is_leaf_type
from jsonschema import Draft202012Validator
from pydantic.alias_generators import to_snake

from remember.gql.execution import run
from remember.gql.parsing import Request
from remember.model.errors import RememberError
from remember.resolvers.spaces import members
from remember.server.mcp.declare import PREFIX, ToolContext, all_tools
from remember.server.mcp.elicitation import resolve, run_tool
from remember.server.mcp.results import failure, success
from support.generate import Bare
from support.good_calls import GoodCalls
from support.mcp import ANSWERS
from support.odd import is_coded, places_in, sent, survives
from support.schema import GRAPHQL_SCHEMA
from support.transfer import exported
from support.trials import report

EXPLAIN = "query($query: String!, $variables: JSON) { explain(query: $query, variables: $variables) { rewritten } }"
ROOTS = {"query": GRAPHQL_SCHEMA.query_type, "mutation": GRAPHQL_SCHEMA.mutation_type}
# By the name of their scene.
FIELDS = {
    to_snake(name): (kind, None, name, field)
    for kind, root in ROOTS.items()
    for name, field in root.fields.items()
    if field.args
} | {
    f"{parent} {name}".lower(): ("query", parent, name, field)
    for parent in ("Get", "Aggregate")
    for name, field in ROOTS["query"].fields[parent].type.fields.items()
}
TOOLS = {name.removeprefix(PREFIX): tool for name, tool in all_tools().items()}
TOOLS["query_memory by graphql"] = TOOLS["query_memory"]
INNER_FIELDS = """query($limit: Int, $offset: Int, $before: String) {
    Get { Memory(limit: 2) { history(limit: $limit, before: $before) { id } } }
    relationships(first: 2) { edges { node { history(limit: $limit, before: $before) { id } } } }
    documents { passages(limit: $limit, offset: $offset) { id } }
    searchMemories(query: "tea") { prompt(max_tokens: $limit) }
    Aggregate { Memory { tags { topOccurrences(limit: $limit) { value } } } } }"""


@pytest.fixture(autouse=True)
def room_for_spaces(monkeypatch):
    """Each scene makes a space, and a long run has many."""
    monkeypatch.setattr(members, "MAX_SPACES", math.inf)


@pytest.fixture
async def lasting(ann, ids):
    """Memories that no call deletes."""
    return [await ann.remember(text, trust=0.9) for text in ("Tea in the garden", "Bread and rain")]


def as_literal(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {as_literal(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_literal, value))}]"
    if isinstance(value, float) and math.isinf(value):
        return "1e999" if value > 0 else "-1e999"
    return value if isinstance(value, Bare) else json.dumps(value, ensure_ascii=False)


def request_maker(make, kind, parent, name, field):
    below = "" if is_leaf_type(get_named_type(field.type)) else f"{{ {make.selection_for(field.type, 1)} }}"

    def request(given, as_variables):
        passed = ", ".join(f"{key}: {f'${key}' if as_variables else as_literal(each)}" for key, each in given.items())
        declared = ", ".join(f"${key}: {field.args[key].type}" for key in given if as_variables)
        body = f"{name}{passed and f'({passed})'} {below}"
        text = f"{kind}{declared and f'({declared})'} {{ {f'{parent} {{ {body} }}' if parent else body} }}"
        return Request(text, given if as_variables else {})

    return request


def has_effect(result):
    return result is not None and result is not False and not (type(result) is dict and result.get("success") is False)


async def succeeds(user, request):
    answer = orjson.loads(orjson.dumps(await run(user.context(), request)))
    assert "data" in answer or answer["errors"]
    assert all(error["extensions"]["code"] != "INTERNAL" for error in answer.get("errors", ()))
    return "errors" not in answer and all(map(has_effect, answer["data"].values()))


@cache
def output_validator(name):
    return Draft202012Validator(all_tools()[name].listing.output_schema)


async def tool_succeeds(world, tool, given):
    """The person says yes to whatever is asked."""
    call = ToolContext(world.services, world.user("ann", agent=True).actor)
    try:
        draft = await run_tool(tool, call, given)
        result = await resolve(call, draft, {each.token: ANSWERS["yes"] for each in draft.confirmations})
    except RememberError as error:
        assert is_coded(error)
        assert failure(error).model_dump_json()
        return False
    output_validator(tool.name).validate(orjson.loads(success(result).model_dump_json())["structured_content"])
    return has_effect(result)


async def one_part_at_a_time(odd, good_call, attempt, is_change, tally):
    """A change that succeeds may use up its scene, as a deletion does, so it is then set again."""
    good = await good_call()
    assert await attempt(sent(good), is_odd=False), "the good call fails: see support/scenes.py"
    tally["good"] += 1
    is_spent = is_change
    for number in range(len(list(places_in(good)))):
        good = await good_call() if is_spent else good
        places = list(places_in(good))
        accepted = await attempt(sent(odd.spoiled_at(good, places[number % len(places)])), is_odd=True)
        tally["odd and accepted" if accepted else "odd and refused"] += 1
        is_spent = is_change and accepted


async def test_odd_arguments_of_every_field(world, ann, bob, lasting):
    scenes, tally = cycle(FIELDS), Counter()
    callers = dict.fromkeys(("users", "erase_user"), await world.backend())

    async def try_a_field(odd, note):
        make, scene = GoodCalls(odd.random(), world, lasting), next(scenes)
        kind, *_, field = FIELDS[scene]
        request_for = request_maker(make, *FIELDS[scene])

        async def attempt(given, is_odd):
            request = request_for(given, as_variables=odd.random() < 0.8)
            note((scene, given))
            return await succeeds(bob if is_odd and odd.random() < 0.1 else callers.get(scene, ann), request)

        await one_part_at_a_time(odd, lambda: make.of_field(scene, field), attempt, kind == "mutation", tally)

    await survives(try_a_field, len(FIELDS), world.services)
    report("fields", fields=len(FIELDS), **tally)
    assert tally["good"] >= len(FIELDS)
    assert await exported(ann)


async def test_odd_arguments_of_every_tool(world, ann, lasting):
    scenes, tally = cycle(TOOLS), Counter()

    async def try_a_tool(odd, note):
        make, scene = GoodCalls(odd.random(), world, lasting), next(scenes)
        tool = TOOLS[scene]

        async def attempt(given, is_odd):
            note((scene, given))
            return await tool_succeeds(world, tool, given)

        await one_part_at_a_time(odd, lambda: make.of_tool(scene, tool), attempt, not tool.read_only, tally)

    await survives(try_a_tool, len(TOOLS), world.services)
    report("tools", tools=len(all_tools()), **tally)
    assert tally["good"] >= len(TOOLS)
    assert await exported(ann)


async def test_odd_arguments_of_inner_fields(world, ann, ids):
    async def attempt(odd, note):
        note(given := odd.spoiled({"limit": 5, "offset": 0, "before": ""}))
        await succeeds(ann, Request(INNER_FIELDS, given))

    assert await succeeds(ann, Request(INNER_FIELDS, {"limit": 5}))
    await survives(attempt, 15, world.services)


async def test_mutated_queries(world, ann, lasting):
    async def attempt(odd, note):
        make, scene = GoodCalls(odd.random(), world, lasting), odd.choice(list(FIELDS))
        given = sent(await make.of_field(scene, FIELDS[scene][-1]))
        good = request_maker(make, *FIELDS[scene])(given, odd.random() < 0.5)
        for _ in range(5):
            note(text := odd.mutated(good.query))
            await succeeds(ann, Request(text, good.variables))

    await survives(attempt, 40, world.services)


@pytest.mark.parametrize("fault", [lambda: 1 / 0, lambda: structlog.get_logger().error("failed")])
async def test_the_trial_notices_a_fault(fault):
    async def attempt(odd, note):
        fault()

    with pytest.raises(AssertionError, match="1 faults"):
        await survives(attempt, 1)


async def test_a_name_that_grows_in_lower_case(ann):
    query = "query($bm25: GetObjectsMemoryHybridGetBm25InpObj) { Get { Memory(bm25: $bm25) { id } } }"
    for given in ({"İİİİ": 1}, {"\ud800": 1}):
        assert (await ann.error(query, bm25=given))["code"] == "BAD_USER_INPUT"
    assert (await ann.error(EXPLAIN, query=query, variables={"bm25": {"İİİİ": 1}}))["code"] == "BAD_USER_INPUT"
    assert "Did you mean 'query'" in (await ann.error(query, bm25={"querry": "tea"}))["message"]


async def test_half_a_character_is_refused_in_any_text(ann):
    error = await ann.error("query($before: String) { auditTrail(before: $before) { id } }", before="\udfff")
    assert (error["code"], error["message"][:7]) == ("BAD_USER_INPUT", "before:")
    query = "query($where: GetObjectsMemoryWhereInpObj) { memories(where: $where) { totalCount } }"
    error = await ann.error(query, where={"path": ["id"], "operator": "GreaterThan", "valueText": "tea \udfff"})
    assert "half a character" in error["message"]
