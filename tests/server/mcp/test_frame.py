"""What holds for every tool."""

import asyncio

import pytest
from jsonschema import Draft202012Validator
from mcp.shared.exceptions import MCPError

from support.mcp import all_tools, connect


def parts(schema):
    yield schema
    for each in [*schema.get("properties", {}).values(), schema.get("items"), *schema.get("anyOf", ())]:
        if each:
            yield from parts(each)


@pytest.mark.parametrize("name", all_tools())
def test_schemas_are_flat_and_described(name):
    tool = all_tools()[name]
    for schema in (tool.input_schema, tool.output_schema):
        Draft202012Validator.check_schema(schema)
        assert schema["type"] == "object"
        assert not any("$ref" in part or "$defs" in part for part in parts(schema))
    assert not any("anyOf" in part for part in parts(tool.input_schema))
    assert tool.input_schema["additionalProperties"] is False
    assert [key for key, each in tool.input_schema["properties"].items() if not each.get("description")] == []
    assert 0 < len(tool.description) <= 1024
    assert None not in tool.annotations.model_dump().values()
    assert not (tool.annotations.read_only_hint and tool.annotations.destructive_hint)


@pytest.mark.parametrize("name", ["create_memory", "update_memory"])
def test_the_direction_of_trust_is_warned_of(name):
    assert "Lower is more private" in all_tools()[f"remember_{name}"].input_schema["properties"]["trust"]["description"]


async def test_an_error_says_how_to_correct_the_call(world, ann):
    async with connect(world, ann) as agent:
        unknown = await agent.error("create_memory", text="Tea")
        wrong = await agent.error("create_memory", content="Tea", weight=2)
        ghost = await agent.error("search_memory", query="tea", ghost_context={"owner_user_id": "bob"})
        assert "remember_create_memory" in (await agent.error("add_memory"))["message"]
    assert "no argument 'text'" in unknown["message"]
    assert "takes: content, title" in unknown["message"]
    assert "weight: Input should be less than or equal to 1" in wrong["message"]
    assert "pass `owner`" in ghost["message"]
    assert await ann.contents() == []


async def test_a_fault_does_not_show_its_internals(world, ann, monkeypatch):
    async def broken(*_, **__):
        raise RuntimeError("secret at /var/lib/remember")

    monkeypatch.setattr(world.services.index, "write", broken)
    async with connect(world, ann) as agent:
        error = await agent.error("create_memory", content="Tea")
    assert error["error"] == "INTERNAL"
    assert "secret" not in str(error)


async def test_a_read_only_caller_can_use_no_tool_that_writes(world):
    async with connect(world, world.user("ann", read_only=True)) as agent:
        for name, tool in all_tools().items():
            if not tool.annotations.read_only_hint:
                assert (await agent.error(name))["error"] == "FORBIDDEN"
        assert (await agent.use("search_memory", query="tea"))["total"] == 0


async def test_the_limits_apply_without_http(world, ann):
    world.limit(max_body_bytes=1000)
    world.settings = world.settings.model_copy(update={"rate_limit": 0.01})
    async with connect(world, ann) as agent:
        assert (await agent.error("create_memory", content="x" * 1000))["limit"] == "max_body_bytes"
        assert (await agent.error("get_preferences"))["error"] == "RATE_LIMITED"


@pytest.mark.parametrize(("mode", "not_found"), [("auto", -32602), ("legacy", -32002)])
async def test_the_schema_is_a_resource(world, ann, mode, not_found):
    async with connect(world, ann, mode=mode) as agent:
        [resource] = (await agent.client.list_resources()).resources
        [contents] = (await agent.client.read_resource(resource.uri)).contents
        with pytest.raises(MCPError, match="The only one is") as refusal:
            await agent.client.read_resource("remember://other")
    assert "type Query {" in contents.text
    assert refusal.value.error.code == not_found


async def test_a_list_is_one_page_that_a_client_may_keep(world, ann):
    async with connect(world, ann) as agent:
        client = agent.client
        for listing in (client.list_tools, client.list_resources, client.list_resource_templates):
            with pytest.raises(MCPError, match="no cursor is valid"):
                await listing(cursor="2")
        assert (await client.list_resources()).ttl_ms > 0


async def test_a_cancelled_change_is_not_left_half_made(world, ann, monkeypatch):
    await ann.share("bob", 0.25)
    write, written = world.services.index.write, asyncio.Event()

    async def slow_write(*arguments):
        await write(*arguments)
        written.set()
        await asyncio.sleep(0.2)

    monkeypatch.setattr(world.services.index, "write", slow_write)
    async with connect(world, ann, mode="legacy") as agent:
        creating = asyncio.create_task(agent.use("create_memory", content="News", trust=1))
        await written.wait()
        creating.cancel()
        async with asyncio.timeout(20):
            while not await ann.one("{ pendingConfirmations { token } }"):
                await asyncio.sleep(0.05)
    assert await ann.contents() == ["News"]
