"""The header X-Remember-User, on every way in."""

import asyncio

import orjson
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from remember.resolvers.admin import users
from support.mcp import Person, connect_http
from support.slowness import during_the_next_embedding

ME = {"query": "{ me { user_id } }"}
CREATE = {"query": 'mutation { createMemory(input: {content: "tea"}) { id } }'}


async def who(http, key, *named):
    """The user that the request is, or the code of its refusal."""
    headers = [("Authorization", f"Bearer {key}"), *(("X-Remember-User", each) for each in named)]
    answer = (await http.post("/graphql", json=ME, headers=headers)).json()
    return answer["data"]["me"]["user_id"] if "data" in answer else answer["errors"][0]["extensions"]["code"]


async def test_only_a_service_key_names_another_user(world, ann):
    service, own = await world.service_key(), await ann.key()
    async with world.http() as http:
        assert [await who(http, service), await who(http, service, "ann")] == ["backend", "ann"]
        assert await who(http, service, "Åsa 李/%41".encode()) == "Åsa 李/%41"
        assert [await who(http, own, "ann"), await who(http, own, "bob")] == ["ann", "FORBIDDEN"]
        assert await who(http, "rem_unknown", "ann") == "UNAUTHENTICATED"
        for doubtful in ([""], ["x" * 129], ["ann", "bob"], ["Åsa".encode("latin-1")]):
            assert await who(http, service, *doubtful) == "BAD_USER_INPUT"


async def test_the_rate_limit_counts_the_user_who_is_acted_for(world, ann):
    service, own = await world.service_key(), await ann.key()
    async with world.http(rate_limit=0.01) as http:
        assert await who(http, service, "ann") == "ann"
        assert [await who(http, service, "ann"), await who(http, own)] == ["RATE_LIMITED"] * 2
        assert [await who(http, service, "bob"), await who(http, service)] == ["bob", "backend"]


async def test_the_rate_limit_counts_a_tenant_that_is_named_once_for_a_request(world):
    async def codes(tenant):
        query = f'{{ a: memories(tenant: "{tenant}") {{ totalCount }} Get {{ Memory(tenant: "{tenant}") {{ id }} }} }}'
        answer = await http.post("/graphql", json={"query": query}, headers={"Authorization": f"Bearer {key}"})
        return {each["extensions"]["code"] for each in answer.json().get("errors", ())}

    key = await world.service_key()
    async with world.http(rate_limit=0.01) as http:
        assert [await codes(each) for each in ("ann", "ann", "bob")] == [set(), {"RATE_LIMITED"}, set()]
        assert [await who(http, key, "bob"), await who(http, key)] == ["RATE_LIMITED", "backend"]


async def test_the_rest_of_a_batch_does_not_bring_an_erased_user_back(world, monkeypatch):
    monkeypatch.setattr(users, "SETTLE_SECONDS", 0)
    headers = {"Authorization": f"Bearer {await world.service_key()}", "X-Remember-User": "ann"}
    async with world.http() as http:
        during_the_next_embedding(world, lambda: users.erase_user(world.services, "ann"))
        answers = (await http.post("/v1/graphql/batch", json=[CREATE, CREATE], headers=headers)).json()
    assert [each["errors"][0]["extensions"]["code"] for each in answers] == ["CONFLICT"] * 2
    assert await users.find_user(world.services, "ann") is None


async def first_answer(url, payload, query, headers=None, meanwhile=None):
    """Or the code that the socket was closed with."""
    options = {"subprotocols": ["graphql-transport-ws"], "additional_headers": headers, "proxy": None}
    async with connect(f"ws{url.removeprefix('http')}/graphql", **options) as socket:
        try:
            await socket.send(orjson.dumps({"type": "connection_init", "payload": payload}))
            await socket.recv()
        except ConnectionClosed as closed:
            return closed.rcvd.code
        await socket.send(orjson.dumps({"type": "subscribe", "id": "1", "payload": {"query": query}}))
        answer = asyncio.create_task(socket.recv())
        while meanwhile and not answer.done():
            await meanwhile()
            await asyncio.wait([answer], timeout=0.2)
        return orjson.loads(await answer)["payload"]["data"]


async def test_over_a_websocket(world, ann, monkeypatch):
    monkeypatch.setattr("remember.gql.subscriptions.POLL_SECONDS", 0.02)
    service, own = ({"Authorization": f"Bearer {key}"} for key in (await world.service_key(), await ann.key()))
    named, me = {"X-Remember-User": "ann"}, ME["query"]
    async with world.serving() as url:
        for payload, headers in [(service | named, None), ({"headers": service | named}, None), (service, named)]:
            assert await first_answer(url, payload, me, headers) == {"me": {"user_id": "ann"}}
        assert await first_answer(url, own | {"x-remember-user": "bob"}, me) == 4403
        assert await first_answer(url, service | {"X-Remember-User": None}, me) == 4403
        assert await first_answer(url, service | {"X-Remember-User": "bob"}, me, named) == 4403
        for payload, arguments in [(service | named, ""), (service, '(tenant: "ann")')]:
            query = f"subscription {{ memoryChanged{arguments} {{ memory {{ content access_count }} }} }}"
            event = await first_answer(url, payload, query, meanwhile=lambda: ann.remember("tea", trust=0))
            assert event == {"memoryChanged": {"memory": {"content": "tea", "access_count": 0}}}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_over_mcp(world, ann, bob, mode):
    key = await world.service_key()
    await bob.remember("coffee")
    async with world.serving() as url:
        async with connect_http(url, key, mode=mode, headers={"X-Remember-User": "ann"}) as agent:
            id = (await agent.use("create_memory", content="tea", trust=0.3))["memory_id"]
            assert (await agent.error("search_memory", query="coffee", owner="bob"))["error"] == "FORBIDDEN"
        await ann.share("bob", 0.5)
        async with connect_http(url, key, person := Person("yes"), mode=mode) as agent:
            await agent.use("update_memory", memory_id=id, owner="ann", trust=1)
    assert (len(person.asked), await bob.contents("ann")) == (1, ["tea"])


def test_the_command_makes_and_lists_one(cli):
    assert cli.invoke("key", "create", "shop", "--service", "--agent").stdout.startswith("rem_")
    assert cli.invoke("key", "list").stdout.splitlines()[2].split()[1:4] == ["shop", "service,", "agent"]
