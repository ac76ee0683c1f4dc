"""Each step of OAuth over HTTP, and what it refuses."""

import asyncio
import base64
import hashlib
import json
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from remember.resolvers.access.keys import create_key
from remember.resolvers.admin.users import erase_user
from remember.server.oauth import clients
from remember.stores import paths
from support.mcp import Person, connect_http
from support.spaces import DELETE, confirmed

CALLBACK = "https://assistant.example/callback"
VERIFIER = "v" * 43
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


def query_of(address):
    return dict(parse_qsl(urlsplit(address).query))


def bearer(secret):
    return {"authorization": f"Bearer {secret}"}


class App:
    """A client, and the person in whose console it is allowed. No redirect is followed."""

    def __init__(self, http, person):
        self.http, self.person, self.url = http, person, str(http.base_url).rstrip("/")

    async def register(self, **metadata):
        usual = {"client_name": "Helper", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
        response = await self.http.post("/register", json=usual | metadata)
        if response.status_code == 201:
            self.id, self.callback = response.json()["client_id"], (usual | metadata)["redirect_uris"][0]
        return response

    async def authorize(self, **changed):
        usual = {"response_type": "code", "client_id": self.id, "redirect_uri": self.callback, "state": "a b&c"}
        usual |= {"code_challenge": CHALLENGE, "code_challenge_method": "S256", "resource": f"{self.url}/mcp"}
        return await self.http.get("/authorize", params={k: v for k, v in (usual | changed).items() if v})

    async def request(self, **changed):
        return (await self.authorize(**changed)).headers["location"].partition("/#/authorize/")[2]

    async def consent(self, request=None, key=None, **answer):
        body = {"request": request or await self.request(), **answer}
        return await self.http.post("/consent", json=body, headers=bearer(key or self.person))

    async def code(self, **terms):
        return query_of((await self.consent(allow=True, terms=terms)).json()["redirect_to"])["code"]

    async def redeem(self, code, **changed):
        usual = {"grant_type": "authorization_code", "client_id": self.id, "redirect_uri": self.callback}
        return (await self.http.post("/token", data=usual | {"code": code, "code_verifier": VERIFIER} | changed)).json()

    async def connect(self, **terms):
        return await self.redeem(await self.code(**terms))

    async def refresh(self, tokens, **changed):
        form = {"grant_type": "refresh_token", "client_id": self.id, "refresh_token": tokens["refresh_token"]}
        return (await self.http.post("/token", data=form | changed)).json()

    async def ask(self, tokens, query):
        return (await self.http.post("/graphql", json={"query": query}, headers=bearer(tokens["access_token"]))).json()

    async def works(self, tokens):
        return "errors" not in await self.ask(tokens, "{ me { user_id } }")


@pytest.fixture
async def app(world, ann):
    async with world.http() as http:
        made = App(http, await ann.key())
        await made.register()
        yield made


async def test_a_refusal_leads_to_the_metadata(app):
    refusal = await app.http.post("/mcp", json={})
    pointer = f"{app.url}/.well-known/oauth-protected-resource/mcp"
    assert (refusal.status_code, refusal.headers["www-authenticate"]) == (401, f'Bearer resource_metadata="{pointer}"')
    resource = (await app.http.get(pointer)).json()
    assert (resource["resource"], resource["authorization_servers"]) == (f"{app.url}/mcp", [app.url])
    server = (await app.http.get("/.well-known/oauth-authorization-server")).json()
    assert (server["issuer"], server["code_challenge_methods_supported"]) == (app.url, ["S256"])


async def test_the_public_address_is_the_issuer_and_plain_http_is_for_loopback(world):
    path = "/.well-known/oauth-authorization-server"
    async with world.http(public_url="https://memory.example/notes") as http:
        server = (await http.get(f"{path}/notes", headers={"host": "memory.example"})).json()
        assert server["token_endpoint"] == "https://memory.example/notes/token"
    async with world.http(allowed_hosts=["memory.example"]) as http:
        assert "REMEMBER_PUBLIC_URL" in (await http.get(path, headers={"host": "memory.example"})).text


async def test_a_token_is_an_agents_key_with_the_chosen_limits(app, world, ann):
    await ann.remember("The roadmap", tags=["work"])
    await ann.remember("My diagnosis", tags=["health"])
    tokens = await app.connect(excluded_tags=["health"], agent=False)
    seen = await app.ask(tokens, "{ me { agent limited } Get { Memory { content } } }")
    assert seen["data"] == {"me": {"agent": True, "limited": True}, "Get": {"Memory": [{"content": "The roadmap"}]}}
    assert (await app.http.post("/sign-in", json={"key": tokens["access_token"]})).status_code == 401
    assert not await app.works({"access_token": tokens["refresh_token"]})
    stored = json.dumps([each.data async for each in world.services.records.walk()])
    assert not any(tokens[name].partition(".")[2] in stored for name in ("access_token", "refresh_token"))

    [key] = [each for each in await ann.one("{ apiKeys { id label oauth } }") if each["oauth"]]
    assert key["label"] == "Helper (assistant.example)"
    await ann.data("mutation($id: String!) { revokeApiKey(id: $id) { id } }", id=key["id"])
    assert (await app.works(tokens), (await app.refresh(tokens))["error"]) == (False, "invalid_grant")


async def test_a_code_needs_its_verifier_client_address_and_resource_and_works_once(app):
    code, own = await app.code(), app.id
    await app.register()
    other, app.id = app.id, own
    wrong = [{"code_verifier": "w" * 43}, {"client_id": other}, {"redirect_uri": f"{CALLBACK}/x"}]
    errors = [(await app.redeem(code, **each))["error"] for each in [*wrong, {"resource": "https://other.example"}]]
    assert errors == ["invalid_grant", "invalid_grant", "invalid_request", "invalid_target"]
    assert not await app.works({"access_token": code})
    tokens = await app.redeem(code, resource=f"{app.url}/mcp?tools=core")
    assert await app.works(tokens)
    assert ((await app.redeem(code))["error"], await app.works(tokens)) == ("invalid_grant", False)


async def test_a_refresh_token_rotates_and_a_used_one_ends_the_key(app):
    first = await app.connect()
    second = await app.refresh(first)
    third = await app.refresh(second, scope="memory")
    assert [await app.works(each) for each in (first, second, third)] == [False, True, True]
    assert (await app.refresh(first))["error"] == "invalid_grant"
    assert (await app.works(third), (await app.refresh(third))["error"]) == (False, "invalid_grant")


async def test_of_two_exchanges_at_once_one_succeeds_at_most(app):
    code = await app.code()
    assert sum("access_token" in each for each in await asyncio.gather(app.redeem(code), app.redeem(code))) == 1


async def test_each_secret_ends_in_its_own_time(app, world):
    late, tokens = await app.code(), await app.connect()
    brief = await app.connect(expires_at=(world.clock() + timedelta(days=350)).isoformat())
    world.clock.advance(minutes=61)
    assert ((await app.redeem(late))["error"], await app.works(tokens)) == ("invalid_grant", False)
    for _ in range(4):
        world.clock.advance(days=80)
        tokens, brief = await app.refresh(tokens), await app.refresh(brief)
    world.clock.advance(days=80)
    assert (await app.refresh(brief))["error"] == "invalid_grant"
    tokens = await app.refresh(tokens)
    assert await app.works(tokens)
    world.clock.advance(days=91)
    assert (await app.refresh(tokens))["error"] == "invalid_grant"


async def test_a_client_can_give_up_its_key_and_an_erasure_ends_it(app, world):
    given_up, kept = await app.connect(), await app.connect()
    await app.http.post("/revoke", data={"client_id": app.id, "token": given_up["refresh_token"]})
    assert (await app.works(given_up), await app.works(kept)) == (False, True)
    await erase_user(world.services, "ann")
    assert not await app.works(kept)


async def test_a_client_with_a_secret_must_send_it(app):
    secret = (await app.register(token_endpoint_auth_method="client_secret_post")).json()["client_secret"]
    code = await app.code()
    assert (await app.redeem(code))["error"] == "invalid_client"
    assert await app.works(await app.redeem(code, client_secret=secret))


async def test_only_the_person_consents(app, world):
    keys = [(await create_key(world.services, "ann", **{name: True}))[0] for name in ("agent", "read_only")]
    keys += [(await create_key(world.services, "ann", min_trust=0.5))[0], (await app.connect())["access_token"]]
    assert [(await app.consent(key=key, allow=True)).status_code for key in [*keys, "none"]] == [403] * 4 + [401]
    body, foreign = {"request": await app.request(), "allow": True}, {"origin": "https://assistant.example"}
    assert (await app.http.post("/consent", json=body, headers=bearer(app.person) | foreign)).status_code == 403
    assert "frame-ancestors 'none'" in (await app.http.get("/")).headers["content-security-policy"]


async def test_a_no_goes_back_with_the_state_and_makes_no_key(app, ann):
    back = (await app.consent(allow=False)).json()["redirect_to"]
    assert query_of(back) == {"error": "access_denied", "state": "a b&c", "iss": app.url}
    assert len(await ann.one("{ apiKeys { id } }")) == 1


async def test_the_browser_is_sent_only_to_a_registered_address(app):
    changes = [{"redirect_uri": each} for each in (f"{CALLBACK}/x", f"{CALLBACK}?x", "https://other.example/callback")]
    changes += [{"client_id": "../x"}, {"code_challenge": None}, {"code_challenge_method": "plain"}]
    changes += [{"code_challenge": "short"}, {"resource": "https://other.example/mcp"}]
    assert {(await app.authorize(**each)).status_code for each in changes} == {400}
    edited = json.loads(base64.urlsafe_b64decode(await app.request())) | {"redirect_uri": "https://other.example/"}
    for request in (base64.urlsafe_b64encode(json.dumps(edited).encode()).decode(), "é"):
        assert (await app.consent(request, allow=True)).status_code == 400


async def test_a_program_on_this_computer_is_told_of_its_error(app):
    await app.register(redirect_uris=["http://127.0.0.1:33418"])
    told = query_of((await app.authorize(resource="https://other.example")).headers["location"])
    assert (told["error"], told["state"], told["iss"]) == ("invalid_target", "a b&c", app.url)
    assert await app.works(await app.connect())
    assert await app.request(scope="offline_access openid")


async def test_registration_is_bounded(app, world, monkeypatch):
    unsafe = ["javascript:alert(1)", "http://assistant.example/", f"{CALLBACK}#x", "https://a@assistant.example/"]
    for uris in [*([each] for each in unsafe), [f"{CALLBACK}/{n}" for n in range(11)]]:
        assert (await app.register(redirect_uris=uris)).json()["error"] == "invalid_redirect_uri"
    assert (await app.register(client_name="x" * 9000)).status_code == 413

    monkeypatch.setattr(clients, "MAX_UNAPPROVED", 5)
    tokens, allowed = await app.connect(), app.id
    assert {(await app.register()).status_code for _ in range(70)} == {201, 429}
    assert len(await world.services.records.children(paths.OAUTH_CLIENTS())) == 6
    world.clock.advance(days=2)
    assert (await app.authorize()).status_code == 400
    assert await app.works(await app.refresh(tokens, client_id=allowed))


@pytest.mark.parametrize("method", ["client_secret_post", "client_secret_basic"])
async def test_a_clients_secret_is_stored_hashed(app, world, method):
    secret = (await app.register(token_endpoint_auth_method=method)).json()["client_secret"]

    async def send(path, offered, **form):
        form |= {"client_id": app.id, "client_secret": offered if method == "client_secret_post" else ""}
        auth = (app.id, offered) if method == "client_secret_basic" else None
        return await app.http.post(path, data=form, auth=auth)

    form = {"grant_type": "authorization_code", "redirect_uri": app.callback, "code_verifier": VERIFIER}
    tokens = (await send("/token", secret, **form, code=await app.code())).json()
    stored = (await world.services.records.get(paths.OAUTH_CLIENTS(app.id))).data
    assert secret not in str(stored)
    for wrong in (stored["secret_digest"], "", "None", "é"):
        assert (await send("/revoke", wrong, token=tokens["access_token"])).status_code == 401
    assert await app.works(tokens)
    await send("/revoke", secret, token=tokens["access_token"])
    assert not await app.works(tokens)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_client_cannot_answer_for_the_person(app, ann, bob, mode):
    await ann.share("bob", 0.5)
    secret, gone = await ann.remember("A secret", trust=0.1), await ann.remember("Taken back", trust=0.9)
    await confirmed(ann, DELETE, id=gone)
    async with connect_http(app.url, (await app.connect())["access_token"], Person("yes"), mode) as agent:
        await agent.attempt("update_memory", memory_id=secret, trust=0.9)
        await agent.attempt("restore_memory", memory_id=gone)
        assert await bob.contents("ann") == []
        assert await ann.one("{ pendingConfirmations { needs_person } }") == [{"needs_person": True}] * 2
        assert (await agent.use("delete_memory", memory_id=secret))["success"]
