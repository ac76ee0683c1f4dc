import asyncio

import pytest

from remember.model.errors import Unavailable
from remember.resolvers.core import deferred


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.setattr(deferred, "FLUSH_SECONDS", 0)


async def test_deferred_work_waits_out_an_outage(world):
    faults, stored = [Unavailable("Away.")] * 3, asyncio.Queue()

    async def sink(_, owner, items):
        if faults:
            raise faults.pop()
        stored.put_nowait((owner, items))

    world.services.defer(sink, "ann", "an audit entry")
    assert await stored.get() == ("ann", ["an audit entry"])


async def test_one_owner_waits_for_no_other_and_loses_nothing_by_their_fault(world):
    released, stored = asyncio.Event(), asyncio.Queue()

    async def sink(_, owner, items):
        if owner == "slow":
            await released.wait()
        if owner == "faulty":
            raise ValueError
        stored.put_nowait((owner, items))

    before = asyncio.all_tasks()
    for owner in ("slow", "faulty", "ann"):
        world.services.defer(sink, owner, 1)
    assert await stored.get() == ("ann", [1])
    for item in range(2, 50):
        world.services.defer(sink, "slow", item)
        await asyncio.sleep(0)
    assert len(asyncio.all_tasks() - before) == 1
    released.set()
    await world.services.flush("slow")
    assert [stored.get_nowait(), stored.get_nowait()] == [("slow", [1]), ("slow", list(range(2, 50)))]


async def test_an_outage_keeps_a_bounded_number_of_items_over_all_owners(world, monkeypatch):
    monkeypatch.setattr(deferred, "MAX_KEPT_FOR_RETRY", 5)
    away, stored = True, []

    async def sink(_, owner, items):
        if away:
            raise Unavailable("Away.")
        stored.extend(items)

    for item in range(12):
        world.services.defer(sink, f"user{item % 4}", item)
    await world.services.flush()
    away = False
    await world.services.flush()
    assert len(stored) == 5
