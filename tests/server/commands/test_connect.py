"""`remember connect`, and the commands that `remember serve` prints."""

import asyncio
import json
import tomllib

import pytest
from mcp import Client, StdioServerParameters

from remember.server.commands.connect import CLIENT_NAMES
from remember.server.mcp.clients import CLIENTS


def server_in(client, printed):
    section = {"vscode": "servers", "codex": "mcp_servers"}.get(client, "mcpServers")
    return (tomllib if client == "codex" else json).loads(printed)[section]["remember"]


@pytest.mark.parametrize("client", CLIENTS)
def test_each_client_gets_full_paths_in_its_own_format_and_no_secret(cli, client):
    folder = cli.folder / 'Zoë\'s "data" \\ 😀'
    done = cli.invoke("connect", client, REMEMBER_DATA_DIR=str(folder), REMEMBER_EMBEDDING_API_KEY="hush")
    server = server_in(client, done.stdout)
    assert (server["command"][0], server["args"][-5:]) == ("/", ["mcp", "--user", "me", "--tools", "core"])
    assert (server["env"]["REMEMBER_DATA_DIR"], server["env"]["REMEMBER_EMBEDDING_MODEL"]) == (str(folder), "none")
    assert ("hush" in done.output, "REMEMBER_EMBEDDING_API_KEY" in done.stderr) == (False, True)
    assert client in CLIENT_NAMES


def test_a_running_server_is_named_by_its_address(cli):
    address = "https://memory.example.org/mcp?tools=core"
    printed = {name: cli.invoke("connect", name, "--url", "https://memory.example.org/").stdout for name in CLIENTS}
    assert server_in("vscode", printed["vscode"]) == {"type": "http", "url": address}
    assert server_in("codex", printed["codex"]) == server_in("cursor", printed["cursor"]) == {"url": address}
    assert printed["claude-desktop"].strip() == address


async def test_what_is_printed_starts_from_anywhere(cli, tmp_path_factory):
    server = server_in("cursor", cli.run("connect", "cursor", REMEMBER_DATA_DIR="relative"))
    async with Client(StdioServerParameters(**server, cwd=tmp_path_factory.mktemp("elsewhere"))) as client:
        assert not (await client.call_tool("remember_create_memory", {"content": "Tea"})).is_error
    assert (cli.folder / "relative/remember.sqlite3").exists()


def test_a_link_to_the_console_makes_no_empty_store(cli):
    done = cli.invoke("console")
    assert (done.exit_code, str(cli.data_dir) in done.stderr, cli.data_dir.exists()) == (1, True, False)


async def test_a_local_assistant_runs_as_a_limited_key(cli):
    async def run(*arguments):
        done = await asyncio.to_thread(cli.invoke, *arguments)
        assert done.exit_code == 0, done.output
        return done.stdout

    async def create(content, tag):
        await run("query", f'mutation {{ createMemory(input: {{content: "{content}", tags: ["{tag}"]}}) {{ id }} }}')

    everything = {"graphql": "{ Get { Memory { content } } }"}
    await create("The roadmap", "work")
    await create("My diagnosis", "Health")
    printed = await run("connect", "cursor", "--tools", "all", "--exclude-tag", "health", "--min-trust", "0.25")
    server = StdioServerParameters(**server_in("cursor", printed))
    async with Client(server):
        await create("My dose", "health")  # A new key would now take the tag at its word.
    async with Client(server) as client:
        [seen] = (await client.call_tool("remember_query_memory", everything)).content
        assert ("The roadmap" in seen.text, "My d" in seen.text) == (True, False)
        [key] = [line for line in (await run("key", "list")).splitlines() if "remember mcp" in line]
        assert "trust from 0.25" in key
        await run("key", "revoke", key.split()[0])
        assert (await client.call_tool("remember_query_memory", everything)).is_error
    assert cli.invoke("connect", "cursor", "--url", "https://memory.example.org", "--tag", "work").exit_code == 2
