"""Reads that wait together share a call, and none gets what was read before it asked."""

import asyncio

import pytest

from remember.stores.firestore.shared_reads import SharedReads


class Source:
    def __init__(self):
        self.value, self.calls, self.go_on = "old", 0, asyncio.Event()

    async def call(self):
        self.calls, value = self.calls + 1, self.value
        await self.go_on.wait()
        return value


@pytest.mark.parametrize("first_gives_up", [False, True])
async def test_those_who_ask_during_a_call_share_the_next(first_gives_up):
    reads, source = SharedReads(), Source()
    first = asyncio.create_task(reads.read("key", source.call))
    await asyncio.sleep(0)
    source.value = "new"
    later = asyncio.gather(*(reads.read("key", source.call) for _ in range(5)))
    await asyncio.sleep(0)
    if first_gives_up:
        first.cancel()
    source.go_on.set()
    assert (await later, source.calls) == (["new"] * 5, 2)
    assert first.cancelled() if first_gives_up else await first == "old"
    source.value = "newest"
    assert await reads.read("key", source.call) == "newest"


async def test_a_read_of_something_else_does_not_wait():
    reads, stuck, other = SharedReads(), Source(), Source()
    other.go_on.set()
    waiting = asyncio.create_task(reads.read("one", stuck.call))
    await asyncio.sleep(0)
    assert await reads.read("another", other.call) == "old"
    assert waiting.cancel()
