"""The official MCP client, connected to a Remember.

async with connect(world, ann, person=Person("yes")) as agent:
    result = await agent.use("delete_memory", memory_id=id)
"""

from contextlib import asynccontextmanager

import httpx2
import orjson
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import ElicitResult

from remember.server.auth import Authenticator
from remember.server.mcp.declare import PREFIX
from remember.server.mcp.local import local_server
from remember.server.mcp.tool_sets import tool_set
from support.command_line import COMMAND

ANSWERS = {
    "yes": ElicitResult(action="accept", content={"confirm": True}),
    "unticked": ElicitResult(action="accept", content={"confirm": False}),
    "no": ElicitResult(action="decline"),
    "dismiss": ElicitResult(action="cancel"),
}


def all_tools():
    """Every tool's listing by its full name, but with the whole schema of what it accepts, to make calls from."""
    return {
        name: tool.listing.model_copy(update={"input_schema": tool.accepted}) for name, tool in tool_set("all").items()
    }


class Person:
    """An elicitation callback that always gives one of `ANSWERS`, and keeps the questions in `asked`."""

    def __init__(self, answer):
        self.answer = answer
        self.asked = []

    async def __call__(self, context, params):
        self.asked.append(params.message)
        return ANSWERS[self.answer]


class Agent:
    """Tool names may leave out `remember_`. The client checks every result against its output schema."""

    def __init__(self, client, meta=None):
        self.client = client
        self.meta = meta

    async def attempt(self, tool, /, **arguments):
        """Whether the call failed, and its JSON."""
        result = await self.client.call_tool(PREFIX + tool.removeprefix(PREFIX), arguments, meta=self.meta)
        [block] = result.content
        said = orjson.loads(block.text)
        assert result.is_error or said == result.structured_content
        return bool(result.is_error), said

    async def use(self, tool, /, **arguments):
        failed, said = await self.attempt(tool, **arguments)
        assert not failed, said
        return said

    async def error(self, tool, /, **arguments):
        """`error` is the code, beside `message`."""
        failed, said = await self.attempt(tool, **arguments)
        assert failed, said
        return said


@asynccontextmanager
async def connect(world, user, person=None, mode="auto", tools="all"):
    """In this process, with no transport. `mode="legacy"` speaks the protocol of 2025."""
    server = local_server(Authenticator(world.services, world.settings), user.actor, tool_set(tools))
    meta = {f"remember/{name}": value for name, value in user.client_context.items()} or None
    async with Client(server, elicitation_callback=person, mode=mode) as client:
        yield Agent(client, meta)


@asynccontextmanager
async def connect_http(url, key, person=None, mode="auto", headers=None, path="/mcp", **options):
    headers = {"Authorization": f"Bearer {key}", **(headers or {})}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60, **options) as http:
        transport = streamable_http_client(url + path, http_client=http)
        async with Client(transport, elicitation_callback=person, mode=mode) as client:
            yield Agent(client)


@asynccontextmanager
async def connect_stdio(cli, *flags, person=None, mode="auto", **env):
    command = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", *flags], env=cli.env | env)
    async with Client(command, elicitation_callback=person, mode=mode) as client:
        yield Agent(client)
