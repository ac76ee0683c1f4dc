"""The examples of examples/assistant/, and the Python of the manual."""

import io
import re
import runpy

import pytest

from support.world import ROOT

PYTHON = re.compile(r"^```python\n(.*?)^```", re.M | re.S)


def example(name):
    return runpy.run_path(str(ROOT / "examples/assistant" / name))


def test_the_assistant_remembers_each_user_apart(memory, name):
    assistant, bob = example("assistant.py")["Assistant"](memory), f"bob {name}"
    assert assistant.reply(name, "monday", "I have asthma") == "I will remember that."
    assert "asthma" not in assistant.reply(bob, "monday", "What do I have?")
    assert "I have asthma" in assistant.reply(name, "tuesday", "What do I have?")
    assert assistant.forget_chat(name, "monday") == assistant.forget_chat(name, "tuesday") == 2
    assert memory.user(name).memories(deleted_filter="include") == []
    assistant.close_account(bob)
    assert bob not in memory.users()


def test_the_assistant_at_a_terminal(server, name, monkeypatch, capsys):
    monkeypatch.setenv("ASSISTANT_URL", server.url)
    monkeypatch.setenv("ASSISTANT_KEY", server.key)
    monkeypatch.setattr("sys.stdin", io.StringIO("I like tea\n\nWhat do I like?\n/forget\n"))
    example("assistant.py")["main"](name)
    assert re.search(r"reminds me.*I like tea.*Forgot 4 messages", capsys.readouterr().out, re.S)


async def test_pydantic_ai_over_mcp(server, remote):
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
    from pydantic_ai.models.function import FunctionModel

    def scripted(messages, info):
        assert len(info.function_tools) == 2
        last = messages[-1].parts[-1]
        if isinstance(last, ToolReturnPart):
            return ModelResponse([TextPart(last.model_response_str())])
        if last.content.endswith("?"):
            return ModelResponse([ToolCallPart("remember_search_memory", {"query": last.content})])
        return ModelResponse([ToolCallPart("remember_create_memory", {"content": last.content})])

    agent_for = example("with_pydantic_ai.py")["agent_for"]
    cy, dee = (agent_for(user, FunctionModel(scripted), server.url, server.key) for user in ("cy", "dee"))
    await cy.run("I like window seats")
    assert "window" in (await cy.run("Which seats?")).output
    assert "window" not in (await dee.run("Which seats?")).output
    assert [each.content for each in remote.user("cy").memories()] == ["I like window seats"]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/backends.md", "docs/mem0.md"])
def test_the_manuals_python_runs(server, page, tmp_path, monkeypatch):
    """A page's examples run in order, as one program."""
    monkeypatch.setenv("REMEMBER_DATA_DIR", str(tmp_path))
    program = "\n".join(PYTHON.findall((ROOT / page).read_text()))
    assert "from remember import" in program
    exec(program.replace("http://127.0.0.1:8000", server.url), {"key": server.key})
