import asyncio
from contextlib import asynccontextmanager

import pytest

from remember.model.cron import next_run
from remember.model.times import format_time, parse_time
from remember.resolvers.admin import users
from remember.resolvers.jobs import scheduler
from remember.resolvers.jobs.scheduler import run_tasks, send_reminders
from remember.resolvers.jobs.sweeping import sweep
from remember.resolvers.volatile import tasks
from remember.server.wiring import open_services
from support.mcp import connect
from support.slowness import during_the_next_embedding
from support.volatile import SCHEDULE, TASKS, read, schedule

NOTICES = "{ notifications { kind message details } }"
UPDATE = "mutation($id: ID!, $input: MemoryPatch!) { updateMemory(id: $id, input: $input) { id } }"


@pytest.fixture(autouse=True)
async def in_amsterdam(world, ann):
    world.clock.set(parse_time("2030-03-01T12:00:00Z"))
    await ann.prefer("display.timezone", "Europe/Amsterdam")


@asynccontextmanager
async def another_process(world):
    """Connections of its own to the same stores."""
    async with open_services(world.settings) as services:
        services.clock, services.embedder = world.clock, world.services.embedder
        services.web = world.services.web
        yield services


async def at(world, time, job=run_tasks):
    world.clock.set(parse_time(time))
    await job(world.services)


async def test_a_task_runs_at_its_time_in_the_users_zone(world, ann, bob, outside):
    assert (await schedule(ann))["next_run_at"] == "2030-03-02T05:00:00Z"
    await at(world, "2030-03-02T04:59:00Z")
    assert outside.requests == []
    await at(world, "2030-03-02T05:00:00Z")
    await run_tasks(world.services)
    assert len(outside.asked("/v1/forecast")) == 1
    assert "11.5°C" in (await read(ann, "weather", "amsterdam"))["content"]
    [task] = await ann.one(TASKS)
    assert (task["next_run_at"], task["last_error"]) == ("2030-03-03T05:00:00Z", None)
    assert await bob.one(TASKS) == []
    await ann.prefer("display.timezone", "Asia/Tokyo")
    [task] = await ann.one(TASKS)
    assert (task["next_run_at"], task["timezone"]) == ("2030-03-02T21:00:00Z", "Asia/Tokyo")


@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        ("0 6 * * *", "2030-03-30T05:00:00Z", "2030-03-31T04:00:00Z"),
        ("30 2 * * *", "2030-03-30T12:00:00Z", "2030-03-31T01:00:00Z"),  # 02:30 does not exist that night.
        ("30 2 * * *", "2030-10-26T12:00:00Z", "2030-10-27T00:30:00Z"),  # It comes twice.
        ("30 2 * * *", "2030-10-27T00:30:00Z", "2030-10-28T01:30:00Z"),
        ("30 2 * * *", "2030-10-27T01:10:00Z", "2030-10-28T01:30:00Z"),
        ("0 * * * *", "2030-10-27T00:00:00Z", "2030-10-27T01:00:00Z"),
    ],
)
def test_daylight_saving(cron, after, expected):
    assert format_time(next_run(cron, "Europe/Amsterdam", parse_time(after))) == expected


async def test_a_task_in_the_repeated_hour_runs_once(world, ann, outside):
    world.clock.set(parse_time("2030-10-26T12:00:00Z"))
    await schedule(ann, cron="30 2 * * *")
    for time in ("01:10", "01:20", "01:31", "02:31"):
        await at(world, f"2030-10-27T{time}:00Z")
    assert len(outside.asked("/v1/forecast")) == 1


async def test_two_processes_run_each_task_and_reminder_once(world, outside, monkeypatch):
    monkeypatch.setattr(scheduler, "PAGE", 3)
    users = [world.user(f"user{number}") for number in range(4)]
    for user in users:
        await user.prefer("notifications.memory_reminders", True)
        await user.remember("Water the plants", remind_at="2030-03-02T00:00:00Z")
        await schedule(user, "Amsterdam")
        await schedule(user, "Paris")
    world.clock.advance(days=1)
    async with another_process(world) as other:
        await asyncio.gather(*(job(each) for job in (run_tasks, send_reminders) for each in (world.services, other)))
    assert len(outside.asked("/v1/forecast")) == 8
    assert [len(await user.one(NOTICES)) for user in users] == [1] * 4


async def test_after_a_restart_the_missed_runs_are_made_good_once(world, ann, outside):
    await schedule(ann, cron="0 * * * *")
    world.clock.advance(days=3)
    for _ in range(2):
        async with another_process(world) as restarted:
            await run_tasks(restarted)
    assert len(outside.asked("/v1/forecast")) == 1


async def test_a_run_that_is_cut_short_is_tried_again(world, ann, outside, monkeypatch):
    async def die(*_):
        raise asyncio.CancelledError

    await schedule(ann)
    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(scheduler, "read_source", die)
        await at(world, "2030-03-02T05:00:00Z")
    await at(world, "2030-03-02T05:16:00Z")
    assert await read(ann, "weather", "amsterdam")


async def test_a_failing_source_is_tried_three_times_and_the_last_value_stays(world, ann, outside):
    await schedule(ann, cron="0 6,18 * * *")
    await at(world, "2030-03-01T17:00:00Z")
    outside.replies["/v1/forecast"] = 503, ""
    for time in ("05:00", "05:10", "05:16", "05:32", "05:48", "07:00"):
        await at(world, f"2030-03-02T{time}:00Z")
    assert len(outside.asked("/v1/forecast")) == 1 + 3
    [task] = await ann.one(TASKS)
    assert task["next_run_at"] == "2030-03-02T17:00:00Z" and "HTTP 503" in task["last_error"]
    record = await read(ann, "weather", "amsterdam")
    assert "11.5°C" in record["content"] and record["refresh_error"] == task["last_error"]


async def test_a_task_whose_results_nobody_reads_lapses(world, ann, outside):
    for city in ("Amsterdam", "New York", "Paris"):
        await schedule(ann, city)
    for day in (2, 10):
        await at(world, f"2030-03-{day:02}T05:00:00Z")
    await read(ann, "weather", "Paris")
    await ann.data('{ recall(query: "New York") { key } }')
    await world.services.flush()
    await at(world, "2030-03-17T05:00:00Z")
    assert [task["key"] for task in await ann.one(TASKS)] == ["new york", "paris"]
    [told] = await ann.one(NOTICES)
    assert (told["kind"], told["details"]["key"]) == ("task_lapsed", "amsterdam")


async def test_tasks_are_bounded_listed_and_removed(world, ann, outside, monkeypatch):
    monkeypatch.setattr(tasks, "MAX_TASKS", 2)
    inputs = [{"namespace": "weather", "key": f"city {number}", "cron": "0 6 * * *"} for number in range(4)]
    answers = await asyncio.gather(*(ann.ask(SCHEDULE, input=each) for each in inputs))
    assert [each["errors"][0]["extensions"]["code"] for each in answers if "errors" in each] == ["LIMIT_EXCEEDED"] * 2
    first, second = [task["key"] for task in await ann.one(TASKS)]
    await ann.data('mutation($key: String) { removeTask(namespace: "weather", key: $key) { key } }', key=first.upper())
    async with connect(world, ann) as agent:
        for cron in ("0 6 * * *", "0 */6 * * *"):
            await agent.use("schedule_task", namespace="news", key="post", cron=cron)
        await agent.use("remove_task", namespace="weather", key=second)
        assert (await agent.error("remove_task", namespace="weather", key=second))["error"] == "NOT_FOUND"
        await at(world, "2030-03-01T17:00:00Z")
        [task] = (await agent.use("list_tasks"))["tasks"]
        assert (task["cron"], task["next_run_at"]) == ("0 */6 * * *", "2030-03-01T23:00:00Z")
        assert "Ferry" in (await agent.use("get_volatile", namespace="news"))["records"][0]["content"]


async def test_a_bad_schedule_is_refused(ann):
    for cron in (
        "",
        "daily",
        "* * * * * *",
        "61 * * * *",
        "0 0 31 2 *",
        "*/0 * * * *",
        "0 0 */20 2 MON#5",
        "² * * * *",
    ):
        error = await ann.error(SCHEDULE, input={"namespace": "weather", "cron": cron})
        assert error["code"] == "BAD_USER_INPUT" and "0 6 * * *" in error["message"], cron
    error = await ann.error(SCHEDULE, input={"namespace": "news", "key": "unknown", "cron": "0 6 * * *"})
    assert error["code"] == "NOT_FOUND"


async def test_a_reminder_follows_its_memory(world, ann):
    await ann.prefer("notifications.memory_reminders", True)
    names = ("kept", "moved", "cleared", "deleted", "expired")
    ids = {name: await ann.remember(name, remind_at="2030-03-02T10:00:00+01:00") for name in names}
    await ann.data(UPDATE, id=ids["moved"], input={"remind_at": "2030-03-05T00:00:00Z"})
    await ann.data(UPDATE, id=ids["cleared"], input={"remind_at": None})
    await ann.data(UPDATE, id=ids["expired"], input={"expires_at": "2030-03-02T00:00:00Z"})
    asked = await ann.one("mutation($id: ID!) { deleteMemory(id: $id) { token } }", id=ids["deleted"])
    await ann.data("mutation($token: String!) { confirm(token: $token) { success } }", **asked)
    await ann.load(
        {"content": "imported", "remind_at": "2030-03-04T00:00:00Z"},
        {"content": "long ago", "remind_at": "2020-01-01T00:00:00Z"},
    )
    await at(world, "2030-03-02T08:59:00Z", send_reminders)
    assert await ann.one(NOTICES) == []
    await at(world, "2030-03-02T09:00:00Z", send_reminders)
    [told] = await ann.one(NOTICES)
    assert (told["kind"], told["details"]["memory_id"]) == ("memory_reminder", ids["kept"])
    await ann.data(UPDATE, id=ids["kept"], input={"title": "edited afterwards"})
    await at(world, "2030-03-06T00:00:00Z", send_reminders)
    assert [each["message"] for each in await ann.one(NOTICES)] == [
        f"Reminder: {n}" for n in ("moved", "imported", "kept")
    ]


async def test_no_reminder_is_sent_while_the_preference_is_off(world, ann):
    await ann.remember("Dentist", remind_at="2030-03-02T00:00:00Z")
    await at(world, "2030-03-03T00:00:00Z", send_reminders)
    await ann.prefer("notifications.memory_reminders", True)
    await send_reminders(world.services)
    assert await ann.one(NOTICES) == []


async def test_an_idle_scheduler_never_touches_the_index(world, ann, outside, monkeypatch):
    await ann.remember("Dentist", remind_at="2031-01-01T00:00:00Z")
    await schedule(ann)
    before = [record async for record in world.services.records.walk()]
    monkeypatch.setattr(world.services, "index", None)
    for job in (run_tasks, send_reminders, sweep):
        await job(world.services)
    assert [record async for record in world.services.records.walk()] == before


async def test_a_server_runs_the_scheduler(world, ann, outside, monkeypatch):
    monkeypatch.setattr(scheduler, "TICK_SECONDS", 0.02)
    await ann.prefer("notifications.memory_reminders", True)
    async with connect(world, ann) as agent:
        await agent.use("schedule_task", namespace="weather", key="Amsterdam", cron="0 6 * * *")
    await ann.remember("Dentist", remind_at="2030-03-02T00:00:00Z")
    async with world.serving(), asyncio.timeout(30):
        world.clock.advance(days=1)
        while not (await read(ann, "weather", "amsterdam") and await ann.one(NOTICES)):
            await asyncio.sleep(0.02)
    assert len(outside.asked("/v1/forecast")) == 1


async def test_a_task_stores_nothing_for_a_user_who_is_erased_while_it_runs(world, ann, outside, monkeypatch):
    monkeypatch.setattr(users, "SETTLE_SECONDS", 0)
    await schedule(ann)
    during_the_next_embedding(world, lambda: users.erase_user(world.services, "ann"))
    await at(world, "2030-03-02T05:00:00Z")
    assert await users.find_user(world.services, "ann") is None
