"""What a model is offered, what that costs, and what it may send."""

import json

import pytest
from agents.strict_schema import ensure_strict_json_schema
from google.genai import _mcp_utils, types
from jsonschema import Draft202012Validator

from remember.server.mcp import kept_listings
from remember.server.mcp.tool_sets import tool_set
from support import volatile
from support.mcp import connect, connect_http

OFFERED = [tool.listing for names in ("all", "core") for tool in tool_set(names).values()]


def parts(schema):
    yield schema
    for each in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from parts(each)


async def listed(agent):
    return [tool.name.removeprefix("remember_") for tool in (await agent.client.list_tools()).tools]


def test_the_lists_are_short_and_the_core_comes_first():
    core, everything = ([tool.listing for tool in tool_set(names).values()] for names in ("core", "all"))
    assert len(core) <= 8
    assert len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in core])) < 10_000
    assert sum(len(tool.description) + len(json.dumps(tool.input_schema)) for tool in everything) < 45_000
    assert [tool.name for tool in everything[: len(core)]] == [tool.name for tool in core]
    assert not any("3.x" in tool.model_dump_json() for tool in everything)


@pytest.mark.parametrize("tool", OFFERED, ids=lambda tool: tool.name)
def test_gemini_and_openai_take_the_schema_and_a_strict_model_can_say_none(tool):
    Draft202012Validator.check_schema(tool.input_schema)
    assert _mcp_utils.mcp_to_gemini_tool(tool).function_declarations[0].name == tool.name
    types.JSONSchema.model_validate(tool.input_schema)
    ensure_strict_json_schema(json.loads(json.dumps(tool.input_schema)))
    for part in parts(tool.input_schema):
        assert "type" in part
        assert not part.keys() & {"$ref", "anyOf", "exclusiveMinimum", "additionalProperties"}
        for name in part.get("properties", {}).keys() - part.get("required", ()):
            assert Draft202012Validator(part["properties"][name]).is_valid(None), name


async def test_arguments_are_taken_as_real_clients_send_them(world, ann):
    async with connect(world, ann) as agent:
        nothing = {"location": {"gps": None, "address": ""}, "trust": None, "title": "", "on_duplicate": None}
        made = await agent.use(
            "create_memory", content='["text"]', tags='["a", "b"]', structured_content='{"a": null}', **nothing
        )
        found = await agent.use(
            "search_memory", query="text", owner="", filters={"date_from": "", "tags": None}, toolCallId="1"
        )
        assert "no argument 'qeury'" in (await agent.error("search_memory", query="a", qeury="b"))["message"]
        assert "leave out `owner`" in (await agent.error("search_memory", query="a", owner="user"))["message"]
        for path, sent, value in [
            ("search.default_limit", "20", 20),
            ("templates.auto_suggest", "false", False),
            ("templates.suppressed_templates", '["task"]', ["task"]),
            ("display.time_format", "24h", "24h"),
        ]:
            assert (await agent.use("update_preferences", preference_path=path, value=sent))["new_value"] == value
        fields = [{"name": "n", "type": "integer", "default_value": "1"}, {"name": "t", "default_value": "1"}]
        await agent.use("create_template", template_name="Wine", fields=json.dumps(fields))
    [hit] = found["memories"]
    assert (hit["id"], hit["content"], hit["tags"]) == (made["memory_id"], '["text"]', ["a", "b"])
    assert (hit["structured_content"], "title" in hit) == ({"a": None}, False)
    template = await ann.one('{ template(id: "Wine") { fields { default_value } } }')
    assert [field["default_value"] for field in template["fields"]] == [1, "1"]


async def test_ten_core_hits_are_short_and_one_search_covers_everything(world, ann):
    for number in range(12):
        await ann.remember(f"I drink green tea at {number} o'clock on weekdays")
    async with connect(world, ann, tools="core") as agent:
        tea = await agent.use("query_memory", query="green tea")
        await ann.data('mutation { addDocument(input: {text: "Keep the boiler at 1.5 bar"}) { added } }')
        await volatile.store(ann, "reading", content="The boiler shows 0.9 bar")
        boiler = (await agent.use("query_memory", query="boiler", limit=1))["hits"]
        counted = await agent.use("query_memory", graphql="{ Aggregate { Memory { meta { count } } } }")
    assert (len(tea["hits"]), len(json.dumps(tea)) < 1500) == (10, True)
    assert tea["hits"][0].startswith(str(world.clock().date()))
    assert ["0.9 bar" in boiler[0], "1.5 bar" in boiler[1]] == [True, True]
    assert counted == {"data": {"Aggregate": {"Memory": [{"meta": {"count": 13}}]}}}


async def test_the_core_tools_keep_a_fact_current(world, ann):
    async with connect(world, ann, tools="core") as agent:
        berlin = await agent.use("create_memory", content="I live in Berlin")
        assert await agent.use("create_memory", content="I live in Berlin") == berlin
        lisbon = await agent.use("create_memory", content="Now I live in Lisbon")
        assert lisbon["may_replace"] == [f"I live in Berlin [{berlin['memory_id']}]"]
        await agent.use("update_memory", memory_id=lisbon["memory_id"], supersedes=berlin["memory_id"])
        first, second = (await agent.use("query_memory", query="Where do I live?"))["hits"]
        assert ("Lisbon" in first, "(replaced) I live in Berlin" in second) == (True, True)
        assert (await agent.error("grant_access"))["error"] == "NOT_FOUND"


async def test_the_address_chooses_the_tools_and_a_reader_is_listed_only_what_it_can_call(world, ann):
    async with world.http(ann) as http:
        url, key = str(http.base_url).rstrip("/"), await ann.key()
        async with connect_http(url, key, path="/mcp?tools=get_history,Core") as agent:
            assert (await listed(agent))[::7] == ["query_memory", "get_history"]
        async with connect_http(url, await world.user("ann", read_only=True).key(), path="/mcp?tools=core") as agent:
            assert await listed(agent) == ["query_memory"]
        refused = await http.post("/mcp?tools=basic", json={})
    assert (refused.status_code, "There is no tool 'basic'" in refused.text) == (400, True)


def test_kept_listings_are_the_same_and_are_of_this_code_alone(tmp_path, monkeypatch):
    def listed(names):
        tools = kept_listings.with_kept_listings(tool_set(names)).values()
        return [tool.listing.model_dump(by_alias=True) for tool in tools], all(tool.kept_listing for tool in tools)

    monkeypatch.setattr(kept_listings, "user_cache_path", lambda _: tmp_path)
    made, were_kept = listed("core")
    assert (were_kept, listed("core")) == (False, (made, True))
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes().replace(b"Searches", b"Forgets!"))
    assert [listed("core"), listed("core")] == [(made, False), (made, True)]
    monkeypatch.setattr(kept_listings, "_code_digest", lambda: "other code")
    assert listed("core") == (made, False)
    assert [listed("all")[0], True] == list(listed("all"))
    monkeypatch.setattr(kept_listings, "user_cache_path", lambda _: file)  # No folder can be made there.
    assert listed("core") == (made, False)
