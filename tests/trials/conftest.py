import pytest

from support.generate import Generator
from support.transfer import with_everything
from support.web import stub_web

FEED = b"<rss><channel><title>Post</title><item><title>Tea is back</title></item></channel></rss>"


@pytest.fixture
async def ids(world, ann):
    """Gives ann something of every kind, puts a stand-in in the network's place, and lists her rows."""
    web = await stub_web(world)
    web.serve("https://example.test/care.md", b"# Care\nWater it.")
    web.serve("https://example.test/rss", FEED, "application/rss+xml")
    await with_everything(world, ann)
    make = Generator(0)
    memories = [make.memory() for _ in range(12)]
    rows = [*memories, *(make.relationship([row["id"] for row in memories]) for _ in range(3))]
    await ann.load(*rows)
    return [row["id"] for row in rows]
