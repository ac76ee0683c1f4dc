"""No request gets slower without end as a user's logs grow, and what is only machinery lapses."""

import re

from remember.resolvers.core.notifications import notification_write
from remember.resolvers.jobs.sweeping import sweep
from remember.resolvers.memories.idempotency import KEY_LIFE, key_path

ACTIONS = "query($id: ID, $before: String) { actions(memory_id: $id, before: $before) { action } }"


def counting_reads(monkeypatch, records):
    read, children = [], records.children

    async def counted(*arguments, **options):
        read.extend(found := await children(*arguments, **options))
        return found

    monkeypatch.setattr(records, "children", counted)
    return read


async def test_a_filtered_log_stops_after_so_many_entries_and_says_how_to_go_on(world, ann):
    first, *_ = [await ann.remember(str(number)) for number in range(6)]
    world.limit(max_rows=4)
    answer = await ann.ask(ACTIONS, id=first)
    assert answer["data"] == {"actions": []}
    [before] = re.findall(r'before: "(\w+)"', *answer["extensions"]["warnings"])
    assert await ann.ask(ACTIONS, id=first, before=before) == {"data": {"actions": [{"action": "create_memory"}]}}


async def test_notifications_that_were_read_cost_the_unread_nothing(world, ann, monkeypatch):
    await world.services.records.commit(
        [notification_write("ann", "memory_reminder", text, "2025-01-01") for text in "abc"]
    )
    await ann.data("mutation { markNotificationsRead }")
    read = counting_reads(monkeypatch, world.services.records)
    assert await ann.one("{ notifications(unread_only: true) { id } }") == []
    assert await ann.one("mutation { markNotificationsRead }") == 0
    assert read == []


async def test_an_agents_usual_create_reads_no_grant(world, ann, monkeypatch):
    await ann.share("bob", 1)
    read = counting_reads(monkeypatch, world.services.records)
    await world.user("ann", agent=True).remember("it")
    assert [each for each in read if "allowed_accessors" in each.path] == []


async def test_an_idempotency_key_lapses_and_is_swept(world, ann):
    first = await ann.remember("it", idempotency_key="k")
    world.clock.advance(days=KEY_LIFE.days, minutes=-1)
    assert await ann.remember("it", idempotency_key="k") == first
    world.clock.advance(minutes=2)
    second = await ann.remember("it", idempotency_key="k")
    assert first != second == await ann.remember("it", idempotency_key="k")
    world.clock.advance(days=KEY_LIFE.days, minutes=1)
    await sweep(world.services)
    assert await world.services.records.get(key_path("ann", "k")) is None
    assert await ann.contents() == ["it", "it"]


async def test_a_key_whose_memory_never_came_can_be_used_again(world, ann):
    await ann.remember("it", idempotency_key="k")
    await world.services.index.erase("ann")
    world.clock.advance(minutes=3)
    await ann.remember("it", idempotency_key="k")
    assert await ann.contents() == ["it"]
