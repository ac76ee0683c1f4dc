"""SIGTERM lets requests in flight finish, and stores what was left for later."""

import signal
import socket
import time
from contextlib import closing
from http.client import HTTPConnection

import orjson
import pytest

from support.processes import Client, Server, eventually
from support.trials import CREATE, keys_for

SEARCH = '{ searchMemories(query: "tea") { hits { score } } }'
STORED = '{ Get { Memory(sort: {path: "access_count", order: desc}) { content access_count } } }'


def is_closed(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


@pytest.mark.parametrize("workers", [1, 2])
def test_a_graceful_stop(cli, workers):
    key = keys_for(cli, ["ann"])["ann"]
    body = orjson.dumps({"query": CREATE, "variables": {"input": {"content": "in flight"}}})
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json", "Content-Length": len(body)}
    with Server(cli, workers) as server, closing(HTTPConnection("127.0.0.1", server.port)) as slow:
        client = Client(server.port)
        client.one(key, CREATE, input={"content": "tea"})
        slow.request("POST", "/graphql", body[:10], headers | {"Expect": "100-continue"})
        assert slow.sock.recv(100).startswith(b"HTTP/1.1 100")
        assert client.one(key, SEARCH)["hits"]
        server.process.terminate()
        time.sleep(0.3 if workers == 1 else 1)
        slow.send(body[10:])
        assert "errors" not in orjson.loads(slow.getresponse().read())
        assert server.wait(60) in (0, -signal.SIGTERM)
    assert [file.name for file in cli.data_dir.glob("*.sqlite3*")] == ["remember.sqlite3"]
    assert "Traceback" not in server.output()
    with Server(cli) as server:
        stored = Client(server.port).one(key, STORED)["Memory"]
    assert stored == [{"content": "tea", "access_count": 1}, {"content": "in flight", "access_count": 0}]


def test_workers_do_not_keep_the_port_when_their_parent_is_killed(cli):
    with Server(cli, workers=2) as server:
        server.process.kill()
        eventually(lambda: is_closed(server.port), seconds=60)
