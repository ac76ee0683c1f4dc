"""The two servers, behind one interface."""

import os
import re
import socket
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import orjson

from corpus import FIELDS, Corpus, Query

CLASS = "RememberBenchmark"
MIN_TRUST = 0.5


def dumps(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


@dataclass(frozen=True)
class Message:
    body: bytes | None
    key: str = ""
    path: str = "/v1/graphql"
    method: str = "POST"

    def send(self, connection: HTTPConnection) -> bytes:
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self.key}"} if self.key else {})
        connection.request(self.method, self.path, self.body, headers)
        response = connection.getresponse()
        reply = response.read()
        if response.status != 200 or b'"errors"' in reply:
            raise RuntimeError(f"{self.path} answered {response.status}: {reply[:300]!r}")
        return reply


def _graphql(query: Query, name: str, conditions: list[str], *more: str) -> bytes:
    operands = ", ".join([*conditions, *filter(None, [query.condition])])
    where = [f"where: {{operator: And, operands: [{operands}]}}"] if operands else []
    arguments = ", ".join([query.arguments, *where, *more])
    return dumps({"query": f"{{ {query.root} {{ {name}({arguments}) {{ {query.fields} }} }} }}"})


class Side(ABC):
    name: str
    address: str

    def connect(self) -> HTTPConnection:
        return HTTPConnection(self.address, timeout=600)

    @abstractmethod
    def load(self, corpus: Corpus) -> float:
        """Stores the corpus, and gives the seconds that the server took."""

    @abstractmethod
    def serving(self) -> AbstractContextManager[None]: ...

    @abstractmethod
    def read(self, query: Query) -> Message: ...

    @abstractmethod
    def write(self, row: dict[str, Any]) -> Message: ...


class RememberSide(Side):
    """As a gateway to Weaviate it is measured for the owner."""

    name = "Remember"

    def __init__(
        self, folder: Path, as_owner: bool, more: Mapping[str, str] | None = None, command: Sequence[str] = ()
    ) -> None:
        self.as_owner = as_owner
        self._folder = folder
        self._command = command or [sys.executable, "-m", "remember"]
        settings = {"DATA_DIR": str(folder / "data"), "EMBEDDING_MODEL": "none", "RATE_LIMIT": "0", **(more or {})}
        self._options: dict[str, Any] = {
            "cwd": folder,
            "env": os.environ | {f"REMEMBER_{name}": value for name, value in settings.items()},
        }
        self._owner_key, self._grantee_key = (self._run("key", "create", user).strip() for user in ("owner", "reader"))

    def _run(self, *arguments: str) -> str:
        return subprocess.run(
            [*self._command, *arguments], capture_output=True, text=True, check=True, **self._options
        ).stdout

    def load(self, corpus: Corpus) -> float:
        path = self._folder / "memories.jsonl"
        with path.open("wb") as file:
            file.writelines(dumps(row) + b"\n" for chunk in corpus.chunks() for row in chunk)
        started = time.perf_counter()
        self._run("import", str(path), "--user", "owner")
        seconds = time.perf_counter() - started
        path.unlink()
        sharing = 'updatePreference(path: "privacy.allow_cross_user_access", value: true) { path }'
        grant = f'grantAccess(input: {{accessor_user_id: "reader", trust_level: {1 - MIN_TRUST}}}) {{ revoked }}'
        self._run("query", f"mutation {{ {sharing} {grant} }}", "--user", "owner")
        return seconds

    @contextmanager
    def serving(self) -> Iterator[None]:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.address = f"127.0.0.1:{port}"
        with (self._folder / "log").open("w") as log:
            self._server = subprocess.Popen(
                [*self._command, "serve", "--port", str(port)], stdout=log, stderr=log, **self._options
            )
        try:
            while not self._is_ready():
                if self._server.poll() is not None:
                    raise RuntimeError((self._folder / "log").read_text())
                time.sleep(0.2)
            yield
        finally:
            self._server.terminate()
            self._server.wait()

    def _is_ready(self) -> bool:
        with suppress(OSError, RuntimeError):
            return Message(None, path="/v1/.well-known/ready", method="GET").send(self.connect()) is not None
        return False

    @property
    def pid(self) -> int:
        return self._server.pid

    def peak_megabytes(self) -> float:
        """On Linux."""
        return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{self._server.pid}/status").read_text())[0]) / 1024

    def read(self, query: Query) -> Message:
        if self.as_owner:
            return Message(_graphql(query, "Memory", []), self._owner_key)
        return Message(_graphql(query, "Memory", [], 'tenant: "owner"'), self._grantee_key)

    def search(self, words: str) -> Message:
        query = f'{{ searchMemories(query: "{words}", limit: 10) {{ hits {{ score memory {{ id {FIELDS} }} }} }} }}'
        return Message(dumps({"query": query}), self._owner_key)

    def write(self, row: dict[str, Any]) -> Message:
        given = {name: row[name] for name in ("content", "type", "tags", "weight", "trust", "vector")}
        query = "mutation($input: MemoryInput!) { createMemory(input: $input) { id } }"
        return Message(dumps({"query": query, "variables": {"input": given}}), self._owner_key)


class WeaviateSide(Side):
    """It has its default HNSW index, and range indexes on numbers and dates."""

    name = "Weaviate"

    def __init__(self, url: str, as_owner: bool) -> None:
        self.address = urlsplit(url).netloc
        self._conditions = [
            '{path: ["user_id"], operator: Equal, valueText: "owner"}',
            '{path: ["deleted_at"], operator: IsNull, valueBoolean: true}',
            *[f'{{path: ["trust"], operator: GreaterThanEqual, valueNumber: {MIN_TRUST}}}'] * (not as_owner),
        ]

    def _remove(self) -> None:
        Message(None, path=f"/v1/schema/{CLASS}", method="DELETE").send(self.connect())

    def _object(self, row: dict[str, Any]) -> dict[str, Any]:
        properties = {name: value for name, value in row.items() if name not in ("id", "vector")}
        return {
            "class": CLASS,
            "id": row["id"],
            "vector": row["vector"],
            "properties": properties | {"user_id": "owner"},
        }

    def load(self, corpus: Corpus) -> float:
        labels = {"user_id": "text", "type": "text", "tags": "text[]"}
        ranges = {"weight": "number", "trust": "number", "created_at": "date", "deleted_at": "date"}
        properties = [
            {"name": "content", "dataType": ["text"]},
            *(
                {"name": name, "dataType": [type], "tokenization": "field", "indexSearchable": False}
                for name, type in labels.items()
            ),
            *({"name": name, "dataType": [type], "indexRangeFilters": True} for name, type in ranges.items()),
        ]
        schema = {"class": CLASS, "vectorizer": "none", "invertedIndexConfig": {"indexNullState": True}}
        self._remove()
        connection, seconds = self.connect(), 0.0
        Message(dumps(schema | {"properties": properties}), path="/v1/schema").send(connection)
        for chunk in corpus.chunks():
            batch = Message(dumps({"objects": [self._object(row) for row in chunk]}), path="/v1/batch/objects")
            started = time.perf_counter()
            batch.send(connection)
            seconds += time.perf_counter() - started
        return seconds

    @contextmanager
    def serving(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._remove()

    def read(self, query: Query) -> Message:
        return Message(_graphql(query, CLASS, self._conditions))

    def write(self, row: dict[str, Any]) -> Message:
        return Message(dumps(self._object(row)), path="/v1/objects")
