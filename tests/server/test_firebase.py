"""Firebase ID tokens, with real signatures."""

import base64
import json
import socket
import time

import pytest

from remember.model.errors import BadInput, Unauthenticated, Unavailable
from remember.server import firebase
from remember.server.firebase import EMULATOR, FirebaseTokens
from support.firebase import PROJECT, new_key, running_issuer


@pytest.fixture
def issuer():
    with running_issuer() as running:
        yield running


@pytest.fixture
def tokens(issuer):
    return FirebaseTokens(PROJECT, development=False)


def with_part(token, number, text):
    parts = token.split(".")
    parts[number] = base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")
    return ".".join(parts)


REFUSED = {
    "expired": lambda issuer: issuer.token(iat=int(time.time()) - 3660, exp=int(time.time()) - 60),
    "not yet issued": lambda issuer: issuer.token(iat=int(time.time()) + 600),
    "not yet signed in": lambda issuer: issuer.token(auth_time=int(time.time()) + 600),
    "of a tenant": lambda issuer: issuer.token(firebase={"sign_in_provider": "password", "tenant": "other-1a2b3"}),
    "claims are no JSON": lambda issuer: with_part(issuer.token(), 1, "{"),
    "wrong audience": lambda issuer: issuer.token(aud="another-project"),
    "wrong issuer": lambda issuer: issuer.token(iss="https://securetoken.google.com/another-project"),
    "wrong key": lambda issuer: issuer.token(key=new_key()),
    "unknown key id": lambda issuer: issuer.token(kid="retired"),
    "unsigned": lambda issuer: issuer.token(algorithm="none"),
    "shared secret": lambda issuer: issuer.token(key="s" * 32, algorithm="HS256"),
    "another's signature": lambda issuer: f"{issuer.token('bo').rsplit('.', 1)[0]}.{issuer.token().split('.')[2]}",
    "no user": lambda issuer: issuer.token(""),
    "unusable user": lambda issuer: issuer.token(" ann"),
    "key id is a list": lambda issuer: with_part(issuer.token(), 0, json.dumps({"alg": "RS256", "kid": ["current"]})),
    "claims are a list": lambda issuer: with_part(issuer.token(), 1, "[]"),
    "claims nest deeply": lambda issuer: with_part(issuer.token(), 1, "[" * 5000),
    "empty": lambda issuer: "",
    "not a token": lambda issuer: "é.\ud800.x",
}


async def test_a_valid_token_names_its_user_and_certificates_are_fetched_once(issuer, tokens):
    assert [await tokens.user_of(issuer.token(user)) for user in ("ann", "a/b ü")] == ["ann", "a/b ü"]
    assert await tokens.user_of(issuer.token(iat=int(time.time()) + 2, uid="bo")) == "ann"
    assert issuer.fetches == 1


@pytest.mark.parametrize("fault", REFUSED)
async def test_a_faulty_token_is_refused(issuer, tokens, fault):
    with pytest.raises(Unauthenticated, match="expired" if fault == "expired" else "Firebase"):
        await tokens.user_of(REFUSED[fault](issuer))


async def test_without_certificates_it_is_unavailable_until_they_are_back(issuer, tokens):
    issuer.status = 503
    for call in (tokens.user_of(issuer.token()), tokens.check()):
        with pytest.raises(Unavailable):
            await call
    issuer.status = 200
    await tokens.check()
    assert await tokens.user_of(issuer.token()) == "ann"


async def test_a_proxys_page_in_place_of_certificates_is_unavailable(issuer, tokens):
    issuer.page = b"<html>Blocked</html>"
    with pytest.raises(Unavailable):
        await tokens.check()


async def test_slow_certificates_are_unavailable(issuer, tokens, monkeypatch):
    monkeypatch.setattr(firebase, "DEADLINE_SECONDS", 0.1)
    issuer.answering.clear()
    with pytest.raises(Unavailable):
        await tokens.user_of(issuer.token())


async def test_the_auth_emulator_needs_development_mode(issuer, tokens, monkeypatch):
    # Tokens are checked without a call to the emulator, so nothing listens there.
    monkeypatch.setenv(EMULATOR, "127.0.0.1:9099")
    unsigned = issuer.token(algorithm="none")
    with pytest.raises(BadInput, match="REMEMBER_DEVELOPMENT"):
        FirebaseTokens(PROJECT, development=False)
    with pytest.raises(Unavailable, match=EMULATOR):
        await tokens.user_of(unsigned)
    assert await FirebaseTokens(PROJECT, development=True).user_of(unsigned) == "ann"


async def test_tokens_work_beside_keys_over_http(issuer, world, ann):
    await ann.remember("private")
    async with world.http(firebase_project=PROJECT) as client:

        async def ask(credential):
            headers = {"Authorization": f"Bearer {credential}"}
            return await client.post("/graphql", json={"query": "{ Get { Memory { content } } }"}, headers=headers)

        issuer.status = 503
        assert (await ask(issuer.token())).json()["errors"][0]["extensions"]["code"] == "UNAVAILABLE"
        assert "private" in (await ask(await ann.key())).text
        issuer.status = 200
        assert "private" in (await ask(issuer.token())).text
        assert (await ask(issuer.token("bob"))).json() == {"data": {"Get": {"Memory": []}}}
        for fault in ("expired", "wrong audience", "wrong key", "unsigned"):
            assert (await ask(REFUSED[fault](issuer))).status_code == 401


def test_the_server_does_not_start_with_the_auth_emulators_variable(cli):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {"REMEMBER_FIREBASE_PROJECT": PROJECT, EMULATOR: "127.0.0.1:9099", "NO_GCE_CHECK": "true"}
    refused = cli.attempt("serve", "--port", port, **settings)
    assert (refused.returncode, "REMEMBER_DEVELOPMENT" in refused.stderr) == (1, True)
