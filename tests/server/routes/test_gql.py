"""Python's `gql` client, in the same environment as Remember."""

import asyncio

import pytest
from gql import Client, GraphQLRequest, gql
from gql.transport.exceptions import TransportQueryError
from gql.transport.httpx import HTTPXAsyncTransport
from gql.transport.websockets import WebsocketsTransport

CREATE = "mutation($content: String!) { createMemory(input: {content: $content}) { id } }"


async def test_it_reads_the_schema_queries_mutates_and_subscribes(world, ann):
    headers = {"Authorization": f"Bearer {await ann.key()}"}
    async with world.serving() as url:
        http = HTTPXAsyncTransport(f"{url}/graphql", headers=headers, trust_env=False, timeout=60)
        socket = WebsocketsTransport(f"ws{url[4:]}/graphql", init_payload=headers, connect_args={"proxy": None})
        async with (
            Client(transport=http, fetch_schema_from_transport=True, execute_timeout=60) as session,
            Client(transport=socket) as live,
        ):
            events = live.subscribe(gql("subscription { memoryChanged { kind id } }"))
            first = asyncio.ensure_future(anext(events))
            await asyncio.sleep(0)
            assert await live.execute(gql("{ memories { totalCount } }")) == {"memories": {"totalCount": 0}}

            made = (await session.execute(GraphQLRequest(CREATE, variable_values={"content": "Tea"})))["createMemory"]
            assert await asyncio.wait_for(first, 20) == {"memoryChanged": {"kind": "created", **made}}
            await events.aclose()
            where = '{path: ["content"], operator: Equal, valueText: "tea"}'
            found = await session.execute(gql(f"{{ memories(where: {where}) {{ nodes {{ id }} }} }}"))
            assert found == {"memories": {"nodes": [made]}}
            with pytest.raises(TransportQueryError, match="FORBIDDEN"):
                await session.execute(gql('{ memories(tenant: "bob") { totalCount } }'))
