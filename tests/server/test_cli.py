import json
import re
import subprocess
import sys

import httpx
import pytest

from support.processes import Server

CONTENTS = "{ Get { Memory { content } } }"


def test_a_first_run_with_commands_beside_the_server(cli):
    with Server(cli) as server:
        [first_key] = re.findall(r"rem_[\w-]{43}", server.output())

        def ask(key):
            headers = {"Authorization": f"Bearer {key}"}
            return httpx.post(f"{server.url}/graphql", json={"query": CONTENTS}, headers=headers, trust_env=False)

        assert ask(first_key).json() == {"data": {"Get": {"Memory": []}}}
        cli.run("query", "-", input='mutation { createMemory(input: {content: "tea"}) { id } }')
        assert ask(first_key).json() == {"data": {"Get": {"Memory": [{"content": "tea"}]}}}

        [key] = cli.run("key", "create", "ann", "--read-only").splitlines()
        assert ask(key).json() == {"data": {"Get": {"Memory": []}}}
        [id] = re.findall(r"^(\w{12}) +ann +read-only", cli.run("key", "list"), re.M)
        cli.run("key", "revoke", id)
        assert ask(key).status_code == 401
        assert "Try another --port" in cli.attempt("serve", "--port", server.port).stderr
    assert not any(key.encode() in path.read_bytes() for path in cli.data_dir.iterdir() if path.is_file())


def test_a_query_with_errors_exits_1(cli):
    done = cli.invoke("query", "{ nope }")
    assert done.exit_code == 1
    assert json.loads(done.stdout)["errors"][0]["extensions"]["code"] == "GRAPHQL_VALIDATION_FAILED"


def test_a_table_keeps_joiners_and_drops_what_a_terminal_would_obey(cli):
    cli.invoke("key", "create", "--label", "a\u200db \x1b[2J\u202e 茶")
    assert "a\u200db \ufffd[2J\ufffd 茶" in cli.invoke("key", "list").stdout
    assert "a?b ?[2J? ?" in cli.invoke("key", "list", charset="cp1252").stdout


@pytest.mark.parametrize("command", [("query", "-"), ("settings", "set", "my.drink", "-")])
def test_input_that_is_not_utf_8_is_refused(cli, command):
    done = cli.invoke(*command, input='mutation { createMemory(input: {content: "café"}) { id } }'.encode("cp1252"))
    assert (done.exit_code, "not UTF-8" in done.stderr) == (1, True)


def test_an_answer_that_is_not_text_is_no_yes(cli):
    cli.invoke("key", "create", "ann")
    assert cli.invoke("user", "erase", "ann", input=b"\xe9\n").stderr.endswith("Aborted!\n")


def test_a_fault_of_the_system_is_no_stack_trace(cli, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("remember.server.commands.schema.click.echo", full)
    assert cli.invoke("schema").stderr == "Error: [Errno 28] No space left on device\n"


def test_an_empty_host_is_not_every_interface(cli, monkeypatch):
    monkeypatch.delattr("socket.create_server")
    assert "--host: it is empty" in cli.invoke("serve", "--host", "").stderr


def test_workers_that_cannot_start_are_a_failure(cli):
    code = "from remember.server.commands import serve; serve.APPLICATION = 'os:none'; serve._run('127.0.0.1', 0, 2)"
    assert subprocess.run([sys.executable, "-c", code], cwd=cli.folder, capture_output=True).returncode == 3


def test_help_imports_nothing_heavy(tmp_path):
    code = "import sys, remember.server.cli; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    assert {"numpy", "pydantic", "graphql", "asyncio"}.isdisjoint(modules.split())
