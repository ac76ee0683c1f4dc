"""Links, sessions and keys, without a browser."""

import asyncio
import re

import httpx
import pytest

from remember.resolvers.access.keys import create_key, list_keys, revoke_key
from remember.resolvers.admin.sessions import SESSIONS_A_KEY, sign_in_link
from remember.resolvers.jobs.sweeping import sweep
from remember.server.startup import check_and_welcome
from support.processes import Server

CREATE = "mutation($input: ApiKeyInput!) { createApiKey(input: $input) { secret key { id expires_at } } }"
REVOKE = "mutation($id: String!) { revokeApiKey(id: $id) { id } }"
ME = "{ me { user_id read_only agent } }"


@pytest.fixture
async def http(world):
    async with world.http() as client:
        yield client


async def new_token(world, user="ann"):
    return (await sign_in_link(world.services, user, "")).removeprefix("#sign-in=")


async def session(http, **credential):
    return (await http.post("/sign-in", json=credential)).json()["secret"]


async def ask(http, key, query, **variables):
    """The value of the only root field, or the error's code."""
    body = {"query": query, "variables": variables}
    answer = (await http.post("/graphql", json=body, headers={"Authorization": f"Bearer {key}"})).json()
    return answer["errors"][0]["extensions"]["code"] if "errors" in answer else next(iter(answer["data"].values()))


async def test_a_link_works_once_even_in_a_race(world, http):
    token = await new_token(world, "ann.lee@example.org")
    answers = await asyncio.gather(*(http.post("/sign-in", json={"token": token}) for _ in range(6)))
    assert sorted(each.status_code for each in answers) == [200, *[401] * 5]
    [key] = [each.json()["secret"] for each in answers if each.is_success]
    assert (await ask(http, key, ME))["user_id"] == "ann.lee@example.org"
    world.clock.advance(hours=12)
    assert await ask(http, key, ME) == "UNAUTHENTICATED"


async def test_a_link_is_no_key_is_for_one_user_and_lapses(world, http):
    token = await new_token(world)
    assert await ask(http, token, ME) == "UNAUTHENTICATED"
    assert token[:40] not in str([record async for record in world.services.records.walk()])
    for other in ["", ".", "é.é", token[:-1], f"{token[:40]}.{b'bob'.hex()}", f"{token[:40]}.ff"]:
        assert (await http.post("/sign-in", json={"token": other})).status_code == 401
    for body in [[], {}, {"token": 5}, {"key": None}]:
        assert (await http.post("/sign-in", json=body)).status_code == 400
    world.clock.advance(minutes=16)
    assert (await http.post("/sign-in", json={"token": token})).status_code == 401
    await sweep(world.services)
    assert await world.services.records.children(("users", "ann", "sign_in_links")) == []


@pytest.mark.parametrize("limit", ["agent", "read_only"])
async def test_a_limited_key_never_gets_a_stronger_one(world, http, limit):
    key, made = await create_key(world.services, "ann", **{limit: True})
    signed_in = await session(http, key=key)
    assert await ask(http, signed_in, ME) == await ask(http, key, ME)
    for credential in (key, signed_in):
        assert await ask(http, credential, CREATE, input={}) == "FORBIDDEN"
        assert await ask(http, credential, REVOKE, id=made.id) == "FORBIDDEN"
    assert (await http.post("/sign-in", json={"key": signed_in})).status_code == 400
    for credential, ended in [(key, False), (signed_in, True)]:
        answer = await http.post("/sign-out", headers={"Authorization": f"Bearer {credential}"})
        assert answer.json() == {"ended": ended}
    assert await list_keys(world.services, "ann") == [made]


async def test_sessions_are_few_and_end_with_their_key(world, http, ann):
    key = await ann.key()
    sessions = [await session(http, key=key) for _ in range(SESSIONS_A_KEY + 1)]
    assert await ask(http, sessions[0], ME) == "UNAUTHENTICATED"
    assert len(await ask(http, sessions[-1], "{ apiKeys { id } }")) == 1 + SESSIONS_A_KEY
    await revoke_key(world.services, key)
    assert await ask(http, sessions[-1], ME) == "UNAUTHENTICATED"
    assert await list_keys(world.services, "ann") == []


async def test_a_new_key_does_not_outlast_the_one_that_made_it(world, http):
    key, _ = await create_key(world.services, "ann", expires_at="2090-01-01T00:00:00Z")

    async def end(credential, **terms):
        return (await ask(http, credential, CREATE, input=terms))["key"]["expires_at"]

    for credential in (key, await session(http, key=key)):
        assert await end(credential) == await end(credential, expires_at="2095-01-01") == "2090-01-01T00:00:00Z"
    assert await end(key, expires_at="2080-01-01") == "2080-01-01T00:00:00Z"
    assert await end(await session(http, token=await new_token(world))) is None
    assert await ask(http, key, CREATE, input={"expires_at": "2001-01-01"}) == "BAD_USER_INPUT"


async def test_keys_are_their_owners_alone(ann, bob):
    made = await ann.one(CREATE, input={"label": "phone", "read_only": None})
    assert await bob.one("{ apiKeys { id } }") == []
    for name in (made["key"]["id"], made["secret"]):
        assert (await bob.error(REVOKE, id=name))["code"] == "NOT_FOUND"
    assert await ann.one("{ apiKeys { label read_only } }") == [{"label": "phone", "read_only": False}]
    await ann.data(REVOKE, id=made["key"]["id"])
    assert await ann.one("{ apiKeys { id } }") == []


async def test_serve_prints_links_only_where_me_has_a_full_key(world):
    async def links():
        return re.findall(r"http://host(/\w*)#sign-in=", await check_and_welcome(world.services, "http://host"))

    assert await links() == await links() == ["/", "/explorer"]
    [first] = await list_keys(world.services)
    await revoke_key(world.services, first.id)
    for user, terms in [("ann", {}), ("me", {"agent": True}), ("me", {"read_only": True}), ("me", {"session": True})]:
        await create_key(world.services, user, **terms)
        assert await links() == []


async def test_every_file_has_a_strict_policy(http):
    for path in ("/", "/console/any/app.js", "/console/any/explorer.html", "/console/any/icon.svg"):
        policy = (await http.get(path)).headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert not re.search("unsafe|http", policy)
    for path in ("/console/any/nothing.js", "/console/any/", "/console/any/%2e%2e/app.py"):
        assert (await http.get(path)).status_code == 404


async def test_a_browser_keeps_the_files_of_this_edition_and_never_the_page(http):
    page = await http.get("/")
    [script] = re.findall(r"console/\w+/app.js", page.text)
    assert page.headers["cache-control"] == "no-cache"
    assert "immutable" in (await http.get(f"/{script}")).headers["cache-control"]
    assert (await http.get("/console/older/app.js")).headers["cache-control"] == "no-store"


def test_printed_links_work_across_workers_and_no_session_is_logged(cli):
    with Server(cli, workers=2) as server:
        printed = server.output() + cli.run("console", "--user", "ann", "--url", server.url)
        tokens = re.findall(rf"{server.url}/\w*#sign-in=(\S+)", printed)

        def sign_in(token):
            return httpx.post(f"{server.url}/sign-in", json={"token": token}, trust_env=False).json()

        sessions = [sign_in(token) for token in tokens]
        assert [each["user_id"] for each in sessions] == ["me", "me", "ann"]
        assert all("errors" in sign_in(token) for token in tokens)
    assert not any(each["secret"] in server.output() for each in sessions)
