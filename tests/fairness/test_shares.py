"""Many requests at once win one user no more of the process: not of its slots, its threads or its event loop."""

import asyncio
import threading
import time
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest

from remember.fairness import pace
from remember.fairness.scheduling import fair_scheduling
from remember.fairness.share import Shares, waiting_outside, working_for
from remember.fairness.threads import PerUserExecutor
from remember.model.actor import Actor
from remember.model.errors import Unauthenticated
from remember.resolvers.access.keys import actor_of_key, revoke_key
from remember.resolvers.access.slots import request_slot
from support.world import User


@asynccontextmanager
async def slot_taken(user):
    """By a request in another task."""
    taken, over = asyncio.Event(), asyncio.Event()

    async def hold():
        async with request_slot(user.context()):
            taken.set()
            await over.wait()

    holding = asyncio.create_task(hold())
    await taken.wait()
    try:
        yield
    finally:
        over.set()
        await holding


@pytest.mark.parametrize("threads_per_user", [1, 2])
async def test_a_user_has_only_some_threads_and_the_others_go_past(threads_per_user):
    asyncio.get_running_loop().set_default_executor(PerUserExecutor(4, threads_per_user))
    released, done, shares = threading.Event(), [], Shares()

    async def work(user, job):
        working_for.set(shares.of(Actor(user)))
        return await asyncio.to_thread(job)

    jobs = [lambda: 1 / 0, *(lambda number=number: done.append(number) for number in range(100))]
    blocking = [asyncio.create_task(work("ann", released.wait)) for _ in range(threads_per_user)]
    line = [asyncio.create_task(work("ann", job)) for job in jobs]
    try:
        assert await asyncio.create_task(work("bob", lambda: list(done))) == []
        line.pop(1).cancel()
        await asyncio.sleep(0.01)
    finally:
        released.set()
    results = await asyncio.gather(*line, *blocking, return_exceptions=True)
    assert isinstance(results[0], ZeroDivisionError)
    assert sorted(done) == list(range(1, 100))


async def test_a_user_who_held_the_loop_rests_and_another_goes_past_all_their_tasks(ann, bob):
    order = []

    async def heavy():
        async with request_slot(ann.context()):
            await asyncio.sleep(0)
            time.sleep(2 * pace.SLICE_SECONDS)
            order.append("ann")

    async def light():
        async with request_slot(bob.context()):
            for _ in range(5):
                await asyncio.sleep(0)
            order.append("bob")

    with fair_scheduling():
        await asyncio.gather(*(heavy() for _ in range(8)), light())
    assert len(order) == 9
    assert order.index("bob") < 4  # Unpaced, it would come last.


async def test_a_resting_task_can_be_cancelled_and_all_others_wake(world):
    share, ended = world.services.state.of(Shares).of(Actor("ann")), []

    async def work(number):
        ended.append(number)

    with fair_scheduling():
        token = working_for.set(share)
        share.pace.charge(time.perf_counter() - 0.1, time.perf_counter())
        tasks = [asyncio.create_task(work(number)) for number in range(3 * pace.WOKEN_AT_ONCE)]
        working_for.reset(token)
        await asyncio.sleep(0)
        assert ended == []
        tasks[0].cancel()
        await asyncio.wait(tasks)
    assert sorted(ended) == list(range(1, len(tasks)))


async def test_requests_beyond_the_limit_wait_and_see_the_moment_when_they_start(world, ann, bob):
    await ann.remember("soon gone", expires_at=(world.clock() + timedelta(hours=1)).isoformat())
    world.limit(max_running=1)
    async with slot_taken(ann):
        waiting = asyncio.create_task(ann.contents())
        await bob.remember("not held up")
        assert not waiting.done()
        world.clock.advance(hours=2)
    assert await waiting == []


async def test_a_key_that_is_revoked_while_its_request_waits_gets_no_answer(world, ann):
    world.limit(max_running=1)
    secrets = [await ann.key() for _ in range(2)]
    users = [User(world.services, await actor_of_key(world.services, secret)) for secret in secrets]
    async with slot_taken(ann):
        revoked, kept = (asyncio.create_task(user.contents()) for user in users)
        await revoke_key(world.services, secrets[0])
    assert await kept == []
    with pytest.raises(Unauthenticated):
        await revoked


async def test_a_revocation_goes_past_the_line_and_an_agent_has_its_own(world, ann):
    await ann.share("bob", 1)
    world.limit(max_running=1)
    revoke = 'revokeAccess(accessor_user_id: "bob") { revoked }'
    async with slot_taken(ann):
        with_more = asyncio.create_task(
            ann.data(f'mutation {{ {revoke} createMemory(input: {{content: "a"}}) {{ id }} }}')
        )
        assert await ann.one(f"mutation {{ {revoke} }}") == {"revoked": True}
        assert await world.user("ann", agent=True).contents() == []
        assert not with_more.done()
        with_more.cancel()


async def test_a_slot_is_free_while_its_request_waits_outside_and_nothing_is_left_at_the_end(world, ann):
    world.limit(max_running=1)
    shares = world.services.state.of(Shares)
    share = shares.of(ann.actor)
    async with request_slot(ann.context()):
        with waiting_outside(), waiting_outside():
            assert (share.slots.used, shares.running) == (0, {})
        assert (share.slots.used, shares.running) == (1, {"ann": 1})
    assert (share.slots.used, share.open_requests, shares.running) == (0, 0, {})


async def test_a_query_inside_another_needs_no_slot_of_its_own(world, ann):
    world.limit(max_running=1)
    inside = '{ viewAs(accessor: "bob", trust_level: 1, query: "{ __typename }") }'
    assert await ann.one(inside) == {"data": {"__typename": "Query"}}


async def test_a_filter_ends_at_the_deadline(world, ann):
    if world.settings.weaviate_url:
        pytest.skip("Weaviate runs the filter, and has a deadline of its own")
    await ann.remember("b" + "a" * 250_000)
    world.limit(max_cpu_seconds=0.02)
    where = {"path": ["content"], "operator": "Like", "valueText": "*" + "a?" * 100 + "b*"}
    query = "query($where: GetObjectsMemoryWhereInpObj) { Get { Memory(where: $where) { id } } }"
    error = await ann.error(query, where={"operator": "Or", "operands": [where] * 800})
    assert (error["code"], error["limit"]) == ("LIMIT_EXCEEDED", "max_cpu_seconds")
    assert len(await ann.contents()) == 1


async def test_a_backend_waits_in_the_line_of_the_user_that_it_acts_for(world, ann, bob):
    world.limit(max_running=1)
    backend = User(world.services, Actor("shop", is_service=True, owns_every_tenant=True))
    async with slot_taken(ann):
        waiting = asyncio.create_task(backend.contents("ann"))
        assert await backend.contents("bob") == []
        assert not waiting.done()
    assert await waiting == []
