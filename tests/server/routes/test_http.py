import hashlib

import orjson
import pytest

from remember.gql import requests
from support.node import installed, output_of
from support.world import ROOT

NEWER = "application/graphql-response+json"
COUNT = "{ memories { totalCount } }"
CREATE = 'mutation { createMemory(input: {content: "Tea"}) { content } }'


def hashed(query):
    return {"persistedQuery": {"version": 1, "sha256Hash": hashlib.sha256(query.encode()).hexdigest()}}


def outcome(response):
    errors = response.json().get("errors")
    return response.status_code, errors and errors[0]["extensions"]["code"]


async def test_every_audit_of_graphql_over_http_passes(world, ann):
    folder = installed(ROOT / "tests/js/clients").parent
    async with world.serving() as url:
        results = orjson.loads(await output_of("node", folder / "audit.js", f"{url}/graphql", await ann.key()))
    assert [each for each in results if each["status"] != "ok"] == []
    assert len(results) == 61


async def test_only_a_client_that_asks_for_the_newer_type_gets_its_statuses(world, ann):
    older = ["", "*/*", "application/json", "text/xml", f"{NEWER};q=0", f"{NEWER};q=0.5, application/json"]
    newer = [NEWER, NEWER.upper(), f"{NEWER},application/json;q=0.9", f"application/json, {NEWER}; charset=utf-8"]
    async with world.http(ann) as http:
        for accept in older + newer:
            response = await http.post("/v1/graphql", json={"query": "{ nothing }"}, headers={"accept": accept})
            expected = (400, NEWER) if accept in newer else (200, "application/json")
            assert (response.status_code, response.headers["content-type"]) == expected, accept


async def test_the_status_of_the_newer_type_follows_the_error(world, ann):
    world.limit(max_depth=3)
    reader = {"authorization": f"Bearer {await world.user('ann', read_only=True).key()}"}
    async with world.http(ann) as http:
        http.headers["accept"] = NEWER
        for query, headers, expected in [
            ('{ memory(id: "x") { id } }', {}, (200, "BAD_USER_INPUT")),
            ("{ memories { edges { node { relationships { id } } } } }", {}, (413, "LIMIT_EXCEEDED")),
            (CREATE, reader, (403, "FORBIDDEN")),
            (COUNT, {"authorization": ""}, (401, "UNAUTHENTICATED")),
        ]:
            response = await http.post("/graphql", json={"query": query}, headers=headers)
            assert (outcome(response), response.headers["content-type"]) == (expected, NEWER)


async def test_nothing_is_changed_by_a_link_or_a_form(world, ann):
    async with world.http(ann) as http:
        await http.post("/graphql", json={"query": CREATE, "extensions": hashed(CREATE)})
        for params in ({"query": CREATE}, {"extensions": orjson.dumps(hashed(CREATE)).decode()}):
            response = await http.get("/graphql", params=params)
            assert (response.status_code, response.headers["allow"]) == (405, "POST")
        assert (await http.head("/graphql", params={"query": CREATE})).status_code == 405
        plain = {"content": orjson.dumps({"query": CREATE}), "headers": {"content-type": "text/plain"}}
        for form in ({"data": {"query": CREATE}}, {"files": {"query": CREATE.encode()}}, plain):
            assert (await http.post("/graphql", **form)).status_code == 415
        response = await http.get("/graphql", params={"query": COUNT, "variables": "", "operationName": ""})
        assert response.json() == {"data": {"memories": {"totalCount": 1}}}
        assert response.headers["cache-control"] == "no-store"


@pytest.mark.parametrize("path", ["/graphql", "/v1/graphql"])
async def test_a_browser_is_sent_to_the_explorer(world, path):
    async with world.http() as http:
        browser = {"accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
        assert (await http.get(path, headers=browser)).next_request.url.path == "/explorer"
        assert (await http.get(path, headers=browser, params={"query": COUNT})).status_code == 401
        assert (await http.get(path)).status_code == 401


async def test_a_persisted_query_is_verified_and_is_one_users_alone(world, ann, bob):
    by_hash, bobs = {"extensions": hashed(COUNT)}, {"authorization": f"Bearer {await bob.key()}"}
    async with world.http(ann) as http:
        unknown = await http.post("/graphql", json=by_hash, headers=bobs)
        assert outcome(unknown) == (200, "PERSISTED_QUERY_NOT_FOUND")
        assert outcome(await http.post("/graphql", json=by_hash | {"query": CREATE})) == (400, "BAD_USER_INPUT")
        assert (await http.post("/graphql", json=by_hash)).content == unknown.content

        first = await http.post("/graphql", json=by_hash | {"query": COUNT})
        again = await http.post("/graphql", json=by_hash)
        assert again.json() == first.json() == {"data": {"memories": {"totalCount": 0}}}
        assert (await http.post("/graphql", json=by_hash, headers=bobs)).content == unknown.content
        for terms in (None, [], {"version": 2, "sha256Hash": "a"}, {"version": 1, "sha256Hash": 5}):
            response = await http.post("/graphql", json={"extensions": {"persistedQuery": terms}})
            assert outcome(response) == (400, "BAD_USER_INPUT")


async def test_old_and_long_persisted_queries_are_not_kept(world, ann, monkeypatch):
    monkeypatch.setattr(requests, "KEPT_CHARACTERS", 1000)
    queries = [COUNT + " " * spaces for spaces in (0, 1, 2, requests.MAX_KEPT_LENGTH)]
    async with world.http(ann) as http:
        for query in queries:
            assert "data" in (await http.post("/graphql", json={"query": query, "extensions": hashed(query)})).json()
        kept = ["data" in (await http.post("/graphql", json={"extensions": hashed(each)})).json() for each in queries]
    assert kept == [False, True, True, False]
