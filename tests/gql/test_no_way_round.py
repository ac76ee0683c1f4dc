"""The limits hold however a query arrives."""

import orjson
import pytest
from websockets.asyncio.client import connect as open_socket

from support.mcp import connect

LEAF = {"path": ["type"], "operator": "Equal", "valueText": "note"}
WHERE = "query($where: GetObjectsMemoryWhereInpObj) { Get { Memory(where: $where) { id } } }"
OVER = [
    ("max_tokens", f"{{ {'__typename ' * 300} }}", {}),
    ("max_depth", "{ Get { Memory { ...f } } } fragment f on Memory { relationships { memories { id } } }", {}),
    ("max_aliases", "{ a: __typename ...f } fragment f on Query { b: __typename c: __typename }", {}),
    ("max_filter_nodes", WHERE, {"where": {"operator": "Or", "operands": [LEAF] * 5}}),
    ("max_results", "query($n: Int) { Get { Memory(offset: $n) { id } } }", {"n": 10_000}),
    ("max_answer_bytes", "{ Get { Memory { content a: content b: content } } }", {}),
]


@pytest.fixture(autouse=True)
async def tight(world, ann):
    await ann.remember("x" * 2000, trust=1)
    await ann.share("bob", 1)
    world.limit(max_tokens=200, max_depth=4, max_aliases=2, max_filter_nodes=5, max_answer_bytes=5000)


def limit_in(answer):
    return answer["errors"][0]["extensions"]["limit"]


async def test_inside_view_as_and_explain(ann):
    inside = "query($q: String!, $v: JSON) { %s }"
    for limit, query, variables in OVER:
        answer = await ann.ask(inside % 'viewAs(accessor: "bob", query: $q, variables: $v)', q=query, v=variables)
        assert limit_in(answer if "errors" in answer else answer["data"]["viewAs"]) == limit
        if limit != "max_answer_bytes":
            answer = await ann.ask(inside % "explain(query: $q, variables: $v) { rewritten }", q=query, v=variables)
            assert limit_in(answer) == limit


async def test_inner_queries_share_their_tokens(ann):
    query = f"{{ {'__typename ' * 150} }}"
    once = "explain(query: $q) { fields { path } }"
    await ann.data(f"query($q: String!) {{ {once} }}", q=query)
    assert limit_in(await ann.ask(f"query($q: String!) {{ {once} b: {once} }}", q=query)) == "max_tokens"


async def test_through_a_tool(world, ann):
    async with connect(world, ann) as agent:
        for limit, query, variables in OVER:
            assert limit_in(await agent.use("query_memory", graphql=query, variables=variables)) == limit


async def test_the_deepest_filter_fits_in_the_variables_of_a_tool_or_an_inner_query(world, ann):
    world.limit(max_filter_nodes=20)
    query = "query($where: GetObjectsMemoryWhereInpObj) { Get { Memory(where: $where) { id } } }"
    where = {"path": ["tags"], "operator": "ContainsAny", "valueText": ["none"]}
    for _ in range(19):
        where = {"operator": "And", "operands": [where]}
    nothing, variables = {"data": {"Get": {"Memory": []}}}, {"where": where}
    async with connect(world, ann) as agent:
        assert await agent.use("query_memory", graphql=query, variables=variables) == nothing
    inside = 'query($q: String!, $v: JSON) { viewAs(accessor: "bob", trust_level: 1, query: $q, variables: $v) }'
    assert await ann.one(inside, q=query, v=variables) == nothing


async def test_in_a_batch_and_on_a_socket(world, ann):
    async with world.http(ann) as http:
        address = str(http.base_url.copy_with(scheme="ws", path="/graphql"))
        async with open_socket(address, subprotocols=["graphql-transport-ws"], proxy=None) as socket:
            await socket.send(orjson.dumps({"type": "connection_init", "payload": dict(http.headers)}))
            await socket.recv()
            for limit, query, variables in OVER:
                body = {"query": query, "variables": variables}
                assert limit_in((await http.post("/v1/graphql/batch", json=[body])).json()[0]) == limit
                await socket.send(orjson.dumps({"type": "subscribe", "id": limit, "payload": body}))
                while (reply := orjson.loads(await socket.recv()))["type"] == "complete":
                    pass
                assert limit_in({"errors": reply["payload"]} if reply["type"] == "error" else reply["payload"]) == limit


async def test_a_batch_shares_one_allowance_and_counts_against_the_rate(world, ann):
    body = {"query": "{ Get { Memory { content } } }"}
    async with world.http(ann, rate_limit=1) as http:
        answers = (await http.post("/v1/graphql/batch", json=[body] * 100)).json()
        assert "errors" not in answers[0]
        assert limit_in(answers[2]) == "max_answer_bytes"
        assert (await http.post("/graphql", json=body)).status_code == 429


async def test_a_body_that_does_not_say_its_length(world, ann):
    async def chunks():
        for _ in range(3):
            yield b" " * 500

    world.limit(max_body_bytes=1000)
    async with world.http(ann) as http:
        for path in ("/graphql", "/v1/graphql/batch", "/mcp", "/documents", "/volatile/store"):
            reply = await http.post(path, content=chunks(), headers={"content-type": "application/json"})
            assert (reply.status_code, limit_in(reply.json())) == (413, "max_body_bytes")


async def test_a_body_of_too_many_values_is_refused_on_every_way_in(world, ann):
    world.limit(max_body_values=50)
    body = {"query": "{ __typename }", "variables": {"unused": [{}] * 50}}
    async with world.http(ann) as http:
        for path in ("/graphql", "/v1/graphql/batch", "/mcp", "/volatile/store"):
            assert limit_in((await http.post(path, json=body)).json()) == "max_body_values"
        address = str(http.base_url.copy_with(scheme="ws", path="/graphql"))
        async with open_socket(address, subprotocols=["graphql-transport-ws"], proxy=None) as socket:
            await socket.send(orjson.dumps({"type": "connection_init", "payload": body}))
            await socket.wait_closed()
            assert socket.close_code == 1009
