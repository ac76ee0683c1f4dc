"""The MCP conformance suite. Its other scenarios need its own example tools, or features that we do not declare."""

import asyncio
import subprocess

import orjson
import pytest

import support.world
from support.node import installed

FOLDER = support.world.ROOT / "tests/js/mcp"
BOTH = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]
NEWER = [
    "server-session-lifecycle",
    "server-stateless",
    "http-header-validation",
    "sep-2164-resource-not-found",
    "caching",
]
# The checks within those that call the suite's own tools, or list prompts.
NOT_OURS = ("rejects-undeclared-capability", "missing-capability-http-400", "no-independent-requests-on-stream")
NOT_OURS += ("no-log-without-loglevel", "prompts-list-caching-hints")


def signing_in(create_app, key):
    """The suite has no way to send a credential, so one is added on the way in."""

    def create(*arguments):
        app = create_app(*arguments)

        async def signed_in(scope, receive, send):
            headers = [*scope.get("headers", ()), (b"authorization", f"Bearer {key}".encode())]
            await app({**scope, "headers": headers}, receive, send)

        return signed_in

    return create


def applies(check):
    return not check["id"].endswith(NOT_OURS)


@pytest.mark.parametrize(
    ("package", "least_node", "scenarios"),
    [("conformance-2025", 20, BOTH), ("conformance-2026", 22, BOTH + NEWER)],
    ids=["2025", "2026"],
)
async def test_the_applicable_scenarios_pass(world, ann, monkeypatch, tmp_path, package, least_node, scenarios):
    program = installed(FOLDER, least_node) / package / "dist/index.js"
    monkeypatch.setattr(support.world, "create_app", signing_in(support.world.create_app, await ann.key()))
    async with world.serving() as url:
        arguments = [program, "server", "--url", f"{url}/mcp", "--suite", "all", "--output-dir", tmp_path]
        suite = await asyncio.create_subprocess_exec("node", *arguments, cwd=tmp_path, stdout=subprocess.DEVNULL)
        await suite.wait()
    for scenario in scenarios:
        [report] = tmp_path.glob(f"server-{scenario}-2*/checks.json")
        checks = list(filter(applies, orjson.loads(report.read_bytes())))
        assert [check for check in checks if check["status"] in ("FAILURE", "WARNING")] == []
        assert any(check["status"] == "SUCCESS" for check in checks), scenario
