"""Whatever a request or a tool call holds, the answer is never INTERNAL, a hang or a stack trace."""

import json
import math
from itertools import cycle

import orjson
import pytest
import structlog
from graphql import get_named_type, is_leaf_type

from remember.gql.execution import Request, run
from remember.gql.schema import GRAPHQL_SCHEMA
from remember.model.errors import RememberError
from remember.server.mcp.asking import draft_of, settle
from remember.server.mcp.declare import ToolCall, all_tools
from remember.server.mcp.results import failure, success
from support.generate import Bare
from support.odd import survives
from support.plausible import Plausible
from support.transfer import exported

EXPLAIN = "query($query: String!, $variables: JSON) { explain(query: $query, variables: $variables) { rewritten } }"
ROOTS = {"query": GRAPHQL_SCHEMA.query_type, "mutation": GRAPHQL_SCHEMA.mutation_type}
FIELDS = [
    *((kind, None, name, field) for kind, root in ROOTS.items() for name, field in root.fields.items() if field.args),
    *(
        ("query", parent, name, field)
        for parent in ("Get", "Aggregate") * 4
        for name, field in ROOTS["query"].fields[parent].type.fields.items()
    ),
]


def maker(odd, ids):
    make = Plausible(odd.random())
    make.ids = ids
    return make


def as_literal(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {as_literal(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_literal, value))}]"
    if isinstance(value, float) and math.isinf(value):
        return "1e999" if value > 0 else "-1e999"
    return value if isinstance(value, Bare) else json.dumps(value, ensure_ascii=False)


def call_to(make, kind, parent, name, field):
    """Good arguments for the field, and a function from any arguments to a request."""
    below = "" if is_leaf_type(get_named_type(field.type)) else f"{{ {make.selection_for(field.type, 1)} }}"

    def request(given, as_variables):
        passed = ", ".join(f"{key}: {f'${key}' if as_variables else as_literal(each)}" for key, each in given.items())
        declared = ", ".join(f"${key}: {field.args[key].type}" for key in given if as_variables)
        body = f"{name}{passed and f'({passed})'} {below}"
        text = f"{kind}{declared and f'({declared})'} {{ {f'{parent} {{ {body} }}' if parent else body} }}"
        return Request(text, given if as_variables else {})

    return make.arguments_for(field.args, name) or make.arguments_for(field.args, name), request


async def succeeds(user, request):
    answer = orjson.loads(orjson.dumps(await run(user.call(), request)))
    assert "data" in answer or answer["errors"]
    assert all(error["extensions"]["code"] != "INTERNAL" for error in answer.get("errors", ()))
    return "errors" not in answer


async def test_odd_arguments_of_every_field(world, ann, bob, ids):
    fields, outcomes = cycle(FIELDS), []

    async def attempt(odd, note):
        given, request = call_to(maker(odd, ids), *next(fields))
        for number in range(8):
            each = request(odd.spoiled(given), as_variables=number > 1)
            note((each.variables, each.query))
            outcomes.append(await succeeds(ann if number else bob, each))

    await survives(attempt, 2 * len(FIELDS), world.services)
    assert sum(outcomes) > len(outcomes) / 20
    assert await exported(ann)


async def test_mutated_queries(world, ann, ids):
    async def attempt(odd, note):
        given, request = call_to(maker(odd, ids), *odd.choice(FIELDS))
        good = request(given, odd.random() < 0.5)
        for _ in range(4):
            note(text := odd.mutated(good.query))
            await succeeds(ann, Request(text, good.variables))

    await survives(attempt, 80, world.services)


async def test_odd_arguments_of_every_tool(world, ann, ids):
    tools, agent, outcomes = cycle(all_tools().values()), world.user("ann", agent=True), []

    async def attempt(odd, note):
        tool = next(tools)
        good = maker(odd, ids).tool_arguments(tool.listing.input_schema, tool=tool.name)
        for _ in range(8):
            note((tool.name, given := odd.spoiled(good)))
            call = ToolCall(world.services, agent.caller)
            try:
                result = success(await settle(call, await draft_of(tool, call, given), {}))
            except RememberError as error:
                assert error.code != "INTERNAL"
                result = failure(error)
            assert result.model_dump_json()
            outcomes.append(not result.is_error)

    await survives(attempt, 3 * len(all_tools()), world.services)
    assert sum(outcomes) > len(outcomes) / 20
    assert await exported(ann)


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
    assert (error["code"], error["message"][:6]) == ("BAD_USER_INPUT", "after:")
