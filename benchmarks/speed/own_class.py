"""The workloads on a declared class, beside a real Weaviate's own GraphQL, and what a hundred classes add to the start.

python benchmarks/speed/own_class.py http://127.0.0.1:8080
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from typing import Any

from corpus import Corpus, Query
from measures import latencies
from sides import MIN_TRUST, Message, RememberSide, WeaviateSide, _graphql, dumps

TYPES = {"content": "text", "type": "text", "tags": "text[]", "weight": "number", "created_at": "date"}
LABEL = {"tokenization": "field", "indexSearchable": False}
PROPERTIES = [
    {"name": name, "dataType": [type]} | (LABEL if name in ("type", "tags") else {}) for name, type in TYPES.items()
]
CLASSES, STARTS = 100, 3


class ClassSide(RememberSide):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, as_owner=False)
        self._service_key = self._run("key", "create", "app", "--service").strip()

    def declare(self, name: str) -> None:
        definition = {"class": name, "vectorizer": "none", "properties": PROPERTIES}
        Message(dumps(definition), self._service_key, "/v1/schema").send(self.connect())

    def _object(self, row: dict[str, Any]) -> dict[str, Any]:
        properties = {name: row[name] for name in TYPES} | {"_trust": row["trust"]}
        return {"class": "Note", "id": row["id"], "vector": row["vector"], "properties": properties}

    def load(self, corpus: Corpus) -> float:
        """While it is serving."""
        self.declare("Note")
        seconds, deleted = 0.0, []
        for chunk in corpus.chunks():
            batch = Message(dumps({"objects": list(map(self._object, chunk))}), self._owner_key, "/v1/batch/objects")
            started = time.perf_counter()
            batch.send(self.connect())
            seconds += time.perf_counter() - started
            deleted += [row["id"] for row in chunk if "deleted_at" in row]
        match = {"class": "Note", "where": {"path": ["id"], "operator": "ContainsAny", "valueTextArray": deleted}}
        Message(dumps({"match": match}), self._owner_key, "/v1/batch/objects", "DELETE").send(self.connect())
        sharing = 'updatePreference(path: "privacy.allow_cross_user_access", value: true) { path }'
        terms = f'accessor_user_id: "reader", trust_level: {1 - MIN_TRUST}, allowed_classes: ["Note"]'
        grant = f"mutation {{ {sharing} grantAccess(input: {{{terms}}}) {{ revoked }} }}"
        Message(dumps({"query": grant}), self._owner_key).send(self.connect())
        return seconds

    def read(self, query: Query) -> Message:
        return Message(_graphql(query, "Note", [], 'tenant: "owner"'), self._grantee_key)

    def _processor_seconds(self) -> float:
        """On Linux."""
        stat = Path(f"/proc/{self._server.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")

    def start_seconds(self) -> tuple[float, float]:
        """Processor time until the server is ready, and then until it has answered a first query of a class."""
        with self.serving():
            ready = self._processor_seconds()
            Message(dumps({"query": "{ Get { Class0 { content } } }"}), self._owner_key).send(self.connect())
            return ready, self._processor_seconds() - ready


def measure_start(side: ClassSide) -> None:
    for numbers in (range(1), range(1, CLASSES)):
        with side.serving():
            for number in numbers:
                side.declare(f"Class{number}")
        ready, first = min(side.start_seconds() for _ in range(STARTS))
        print(f"{numbers.stop:>4} classes: ready after {ready:.2f} s, first query {first:.2f} s", flush=True)


def measure_queries(ours: ClassSide, theirs: WeaviateSide, corpus: Corpus) -> None:
    with ours.serving(), theirs.serving():
        print(f"import: {ours.load(corpus):.1f} s, Weaviate {theirs.load(corpus):.1f} s")
        for name, ms in latencies(corpus, [ours, theirs]).items():
            print(
                f"{name:<26}{ms['Remember']:>7.2f} ms{ms['Weaviate']:>8.2f} ms{ms['Remember'] / ms['Weaviate']:>7.2f}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weaviate", nargs="?", metavar="URL", help="a running Weaviate; without it, the start")
    parser.add_argument("--size", type=int, default=10_000, help="how many objects")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.weaviate:
            measure_queries(ClassSide(Path(folder)), WeaviateSide(options.weaviate, False), Corpus(options.size))
        else:
            measure_start(ClassSide(Path(folder)))


main()
