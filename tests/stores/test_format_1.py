"""The store in `fixtures/format-1` was written by the first release. It is never to be edited."""

import json
import shutil

from remember.model.times import parse_time
from remember.resolvers.access.keys import actor_of_key
from remember.server.wiring import open_services
from support.toy_model import ToyModel
from support.transfer import exported, lines_of
from support.world import ROOT, World, settings_for

FIXTURES = ROOT / "tests/fixtures/format-1"


async def test_every_later_version_opens_it_whole(tmp_path):
    shutil.copy(FIXTURES / "remember.sqlite3", tmp_path)
    then = json.loads((FIXTURES / "store.json").read_text("utf-8"))
    settings = settings_for(tmp_path)
    async with open_services(settings) as services:
        services.embedder = ToyModel()
        world = World(services, settings)
        ann, bob = world.user("ann"), world.user("bob")
        world.clock.set(parse_time(then["at"]))

        for query, answer in then["answers"].items():  # What an export does not hold.
            assert await ann.data(query) == answer
        now = lines_of(await exported(ann))
        assert len(now) == len(then["export"])
        for old, new in zip(then["export"], now, strict=True):
            assert {name: new.get(name) for name in old} == old | {"format_version": new["format_version"]}
        assert (await actor_of_key(services, then["key"])).user_id == "ann"
        assert await bob.contents() == ["Bob's own note"]
        assert await bob.contents("ann") == ["Green tea, no sugar"]
        found = await ann.one('{ Get { Memory(hybrid: {query: "green tea"}, limit: 1) { title } } }')
        assert found == {"Memory": [{"title": "Tea"}]}
        await ann.remember("Written later")
        assert "Written later" in await ann.contents()
