"""A server, the ways into it, and the other user whose waits are measured."""

import asyncio
import multiprocessing
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path

import orjson
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from remember.model.actor import Actor
from remember.model.base import Json
from remember.resolvers.access.keys import create_key
from remember.resolvers.core.context import RequestContext
from remember.resolvers.transfer.importing import import_rows
from remember.server.config import Settings
from remember.server.wiring import open_services

HOST = "127.0.0.1"
READ = '{ Get { Memory(bm25: {query: "tea"}, limit: 5) { content } } }'
WRITE = 'mutation { createMemory(input: {content: "green tea"}) { id } }'
CODE = re.compile(rb"[A-Z]+_(?:EXCEEDED|LIMITED|INPUT)|UNAVAILABLE|INTERNAL|GRAPHQL_\w+")


def graphql(query: str, **variables: object) -> bytes:
    return orjson.dumps({"query": query, "variables": variables})


def outcome_of(answer: bytes) -> str:
    return found[0].decode() if (found := CODE.search(answer[:2000])) else "ok"


class Rig(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder, self.waits = folder, [0.0, 0.0, 0.0]

    def start(self, rows: Iterable[Json] = (), **settings: object) -> None:
        """`rows` are the heavy user's."""

        async def prepare() -> dict[str, str]:
            async with open_services(Settings(data_dir=self.folder, embedding_model="none")) as services:
                for user, lines in (("heavy", rows), ("other", [{"content": "tea"}])):
                    await import_rows(RequestContext(services, Actor(user)), lines)
                return {user: (await create_key(services, user))[0] for user in ("heavy", "other")}

        self.keys = asyncio.run(prepare())
        with socket.create_server((HOST, 0)) as free:
            self.port = free.getsockname()[1]
        settings = {"data_dir": self.folder, "embedding_model": "none", "log_level": "error", **settings}
        environment = os.environ | {f"REMEMBER_{name.upper()}": str(value) for name, value in settings.items()}
        command = [sys.executable, "-m", "remember", "serve", "--port", str(self.port)]
        self._server = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, cwd=self.folder)
        self.enter_context(self._server)
        self.callback(self._server.kill)
        while self._server.poll() is None:
            with suppress(ConnectionError):
                self.ask("other", graphql(READ))
                return
            time.sleep(0.1)
        raise RuntimeError("The server did not start.")

    def peak_megabytes(self) -> int:
        status = Path(f"/proc/{self._server.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 // 10**6

    def send(
        self, user: str, body: bytes | None, path: str = "/graphql", type: str = "application/json"
    ) -> HTTPResponse:
        """The answer, of which only the headers have been read."""
        connection = HTTPConnection(HOST, self.port, timeout=300)
        self.callback(connection.close)
        accepted = "application/json, text/event-stream"
        headers = {"Authorization": f"Bearer {self.keys[user]}", "Content-Type": type, "Accept": accepted}
        connection.request("POST" if body else "GET", path, body, headers)
        return connection.getresponse()

    def ask(self, user: str, body: bytes | None, path: str = "/graphql", type: str = "application/json") -> bytes:
        return self.send(user, body, path, type).read()

    def subscribe(self, body: bytes, is_read: bool) -> ClientConnection:
        """Sends one operation on a WebSocket of the heavy user's."""
        address, protocols = f"ws://{HOST}:{self.port}/graphql", ["graphql-transport-ws"]
        line = connect(address, subprotocols=protocols, proxy=None, max_size=None, max_queue=1, ping_interval=None)
        self.callback(line.socket.close)
        payload = {"authorization": f"Bearer {self.keys['heavy']}"}
        line.send(orjson.dumps({"type": "connection_init", "payload": payload}), text=True)
        line.recv()
        for _ in range(0 if is_read else 3):  # The client stops reading once its queue is full.
            line.send('{"type": "ping"}')
        with suppress(ConnectionClosed):
            line.send(b'{"type": "subscribe", "id": "1", "payload": %s}' % body, text=True)
        return line

    @contextmanager
    def measured(self, user: str = "other", queries: Iterable[str] = (READ, WRITE)) -> Iterator[None]:
        """From another process, since the heavy user's many threads would delay one of this process."""
        forks = multiprocessing.get_context("fork")
        over, waits = forks.Event(), forks.Array("d", len(self.waits))

        def probe() -> None:
            requests = [(None, "/v1/.well-known/live"), *((graphql(each), "/graphql") for each in queries)]
            while not over.is_set():
                for number, (body, path) in enumerate(requests):
                    started = time.perf_counter()
                    answer = self.ask(user, body, path)
                    waits[number] = max(waits[number], time.perf_counter() - started)
                    assert b'"errors"' not in answer, answer
                    time.sleep(0.03)

        (probing := forks.Process(target=probe)).start()
        try:
            yield
        finally:
            over.set()
            probing.join()
        assert not probing.exitcode, "The other user got an error."
        self.waits = list(waits)
