"""Generated GraphQL queries, after generated writes, get the same answers from the embedded and the scaled stores.

There is no tolerance. An owner's keyword scores are Weaviate's own, so those queries only have to succeed or fail
alike; the store's contract tests hold which rows they find.
"""

import re
from collections import Counter
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from remember.server.wiring import open_services
from support.class_world import CLASSES, Objects, rest, sent, store
from support.firestore import new_project
from support.generate import TAGS, UNITS, Generator
from support.toy_model import ToyModel
from support.world import World, settings_for

ROUNDS, QUERIES_A_ROUND = 4, 300
GRANTEES = ("bob", "cyd")
KEYWORDS = re.compile(r"\b(bm25|hybrid):")
UPDATE = "mutation($id: ID!, $input: MemoryPatch!) { updateMemory(id: $id, input: $input) { version } }"


@asynccontextmanager
async def opened_world(folder, **settings):
    async with open_services(given := settings_for(folder, **settings)) as services:
        services.embedder = ToyModel()
        world = World(services, given)
        services.clock = lambda: datetime(2026, 1, 1, tzinfo=UTC)
        yield world


async def write_to_both(worlds, generator):
    memories = [generator.memory() for _ in range(40)]
    generator.ids += [memory["id"] for memory in memories]
    links = [generator.relationship(generator.ids) for _ in range(15)]
    strangers = [generator.memory(id=generator.known_id()) for _ in range(3)]
    grants = {grantee: generator.grant_terms() for grantee in GRANTEES}
    changes = [
        (generator.known_id(), generator.optional(0.5, title=None, tags=generator.some(TAGS), content=generator.text()))
        for _ in range(10)
    ] + [(generator.known_id(), {"trust": generator.choice(UNITS)}) for _ in range(5)]
    doomed = [generator.known_id() for _ in range(3)]
    for world in worlds:
        ann = world.user("ann")
        await ann.load(*memories, *links)
        await world.user("ann-lee").load(*{row["id"]: row for row in strangers}.values())
        for id, patch in changes:
            await ann.ask(UPDATE, id=id, input=patch)
        for id in doomed:
            if asked := (await ann.ask("mutation($id: ID!) { deleteMemory(id: $id) { token } }", id=id)).get("data"):
                await ann.data(
                    "mutation($token: String!) { confirm(token: $token) { success } }", **asked["deleteMemory"]
                )
        for grantee, terms in grants.items():
            await ann.share(grantee, terms["trust_level"], **terms)


async def test_both_engines_answer_generated_queries_alike(weaviate, firestore, tmp_path):
    weaviate.wipe()
    services = {
        "weaviate_url": weaviate.url,
        "weaviate_grpc_url": weaviate.grpc_url,
        "firestore_project": new_project(),
    }
    generator, tally = Generator(4), Counter()
    async with opened_world(tmp_path / "a") as embedded, opened_world(tmp_path / "b", **services) as scaled:
        for _ in range(ROUNDS):
            await write_to_both((embedded, scaled), generator)
            for _ in range(QUERIES_A_ROUND):
                user = generator.choice(["ann", *GRANTEES])
                explores = user == "ann" and generator.maybe(0.05)
                query = f"{{ {generator.explore()} }}" if explores else generator.query(tenant="ann")
                wanted, got = [await world.user(user).ask(query) for world in (embedded, scaled)]
                if user == "ann" and KEYWORDS.search(query):
                    assert got.get("errors") == wanted.get("errors"), query
                    tally["owner's keywords"] += 1
                else:
                    assert got == wanted, (user, query)
                    tally["refused" if "errors" in wanted else "empty" if "[]}}}" in str(wanted) else "rows"] += 1
    print(dict(tally))
    assert tally.total() - tally["owner's keywords"] >= 1000
    assert tally["rows"] > 600


async def test_both_engines_answer_alike_on_declared_classes(weaviate, firestore, tmp_path):
    """Here the owner's keyword scores are the same too."""
    weaviate.wipe()
    services = {
        "weaviate_url": weaviate.url,
        "weaviate_grpc_url": weaviate.grpc_url,
        "firestore_project": new_project(),
    }
    make = Objects(5)
    objects = [
        each | {"properties": each["properties"] | {"_trust": make.choice([0.1, 1, 1])}} for each in make.objects()
    ]
    async with opened_world(tmp_path / "a") as embedded, opened_world(tmp_path / "b", **services) as scaled:
        for world in (embedded, scaled):
            async with world.serving() as url, rest(url, await world.service_key()) as app:
                for each in CLASSES:
                    await sent(app, "POST", "/schema", each)
                await store(app, objects, tenant="ann")
                for each in objects[::9]:
                    await sent(app, "DELETE", f"/objects/{each['class']}/{each['id']}?tenant=ann", status=204)
            await world.user("ann").share("bob", 0.5, allowed_classes=["Item", "Shop"])
        answered = 0
        for _ in range(400):
            user, query = make.choice(["ann", "bob"]), make.query(tenant='tenant: "ann", ')
            wanted, got = [await world.user(user).ask(query) for world in (embedded, scaled)]
            assert got == wanted, (user, query)
            answered += "errors" not in got
    assert answered > 300
