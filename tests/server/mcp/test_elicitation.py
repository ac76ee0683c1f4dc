"""Who says yes: the person if the client can ask them, and otherwise whoever holds the token and may."""

import asyncio
from datetime import timedelta

import pytest
from mcp_types import ElicitResult, ErrorData

from remember.resolvers.access.keys import actor_of_key, revoke_key
from support.mcp import ANSWERS, Person, connect, connect_http

both_protocols = pytest.mark.parametrize("mode", ["auto", "legacy"])


@pytest.fixture
async def secret(ann):
    await ann.share("bob", 0.5)
    return await ann.remember("A secret", trust=0.3)


async def waiting(user):
    return await user.one("{ pendingConfirmations { token } }")


async def test_without_elicitation_the_token_comes_back(world, ann, bob):
    id, other = await ann.remember("Tea"), await ann.remember("Toast")
    link = await ann.relate(id, other)
    async with connect(world, ann) as agent, connect(world, bob) as stranger:
        asked = await agent.use("delete_memory", memory_id=id, reason="Old")
        assert await ann.contents() == ["Tea", "Toast"]
        assert not (await stranger.use("confirm", token=asked["token"]))["success"]
        done, again = [await agent.use("confirm", token=asked["token"]) for _ in range(2)]
        assert await ann.contents() == ["Toast"]
        [hit] = (await agent.use("search_memory", query="tea", deleted_filter="only"))["memories"]
        [orphan] = (await agent.use("search_relationship", query="together", deleted_filter="only"))["relationships"]
        denied = await agent.use("deny", token=(await agent.use("restore_memory", memory_id=id))["token"])
        assert await ann.contents() == ["Toast"]
        await agent.use("confirm", token=(await agent.use("restore_memory", memory_id=id))["token"])
    assert asked.keys() >= {"success", "token", "expires_at", "preview", "message"}
    expected = {"memory_id": id, "content": "Tea", "content_type": "note", "relationships_count": 1}
    assert asked["preview"].items() >= (expected | {"will_orphan": [link]}).items()
    assert (asked["success"], done["success"], done["memory_id"], denied["success"]) == (True, True, id, True)
    assert (again["success"], again["error"]) == (False, "NOT_FOUND")
    assert (hit["deletion_reason"], orphan["orphaned"]) == ("Old", True)
    assert await ann.contents() == ["Tea", "Toast"]


@both_protocols
@pytest.mark.parametrize("answer", ANSWERS)
async def test_the_person_decides_a_deletion(world, ann, mode, answer):
    id, person = await ann.remember("Tea"), Person(answer)
    async with connect(world, ann, person, mode) as agent:
        result = await agent.use("delete_memory", memory_id=id)
    assert len(person.asked) == 1
    assert "Tea" in person.asked[0]
    assert result["success"] is (answer == "yes")
    assert await ann.contents() == ([] if answer == "yes" else ["Tea"])
    assert "token" not in result
    assert await waiting(ann) == []


@both_protocols
@pytest.mark.parametrize("answer", ANSWERS)
async def test_the_person_decides_a_widening(world, ann, bob, secret, mode, answer):
    person = Person(answer)
    async with connect(world, ann, person, mode) as agent:
        result = await agent.use("update_memory", memory_id=secret, trust=0.9)
    assert "'bob' would get 1 more memory" in person.asked[0]
    assert result["success"] is (answer == "yes")
    assert await bob.contents("ann") == (["A secret"] if answer == "yes" else [])
    assert len(await waiting(ann)) == (answer == "dismiss")


@both_protocols
@pytest.mark.parametrize("answer", ["yes", "no", None])
async def test_a_create_above_the_default_is_stored_once_and_raised_on_a_yes(world, ann, bob, mode, answer):
    await ann.share("bob", 0.25)
    async with connect(world, ann, answer and Person(answer), mode) as agent:
        result = await agent.use("create_memory", content="News", trust=1)
    [held] = result["held"]
    assert await ann.contents() == ["News"]
    assert await bob.contents("ann") == (["News"] if answer == "yes" else [])
    assert held["success"] is (answer == "yes")
    assert ("token" in held) is ("warnings" in result) is (answer is None)


async def test_nothing_in_the_arguments_is_the_persons_yes(world, ann, bob, secret):
    async with connect(world, ann) as agent:
        held = await agent.use("update_memory", memory_id=secret, trust=0.9)
        assert (held["success"], held["needs_person"]) == (False, True)
        assert (await agent.error("confirm", token=held["token"]))["error"] == "FORBIDDEN"
        for yes in ({"confirm": True}, {"inputResponses": {"confirm_0": {"action": "accept"}}}, {"_meta": {}}):
            assert (await agent.error("confirm", token=held["token"], **yes))["error"] == "BAD_USER_INPUT"
        mutation = f'mutation {{ confirm(token: "{held["token"]}") {{ success }} }}'
        assert (await agent.error("query_memory", graphql=mutation))["error"] == "FORBIDDEN"
    assert await bob.contents("ann") == []


async def test_confirm_asks_the_person_where_it_can(world, ann):
    id, person = await ann.remember("Tea"), Person("no")
    token = (await ann.one("mutation($id: ID!) { deleteMemory(id: $id) { token } }", id=id))["token"]
    async with connect(world, ann, person) as agent:
        assert not (await agent.use("confirm", token=token))["success"]
    assert (len(person.asked), await ann.contents()) == (1, ["Tea"])


async def test_an_answer_counts_once_and_only_for_its_own_question(world, ann, bob):
    id, yes = await ann.remember("Tea"), {"confirm_0": ANSWERS["yes"]}

    async def send(agent, tool="remember_delete_memory", **reply):
        return await agent.client.session.call_tool(tool, {"memory_id": id}, allow_input_required=True, **reply)

    async with connect(world, ann, Person("no")) as agent, connect(world, bob, Person("no")) as stranger:
        state = (await send(agent, input_responses=yes)).request_state
        assert (await send(agent, input_responses=yes, request_state="0" * 32)).is_error
        assert (await send(agent, "remember_restore_memory", input_responses=yes, request_state=state)).is_error
        assert (await send(stranger, input_responses=yes, request_state=state)).is_error
        state = (await send(agent, request_state=state)).request_state
        assert await ann.contents() == ["Tea"]
        assert (await send(agent, input_responses=yes, request_state=state)).structured_content["success"]
        assert (await send(agent, input_responses=yes, request_state=state)).is_error


@both_protocols
async def test_a_yes_that_comes_too_late_deletes_nothing(world, ann, mode):
    async def slow(context, params):
        world.clock.advance(minutes=6)
        return ANSWERS["yes"]

    id = await ann.remember("Tea")
    async with connect(world, ann, slow, mode) as agent:
        assert "expired" in (await agent.use("delete_memory", memory_id=id))["message"]
    assert await ann.contents() == ["Tea"]


@pytest.mark.parametrize("reply", [ErrorData(code=-1, message="No display"), ElicitResult(action="accept")])
async def test_a_failed_or_empty_form_is_no_yes(world, ann, reply):
    async def client(context, params):
        return reply

    id = await ann.remember("Tea")
    async with connect(world, ann, client, "legacy") as agent:
        assert not (await agent.use("delete_memory", memory_id=id))["success"]
    assert await ann.contents() == ["Tea"]


async def test_a_form_that_is_never_answered_is_no_yes(world, ann, monkeypatch):
    monkeypatch.setattr("remember.server.mcp.server.PATIENCE", timedelta(seconds=0.1))
    id = await ann.remember("Tea")
    async with connect(world, ann, lambda *_: asyncio.Event().wait(), "legacy") as agent:
        assert not (await agent.use("delete_memory", memory_id=id))["success"]
    assert (await ann.contents(), await waiting(ann)) == (["Tea"], [])


async def test_only_so_many_questions_are_open_at_once(world, ann, monkeypatch):
    monkeypatch.setattr("remember.server.mcp.sessions.MAX_OPEN_QUESTIONS", 1)
    tea, toast, asked, free = await ann.remember("Tea"), await ann.remember("Toast"), asyncio.Event(), asyncio.Event()

    async def busy(context, params):
        asked.set()
        await free.wait()
        return ANSWERS["yes"]

    async with world.serving() as url, connect_http(url, await ann.key(), busy, "legacy") as agent:
        first = asyncio.create_task(agent.use("delete_memory", memory_id=tea))
        await asked.wait()
        second = await agent.use("delete_memory", memory_id=toast)
        assert (second["success"], "token" in second) == (False, False)
        assert "was not asked" in second["warnings"][0]
        free.set()
        assert (await first)["success"]
        assert (await agent.use("delete_memory", memory_id=toast))["success"]


async def test_a_yes_that_comes_after_the_key_was_revoked_does_nothing(world, ann):
    id, key = await ann.remember("Tea"), await ann.key()
    ann.actor = await actor_of_key(world.services, key)

    async def slow_person(*_):
        await revoke_key(world.services, key)
        world.clock.advance(seconds=5)
        return ANSWERS["yes"]

    async with connect(world, ann, slow_person, "legacy") as agent:
        assert (await agent.error("delete_memory", memory_id=id))["error"] == "UNAUTHENTICATED"
    assert await world.user("ann").contents() == ["Tea"]
