import re

import orjson
import pytest

from remember.server.cli import main
from remember.server.config import PREFIX, Settings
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
    targets = re.findall(r"\]\((?!\w+:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_setting_and_command_is_documented():
    page = (ROOT / "docs/settings.md").read_text()
    names = [*(PREFIX + name.upper() for name in Settings.model_fields), *main.commands]
    assert [name for name in names if f"`{name}`" not in page] == []
