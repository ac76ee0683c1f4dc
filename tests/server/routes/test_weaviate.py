import asyncio
import json
from datetime import timedelta

import pytest

from remember.model.times import format_time
from remember.resolvers.access.keys import list_keys, revoke_key

QUERY = {"query": "{ Get { Memory { content } } }"}


@pytest.mark.parametrize("authorization", [None, "Bearer", "Bearer rem_wrong", "Basic YW5uOg=="])
async def test_no_data_without_a_key(world, authorization):
    headers = {"Authorization": authorization} if authorization else {}
    async with world.http() as http:
        replies = [await http.post(path, json=QUERY, headers=headers) for path in ("/graphql", "/v1/graphql/batch")]
        for reply in [*replies, await http.get("/v1/schema", headers=headers)]:
            assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
            assert reply.json()["errors"][0]["extensions"]["code"] == "UNAUTHENTICATED"


async def test_what_weaviates_clients_ask_first(world, ann):
    async with world.http(ann) as http:
        statuses = [
            (await http.get(f"/v1/.well-known/{name}")).status_code
            for name in ("ready", "live", "openid-configuration")
        ]
        assert statuses == [200, 200, 404]
        assert (await http.get("/v1/meta")).json()["version"] == "1.39.0"
        for each in (await http.get("/v1/schema")).json()["classes"]:
            assert (await http.get(f"/v1/schema/{each['class']}")).json() == each
            await ann.data(f"{{ Get {{ {each['class']} {{ {' '.join(p['name'] for p in each['properties'])} }} }} }}")


async def test_a_batch_answers_each_in_turn_within_one_budget(world, ann):
    world.limit(max_rows=5, max_batch=5)
    create = {"query": 'mutation { createMemories(inputs: [{content: "a"}, {content: "a"}]) { content } }'}
    async with world.http(ann) as http:
        answers = (await http.post("/v1/graphql/batch", json=[create, QUERY, {"query": "{"}, QUERY])).json()
        assert answers[1] == {"data": {"Get": {"Memory": [{"content": "a"}] * 2}}}
        assert [each["errors"][0]["extensions"]["code"] for each in answers[2:]] == [
            "GRAPHQL_PARSE_FAILED",
            "LIMIT_EXCEEDED",
        ]
        too_many = await http.post("/v1/graphql/batch", json=[QUERY] * 6)
        assert too_many.json()["errors"][0]["extensions"]["limit"] == "max_batch"


async def test_a_read_only_key_changes_nothing(world):
    async with world.http(world.user("ann", read_only=True)) as http:
        reply = await http.post(
            "/v1/graphql", json={"query": 'mutation { createMemory(input: {content: "a"}) { id } }'}
        )
        assert reply.json()["errors"][0]["extensions"]["code"] == "FORBIDDEN"
        assert (await http.post("/v1/graphql", json=QUERY)).json() == {"data": {"Get": {"Memory": []}}}


async def test_each_user_has_a_rate_limit_of_their_own(world, ann, bob):
    async with world.http(ann, rate_limit=0.01) as http:
        first, second = [await http.post("/v1/graphql", json=QUERY) for _ in range(2)]
        assert (first.status_code, second.status_code) == (200, 429)
        assert 0 < int(second.headers["retry-after"]) <= 100
        his = {"Authorization": f"Bearer {await bob.key()}"}
        assert (await http.post("/v1/graphql", json=QUERY, headers=his)).status_code == 200


@pytest.mark.parametrize(("ended", "code"), [("grant", "FORBIDDEN"), ("key", "UNAUTHENTICATED")])
async def test_a_body_that_is_held_back_outlives_no_grant_or_key(world, ann, bob, ended, code):
    await ann.share("bob", 1, expires_at=format_time(world.clock() + timedelta(hours=1)))

    async def slowly():
        yield b'{"query": '
        await asyncio.sleep(0.2)
        world.clock.advance(hours=2)
        for key in await list_keys(world.services, "bob") if ended == "key" else ():
            await revoke_key(world.services, key.id)
        yield json.dumps('{ Get { Memory(tenant: "ann") { id } } }').encode() + b"}"

    async with world.http(bob) as http:
        reply = await http.post("/graphql", content=slowly(), headers={"Content-Type": "application/json"})
    assert reply.json()["errors"][0]["extensions"]["code"] == code


async def test_a_batch_ends_with_its_key_and_tells_what_was_done(world, ann):
    create = {"query": 'mutation { createMemory(input: {content: "a"}) { content } }'}
    async with world.http(ann) as http:
        [key] = await list_keys(world.services, "ann")
        revoke = {"query": "mutation($id: String!) { revokeApiKey(id: $id) { id } }", "variables": {"id": key.id}}
        answers = (await http.post("/v1/graphql/batch", json=[create, revoke, QUERY, create])).json()
    assert answers[:2] == [{"data": {"createMemory": {"content": "a"}}}, {"data": {"revokeApiKey": {"id": key.id}}}]
    assert [(each.get("data"), each["errors"][0]["extensions"]["code"]) for each in answers[2:]] == [
        (None, "UNAUTHENTICATED")
    ] * 2
    assert await ann.contents() == ["a"]
