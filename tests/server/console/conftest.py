import json

import pytest

from support.browser import browsing
from support.world import ROOT


@pytest.fixture
async def me(world):
    """The owner of the example memories."""
    user = world.user("me")
    await user.load(*map(json.loads, (ROOT / "examples" / "memories.jsonl").read_text("utf-8").splitlines()))
    return user


@pytest.fixture
async def ui(world):
    async with browsing(world) as browser:
        yield browser
