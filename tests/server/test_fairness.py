"""Many requests at once win one user no more of the server."""

import asyncio
import threading
from datetime import timedelta

import pytest

from remember.gql import chunking
from remember.gql.concurrency import request_slot
from remember.model.errors import Unauthenticated
from remember.resolvers.access.keys import actor_of_key, revoke_key
from remember.server.threads import PerUserExecutor, working_for
from support.world import User


async def test_a_user_has_one_thread_at_a_time_and_the_others_go_past():
    asyncio.get_running_loop().set_default_executor(PerUserExecutor())
    released, done = threading.Event(), []

    async def work(user, job):
        working_for.set(user)
        return await asyncio.to_thread(job)

    jobs = [released.wait, lambda: 1 / 0, *(lambda number=number: done.append(number) for number in range(100))]
    line = [asyncio.create_task(work("ann", job)) for job in jobs]
    try:
        assert await asyncio.create_task(work("bob", lambda: list(done))) == []
        line.pop(2).cancel()
        await asyncio.sleep(0.01)
    finally:
        released.set()
    results = await asyncio.gather(*line, return_exceptions=True)
    assert isinstance(results[1], ZeroDivisionError)
    assert done == list(range(1, 100))


async def test_work_in_a_thread_is_known_as_its_callers(world, ann, monkeypatch):
    build, users = chunking.ChunkingExecutor.build, []
    monkeypatch.setattr(
        chunking.ChunkingExecutor, "build", lambda *a, **k: users.append(working_for.get()) or build(*a, **k)
    )
    async with world.http(ann) as http:
        await http.post("/graphql", json={"query": "mutation { __typename }", "variables": {"large": "x" * 70_000}})
    assert users == ["ann"]


async def test_requests_beyond_the_limit_wait_and_see_the_moment_when_they_start(world, ann, bob):
    await ann.remember("soon gone", expires_at=(world.clock() + timedelta(hours=1)).isoformat())
    world.limit(max_running=1)
    async with request_slot(ann.context()):
        waiting = asyncio.create_task(ann.contents())
        await bob.remember("not held up")
        assert not waiting.done()
        world.clock.advance(hours=2)
    assert await waiting == []


async def test_a_key_that_is_revoked_while_its_request_waits_gets_no_answer(world, ann):
    world.limit(max_running=1)
    secrets = [await ann.key() for _ in range(2)]
    users = [User(world.services, await actor_of_key(world.services, secret)) for secret in secrets]
    async with request_slot(ann.context()):
        revoked, kept = (asyncio.create_task(user.contents()) for user in users)
        await revoke_key(world.services, secrets[0])
    assert await kept == []
    with pytest.raises(Unauthenticated):
        await revoked


async def test_a_revocation_goes_past_the_line_and_an_agent_has_its_own(world, ann):
    await ann.share("bob", 1)
    world.limit(max_running=1)
    revoke = 'revokeAccess(accessor_user_id: "bob") { revoked }'
    async with request_slot(ann.context()):
        with_more = asyncio.create_task(
            ann.data(f'mutation {{ {revoke} createMemory(input: {{content: "a"}}) {{ id }} }}')
        )
        assert await ann.one(f"mutation {{ {revoke} }}") == {"revoked": True}
        assert await world.user("ann", agent=True).contents() == []
        with_more.cancel()


async def test_a_grantees_long_work_does_not_hold_up_the_owners_rows(world, ann, bob):
    await ann.load(*({"content": f"note {number}", "trust": 1} for number in range(100)))
    await ann.share("bob", 1)
    asyncio.get_running_loop().set_default_executor(PerUserExecutor())
    released = threading.Event()
    working_for.set("bob")
    bobs = [asyncio.create_task(asyncio.to_thread(released.wait)), asyncio.create_task(bob.contents("ann"))]
    working_for.set("ann")
    try:
        await asyncio.sleep(0.05)
        assert len(await ann.contents()) == 100
    finally:
        released.set()
        await asyncio.gather(*bobs)


async def test_a_query_inside_another_needs_no_turn_of_its_own(world, ann):
    world.limit(max_running=1)
    inside = '{ viewAs(accessor: "bob", trust_level: 1, query: "{ __typename }") }'
    assert await ann.one(inside) == {"data": {"__typename": "Query"}}
