import asyncio
import doctest
import re
import shlex

import orjson
import pytest
from mcp import Client, StdioServerParameters

from remember.server.cli import main
from remember.server.config import PREFIX, Settings
from support.mcp import Agent
from support.world import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```graphql\n(.*?)^```", re.M | re.S)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
async def test_a_pages_examples_run_on_the_example_memories(world, page):
    me = world.user("me")
    await me.load(*map(orjson.loads, (ROOT / "examples/memories.jsonl").read_bytes().splitlines()))
    for example in EXAMPLE.findall(page.read_text()):
        assert "errors" not in (answer := await me.ask(example)), (example, answer)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)", page.read_text()):
        file = page.parent / (target or page.name)
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], target


def test_every_setting_and_command_is_documented():
    page = (ROOT / "docs/settings.md").read_text()
    names = [*(PREFIX + name.upper() for name in Settings.model_fields), *main.commands]
    assert [name for name in names if f"`{name}`" not in page] == []


def test_the_index_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", (ROOT / "docs/README.md").read_text(), re.M)
    assert sorted(listed) == [page.name for page in PAGES if page.name != "README.md"]


async def test_the_tutorial_can_be_followed(cli):
    steps = "".join(re.findall(r"^```console\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.M | re.S))
    for command, shown in re.findall(r"^\$ remember (.*)\n((?:[^$].*\n)*)", steps, re.M):
        done = await asyncio.to_thread(cli.invoke, *shlex.split(command))
        assert done.exit_code == 0, done.output
        assert doctest.OutputChecker().check_output(shown, done.stdout, doctest.ELLIPSIS), (command, done.stdout)
        if command.startswith("connect"):
            async with Client(StdioServerParameters(**orjson.loads(done.stdout)["mcpServers"]["remember"])) as client:
                await Agent(client).use("create_memory", content="I am allergic to walnuts")
    assert "sam" in (await asyncio.to_thread(cli.invoke, "key", "list")).stdout
