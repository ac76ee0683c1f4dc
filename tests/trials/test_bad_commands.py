"""Whatever a command's arguments, input or settings hold, it ends without a stack trace."""

import asyncio
import json
import socket
from collections import Counter
from functools import partial
from itertools import cycle

import click
import pytest

from remember.model.key_limits import LimitTerms
from remember.server.cli import main
from remember.server.config import PREFIX, Settings, load_settings
from support.odd import survives
from support.trials import report

GOOD = {
    "graphql": "query($limit: Int) { Get { Memory(limit: $limit) { id } } }",
    "variables": '{"limit": 1}',
    "key": "my.drink",
    "value": '"tea"',
    "schema": "schema.json",
    "prefix": "my.",
    "file": "a.csv",
    "places": "a.md",
    "output": "out.jsonl",
    "format": "csv",
    "encoding": "utf-8",
    "timezone": "Asia/Tokyo",
    "content_column": "text",
    "date_column": "day",
    "trust": "0.5",
    "min_trust": "0.5",
    "excluded_tags": "health",
    "allowed_classes": "Memory",
    "limit": "3",
    "tools": "core",
    "workers": "2",
    "port": "8000",
    "host": "127.0.0.1",
    "url": "http://127.0.0.1:8000",
}
FILES = {"a.md": "Tea", "a.csv": "text,day\nTea,2025-03-01", "schema.json": '{"type": "string"}'}
# These need other stores or a model, and tests/server/commands and tests/resolvers run them.
REFUSED_HERE = {("migrate",), ("reindex",)}


def commands_below(command, words=()):
    if not isinstance(command, click.Group):
        return {words: command}
    found = (commands_below(inner, (*words, name)) for name, inner in command.commands.items())
    return {words: each for some in found for words, each in some.items()}


COMMANDS = commands_below(main)


@pytest.fixture
def cli(cli, monkeypatch):
    """Files stay in its folder, and `serve` looks up no name and opens no port."""
    monkeypatch.chdir(cli.folder)
    monkeypatch.setattr("socket.getaddrinfo", partial(socket.getaddrinfo, flags=socket.AI_NUMERICHOST))
    monkeypatch.setattr("socket.create_server", lambda *_, **__: socket.socket())
    monkeypatch.setattr("remember.server.commands.serve._run", lambda *_: None)
    cli.env["PROMETHEUS_MULTIPROC_DIR"] = str(cli.folder)
    for name, text in FILES.items():
        (cli.folder / name).write_text(text)
    return cli


def set_scene(cli, words, name):
    """Stores what the command needs, and gives the arguments that differ from `GOOD`. `name` is a new one."""

    def printed(*arguments):
        return cli.invoke(*arguments).stdout.strip()

    def mutated(field, selection):
        [result] = json.loads(printed("query", f"mutation {{ {field} {{ {selection} }} }}"))["data"].values()
        return result[selection]

    match words:
        case ("approve",):
            id = mutated('createMemory(input: {content: "Tea"})', "id")
            return {"token": mutated(f'deleteMemory(id: "{id}")', "token")}
        case ("backup",):
            return {"file": name}
        case ("restore",):
            printed("backup", name)
            return {"file": name}
        case ("document", "delete" | "restore"):
            (cli.folder / f"{name}.md").write_text(name)
            id = printed("document", "add", f"{name}.md")
            if "restore" in words:
                printed("document", "delete", id, "--yes")
            return {"id": id}
        case ("key", "revoke"):
            return {"key": printed("key", "create")}
        case ("settings", "get" | "remove"):
            printed("settings", "set", GOOD["key"], "tea", "--user", "me")
        case ("user", "erase"):
            printed("key", "create", name)
            return {"user": name}
    return {}


def as_argument(text):
    """It cannot hold NUL, and a byte that is not text comes as a surrogate. A path stays in the folder."""
    text = text.replace("\0", "").replace("/", "").replace("..", "")
    return text.encode(errors="surrogatepass").decode(errors="surrogateescape")


def command_line(words, values, flags=()):
    options = [f"{each.opts[0]}={value}" for each, value in values.items() if isinstance(each, click.Option)]
    arguments = [value for each, value in values.items() if isinstance(each, click.Argument)]
    return [*words, *flags, *options, "--", *arguments]


async def test_odd_arguments_of_every_command(cli):
    commands, tally = cycle(COMMANDS.items()), Counter()

    def try_a_command(odd, note):
        words, command = next(commands)
        flags = [each for each in command.params if getattr(each, "is_flag", False)]
        takes = [each for each in command.params if each not in flags and each.name != "from_weaviate"]
        if words == ("connect",):  # It refuses limits beside --url, and `mcp` has the same ones.
            takes = [each for each in takes if each.name not in LimitTerms.model_fields]

        def good_values():
            good = GOOD | set_scene(cli, words, f"name{odd.getrandbits(64)}")
            return {each: good.get(each.name) or getattr(each.type, "choices", ["me"])[0] for each in takes}

        def exit_code(values, flags=(), input="y\n"):
            note((line := command_line(words, values, flags), input))
            return cli.invoke(*line, input=input).exit_code

        values = good_values()
        assert exit_code(values) == (words in REFUSED_HERE), "the good call fails"
        tally["good"] += 1
        for parameter in takes:
            text = odd.choice([str(odd.scalar()), str(odd.scalar()), odd.mutated(values[parameter]), "-"])
            some_flags = [each.opts[0] for each in flags if odd.random() < 0.3]
            input = odd.choice([b"y\n", odd.mutated(values[parameter]).encode(errors="surrogatepass")])
            failed = exit_code(good_values() | {parameter: as_argument(text)}, some_flags, input)
            tally["odd and refused" if failed else "odd and accepted"] += 1

    await survives(partial(asyncio.to_thread, try_a_command), len(COMMANDS))
    report("commands", commands=len(COMMANDS), **tally)
    assert tally["good"] >= len(COMMANDS)


async def test_odd_settings(monkeypatch):
    names = cycle(Settings.model_fields)

    async def attempt(odd, note):
        text = odd.choice(["", "http://", "~"]) + as_argument(str(odd.scalar()))
        note((name := PREFIX + next(names).upper(), text))
        with monkeypatch.context() as patch:
            patch.setenv(name, text)
            load_settings()

    await survives(attempt, len(Settings.model_fields))


def test_an_argument_that_is_not_text(cli):
    done = cli.invoke("approve", "caf\udce9")
    assert (done.exit_code, "bytes that are not text" in done.stderr) == (2, True)
