import json
import re

import pytest

from remember.model.errors import BadInput
from remember.model.stored_settings import MASK
from remember.resolvers.volatile import stored_settings
from remember.resolvers.volatile.stored_settings import set_as_operator
from support.mcp import connect
from support.volatile import SET

GET = "query($key: String!) { setting(key: $key) { value scope } }"
LIST = "query($prefix: String) { settings(prefix: $prefix) { key value } }"


async def test_a_users_value_hides_the_global_one_which_hides_the_default(world, ann, bob):
    assert await ann.one(GET, key="weather.units") == {"value": "metric", "scope": "default"}
    await set_as_operator(world.services, None, "weather.units", "imperial")
    await ann.one(SET, key="Weather.Units", value="metric")
    assert await ann.one(GET, key="weather.units") == {"value": "metric", "scope": "user"}
    assert await bob.one(GET, key="weather.units") == {"value": "imperial", "scope": "global"}
    assert await ann.one('mutation { removeSetting(key: "weather.units") { scope } }') == {"scope": "global"}
    assert await ann.one(GET, key="unknown") is None


async def test_lookup_by_prefix(world, ann):
    for key, value in {"app.a": 1, "app.b": 2, "apple": 3}.items():
        await set_as_operator(world.services, None, key, value)
    await ann.one(SET, key="app.b", value=False)
    await world.user("global").one(SET, key="app.c", value=4)
    assert await ann.one(LIST, prefix="app.") == [{"key": "app.a", "value": 1}, {"key": "app.b", "value": False}]


async def test_a_value_must_fit_its_schema_and_is_not_quoted(world, ann):
    error = await ann.error(SET, key="weather.units", value="kelvin")
    assert error["code"] == "BAD_USER_INPUT" and "imperial" in error["message"]
    await set_as_operator(world.services, None, "app.size", 5, schema={"type": "integer", "maximum": 9})
    assert "maximum" in (await ann.error(SET, key="app.size", value=10))["message"]
    for key, value, schema in [
        ("app.size", "hush", None),
        ("api.alpha_vantage", {"api_key": "hush"}, None),
        ("api.alpha_vantage", {"base_url": "hush", "api_key": "k"}, None),
        ("sources.enable", True, None),
        ("app.other", 1, {"type": "nonsense"}),
        ("app.other", {"a": 1}, {"$schema": "http://json-schema.org/draft-07/schema#", "dependencies": {"a": ["b"]}}),
        ("app.other", 1, {"$ref": "urn:elsewhere"}),
    ]:
        with pytest.raises(BadInput) as refusal:
            await set_as_operator(world.services, None, key, value, schema=schema)
        assert "hush" not in refusal.value.message


async def test_only_the_operator_sets_addresses_and_the_switch(world, ann):
    for key in ("sources.enabled", " SOURCES.enabled", "api.openmeteo"):
        assert (await ann.error(SET, key=key, value=True))["code"] == "FORBIDDEN"
    await set_as_operator(world.services, "ann", "sources.enabled", False)
    assert (await ann.error('mutation { removeSetting(key: "sources.enabled") { key } }'))["code"] == "FORBIDDEN"
    assert (await world.user("ann", read_only=True).error(SET, key="app.a", value=1))["code"] == "FORBIDDEN"


async def test_a_secret_is_never_returned(world, ann):
    password = {"type": "string", "format": "password"}
    for key, value, terms in [
        ("api.alpha_vantage", {"base_url": "https://u:hush@quotes.example/query?k=hush", "api_key": "hush"}, {}),
        ("api.other", "hush", {}),
        ("api.more", {"key": "hush", "apiKey": "hush"}, {}),
        ("app.by_name", {"inner": [{"accessToken": "hush", "client_secret": "hush"}]}, {}),
        ("app.by_schema", {"pin": "hush", "size": 1}, {"schema": {"properties": {"pin": password}}}),
        (
            "app.by_ref",
            {"pin": "hush"},
            {"schema": {"$defs": {"p": password}, "properties": {"pin": {"$ref": "#/$defs/p"}}}},
        ),
        ("app.by_flag", "hush", {"secret": True}),
        ("news.feeds.paid", "https://paper.example/hush/rss", {"secret": True}),
    ]:
        await set_as_operator(world.services, None, key, value, **terms)
    assert (await ann.one(SET, key="app.by_flag", value="hush too"))["value"] == MASK
    unmask = 'mutation { updateSetting(key: "app.by_flag", value: "hush", secret: false) { value } }'
    assert await ann.one(unmask) == {"value": MASK}
    shown = await ann.one(LIST)
    assert "hush" not in json.dumps(shown)
    assert {"key": "app.by_schema", "value": {"pin": MASK, "size": 1}} in shown
    assert "asterisks" in (await ann.error(SET, key="app.by_flag", value=MASK))["message"]


async def test_a_users_settings_are_bounded(ann, monkeypatch):
    monkeypatch.setattr(stored_settings, "MAX_SETTINGS", 1)
    for value in (1, 2):
        await ann.one(SET, key="app.a", value=value)
    assert (await ann.error(SET, key="app.b", value=1))["code"] == "LIMIT_EXCEEDED"
    assert (await ann.error(SET, key="app.a", value="x" * 20_000))["code"] == "LIMIT_EXCEEDED"


async def test_an_agent_reads_sets_and_removes(world, ann):
    async with connect(world, ann) as agent:
        await agent.use("update_setting", key="weather.units", value="imperial")
        [setting] = (await agent.use("get_settings", prefix="weather."))["settings"]
        assert (setting["value"], setting["scope"]) == ("imperial", "user")
        assert (await agent.use("update_setting", key="weather.units", value=None))["settings"][0]["value"] == "metric"
        assert (await agent.error("update_setting", key="sources.enabled", value=True))["error"] == "FORBIDDEN"


async def test_the_command_changes_settings_under_a_running_process(request, world, ann, cli):
    if request.config.getoption("--engine") != "embedded":
        pytest.skip("the command shares the embedded data folder")
    cli.run("settings", "set", "sources.enabled", "True")
    assert await ann.one(GET, key="sources.enabled") == {"value": True, "scope": "global"}
    piped = '\ufeff{"base_url": "https://quotes.example/query", "api_key": "hush"}\r\n'
    done = cli.attempt("settings", "set", "api.alpha_vantage", "-", "--user", "ann", input=piped)
    cli.run("settings", "remove", "sources.enabled")
    listed = cli.run("settings", "list", "--user", "ann")
    assert re.search(r"sources\.enabled +false +default", listed)
    assert done.returncode == 0 and "quotes.example" in listed and "hush" not in listed + done.stderr
    (cli.folder / "schema.json").write_text('{"type": "integer"}')
    refused = cli.attempt("settings", "set", "app.size", "large", "--schema", "schema.json")
    assert refused.returncode and "integer" in refused.stderr
