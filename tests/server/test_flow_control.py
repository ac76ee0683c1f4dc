"""Bytes in flight are budgeted by user and by process, from before a body is read until its answer has left."""

import asyncio
import socket
from contextlib import asynccontextmanager, suppress

import orjson
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from remember.fairness import in_flight
from remember.fairness.share import Shares
from remember.server import flow_control
from remember.server.mcp import results

MB = 2**20
SMALL = {"query": "{ __typename }"}
PADDED = SMALL | {"variables": {"padding": "x" * MB}}
ALIASES = " ".join(f"a{number}: content" for number in range(30))
LARGE = {"query": f"{{ Get {{ Memory {{ {ALIASES} }} }} }}"}
TEXT = "téa 🍵 " * 25_000


@pytest.fixture
def memory(world):
    """The process's. A user has room for one body of 1 MB, and the process for two."""
    world.limit(max_user_bytes=8 * MB, max_process_bytes=14 * MB)
    return world.services.state.of(Shares).memory


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.005)


@asynccontextmanager
async def raw(http, user, body, path="/graphql", sent=None):
    """Sends the start of a request, and reads nothing."""
    body, loop = orjson.dumps(body), asyncio.get_running_loop()
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {await user.key()}\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    with socket.socket() as line:
        line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        line.setblocking(False)
        await loop.sock_connect(line, ("127.0.0.1", http.base_url.port))
        await loop.sock_sendall(line, head.encode() + body[:sent])
        yield line


async def post(http, user, body, path="/graphql"):
    return await http.post(path, json=body, headers={"Authorization": f"Bearer {await user.key()}"})


def limit_in(response):
    return response.json()["errors"][0]["extensions"]["limit"]


@pytest.mark.parametrize("path", ["/graphql", "/mcp", "/documents", "/volatile/store"])
async def test_a_body_is_not_read_without_room(world, ann, bob, memory, monkeypatch, path):
    monkeypatch.setattr(in_flight, "WAIT_SECONDS", 0.05)
    async with world.http() as http, raw(http, ann, PADDED, sent=10):
        await until(lambda: memory.used)
        refused = await post(http, ann, PADDED, path)
        assert (refused.status_code, refused.headers["retry-after"], limit_in(refused)) == (429, "5", "max_user_bytes")
        assert "data" in (await post(http, ann, SMALL)).json()
        assert "data" in (await post(http, bob, PADDED)).json()
    assert memory.used == 0


async def test_a_body_waits_for_room_also_when_it_gives_no_length(world, ann, memory):
    async def pieces():
        yield orjson.dumps(PADDED)

    async with world.http(ann) as http:
        async with raw(http, ann, PADDED, sent=10):
            await until(lambda: memory.used)
            headers = {"content-type": "application/json"}
            waiting = asyncio.create_task(http.post("/graphql", content=pieces(), headers=headers))
            assert not (await asyncio.wait([waiting], timeout=0.1))[0]
        assert "data" in (await waiting).json()


async def test_unread_answers_fill_their_users_budget_and_then_the_process(world, ann, bob, memory):
    cy = world.user("cy")
    for user in (ann, bob, cy):
        await user.load({"content": TEXT}, {"content": f"more {TEXT}"})
    async with world.http() as http:
        async with raw(http, ann, LARGE):
            await until(lambda: memory.used == 6 * MB)
            assert limit_in(await post(http, ann, LARGE)) == "max_user_bytes"
            assert (await post(http, bob, LARGE)).json()["data"]["Get"]["Memory"][0]["a29"].endswith(TEXT)
            async with raw(http, bob, LARGE):
                await until(lambda: memory.used == 12 * MB)
                assert limit_in(await post(http, cy, LARGE)) == "max_process_bytes"
                assert "data" in (await post(http, cy, SMALL)).json()
        await until(lambda: not memory.used)


async def test_a_tools_result_is_counted_and_capped(world, ann, memory, monkeypatch):
    async def call():
        params = {"name": "remember_query_memory", "arguments": {"graphql": LARGE["query"]}}
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        result = (await http.post("/mcp", json=body, headers={"accept": "application/json"})).json()["result"]
        return result["content"][0]["text"][:500]

    await ann.load({"content": TEXT}, {"content": f"more {TEXT}"})
    async with world.http(ann) as http:
        async with raw(http, ann, LARGE):
            await until(lambda: memory.used == 6 * MB)
            assert "max_user_bytes" in await call()
        await until(lambda: not memory.used)
        monkeypatch.setattr(results, "MAX_RESULT_BYTES", MB)
        assert "may have 1,048,576 bytes" in await call()


@pytest.mark.parametrize("stalls_in", ["body", "answer"])
async def test_a_client_that_stalls_is_cut_off(world, ann, memory, monkeypatch, stalls_in):
    monkeypatch.setattr(flow_control, "STALL_SECONDS", 0.3)
    await ann.load({"content": TEXT}, {"content": f"more {TEXT}"})
    body, sent, status = (PADDED, 10, b"408") if stalls_in == "body" else (LARGE, None, b"200")
    async with world.http() as http, raw(http, ann, body, sent=sent) as line:
        assert await asyncio.get_running_loop().sock_recv(line, 12) == b"HTTP/1.1 " + status
        await until(lambda: not memory.used)


async def test_a_user_has_only_so_many_requests_open_and_their_agents_as_many(world, ann, memory):
    world.limit(max_open_requests=1)
    async with world.http() as http, raw(http, agent := world.user("ann", agent=True), PADDED, sent=10):
        await until(lambda: memory.used)
        assert limit_in(await post(http, agent, SMALL)) == "max_open_requests"
        assert "data" in (await post(http, ann, SMALL)).json()


@asynccontextmanager
async def web_socket(http, user=None):
    address = f"ws://127.0.0.1:{http.base_url.port}/graphql"
    async with connect(address, subprotocols=["graphql-transport-ws"], proxy=None, max_size=None) as line:
        if user:
            payload = {"authorization": f"Bearer {await user.key()}"}
            await line.send(orjson.dumps({"type": "connection_init", "payload": payload}))
            await line.recv()
        yield line


async def operate(line, payload, id="1"):
    await line.send(orjson.dumps({"type": "subscribe", "id": id, "payload": payload}), text=True)


async def test_large_messages_come_and_go_whole_on_a_socket(world, ann):
    await ann.load({"content": TEXT})
    async with world.http() as http, web_socket(http, ann) as line:
        for id in "12":
            await operate(line, PADDED | LARGE, id)
        messages = [orjson.loads(await line.recv()) for _ in range(4)]
        rows = [each["payload"]["data"]["Get"]["Memory"][0] for each in messages if each["type"] == "next"]
        assert [set(row.values()) for row in rows] == [{TEXT}] * 2
        await until(lambda: not world.services.state.of(Shares).memory.used)


async def test_an_unread_answer_on_a_socket_is_counted_until_it_has_left(world, ann, memory):
    await ann.load({"content": TEXT}, {"content": f"more {TEXT}"})
    async with world.http() as http, web_socket(http, ann) as line:
        line.transport.pause_reading()
        await operate(line, LARGE)
        await until(lambda: memory.used == 6 * MB)
        assert limit_in(await post(http, ann, LARGE)) == "max_user_bytes"
        line.transport.resume_reading()
        assert orjson.loads(await line.recv())["type"] == "next"
        await until(lambda: not memory.used)


@pytest.mark.parametrize(("is_signed_in", "code"), [(True, 1013), (False, 1009)])
async def test_a_large_message_is_not_read_without_room(world, ann, memory, monkeypatch, is_signed_in, code):
    monkeypatch.setattr(in_flight, "WAIT_SECONDS", 0.05)
    async with world.http() as http, raw(http, ann, PADDED, sent=10):
        await until(lambda: memory.used)
        async with web_socket(http, ann if is_signed_in else None) as line:
            with suppress(ConnectionClosed):
                await operate(line, PADDED)
            await line.wait_closed()
            assert line.close_code == code
