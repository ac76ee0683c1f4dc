"""The official client over real stdio and HTTP."""

import asyncio
import itertools
import json
import subprocess

import httpx2
import pytest

from support.command_line import COMMAND
from support.mcp import Person, all_tools, connect_http, connect_stdio

both_protocols = pytest.mark.parametrize("mode", ["auto", "legacy"])
HEADERS = {"accept": "application/json, text/event-stream"}
CLIENT = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
INITIALIZE = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": CLIENT}
PING = {"jsonrpc": "2.0", "id": 2, "method": "ping"}


async def total(agent):
    return (await agent.use("query_memory", query="how many memories"))["count"]


async def tour(agent, has_model):
    """Uses each of the core tools as meant, with a person who says yes. Every other tool must at least answer."""
    use, before = agent.use, await total(agent)
    ids = [(await use("create_memory", content=text))["memory_id"] for text in ("Green tea", "Thé 緑茶\nwith toast")]
    first = {"memory_id": ids[0]}
    assert (await use("update_memory", **first, content="Black tea"))["version"] == 2
    assert len((await use("get_history", **first))["history"]) == 1
    assert (await use("revert_memory", **first, version=1))["version"] == 3
    assert (await use("search_memory", query="toast"))["memories"][0]["content"] == "Thé 緑茶\nwith toast"
    if has_model:
        assert (await use("find_similar", text="Green tea"))["similar_memories"][0]["id"] == ids[0]
    else:
        assert "no vector" in (await agent.error("find_similar", **first))["message"]
    link = await use("create_relationship", memory_ids=ids, relationship_type="with", observation="Breakfast")
    link = {"relationship_id": link["relationship_id"]}
    assert (await use("update_relationship", **link, strength=1))["version"] == 2
    assert (await use("search_relationship", query="breakfast"))["total"] == 1
    assert (await use("delete_relationship", **link))["deleted"]
    assert (await use("update_preferences", preference_path="search.default_limit", value=3))["success"]
    assert (await use("set_preference", preferences={"display": {"time_format": "24h"}}))["success"]
    assert (await use("get_preferences"))["preferences"]["search"]["default_limit"] == 3
    assert (await use("delete_memory", **first))["success"]
    assert await total(agent) == before + 1
    assert (await use("restore_memory", **first))["success"]
    assert await total(agent) == before + 2
    for tool in ("confirm", "deny"):
        assert (await use(tool, token="spent"))["error"] == "NOT_FOUND"
    listed = [tool.name for tool in (await agent.client.list_tools()).tools]
    assert listed == list(all_tools())
    for name in listed:
        failed, said = await agent.attempt(name)
        assert not failed or said["error"] == "BAD_USER_INPUT", (name, said)


class TakingTurns(httpx2.AsyncHTTPTransport):
    """Sends each request to the next server, as a load balancer with no affinity would."""

    def __init__(self, *urls):
        super().__init__()
        self.ports = itertools.cycle(httpx2.URL(url).port for url in urls)

    async def handle_async_request(self, request):
        request.url = request.url.copy_with(port=next(self.ports))
        return await super().handle_async_request(request)


@both_protocols
async def test_every_tool_over_http_with_several_workers(world, ann, mode):
    person = Person("yes")
    async with world.serving() as first, world.serving() as second, world.serving() as third:
        turns = TakingTurns(first, second, third)
        async with connect_http(first, await ann.key(), person, mode, transport=turns) as agent:
            await tour(agent, has_model=True)
    assert len(person.asked) == 2
    assert await world.services.records.children(("users", "ann", "mcp_questions")) == []


async def test_every_tool_over_stdio_and_two_servers_share_one_store(cli):
    together, request_slot = asyncio.Barrier(2), asyncio.Lock()

    async def serve(mode):
        async with connect_stdio(cli, "--user", "ann", person=Person("yes"), mode=mode) as agent:
            await together.wait()
            await asyncio.gather(*(agent.use("create_memory", content=f"{mode} {number}") for number in range(10)))
            await together.wait()
            assert await total(agent) == 20
            await together.wait()
            async with request_slot:
                await tour(agent, has_model=False)

    async with asyncio.TaskGroup() as servers:
        for mode in ("auto", "legacy"):
            servers.create_task(serve(mode))
    table = cli.run("search", "toast", "--user", "ann", "--limit", 1).splitlines()
    assert len(table) == 3
    assert "Thé 緑茶 with toast" in table[2]


def test_a_signal_stops_stdio_and_the_last_reads_are_counted(cli):
    def answer(method, params):
        print(json.dumps(PING | {"method": method, "params": params}), file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())["result"]

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "mcp"], env=cli.env, text=True, **pipes) as server:
        answer("initialize", CLIENT)
        answer("tools/call", {"name": "remember_create_memory", "arguments": {"content": "Tea"}})
        answer("tools/call", {"name": "remember_search_memory", "arguments": {"query": "tea"}})
        server.terminate()
        assert (server.wait(60), server.stdout.read(), server.stderr.read()) == (0, "", "")
    assert '"access_count": 1' in cli.invoke("query", "{ Get { Memory { access_count } } }").stdout


@both_protocols
async def test_a_key_decides_whose_memories_and_what_may_be_done(world, ann, bob, mode):
    id, located = await ann.remember("Tea"), {"X-User-Locale": '{"timezone": "Asia/Tokyo"}'}
    async with world.serving() as url:
        async with connect_http(url, await bob.key(), mode=mode, headers=located) as agent:
            assert await total(agent) == 0
            assert (await agent.use("get_preferences"))["preferences"]["display"]["timezone"] == "Asia/Tokyo"
        async with connect_http(url, await world.user("ann", read_only=True).key(), Person("yes"), mode) as agent:
            assert await total(agent) == 1
            assert (await agent.error("delete_memory", memory_id=id))["error"] == "FORBIDDEN"
        async with connect_http(url, await ann.key(), mode=mode) as agent:
            assert "token" in await agent.use("delete_memory", memory_id=id)


async def test_a_session_is_no_credential_and_is_its_users_alone(world, ann, bob):
    async with world.http(ann) as http:
        session = {**HEADERS, "mcp-session-id": (await http.post("/mcp", json=INITIALIZE)).headers["mcp-session-id"]}
        assert (await http.post("/mcp", json=PING, headers=session)).status_code == 200
        as_bob = session | {"authorization": f"Bearer {await bob.key()}"}
        assert (await http.post("/mcp", json=PING, headers=as_bob)).status_code == 404
        refused = await http.post("/mcp", json=PING, headers=session | {"authorization": "Bearer none"})
        assert (refused.status_code, refused.headers["www-authenticate"].split()[0]) == (401, "Bearer")


async def test_http_limits_and_bad_requests(world, ann):
    world.limit(max_body_bytes=2000)
    async with world.http(ann, cors_origins=["https://app.example"]) as http:
        assert (await http.post("/mcp", json=PING | {"params": {"x": "x" * 2000}})).status_code == 413
        broken = await http.post("/mcp", content=b"{", headers={"content-type": "application/json"})
        assert (broken.status_code, broken.json()["error"]["code"]) == (400, -32700)
        for origin, status in (("https://app.example", 200), ("https://other.example", 403), ("null", 403)):
            assert (await http.post("/mcp", json=PING, headers={"origin": origin})).status_code == status
    async with world.http(ann, rate_limit=0.01) as http:
        assert [(await http.post("/mcp", json=PING)).status_code for _ in range(2)] == [200, 429]
