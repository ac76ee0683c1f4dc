import asyncio
import itertools
import random
import uuid
from contextlib import asynccontextmanager
from datetime import timedelta

import orjson
import pytest
from structlog.contextvars import merge_contextvars
from structlog.testing import capture_logs
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from remember.gql import subscriptions
from remember.model.filters import Condition, Operator
from remember.model.memory import MemoryInput
from remember.model.times import format_time
from remember.resolvers.access.keys import revoke_key
from remember.resolvers.core.notifications import notification_write
from remember.resolvers.memories.creating import create_memories
from remember.resolvers.subscriptions import memories as memory_watch
from remember.resolvers.subscriptions.memories import MemoryWatch
from remember.server.routes import graphql_socket
from support.life import CONFIRM
from support.processes import Server

CHANGES = """subscription($tenant: String, $where: GetObjectsMemoryWhereInpObj) {
  memoryChanged(tenant: $tenant, where: $where) { kind id memory { content access_count } }
}"""
UPDATE = "mutation($id: ID!, $input: MemoryPatch!) { updateMemory(id: $id, input: $input) { id } }"
REVOKE = 'mutation { revokeAccess(accessor_user_id: "bob") { trust_level } }'


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(subscriptions, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(graphql_socket, "RECHECK_SECONDS", 0.05)


class Client:
    def __init__(self, socket):
        self.socket, self.ids = socket, itertools.count()

    async def send(self, type, **fields):
        await self.socket.send(orjson.dumps({"type": type, **fields}).decode())

    async def receive(self):
        return orjson.loads(await asyncio.wait_for(self.socket.recv(), 20))

    async def start(self, query, **variables):
        await self.send("subscribe", id=(id := str(next(self.ids))), payload={"query": query, "variables": variables})
        return id

    async def follow(self, query, **variables):
        id = await self.start(query, **variables)
        await self.send("ping")
        assert await self.receive() == {"type": "pong"}
        await asyncio.sleep(0.1)
        return id

    async def event(self):
        [event] = (await self.receive())["payload"]["data"].values()
        return event

    async def change(self):
        event = await self.event()
        return event["kind"], event["id"], event["memory"] and event["memory"]["content"]

    async def error(self):
        message = await self.receive()
        assert message["type"] == "error", message
        return message["payload"][0]["extensions"]["code"]

    async def close_code(self):
        with pytest.raises(ConnectionClosed) as closed:
            await self.receive()
        return closed.value.rcvd.code


@asynccontextmanager
async def opened(url, key=None, protocol="graphql-transport-ws", **options):
    async with connect(f"ws{url[4:]}/graphql", subprotocols=[protocol], proxy=None, **options) as socket:
        client = Client(socket)
        if key:
            await client.send("connection_init", payload={"Authorization": f"Bearer {key}"})
            assert await client.receive() == {"type": "connection_ack"}
        yield client


@asynccontextmanager
async def connected(world, user, **settings):
    async with world.serving(**settings) as url, opened(url, await user.key()) as client:
        yield client


async def confirmed(user, mutation, id):
    asked = await user.one(f"mutation($id: ID!) {{ {mutation}(id: $id) {{ token }} }}", id=id)
    await user.data("mutation($token: String!) { confirm(token: $token) { success } }", token=asked["token"])


async def told(watch, user):
    events = [await watch.event(user.context(), id) for id in await watch.news(user.context())]
    return sorted((event["kind"], event["id"]) for event in events if event)


async def test_an_owner_follows_a_memorys_life(world, ann, bob):
    await ann.remember("From before")
    async with connected(world, ann) as client:
        await client.follow(CHANGES)
        await bob.remember("Someone else's")
        id = await ann.remember("Tea")
        assert await client.change() == ("created", id, "Tea")
        await ann.data(UPDATE, id=id, input={"content": "Coffee"})
        assert await client.change() == ("updated", id, "Coffee")
        await confirmed(ann, "deleteMemory", id)
        assert await client.change() == ("deleted", id, "Coffee")
        await confirmed(ann, "restoreMemory", id)
        assert await client.change() == ("restored", id, "Coffee")


async def test_a_filter_tells_of_what_enters_and_leaves_it(world, ann):
    id = await ann.remember("Tea")
    async with connected(world, ann) as client:
        await client.follow(CHANGES, where={"path": ["content"], "operator": "Equal", "valueText": "milk"})
        await ann.remember("Water")
        for content in ("Tea with milk", "Tea with lemon"):
            await ann.data(UPDATE, id=id, input={"content": content})
            assert await client.change() == ("updated", id, content)
        await ann.data(UPDATE, id=id, input={"content": "Plain tea"})
        milk = await ann.remember("Milk")
        assert await client.change() == ("created", milk, "Milk")


async def test_a_filter_on_a_key_tells_of_changes_to_many_and_of_a_purge(world, ann):
    where = {"path": ["structured_content", "project"], "operator": "Equal", "valueText": "trip"}
    async with connected(world, ann) as client:
        await client.follow(CHANGES, where=where)
        ids = [await ann.remember(name, structured_content={"project": name}) for name in ("work", "trip")]
        assert await client.change() == ("created", ids[1], "trip")
        await ann.data("mutation($ids: [ID!]) { updateMemories(ids: $ids, trust: 0) }", ids=ids)
        assert await client.change() == ("updated", ids[1], "trip")
        asked = await ann.one("mutation($ids: [ID!]) { purgeMemories(ids: $ids) { token } }", ids=ids)
        await ann.data(CONFIRM, **asked)
        assert await client.change() == ("deleted", ids[1], None)


async def test_a_grantee_hears_nothing_of_hidden_rows_nor_why_one_went(world, ann, bob):
    await ann.share("bob", 0.5)
    one, other = [await ann.remember(content, trust=0.9) for content in ("One", "Other")]
    async with connected(world, bob) as client:
        await client.follow(CHANGES, tenant="ann")
        secret = await ann.remember("Secret", trust=0.1)
        await ann.data(UPDATE, id=secret, input={"content": "No longer secret"})
        for mutation in ("deleteMemory", "restoreMemory"):
            await confirmed(ann, mutation, secret)
            await asyncio.sleep(0.05)

        await confirmed(ann, "deleteMemory", one)
        assert await client.change() == ("deleted", one, None)
        await ann.data(UPDATE, id=other, input={"content": "Now secret", "trust": 0.1})
        assert await client.change() == ("deleted", other, None)
        await ann.data(UPDATE, id=secret, input={"trust": 0.9})
        redacted = {"content": "No longer secret", "access_count": None}
        assert await client.event() == {"kind": "created", "id": secret, "memory": redacted}
        await ann.share("bob", 0.9)
        assert await client.change() == ("restored", other, "Now secret")

        await ann.data(REVOKE)
        assert await client.error() == "FORBIDDEN"


async def test_news_that_waits_to_be_sent_passes_the_policy_again(ann, bob):
    await ann.share("bob", 0.5)
    watch = await MemoryWatch.start(bob.context(), "ann", None)
    id = await ann.remember("Shared by mistake", trust=1)
    assert await watch.news(bob.context()) == [id]
    await ann.data(UPDATE, id=id, input={"trust": 0})
    assert await watch.event(bob.context(), id) is None


async def test_an_expiry_is_told_on_time_with_no_write_to_set_it_off(world, ann, bob):
    await ann.share("bob", 0.5)
    id = await ann.remember("Brief", trust=1, expires_at=format_time(world.clock() + timedelta(seconds=60)))
    watch = await MemoryWatch.start(bob.context(), "ann", None)
    assert await told(watch, bob) == []
    world.clock.advance(seconds=61)
    assert await told(watch, bob) == [("deleted", id)]


async def test_a_long_list_misses_no_write_that_is_late_or_backdated(world, ann, bob, monkeypatch):
    monkeypatch.setattr(memory_watch, "FEW_ROWS", 4)
    old = {"trust": 1, "created_at": "2020-01-01T00:00:00Z"}
    rows = [old | {"id": str(uuid.uuid4()), "content": f"Note {number}"} for number in range(41)]
    ids = [row["id"] for row in rows]
    await ann.load(*rows[:40])
    await ann.share("bob", 0.5)
    watch, slow = await MemoryWatch.start(bob.context(), "ann", None), ann.context()
    world.clock.advance(seconds=30)
    assert await told(watch, bob) == []

    [late] = await create_memories(slow, [MemoryInput(content="Late", trust=1)])
    await ann.load(rows[40])
    assert await told(watch, bob) == sorted([("created", late["id"]), ("created", ids[40])])
    await confirmed(ann, "deleteMemory", ids[0])
    await ann.data(UPDATE, id=ids[1], input={"title": "Edited"})
    new = await ann.remember("New", trust=1)
    assert await told(watch, bob) == [("created", new), ("deleted", ids[0]), ("updated", ids[1])]
    await ann.load(rows[2] | {"content": "Backdated", "version": 2, "updated_at": "2021-01-01T00:00:00Z"})
    world.clock.advance(minutes=2)
    assert await told(watch, bob) == [("updated", ids[2])]


async def test_a_change_while_a_subscription_starts_is_told(ann):
    old, began = await ann.remember("Old"), ann.context()
    await ann.data(UPDATE, id=old, input={"title": "Edited"})
    new = await ann.remember("New")
    assert await told(await MemoryWatch.start(began, None, None), ann) == [("created", new), ("updated", old)]


async def test_an_idle_subscription_reads_no_rows(world, ann, monkeypatch):
    await ann.remember("Tea")
    watch = await MemoryWatch.start(ann.context(), None, None)
    await told(watch, ann)
    for read in ("select", "scan", "aggregate"):
        monkeypatch.setattr(world.services.index, read, None)
    assert await told(watch, ann) == []


async def test_notifications_come_once_each_even_out_of_order(world, ann, bob):
    await world.services.records.commit([notification_write("ann", "test", "From before", ann.context().timestamp)])
    async with connected(world, ann) as client:
        await client.follow("subscription { notificationAdded { message } }")
        late, other, *prompt = [
            notification_write(user, "test", message, ann.context().timestamp)
            for user, message in [("ann", "Late"), ("bob", "Bob's"), ("ann", "First"), ("ann", "Last")]
        ]
        for write in (prompt[0], late, prompt[1]):
            await world.services.records.commit([other, write])
            assert await client.event() == {"message": write.data["message"]}


async def test_queries_and_mutations_run_over_the_socket(world, ann):
    async with connected(world, ann) as client:
        stopped = await client.follow(CHANGES)
        await client.send("complete", id=stopped)
        id = await client.start('mutation { createMemory(input: {content: "Tea"}) { content } }')
        answer = {"data": {"createMemory": {"content": "Tea"}}}
        assert await client.receive() == {"type": "next", "id": id, "payload": answer}
        assert await client.receive() == {"type": "complete", "id": id}
        await asyncio.sleep(0.1)
        await client.start("{ memories { totalCount } }")
        assert await client.event() == {"totalCount": 1}
    async with connected(world, world.user("ann", read_only=True)) as client:
        await client.start(UPDATE, id=str(uuid.uuid4()), input={"title": "No"})
        assert await client.error() == "FORBIDDEN"


async def test_an_operation_has_a_log_line_without_its_text(world, ann):
    with capture_logs([merge_contextvars]) as logs:
        async with connected(world, ann) as client:
            await client.start('mutation { createMemory(input: {content: "Hidden"}) { content } }')
            assert [(await client.receive())["type"] for _ in range(2)] == ["next", "complete"]
    [line] = [each for each in logs if each.get("method") == "WS"]
    assert (line["route"], len(line["request_id"]), "Hidden" in str(logs)) == ("/graphql", 16, False)


async def test_a_bad_operation_gets_a_coded_error_and_the_socket_stays(world, ann):
    world.limit(max_filter_nodes=1)
    async with connected(world, ann) as client:
        for query, variables, code in [
            ("subscription {", {}, "GRAPHQL_PARSE_FAILED"),
            ("subscription { memoryChanged { id } notificationAdded { id } }", {}, "GRAPHQL_VALIDATION_FAILED"),
            ("subscription { __typename }", {}, "GRAPHQL_VALIDATION_FAILED"),
            ("subscription { memoryChanged @skip(if: true) { id } }", {}, "GRAPHQL_VALIDATION_FAILED"),
            (None, {}, "BAD_USER_INPUT"),
            (CHANGES, {"where": 5}, "BAD_USER_INPUT"),
            (CHANGES, {"where": {}}, "BAD_USER_INPUT"),
            (CHANGES, {"where": {"operator": "Not", "operands": [{}]}}, "LIMIT_EXCEEDED"),
            (CHANGES, {"tenant": "bob"}, "FORBIDDEN"),
        ]:
            await client.start(query, **variables)
            assert await client.error() == code, (query, variables)


async def test_the_limits_and_the_rate_limit_hold(world, ann):
    world.limit(max_operations=2, max_subscriptions=3, max_body_bytes=1000)
    key = await ann.key()
    async with world.serving() as url, opened(url, key) as one, opened(url, key) as other:
        first, *_ = [await client.follow(CHANGES) for client in (one, one, other)]
        for client in (one, other):
            await client.start(CHANGES)
            assert await client.error() == "LIMIT_EXCEEDED"
        await one.send("complete", id=first)
        await asyncio.sleep(0.2)
        await other.follow(CHANGES)
        await other.start(" " * 1000)
        assert await other.close_code() == 1009
    async with connected(world, ann, rate_limit=0.01) as client:
        await client.start("{ __typename }")
        assert await client.error() == "RATE_LIMITED"


async def test_the_socket_closes_with_its_key(world, ann):
    key = await ann.key()
    async with world.serving() as url, opened(url, additional_headers={"Authorization": f"Bearer {key}"}) as client:
        await client.send("connection_init")
        assert await client.receive() == {"type": "connection_ack"}
        await client.follow(CHANGES)
        await revoke_key(world.services, key)
        assert await client.close_code() == 4403


async def test_no_event_follows_a_revoked_key_before_the_socket_closes(world, ann, monkeypatch):
    monkeypatch.setattr(graphql_socket, "RECHECK_SECONDS", 60)
    key = await ann.key()
    async with world.serving() as url, opened(url, key) as client:
        await client.follow(CHANGES)
        await revoke_key(world.services, key)
        await ann.remember("Secret")
        assert await client.error() == "UNAUTHENTICATED"


async def test_a_breach_of_the_protocol_closes_with_its_code(world, ann, monkeypatch):
    key, subscribe = await ann.key(), {"type": "subscribe", "id": "1", "payload": {"query": CHANGES}}
    async with world.serving() as url:
        for signed_in, messages, code in [
            (None, [subscribe], 4401),
            (None, [{"type": "connection_init"}], 4403),
            (None, [{"type": "connection_init", "payload": {"headers": {"authorization": "Bearer rem_no"}}}], 4403),
            (key, [{"type": "connection_init"}], 4429),
            (key, [subscribe, subscribe], 4409),
            (key, [subscribe | {"id": 1}], 4400),
            (key, [[]], 4400),
        ]:
            async with opened(url, signed_in) as client:
                for message in messages:
                    await client.socket.send(orjson.dumps(message).decode())
                assert await client.close_code() == code, messages
        async with opened(url, protocol="graphql-ws") as client:
            assert await client.close_code() == 4406
        monkeypatch.setattr(graphql_socket, "INIT_SECONDS", 0)
        async with opened(url) as client:
            assert await client.close_code() == 4408


async def test_a_write_of_another_process_is_told(cli):
    key = cli.run("key", "create", "me").strip()
    with Server(cli) as server:
        async with opened(server.url, key) as client:
            await client.follow(CHANGES)
            made = cli.run("query", 'mutation { createMemory(input: {content: "Tea"}) { id } }')
            assert await client.change() == ("created", orjson.loads(made)["data"]["createMemory"]["id"], "Tea")
    assert "Traceback" not in server.output()


@pytest.mark.parametrize("where", [None, Condition("content", Operator.EQUAL, "tea")], ids=["all", "filtered"])
async def test_a_copy_kept_by_events_equals_the_list(ann, bob, monkeypatch, where):
    monkeypatch.setattr(memory_watch, "FEW_ROWS", 3)
    pick, deleted = random.Random(7), set()

    def fields():
        return {"content": f"{pick.choice(['tea', 'tea', 'milk'])} {pick.random()}", "trust": pick.choice([0.1, 1, 1])}

    def wanted(content):
        return where is None or content.startswith("tea")

    await ann.share("bob", 0.5)
    ids = [await ann.remember(**fields()) for _ in range(15)]
    listing = '{ memories(tenant: "ann", first: 1000) { nodes { id content } } }'

    async def listed(user):
        return {row["id"]: row["content"] for row in (await user.one(listing))["nodes"] if wanted(row["content"])}

    copies = [(user, await MemoryWatch.start(user.context(), "ann", where), await listed(user)) for user in (ann, bob)]
    for _ in range(20):
        for id in pick.choices(ids, k=3):
            if id in deleted or pick.random() < 0.3:
                await confirmed(ann, "restoreMemory" if id in deleted else "deleteMemory", id)
                deleted ^= {id}
            else:
                await ann.data(UPDATE, id=id, input=fields())
        ids.append(await ann.remember(**fields()))
        for user, watch, copy in copies:
            for event in filter(
                None, [await watch.event(user.context(), id) for id in await watch.news(user.context())]
            ):
                copy.pop(event["id"], None)
                if event["kind"] != "deleted" and wanted(event["memory"]["content"]):
                    copy[event["id"]] = event["memory"]["content"]
            assert copy == await listed(user)
