"""The schema is an ordinary Strawberry schema."""

import pytest
import strawberry
from strawberry.extensions import SchemaExtension

from remember.gql.schema import schema_for
from remember.model.built_in import BUILT_IN

SCHEMA = schema_for(BUILT_IN)
LIST = '{ Get { Memory(tenant: "ann") { content hint } } }'


@pytest.fixture(autouse=True)
async def shared(ann):
    await ann.remember("Green tea", trust=0.9, hint="a drink")
    await ann.remember("My diagnosis", trust=0.1)
    await ann.share("bob", 0.5)


async def execute(user, query, **variables):
    return await strawberry.Schema.execute(SCHEMA, query, variables, context_value=user.context())


def code_of(result):
    return result.errors[0].extensions["code"]


async def test_execute_answers_under_the_policy(world, ann, bob):
    result = await execute(bob, LIST)
    assert (result.data, result.errors) == ({"Get": {"Memory": [{"content": "Green tea", "hint": None}]}}, None)
    assert code_of(await execute(world.user("cy"), LIST)) == "FORBIDDEN"

    create = "mutation($input: MemoryInput!) { createMemory(input: $input) { tags } }"
    given = {"content": "Oolong", "tags": ["tea"], "expires_at": "2020-01-01T00:00:00Z"}
    result = await execute(ann, create, input=given)
    assert result.data == {"createMemory": {"tags": ["tea"]}}
    assert "`expires_at` has passed" in result.extensions["warnings"][0]
    assert code_of(await execute(world.user("ann", read_only=True), create, input=given)) == "FORBIDDEN"


@pytest.mark.parametrize("limit", ["max_depth", "max_tokens", "max_rows", "max_answer_bytes"])
async def test_execute_holds_to_the_limits(world, ann, limit):
    world.limit(**{limit: 1})
    result = await execute(ann, LIST)
    assert (result.data["Get"]["Memory"] if result.data else None) is None
    assert result.errors[0].extensions == {"code": "LIMIT_EXCEEDED", "limit": limit}


async def test_execute_names_an_invalid_query_and_hides_a_fault_of_the_server(world, ann, monkeypatch):
    assert code_of(await execute(ann, "{ Get {")) == "GRAPHQL_PARSE_FAILED"
    assert code_of(await execute(ann, "{ nothing }")) == "GRAPHQL_VALIDATION_FAILED"
    monkeypatch.setattr(world.services.index, "select", lambda *_, **__: 1 / 0)
    result = await execute(ann, LIST)
    assert (code_of(result), "zero" in result.errors[0].message) == ("INTERNAL", False)


async def test_an_added_extension_sees_every_request_and_field(ann, monkeypatch):
    seen = []

    class Tracing(SchemaExtension):
        def resolve(self, resolve, root, info, *arguments, **given):
            seen.append(info.field_name)
            return resolve(root, info, *arguments, **given)

        def get_results(self):
            return {"traced": True}

    plain = await ann.ask(LIST)  # It now has a plan.
    monkeypatch.setattr(SCHEMA, "extensions", [*SCHEMA.extensions, Tracing])
    assert await ann.ask(LIST) == plain | {"extensions": {"traced": True}}
    assert seen == ["Get", "Memory", "content", "hint", "content", "hint"]
