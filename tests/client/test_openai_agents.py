"""The session for the OpenAI Agents SDK, held equal to the SDK's own."""

import asyncio
from random import Random

from agents import Agent, RunConfig, Runner, SQLiteSession, function_tool
from agents.memory import Session, SessionSettings
from agents.testing import ScriptedModel, assistant_message, function_call

from remember.client.openai_agents import RememberSession

ITEMS = [
    {"role": "user", "content": " Hi\n"},
    {"role": "user", "content": ""},
    {"role": "user", "content": [{"type": "input_image", "image_url": "data:,", "detail": "low"}]},
    {"role": "assistant", "type": "message", "id": None, "content": [{"type": "output_text", "text": "Hello"}]},
    {"type": "function_call", "name": "weather", "call_id": "1", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "1", "output": "Rain"},
    {"type": "reasoning", "id": "2", "summary": []},
]


async def test_it_answers_as_the_sdks_own_session_does(local, name):
    ann = local.user(name)
    random, ours, theirs = Random(0), RememberSession("chat", ann), SQLiteSession("chat")
    ann.add_messages("another chat", ITEMS[:1])
    ann.add("Not a turn", context={"conversation_id": "chat"})
    for _ in range(25):
        adding = ("add_items", random.choices(ITEMS, k=random.randint(0, 4)))
        change = random.choices([adding, ("pop_item",), ("clear_session",)], [6, 3, 1])[0]
        for method, *arguments in (change, ("get_items", random.choice([None, None, 0, 2]))):
            assert await getattr(ours, method)(*arguments) == await getattr(theirs, method)(*arguments)
    theirs.close()


async def test_callers_who_pop_at_once_get_an_item_each(remote, name):
    session = RememberSession("chat", remote.user(name), SessionSettings(limit=1))
    await session.add_items(said := [{"role": "user", "content": text} for text in "abc"])
    assert await session.get_items() == said[-1:]
    popped = await asyncio.gather(*(session.pop_item() for _ in range(4)))
    assert sorted(each["content"] if each else "" for each in popped) == ["", *"abc"]


async def test_a_run_goes_on_from_the_last(remote, name):
    @function_tool
    def weather() -> str:
        return "Rain in Oslo"

    steps = [
        [function_call("weather", {}, call_id="1")],
        [assistant_message("Take a coat")],
        [assistant_message("Yes")],
    ]
    agent = Agent(name="Guide", model=(model := ScriptedModel(steps)), tools=[weather])
    options = {"session": RememberSession("trip", remote.user(name)), "run_config": RunConfig(tracing_disabled=True)}
    assert isinstance(options["session"], Session)
    first = await Runner.run(agent, "What should I wear?", **options)
    await Runner.run(agent, "Sure?", **options)
    assert model.calls[-1].input == [*first.to_input_list(), {"role": "user", "content": "Sure?"}]
    assert remote.user(name).search("coat")[0].memory.content == "Take a coat"
