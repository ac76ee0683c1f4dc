"""Publishing, and all that takes text out of a space for good."""

import pytest

from remember.model.errors import Unavailable
from remember.resolvers.admin import users
from remember.resolvers.jobs import scheduler
from support.spaces import (
    CHANGE,
    CONFIRM,
    DELETE,
    JOIN,
    LEAVE,
    PUBLISH,
    PURGE,
    RETRACT,
    confirmed,
    invite,
    publish,
    team,
    write,
)

DELETE_SPACE = "mutation($space: ID!) { deleteSpace(space_id: $space) { token } }"
MEMBERS = "{ spaces { members { user_id role } } }"


@pytest.fixture
async def space(ann):
    return await team(ann, cy="reader", bob="writer")


async def records_with(world, text):
    return [each.path async for each in world.services.records.walk() if text in f"{each.path} {each.data}"]


def fail_once(monkeypatch, target, name, when=lambda *arguments: True):
    real = getattr(target, name)

    async def failing(*arguments):
        if when(*arguments):
            monkeypatch.setattr(target, name, real)
            raise Unavailable("The store is down.")
        return await real(*arguments)

    monkeypatch.setattr(target, name, failing)


async def test_a_copy_has_only_what_a_grantee_could_read(ann, bob, space):
    private = {"hint": "h", "location": {"address": {"city": "Oslo"}}, "parent_id": "p", "pinned": True}
    context = {"timestamp": "2020-01-01T00:00:00Z", "conversation_title": "Therapy"}
    id = await bob.remember("Tea", title="Drink", tags=["t"], context=context, **private)
    fields = "content title tags created_by published_from valid_from hint city parent_id pinned"
    fields += " context { conversation_title }"
    copy = await ann.one(f'{{ memory(id: "{await publish(bob, id, space)}", tenant: "{space}") {{ {fields} }} }}')
    shown = {"content": "Tea", "title": "Drink", "tags": ["t"], "created_by": "bob", "published_from": id}
    withheld = dict.fromkeys(("hint", "city", "parent_id", "pinned")) | {"context": {"conversation_title": None}}
    assert copy == shown | withheld | {"valid_from": context["timestamp"]}


async def test_a_copy_changes_only_when_it_is_published_again(ann, bob, space):
    copy = await publish(bob, id := await bob.remember("Tea"), space)
    await bob.data(CHANGE, id=id, input={"content": "Coffee"})
    assert await ann.contents(space) == ["Tea"]
    assert await publish(bob, id, space) == copy
    assert await ann.contents(space) == ["Coffee"]
    assert "1 published copy would stay" in (await bob.one(DELETE, id=id))["message"]


async def test_what_cannot_be_published(world, ann, bob, space):
    cy = world.user("cy")
    assert (await cy.error(PUBLISH, id=await cy.remember("Tea"), space=space))["code"] == "FORBIDDEN"
    assert (await bob.error(PUBLISH, id=await ann.remember("Tea"), space=space))["code"] == "NOT_FOUND"
    assert (await bob.error(PUBLISH, id=await bob.remember("Tea", type="system"), space=space))[
        "code"
    ] == "BAD_USER_INPUT"
    key = await world.user_with_key("bob", min_trust=0.1)
    assert "confirmation" not in await key.error(PUBLISH, id=await bob.remember("Tea"), space=space)


async def test_the_person_approves_the_text_that_they_were_shown(world, ann, bob, space):
    agent, id = world.user("bob", agent=True), await bob.remember("Tea")
    held = (await agent.error(PUBLISH, id=id, space=space))["confirmation"]
    await agent.data(CHANGE, id=id, input={"content": "A secret"})
    assert not (await bob.one(CONFIRM, token=held["token"]))["success"]
    assert await ann.contents(space) == []
    await bob.data(CONFIRM, token=(await agent.error(PUBLISH, id=id, space=space))["confirmation"]["token"])
    assert await ann.contents(space) == ["A secret"]


@pytest.mark.parametrize("by", ["original", "copy", "everywhere"])
async def test_a_copy_is_retracted_for_good_even_after_leaving(world, ann, bob, space, by):
    copy = await publish(bob, id := await bob.remember("Quince"), space)
    await ann.data(CHANGE, space=space, id=copy, input={"content": "Quince jam"})
    await ann.data(DELETE, space=space, id=copy)
    given = {"id": copy if by == "copy" else id, "space": None if by == "everywhere" else space}
    assert (await ann.error(RETRACT, **given))["code"] == "NOT_FOUND"
    await bob.data(LEAVE, space=space)
    await bob.data(RETRACT, **given)
    assert (await ann.contents(space), await bob.contents()) == ([], ["Quince"])
    assert await records_with(world, "Quince") == []


@pytest.mark.parametrize("is_cut_short", [False, True])
async def test_copies_go_with_a_purged_memory(world, ann, bob, space, monkeypatch, is_cut_short):
    left, id = await team(ann, bob="writer"), await bob.remember("Quince")
    await ann.load({"id": id, "content": "Has the same id"})
    for user, tenant in ((bob, space), (bob, left), (ann, space)):
        await publish(user, id, tenant)
    await bob.data(LEAVE, space=left)
    asked = await bob.one(PURGE, id=id)
    assert "2 published copies would be purged too" in asked["message"]
    if is_cut_short:
        fail_once(monkeypatch, world.services.index, "write", lambda tenant, *_: tenant == left)
    assert ("errors" in await bob.ask(CONFIRM, token=asked["token"])) == is_cut_short
    if is_cut_short:
        await scheduler.purge(world.services)
    assert (await ann.contents(space), await ann.contents(left)) == (["Has the same id"], [])


async def test_a_writer_purges_their_own_from_a_space(world, ann, bob, space):
    assert await confirmed(bob, PURGE, space=space, id=await write(bob, space, "Quince"))
    assert await ann.contents(space) == await records_with(world, "Quince") == []


@pytest.mark.parametrize("is_cut_short", [False, True])
async def test_deleting_a_space_leaves_nothing_of_it(world, ann, bob, space, monkeypatch, is_cut_short):
    await bob.data(DELETE, space=space, id=await write(bob, space, "Quince"))
    await publish(bob, await bob.remember("Tea"), space)
    assert (await bob.error(DELETE_SPACE, space=space))["code"] == "FORBIDDEN"
    agent = world.user("ann", agent=True)
    token = (await agent.one(DELETE_SPACE, space=space))["token"]
    assert (await agent.error(CONFIRM, token=token))["code"] == "FORBIDDEN"
    if is_cut_short:
        fail_once(monkeypatch, world.services.index, "erase")
    assert ("errors" in await ann.ask(CONFIRM, token=token)) == is_cut_short
    assert await bob.one(MEMBERS) == []
    if is_cut_short:
        await scheduler.purge(world.services)
    assert await world.services.index.tenants() == ["bob"]
    assert {path[2] for path in await records_with(world, space)} == {"audit"}
    assert await records_with(world, "Quince") == []


async def test_a_space_outlives_an_erased_member(world, ann, bob, space, monkeypatch):
    monkeypatch.setattr(users, "SETTLE_SECONDS", 0)
    left, lone = await team(bob, ann="writer"), await team(ann, "Quince")
    for tenant in (space, left, lone):
        await ann.data(CHANGE, space=tenant, id=await write(ann, tenant, "Quince"), input={"content": "Jam"})
    await write(bob, space, "Tea")
    await ann.data(LEAVE, space=left)
    fail_once(monkeypatch, world.services.index, "write")
    with pytest.raises(Unavailable):
        await users.erase_user(world.services, "ann")
    await users.erase_user(world.services, "ann")
    assert (await bob.contents(space), await bob.contents(left)) == (["Tea"], [])
    members = [{"user_id": "bob", "role": "admin"}, {"user_id": "cy", "role": "reader"}]
    assert await world.user("cy").one(MEMBERS) == [{"members": members}]
    assert await ann.one(MEMBERS) == await records_with(world, "Quince") == []
    assert await users.find_user(world.services, "ann") is None


async def test_an_erased_admins_edits_stay_and_their_reasons_and_invitations_go(world, ann, bob, space, monkeypatch):
    monkeypatch.setattr(users, "SETTLE_SECONDS", 0)
    edited, trashed, restored = [await write(bob, space, text) for text in ("Tea", "Toast", "Jam")]
    for id, field in [
        (edited, 'updateMemory(input: {content: "Green tea"}, %s) { id }'),
        *((id, "deleteMemory(%s) { token }") for id in (trashed, restored)),
    ]:
        done = await ann.one("mutation { %s }" % (field % f'id: "{id}", tenant: "{space}", reason: "Quince"'))
        assert "token" not in done or await ann.data(CONFIRM, token=done["token"])
    assert await confirmed(bob, f'mutation {{ restoreMemory(id: "{restored}", tenant: "{space}") {{ token }} }}')
    await invite(ann, space, "dee", "admin")
    await users.erase_user(world.services, "ann")
    assert (await bob.contents(space), await records_with(world, "Quince")) == (["Green tea", "Jam"], [])
    trash = f'{{ Get {{ Memory(tenant: "{space}", deleted_filter: only) {{ content deletion_reason }} }} }}'
    assert (await bob.one(trash))["Memory"] == [{"content": "Toast", "deletion_reason": None}]
    assert (await world.user("dee").error(JOIN, space=space))["code"] == "FORBIDDEN"
