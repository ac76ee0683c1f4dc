"""What arrives before any credential is checked."""

import json
import socket
from contextlib import suppress

from support.processes import Client, Server
from support.trials import CREATE, keys_for

HEAD = b"POST /graphql HTTP/1.1\r\nHost: localhost\r\n"
ENDLESS = {
    "an address": (b"GET /", b"a"),
    "a header": (HEAD + b"Cookie: ", b"a"),
    "headers": (HEAD, b"a: b\r\n"),
    "trailers": (HEAD + b"Transfer-Encoding: chunked\r\n\r\n0\r\n", b"a: b\r\n"),
}


def test_headers_without_end_are_cut_off_and_bodies_are_not(cli):
    key = keys_for(cli, ["ann"])["ann"]
    with Server(cli) as server:
        for name, (start, more) in ENDLESS.items():
            sent = 0
            with socket.create_connection(("127.0.0.1", server.port)) as connection, suppress(ConnectionError):
                connection.sendall(start)
                while sent < 2**26:
                    sent += connection.send(more * 10_000)
            assert sent < 2**26, name
        client = Client(server.port)
        for _ in range(3):
            assert client.one(key, CREATE, input={"content": "tea " * 60_000})
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(b"hidden words\r\n\r\n")
            assert connection.recv(100).startswith(b"HTTP/1.1 400")
    logged = [json.loads(line) for line in server.output().splitlines() if "Invalid HTTP" in line]
    assert [(entry["logger"], entry["level"]) for entry in logged] == [("uvicorn.error", "warning")]
