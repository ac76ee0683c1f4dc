"""No access outlives the start of an erasure."""

import asyncio
from datetime import timedelta

import pytest

from remember.model.errors import Unauthenticated, Unavailable
from remember.model.times import format_time
from remember.resolvers.access import erasures
from remember.resolvers.access.keys import actor_of_key
from remember.resolvers.admin import users
from remember.resolvers.admin.sessions import session_from_link, sign_in_link
from remember.resolvers.jobs import scheduler
from remember.resolvers.sharing.access_requests import request_access
from remember.stores import paths


@pytest.fixture(autouse=True)
def no_other_processes(monkeypatch):
    monkeypatch.setattr(users, "SETTLE_SECONDS", 0)


async def test_an_erasure_that_is_cut_short_approves_nobody(world, ann, bob, monkeypatch):
    async def interrupted(_):
        raise Unavailable("Away.")

    await ann.remember("it", trust=1)
    await ann.share("bob", 1)
    await ann.prefer("privacy.auto_approve_requests", True)
    await ann.data('mutation { revokeAccess(accessor_user_id: "bob") { revoked } }')
    monkeypatch.setattr(world.services.index, "erase", interrupted)
    with pytest.raises(Unavailable):
        await users.erase_user(world.services, "ann")
    await request_access(bob.context(), "ann")
    assert await bob.one("{ sharedWithMe { owner_user_id } }") == []


async def test_a_sign_in_during_an_erasure_leaves_no_key(world, monkeypatch):
    services, secrets = world.services, []
    token = (await sign_in_link(services, "ann", "")).partition("=")[2]
    erase_rows = services.index.erase

    async def signing_in(owner):
        secrets.append((await session_from_link(services, token))[0])
        await erase_rows(owner)

    monkeypatch.setattr(services.index, "erase", signing_in)
    await users.erase_user(services, "ann")
    with pytest.raises(Unauthenticated):
        await actor_of_key(services, secrets[0])


async def test_the_scheduler_finishes_an_erasure_that_was_cut_short(world, ann, monkeypatch):
    async def interrupted(_):
        raise Unavailable("Away.")

    await ann.remember("Quince")
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(world.services.index, "erase", interrupted)
        await users.erase_user(world.services, "ann")
    assert (await ann.error('mutation { createMemory(input: {content: "Lost"}) { id } }'))["code"] == "CONFLICT"
    world.clock.advance(minutes=2)
    await scheduler.purge(world.services)
    assert await users.find_user(world.services, "ann") is None
    assert [each async for each in world.services.records.walk() if "'ann'" in f"{each.path} {each.data}"] == []
    await ann.remember("A new start")
    world.clock.advance(minutes=2)
    await scheduler.purge(world.services)
    assert await ann.contents() == ["A new start"]


async def test_the_scheduler_leaves_a_slow_erasure_alone(world, ann, monkeypatch):
    monkeypatch.setattr(erasures, "LEASE", timedelta(seconds=0.2))
    await ann.remember("Quince")
    async with erasures.erasing(world.services, "ann"):
        world.clock.advance(minutes=5)
        renewed = format_time(world.clock())
        while await world.services.records.find(paths.ERASURES.name, "due_at", "<=", renewed):
            await asyncio.sleep(0.02)
        world.clock.advance(minutes=-1)
        await scheduler.purge(world.services)
    assert await ann.contents() == ["Quince"]
