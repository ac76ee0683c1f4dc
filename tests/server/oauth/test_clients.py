"""The whole flow: the official MCP clients ask, and a person answers in Chromium."""

import asyncio
import json

import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client

from support.browser import browsing
from support.mcp import Agent
from support.node import installed
from support.world import ROOT

NAME = "<b>Helper</b>\u202e"


@pytest.fixture
async def ui(world, ann):
    await ann.remember("The parser ships in May", tags=["work"])
    await ann.remember("The biopsy is in May", tags=["health"])
    async with browsing(world) as browser:
        yield browser


async def allow(ui, address, key=None):
    await ui.page.goto(address)
    if key:
        await ui.field("Or paste a key").fill(key)
        await ui.press("Sign in")
    await ui.sees("It calls itself<b>Helper</b>Your browser will go tohttp://127.0.0.1:")
    await ui.field("Never these tags").fill("health")
    await ui.look("consent")
    await ui.accessible()
    await ui.button("Allow").click()
    await ui.page.wait_for_url(lambda url: not url.startswith(ui.url))


async def test_the_python_client_signs_in_refreshes_and_is_revoked(world, ann, ui):
    key, visits = await ann.key(), []

    async def open_url(address):
        visits.append(asyncio.create_task(allow(ui, address, key)))

    auth = BrowserAuth(NAME, open_url=open_url, http_client_factory=lambda: httpx2.AsyncClient(trust_env=False))
    async with (
        httpx2.AsyncClient(auth=auth, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{ui.url}/mcp", http_client=http)) as client,
    ):
        for _ in range(2):
            found = await Agent(client).use("search_memory", query="May")
            assert [each["content"] for each in found["memories"]] == ["The parser ships in May"]
            world.clock.advance(hours=2)
    [visit] = visits
    await visit

    await ui.go("keys")
    await ui.sees("OAuth · Agent · never tagged health", ui.row("<b>Helper</b> (127.0.0.1)"))
    await ui.press("Revoke", ui.row("Helper"))
    await ui.agree("Revoke")
    assert not any(each["oauth"] for each in await ann.one("{ apiKeys { oauth } }"))


async def test_the_typescript_client_signs_in_and_refreshes(ui):
    script = (await asyncio.to_thread(installed, ROOT / "tests/js/mcp")).parent / "oauth.mjs"
    await ui.sign_in("ann")
    node = await asyncio.create_subprocess_exec("node", script, f"{ui.url}/mcp", NAME, stdout=asyncio.subprocess.PIPE)
    try:
        await allow(ui, (await node.stdout.readline()).decode().strip())
        assert json.loads(await node.stdout.read()) == {"found": [["The parser ships in May"]] * 2, "refreshTokens": 2}
    finally:
        if node.returncode is None:
            node.kill()
        await node.wait()
