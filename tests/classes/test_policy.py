"""Who sees and changes which objects."""

from remember.resolvers.admin import users
from support.class_world import CLASSES, Objects, sent, store
from support.life import CONFIRM
from support.mcp import connect
from support.rest_steps import A, B, C, D, beacon, create, declare, post, prop

LINKS = {"near", "from"}


async def titles(user, arguments=""):
    rows = (await user.one(f'{{ Get {{ Post(tenant: "ann" {arguments}) {{ title }} }} }}'))["Post"]
    return [row["title"] for row in rows]


def without_links_to(ids, each):
    kept = {
        name: [link for link in value if link["beacon"][-36:] not in ids] if name in LINKS else value
        for name, value in each["properties"].items()
    }
    return each | {"properties": kept}


async def test_hidden_objects_change_no_answer(world, app, ann, client_of):
    """Ann has hidden objects, and references to them. Cy has the same without either."""
    for each in CLASSES:
        await sent(app, "POST", "/schema", each)
    make, names = Objects(3), [each["class"] for each in CLASSES]
    objects = make.objects(60)
    hidden = {
        each["id"]: make.choice([{"_trust": 0.1}, {"_tags": ["no"]}, {}]) for each in objects if make.random() < 0.4
    }
    marked = [each | {"properties": each["properties"] | hidden.get(each["id"], {})} for each in objects]
    await store(app, marked, tenant="ann")
    await store(app, [without_links_to(hidden, each) for each in objects if each["id"] not in hidden], tenant="cy")
    for each in objects:
        if hidden.get(each["id"]) == {}:
            await sent(app, "DELETE", f"/objects/{each['class']}/{each['id']}?tenant=ann", status=204)
    terms = {"allowed_classes": names, "excluded_tags": ["no"]}
    for owner in ("ann", "cy"):
        await world.user(owner).share("bob", 0.5, **terms)
    keys = {owner: await client_of(owner, min_trust=0.5, **terms) for owner in ("ann", "cy")}
    bob, answered = await client_of("bob"), 0

    async def answer(client, query):
        found = await sent(client, "POST", "/graphql", {"query": query})
        return found.get("data"), [each["message"] for each in found.get("errors", ())]

    for _ in range(80):
        query = make.query(tenant='tenant: "OWNER", ')
        for client in (lambda owner: bob, keys.get):
            ours, bare = [await answer(client(owner), query.replace("OWNER", owner)) for owner in ("ann", "cy")]
            assert ours == bare, query
            answered += not ours[1]
    assert answered > 120
    for client in (lambda owner: bob, keys.get):
        pages = [await sent(client(owner), "GET", f"/objects?class=Item&tenant={owner}") for owner in ("ann", "cy")]
        ours, bare = ([each["properties"] for each in page["objects"]] for page in pages)
        assert ours == bare != []


async def test_a_grant_shows_a_class_only_by_name_and_places_only_at_level_1(posts, ann, bob, client_of):
    owner, place = await client_of("ann"), {"latitude": 1, "longitude": 2}
    await sent(owner, *create(A, title="Open", trust=0, place=place, picture="aGk="))
    await sent(owner, *create(B, title="Closed", trust=1, _trust=0))
    await ann.share("bob", 1)
    assert await titles(bob) == []
    query = '{ Get { Post(tenant: "ann") { title picture place { latitude } } } }'
    await ann.share("bob", 0.9, allowed_classes=["Post"])
    assert (await bob.one(query))["Post"] == [{"title": "Open", "picture": None, "place": None}]
    refused = await bob.error('{ Get { Post(tenant: "ann", sort: {path: ["place"]}) { title } } }')
    assert (refused["code"], "`place`" in refused["message"]) == ("FORBIDDEN", True)
    await ann.share("bob", 1, allowed_classes=["Post"], access_level="read_write")
    assert (await bob.one(query))["Post"] == [{"title": "Open", "picture": "aGk=", "place": {"latitude": 1}}]
    grantee, stranger = await client_of("bob"), await client_of("cy")
    await sent(grantee, "PATCH", f"/objects/Post/{A}", post(tenant="ann", properties={"title": "Mine"}), status=403)
    await sent(grantee, "DELETE", f"/objects/Post/{A}?tenant=ann", status=403)
    await sent(stranger, "GET", f"/objects/Post/{A}?tenant=ann", status=403)
    await sent(stranger, "GET", f"/objects/Post/{A}", status=404)


async def test_a_replace_keeps_trust_and_tags(posts, client_of):
    owner = await client_of("ann")
    await sent(owner, *create(A, title="One", _trust=0.1, _tags=["health"]))
    await sent(owner, "PUT", f"/objects/Post/{A}", post(A, properties={"title": "Two"}))
    await store(owner, [post(A, properties={"title": "Three"})])
    kept = await sent(owner, "GET", f"/objects/Post/{A}")
    assert kept["properties"] == {"title": "Three", "_trust": 0.1, "_tags": ["health"]}
    for bad in ({"_trust": 2}, {"_trust": True}, {"_tags": "one"}):
        await sent(owner, *create(**bad), status=422)


async def test_a_limited_key_changes_no_hidden_object_or_reference(posts, ann, client_of):
    owner, key = await client_of("ann"), await client_of("ann", allowed_tags=["work"], allowed_classes=["Post"])
    await sent(owner, *create(A, title="Hidden"))
    await sent(key, *create(B, title="Made"))
    await sent(owner, *create(C, title="Shown", _tags=["work"], see=[beacon("Post", A), beacon("Post", B)]))
    await sent(key, "PUT", f"/objects/Post/{A}", post(A), status=404)
    await sent(key, "DELETE", f"/objects/Post/{A}", status=204)
    await sent(key, "DELETE", f"/objects/Post/{C}/references/see", beacon("Post", A), status=204)
    [clash] = await sent(key, "POST", "/batch/objects", {"objects": [post(A, properties={"title": "Over"})]})
    assert clash["result"]["status"] == "FAILED"
    refusals = [await sent(key, *create(see=[beacon("Post", id)]), status=422) for id in (A, D)]
    assert str(refusals[0]).replace(A, D) == str(refusals[1])
    replaced = await sent(key, "PUT", f"/objects/Post/{C}", post(C, properties={"title": "New"}))
    assert replaced["properties"] == {"title": "New", "_tags": ["work"]}
    assert await titles(ann) == ["Hidden", "Made", "New"]
    assert [each["beacon"][-36:] for each in (await sent(owner, "GET", f"/objects/{C}"))["properties"]["see"]] == [A]
    await sent(await client_of("ann", allowed_tags=["work"]), *create(title="No class"), status=403)


async def test_an_agent_cannot_show_anyone_more(posts, world, ann, bob, client_of):
    await ann.share("bob", 0.2, allowed_classes=["Post"])
    agent = await client_of("ann", agent=True)
    made = await sent(agent, *create(A, title="New", _trust=1))
    await sent(agent, *create(B, title="Old", _trust=0.1))
    held = await sent(agent, "PATCH", f"/objects/Post/{B}", post(properties={"_trust": 0.9}), status=403)
    assert "1 more Post object" in held["error"][0]["message"]
    assert await titles(bob) == []
    for waiting in (made["additional"]["waiting"][0], held["errors"][0]["extensions"]["confirmation"]):
        assert (await ann.one(CONFIRM, token=waiting["token"]))["success"]
    assert await titles(bob) == ["New", "Old"]
    await sent(agent, "DELETE", f"/objects/Post/{A}", status=204)
    await sent(agent, *create(A, title="Again", _trust=1))
    assert await titles(bob) == ["Old"]
    query = '{ Get { Post(tenant: "ann") { _additional { history { changes { field old_value new_value } } } } } }'
    [entry] = (await ann.one(query))["Post"][1]["_additional"]["history"]
    assert entry == {"changes": [{"field": "_trust", "old_value": 0.1, "new_value": 0.9}]}
    assert (await bob.one(query))["Post"] == [{"_additional": {"history": None}}]


async def test_only_a_service_key_changes_classes_and_only_a_person_removes_for_good(posts, app, client_of):
    user, agent = await client_of("ann"), await client_of("bot", service=True, agent=True)
    reader = await client_of("reader", service=True, read_only=True)
    await sent(agent, *declare("Note", multiTenancyConfig={"enabled": True}))
    for client in (user, reader):
        await sent(client, *declare("Other"), status=403)
        await sent(client, "POST", "/schema/Post/properties", prop("more", "int"), status=403)
        await sent(client, "POST", "/schema/Note/tenants", [{"name": "ann"}], status=403)
    await sent(user, "GET", "/schema/Note/tenants", status=403)
    for client in (user, reader, agent):
        await sent(client, "DELETE", "/schema/Post", status=403)
        await sent(client, "DELETE", "/schema/Note/tenants", ["ann"], status=403)
    await sent(agent, "DELETE", f"/objects/Post/{A}?purge=true", status=403)
    await sent(reader, *create(title="No"), status=403)
    await sent(app, "DELETE", "/schema/Memory", status=422)
    await sent(app, "POST", "/objects", post(name="Memory"), status=422)
    assert [each["class"] for each in (await sent(app, "GET", "/schema"))["classes"]] == ["Post", "Note"]


async def test_in_a_space_a_writer_changes_only_their_own_and_an_erasure_takes_those(
    posts, world, ann, bob, app, client_of, monkeypatch
):

    space = (await ann.one('mutation { createSpace(input: {name: "Team"}) { id } }'))["id"]
    await ann.data(
        'mutation($id: ID!) { inviteToSpace(space_id: $id, user_id: "bob", role: writer) { success } }', id=space
    )
    await bob.data("mutation($id: ID!) { joinSpace(space_id: $id) { id } }", id=space)
    admin, writer = await client_of("ann"), await client_of("bob")
    for client, id in ((admin, A), (writer, B), (app, C)):
        await sent(client, "POST", "/objects", post(id, tenant=space))
    await sent(writer, "PATCH", f"/objects/Post/{A}", post(tenant=space), status=403)
    await sent(writer, "DELETE", f"/objects/Post/{A}?tenant={space}", status=403)
    await sent(admin, "PATCH", f"/objects/Post/{B}", post(tenant=space, properties={"title": "Edited"}), status=204)
    await sent(await client_of("cy"), "POST", "/objects", post(tenant=space), status=403)
    monkeypatch.setattr(users, "SETTLE_SECONDS", 0)
    await users.erase_user(world.services, "bob")
    assert [each["id"] for each in (await sent(admin, "GET", f"/objects?class=Post&tenant={space}"))["objects"]] == [
        A,
        C,
    ]


async def test_a_new_class_is_not_shown_by_the_grants_and_keys_of_a_deleted_one(app, ann, bob, posts, client_of):
    await ann.remember("A memory", trust=1)
    await ann.share("bob", 1, allowed_classes=["Post"])
    owner, key = await client_of("ann"), await client_of("ann", allowed_classes=["Post"])
    await sent(app, "DELETE", "/schema/post")
    await sent(app, *declare("Post", prop("title", "text")))
    await sent(owner, "POST", "/objects", {"class": "Post", "properties": {"title": "New"}})
    assert (await titles(ann), await titles(bob), await bob.contents("ann")) == (["New"], [], [])
    answer = await key.post("/graphql", json={"query": "{ Get { Post { title } Memory { content } } }"})
    assert answer.json()["data"]["Get"] == {"Post": [], "Memory": []}
    [grant] = await ann.one("{ grants { allowed_classes version } }")
    assert grant == {"allowed_classes": ["Post (deleted)"], "version": 2}


async def test_a_local_assistant_that_is_running_loses_a_deleted_class_too(world, app, posts, client_of):
    owner, key = await client_of("ann"), await world.user_with_key("ann", agent=True, allowed_classes=["Post"])
    async with connect(world, key) as assistant:
        for title, is_shown in (("Old", True), ("New", False)):
            await sent(owner, "POST", "/objects", {"class": "Post", "properties": {"title": title}})
            assert (title in str(await assistant.use("query_memory", graphql="{ Get { Post { title } } }"))) == is_shown
            await sent(app, "DELETE", "/schema/post")
            await sent(app, *declare("Post", prop("title", "text")))
