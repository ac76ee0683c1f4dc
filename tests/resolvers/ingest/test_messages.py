"""`addMessages`."""

import asyncio
from dataclasses import replace

from remember.resolvers.core.instances import Instances
from support import life
from support.mcp import connect
from support.world import User

ADD = """mutation($id: String!, $messages: [MessageInput!]!, $key: String) {
  addMessages(conversation_id: $id, messages: $messages, idempotency_key: $key, tags: ["chat"]) {
    id content role speaker turn_number conversation_id valid_from created_at type tags
  }
}"""


async def say(user, *texts, id="chat-1", key=None):
    return await user.one(ADD, id=id, messages=[{"role": "user", "content": text} for text in texts], key=key)


def turns(rows):
    return [row["turn_number"] for row in rows]


async def test_each_message_is_a_memory_with_its_speaker_and_time(ann):
    messages = [
        {"role": "user", "name": "Ann", "content": "I fly to Rome tomorrow", "at": "2025-03-01T10:00:00+01:00"},
        {"role": "assistant", "content": "Have a good trip"},
    ]
    first, second = await ann.one(ADD, id="chat-1", messages=messages)
    assert (first["role"], first["speaker"], first["valid_from"]) == ("user", "Ann", "2025-03-01T09:00:00Z")
    assert (second["role"], second["speaker"], second["valid_from"]) == ("assistant", None, second["created_at"])
    assert (second["conversation_id"], second["type"], second["tags"]) == ("chat-1", "conversation", ["chat"])


async def test_turns_go_on_after_any_that_the_conversation_has(ann, bob):
    assert turns(await say(ann, "a", "b")) == [1, 2]
    await life.delete(ann, await ann.remember("c", context={"conversation_id": "chat-1", "turn_number": 7}))
    assert turns(await say(ann, "d")) == [8]
    assert turns([*await say(ann, "e", id="chat-2"), *await say(bob, "f")]) == [1, 1]


async def test_writers_in_several_processes_never_share_a_number(world, ann):
    writers = [User(replace(world.services, state=Instances()), ann.actor) for _ in range(6)]
    added = await asyncio.gather(*(say(writer, "question", "answer") for writer in writers))
    assert sorted(map(turns, added)) == [[number, number + 1] for number in range(1, 13, 2)]


async def test_a_retry_with_a_key_stores_nothing_twice(ann):
    first = await say(ann, "a", "b", key="call-1")
    assert await say(ann, "a", "b", key="call-1") == first
    assert turns(await say(ann, "c", key="call-2")) == [3]


async def test_a_bad_message_is_named_and_none_is_stored(ann):
    messages = [{"role": "user", "content": "Hi"}, {"role": "user", "content": " "}]
    assert "messages.1.content: must not be blank" in (await ann.error(ADD, id="c", messages=messages))["message"]
    assert "is empty" in (await ann.error(ADD, id="c", messages=[]))["message"]
    assert await ann.contents() == []


async def test_an_assistant_adds_them_too(world, ann):
    async with connect(world, ann) as agent:
        added = await agent.use("add_messages", conversation_id="c", messages=[{"role": "user", "content": "Hi"}] * 2)
    assert (len(added["memory_ids"]), added["last_turn"]) == (2, 2)
