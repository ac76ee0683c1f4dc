"""What differs between a server and this process: keys, retries, imports, forks and the program's end."""

import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from remember import BadInput, Forbidden, RateLimited, Remember, Unauthenticated, Unavailable

THROTTLED = b'{"errors": [{"message": "Slower.", "extensions": {"code": "RATE_LIMITED", "retry_after": %d}}]}'


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("remember.client.transport.PAUSES", (0, 0, 0))


@contextmanager
def behind_a_proxy(server, *faults):
    """A client whose next requests meet these faults: "lost" for an answer that never comes, or a status and body."""
    faults = list(faults)

    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            body, fault = self.rfile.read(int(self.headers["content-length"])), faults.pop(0) if faults else None
            if fault in (None, "lost"):
                headers = [(name.encode(), value.encode("latin-1")) for name, value in self.headers.items()]
                reply = httpx.post(server.url + self.path, content=body, headers=headers, verify=False)
            if fault != "lost":
                status, content = fault or (reply.status_code, reply.content)
                self.send_response(status)
                self.end_headers()
                self.wfile.write(content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            with Remember(f"http://127.0.0.1:{proxy.server_port}", server.key) as client:
                yield client
        finally:
            proxy.shutdown()


def test_a_create_whose_answer_is_lost_is_stored_once(server, name):
    with behind_a_proxy(server, "lost", (502, b"<html>"), "lost") as memory:
        made = memory.user(name).add("tea")
        assert memory.user(name).memories() == [made]
    with behind_a_proxy(server, "lost") as memory:
        [said] = memory.user(name).add_messages("chat", [{"role": "user", "content": "Hi"}])
        assert memory.user(name).memories() == [said, made]


def test_another_change_is_sent_again_only_if_it_has_not_run(server, remote, name):
    id = remote.user(name).add("tea").id
    with behind_a_proxy(server, "lost", "lost", (429, THROTTLED % 0), None, (429, THROTTLED % 60)) as memory:
        with pytest.raises(Unavailable):
            memory.user(name).graphql(f'mutation {{ updateMemory(id: "{id}", input: {{content: "pop"}}) {{ id }} }}')
        with pytest.raises(Unavailable):
            memory.user(name).update(id, content="coffee")
        assert memory.user(name).update(id, content="milk").version == 4
        with pytest.raises(RateLimited) as raised:
            memory.user(name).get(id)
    assert raised.value.details == {"retry_after": 60}


def test_what_is_not_remember_or_is_away_is_named(server):
    with behind_a_proxy(server, (404, b'{"detail": "Not Found"}')) as memory, pytest.raises(BadInput, match="404"):
        memory.search("tea")
    with pytest.raises(Unavailable, match="cannot be reached"):
        memory.search("tea")


def test_addresses_and_keys(server):
    assert Remember(f"{server.url}/graphql/", f"{server.key}\n").graphql("{ me { service } }")["me"]["service"]
    for error, url, key in [
        (BadInput, "127.0.0.1", server.key),
        (BadInput, "", server.key),
        (BadInput, None, server.key),
        (Unauthenticated, server.url, None),
        (Unauthenticated, server.url, "rem_unknown"),
    ]:
        with pytest.raises(error):
            Remember(url, key).search("tea")


def test_a_users_own_key_is_theirs_alone(server, remote, name):
    made = remote.user(name).add("tea")
    own = Remember(server.url, remote.user(name).create_key(read_only=True))
    assert own.get(made.id) == made
    assert Remember(server.url, remote.user(name).create_key(allowed_tags=["work"])).memories() == []
    for refused in (lambda: own.user("bob").memories(), own.users, lambda: own.add("coffee")):
        with pytest.raises(Forbidden):
            refused()


def run(program, *arguments, **options):
    done = subprocess.run([sys.executable, "-Pc", program, *arguments], capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


REMOTE = """
import os, sys, warnings
from remember import Remember
warnings.simplefilter("ignore")
ann = Remember(*sys.argv[1:]).user("forking")
ann.add("from the parent")
if child := os.fork():
    os.waitpid(child, 0)
    print(len(ann.memories()), *sys.modules)
else:
    ann.add("from the child")
"""


def test_the_remote_client_loads_no_server_and_survives_a_fork(server):
    count, *modules = run(REMOTE, server.url, server.key, timeout=60)
    assert count == "2"
    assert not {"numpy", "pydantic", "graphql", "starlette", "sqlite3", "remember.server"} & set(modules)


LOCAL = """
from remember import Remember
memory = Remember()
memory.add("tea")
print(len(memory.search("tea")))
"""


def test_a_program_that_just_ends_leaves_all_in_the_commands_store(cli):
    assert run(LOCAL, env=cli.env, timeout=60) == ["1"]
    assert '"access_count": 1' in cli.invoke("query", "{ Get { Memory { access_count } } }").stdout
