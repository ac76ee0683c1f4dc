"""What a foreign page may not do, and what an operator gets to see."""

import json

import httpx
import pytest

from support.processes import Server

QUERY = {"query": "{ __typename }"}
APP = "https://app.example"
PREFLIGHT = {"Origin": APP, "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}


@pytest.mark.parametrize("path", ["/graphql", "/v1/graphql/batch", "/mcp"])
async def test_a_foreign_host_or_origin_is_refused_even_with_a_key(world, ann, path):
    foreign = [{"Host": name} for name in ("evil.example", "localhost.evil.example", "[", "127.0.0.1.evil.example:80")]
    foreign += [{"Origin": origin} for origin in (APP, "null", "http://127.0.0.1:1", "")]
    async with world.http(ann) as http:
        for headers in foreign:
            reply = await http.post(path, json=QUERY, headers=headers)
            assert (reply.status_code, reply.json()["errors"][0]["extensions"]["code"]) == (403, "FORBIDDEN"), headers
            assert "REMEMBER_" in reply.text


async def test_its_own_origin_and_names_are_let_in(world, ann):
    own = [{"Host": name} for name in ("localhost:8000", "[::1]:8000", "Memory.example")]
    async with world.http(ann, allowed_hosts=["memory.example"]) as http:
        for headers in [*own, {"Origin": str(http.base_url).rstrip("/")}]:
            assert (await http.post("/graphql", json=QUERY, headers=headers)).status_code == 200, headers


@pytest.mark.parametrize("origins", [[], [APP]])
async def test_cors_is_closed_until_an_origin_is_named(world, ann, origins):
    async with world.http(ann, cors_origins=origins) as http:
        replies = [
            await http.options("/graphql", headers=PREFLIGHT),
            await http.post("/graphql", json=QUERY, headers={"Origin": APP}),
        ]
        assert [reply.headers.get("access-control-allow-origin") for reply in replies] == [APP if origins else None] * 2


def test_logs_and_metrics_cover_every_worker_and_hold_no_text_or_secret(cli):
    key = cli.run("key", "create", "ann").strip()
    create = {"query": 'mutation { createMemory(input: {content: "my hidden words"}) { id } }'}
    with Server(cli, workers=2) as server:

        def send(method, path, **options):
            return httpx.request(
                method, server.url + path, headers={"Authorization": f"Bearer {key}"}, trust_env=False, **options
            )

        ids = [send("POST", "/graphql", json=create).headers["x-request-id"] for _ in range(6)]
        send("POST", "/volatile/fetch/news/hidden-words")
        send("GET", "/hidden-words?key=" + key)
        metrics = send("GET", "/metrics").text
    log = server.output()
    assert 'remember_requests_total{route="/graphql",status="200"} 6.0' in metrics
    lines = {
        entry.get("request_id"): entry for entry in (json.loads(line) for line in log.splitlines() if line[:1] == "{")
    }
    assert [(lines[id]["route"], lines[id]["status"]) for id in ids] == [("/graphql", 200)] * 6
    assert not any(secret in text for secret in ("hidden", key, "ann") for text in (log, metrics))
