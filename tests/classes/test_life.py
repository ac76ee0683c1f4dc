"""A class and its objects from their declaration to their end: other processes, export, migration and removal."""

import random
import re
from contextlib import nullcontext

import orjson
import pytest

from remember.resolvers.admin import users
from remember.resolvers.admin.reindex import reindex
from remember.resolvers.classes import dropping
from remember.resolvers.memories.purge_trash import purge_old_trash
from remember.resolvers.transfer.migration import Stores, migrate
from remember.server.wiring import open_services
from remember.stores import paths
from support.class_world import CLASSES, Objects, sent, store
from support.node import installed, output_of
from support.rest_steps import STEPS, A, B, C, create, declare, post, prop
from support.transfer import EXPORT, fates, imported, lines_of
from support.world import ROOT, World, settings_for

SECRET = "quincemarmalade"
TITLES = "{ Get { Post(deleted_filter: include) { title } } }"


async def is_stored(world):
    records = [orjson.dumps(each.data) async for each in world.services.records.walk()]
    files = [each.read_bytes() for each in world.settings.data_dir.glob("*") if each.is_file()]
    return any(SECRET.encode() in each for each in (*records, *files))


async def exported(user, limit=1000):
    text, after = "", None
    while True:
        page = await user.one(EXPORT, limit=limit, after=after)
        text += page["text"]
        if not (after := page["next"]):
            return text


async def test_another_process_follows_at_its_next_request(posts, world, app):
    async with open_services(world.settings) as services:
        other = World(services, world.settings).user("app")
        await sent(app, *create(A, title="One"))
        assert (await other.one(TITLES))["Post"] == [{"title": "One"}]
        await sent(app, "POST", "/schema/Post/properties", prop("late", "int[]"))
        await sent(app, *create(B, late=[2]))
        query = '{ Get { Post(where: {path: ["late"], operator: NotEqual, valueInt: 2}) { title late } } }'
        assert (await other.one(query))["Post"] == [{"title": "One", "late": None}]
        await sent(app, "DELETE", "/schema/Post")
        assert (await other.error(TITLES))["code"] == "GRAPHQL_VALIDATION_FAILED"
        await sent(app, *declare("Post", prop("title", "int")))
        assert (await other.one(TITLES))["Post"] == []


@pytest.mark.parametrize("name", ["Document", "Query", "DeletedFilter", "JSON", "MemoryAdditional"])
async def test_a_class_may_have_any_name(world, app, name):
    odd = ["_x", "meta", "model_config", "class", "vector", "user_id", "p0", "distance", "x_length"]
    await sent(app, *declare(name, *(prop(each, "text") for each in odd), prop("me", name)))
    await sent(app, "POST", "/objects", post(A, name, properties={each: each for each in odd}))
    user, fields = world.user("app"), " ".join(odd)
    answer = await user.data(f"""{{ Get {{ {name} {{ {fields} }} Memory {{ _additional {{ id }} }} }} documents {{ id }}
        Aggregate {{ {name} {{ meta {{ count }} user_id {{ count }} }} }} }}""")
    assert answer["Get"][name] == [{each: each for each in odd}]
    assert answer["Aggregate"][name] == [{"meta": {"count": 1}, "user_id": {"count": 1}}]
    assert await user.data("{ Get { Memory { id } } documents { ... on Document { id } } }")


async def test_introspection_has_every_class(world, app):
    await sent(app, *declare("Document", prop("title", "text")))
    found = await world.user("ann").data("""{ ours: __type(name: "Document") { fields { name } }
        roots: __type(name: "Mutation") { name } __schema { types { name } } }""")
    assert {"name": "title"} in found["ours"]["fields"]
    assert {"name": "Document_"} in found["__schema"]["types"]


async def test_the_servers_model_embeds_a_class_with_a_vectorizer_and_no_other(posts, world, app):
    skipped = prop("note", "text", moduleConfig={"text2vec-openai": {"skip": True}})
    await sent(app, *declare("Book", prop("title", "text[]"), skipped, vectorizer="text2vec-openai"))
    await store(app, [post(A, "Book", properties={"title": ["whales"], "note": "gardens"}), post(A, vector=[3, 4])])
    await store(app, [post(B, "Book", properties={"title": ["roses"]})])
    await sent(app, "PATCH", f"/objects/Book/{B}", {"properties": {"title": ["gardens"]}}, status=204)
    await reindex(world.services, lambda _: None)
    user = world.user("app")
    [found] = await user.one('{ Explore(nearText: {concepts: ["gardens"]}, limit: 1) { beacon } }')
    assert found["beacon"].endswith(f"Book/{B}")
    assert await user.one("{ Explore(nearVector: {vector: [3, 4]}) { className } }") == [{"className": "Post"}]
    assert (
        "vectorizer `none`" in (await user.error('{ Get { Post(nearText: {concepts: ["a"]}) { title } } }'))["message"]
    )
    refused = await sent(app, "POST", "/objects", post(name="Book", vector=[1, 2]), status=422)
    assert "vectorizer `none`" in refused["error"][0]["message"]


async def test_memories_can_be_read_as_objects(ann, client_of):
    id, client = await ann.remember("Tea"), await client_of("ann")
    assert (await sent(client, "GET", f"/objects/Memory/{id}"))["properties"]["content"] == "Tea"
    await sent(client, "HEAD", f"/objects/{id}", status=204)
    assert [each["id"] for each in (await sent(client, "GET", "/objects?class=Memory"))["objects"]] == [id]


async def test_an_export_and_a_migration_have_every_object(world, app, ann, bob, tmp_path):
    for each in CLASSES:
        await sent(app, "POST", "/schema", each)
    await store(app, objects := Objects(1).objects(6), tenant="ann")
    await sent(app, "DELETE", f"/objects/Shop/{objects[0]['id']}?tenant=ann", status=204)
    text = await exported(ann, limit=7)
    assert fates(await imported(bob, text)) == {("object", "added"): 24, ("object_history", "added"): 1}
    assert fates(await imported(bob, text)) == {("object", "unchanged"): 24, ("object_history", "unchanged"): 1}
    assert await exported(bob) == text.replace('"user_id":"ann"', '"user_id":"bob"')
    first = lines_of(text)[0]
    for bad, words in (
        ({"class": "Other"}, "not declared"),
        ({"p0": 1}, "no such field"),
        ({"vector": [1]}, "1 numbers"),
    ):
        assert (
            words in (await imported(bob, orjson.dumps(first | bad).decode(), dry_run=True))["problems"][0]["message"]
        )

    async with open_services(settings := settings_for(tmp_path / "copy")) as copy:
        ends = [Stores(each.index, each.records) for each in (world.services, copy)]
        await world.services.flush()
        assert (await migrate(*ends, lambda *_: nullcontext(lambda _: None))).verified["object"] == 48
        assert await exported(World(copy, settings).user("ann")) == text


@pytest.mark.parametrize("way", ["purge", "timer", "tenant", "class", "class, cut short", "erasure"])
async def test_what_is_removed_for_good_leaves_no_text(world, app, ann, bob, client_of, monkeypatch, way):
    await sent(app, *declare("Post", prop("title", "text"), multiTenancyConfig={"enabled": True}))
    owner, other = await client_of("ann"), await client_of("bob")
    await sent(other, *create(A, title="Kept"))
    await sent(owner, *create(A, title=SECRET))
    await sent(owner, "PATCH", f"/objects/Post/{A}", post(properties={"title": f"{SECRET} again"}), status=204)
    await sent(owner, "DELETE", f"/objects/Post/{A}", status=204)
    assert await is_stored(world)
    if way == "purge":
        await sent(owner, "DELETE", f"/objects/Post/{A}?purge=true", status=204)
    elif way == "timer":
        await ann.prefer("privacy.purge_trash_after_days", 1)
        world.clock.advance(days=2)
        await purge_old_trash(ann.context(), await world.services.records.get(paths.TRASH_TIMER("ann")))
    elif way == "tenant":
        await sent(app, "DELETE", "/schema/Post/tenants", ["ann"])
    elif way == "erasure":
        monkeypatch.setattr(users, "SETTLE_SECONDS", 0)
        await users.erase_user(world.services, "ann")
        assert [each["name"] for each in await sent(app, "GET", "/schema/Post/tenants")] == ["bob"]
    else:
        with monkeypatch.context() as patch:
            if way != "class":
                patch.setattr(dropping, "finish_deletions", lambda services: services.flush())
            await sent(app, "DELETE", "/schema/Post")
        await dropping.finish_deletions(world.services)
        await sent(app, *declare("Post", prop("title", "text")))
    assert not await is_stored(world)
    assert (await ann.one(TITLES))["Post"] == []
    assert (await bob.one(TITLES))["Post"] == ([] if "class" in way else [{"title": "Kept"}])


async def test_the_limits(posts, world, app):
    world.limit(max_classes=1, max_object_bytes=100)
    await sent(app, *declare("More"), status=413)
    await sent(app, *create(C, title="x" * 101), status=413)
    await sent(
        app,
        "POST",
        "/schema/Post/properties",
        prop("all", "object", nestedProperties=[prop(f"n{n}", "int") for n in range(250)]),
        status=422,
    )
    for unsupported in ({"vectorConfig": {"a": {}}}, {"moduleConfig": {"qna-openai": {}}}):
        refused = await sent(app, *declare("More", **unsupported), status=422)
        assert "not supported" in refused["error"][0]["message"]


async def test_the_manuals_example(app):
    [example] = re.findall(r"^```http\n(.*?)^```", (ROOT / "docs/classes.md").read_text(), re.M | re.S)
    for call in example.split("\n\n"):
        method, path, body = call.split(maxsplit=2)
        answer = await sent(app, method, path.removeprefix("/v1"), orjson.loads(body))
    assert answer == {"data": {"Get": {"Article": [{"title": "On whales", "by": [{"name": "Ursula"}]}]}}}


async def test_the_typescript_client_declares_writes_and_queries(world):
    program = installed(ROOT / "tests/js/clients").parent / "classes.js"
    async with world.serving() as url:
        answers = orjson.loads(await output_of("node", program, url, await world.service_key()))
    assert answers == {
        "batch": ["SUCCESS", "FAILED"],
        "exists": [True, False],
        "found": {"Book": [{"title": "Whales at sea", "pages": 300, "by": [{"name": "Ursula"}]}]},
        "deleted": 1,
        "left": {"Book": [{"meta": {"count": 0}}]},
        "classes": [],
    }


async def test_bad_input_is_never_the_servers_fault(posts, app):
    deep = orjson.loads("[" * 400 + "]" * 400)
    values = [None, True, -1, 1e308, 2**63, "", "x", "é\0", [], [None], [[]], {}, {"beacon": 1}, [{}]]
    for method, path, body in [step for step in STEPS[:150:2] if step[2]]:
        places = list(body) if isinstance(body, dict) else [None]
        for value in random.Random(path).sample(values, 3):
            for place in places:
                reply = await app.request(method, path, json=value if place is None else body | {place: value})
                assert reply.status_code < 500, (method, path, place, value)
    reply = await app.post("/batch/objects", json={"objects": [post(properties={"title": deep})]})
    assert reply.status_code == 400


async def test_an_int_has_64_bits(world, app):
    await sent(app, *declare("Post", prop("n", "int")))
    await sent(app, *create(A, n=2**40))
    query = '{ Get { Post(where: {path: ["n"], operator: Equal, valueInt: 1099511627776}) { n } } }'
    assert (await world.user("app").one(query))["Post"] == [{"n": 2**40}]
