"""Ranked search and a grantee's `bm25` on the Weaviate engine, beside Weaviate's own GraphQL on the same rows.

    python benchmarks/speed/gateway.py http://127.0.0.1:8080 --pid PID

It needs a Weaviate that Remember has not used, on this machine, and leaves the rows there. Processor time is that of
both servers together. Questions are embedded by a stand-in for a model, so no model's time is in the figures.
"""

import argparse
import json
import re
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread

import numpy as np

from corpus import Corpus
from measures import vector_recall
from sides import Message, RememberSide, Side, WeaviateSide, dumps

ROUNDS, REQUESTS_A_ROUND = 4, 15
Ask = tuple[Side, Callable[[], Message]]


@contextmanager
def stand_in_model(corpus: Corpus) -> Iterator[str]:
    """An embedding endpoint that gives each text a vector like the corpus's."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            vectors = (corpus.vectors(np.random.default_rng(zlib.crc32(text.encode())), 1)[0] for text in texts)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(dumps({"data": [{"index": n, "embedding": each} for n, each in enumerate(vectors)]}))

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def processor_ms(pids: Sequence[int]) -> float:
    """On Linux, where that is the number of a process's clock. /proc counts in steps of 10 ms, which is too coarse."""
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids) * 1000


def compare(title: str, asks: Sequence[Ask], pids: Sequence[int], defers: bool = False) -> None:
    """The sides take turns. The first round only warms them up. If Remember `defers` work, that counts too."""
    waits, work = [list[float]() for _ in asks], [list[float]() for _ in asks]
    for _ in range(ROUNDS + 1):
        for number, (side, make) in enumerate(asks):
            connection, before = side.connect(), processor_ms(pids)
            for message in [make() for _ in range(REQUESTS_A_ROUND)]:
                started = time.perf_counter()
                message.send(connection)
                waits[number].append((time.perf_counter() - started) * 1000)
            time.sleep(1.3 if defers and isinstance(side, RememberSide) else 0)
            work[number].append((processor_ms(pids) - before) / REQUESTS_A_ROUND)
    medians = [median(each[REQUESTS_A_ROUND:]) for each in waits], [median(each[1:]) for each in work]
    cells = " | ".join(f"{ours:.1f}; {theirs:.1f} ({ours / theirs:.1f})" for ours, theirs in medians)
    print(f"| {title} | {cells} |", flush=True)


def measure(corpus: Corpus, ours: RememberSide, url: str, pid: int) -> None:
    workloads, pids = corpus.workloads(), (pid, ours.pid)

    def both(workload: str, as_owner: bool) -> tuple[Ask, Ask]:
        theirs, make = WeaviateSide(url, as_owner), workloads[workload]
        ours.as_owner = as_owner
        return (ours, lambda: ours.read(make())), (theirs, lambda: theirs.read(make()))

    print("| Remember; Weaviate (ratio) | Median ms | Processor ms |")
    search = ours, lambda: ours.search(corpus.words(corpus.random, 4))
    compare("`searchMemories`, beside `hybrid`", (search, both("hybrid", as_owner=True)[1]), pids, defers=True)
    for workload in ("bm25", "hybrid"):
        compare(f"A grantee's `{workload}`", both(workload, as_owner=False), pids)
    for workload in ("bm25", "hybrid", "nearVector"):
        compare(f"The owner's `{workload}`", both(workload, as_owner=True), pids)


@contextmanager
def graph_at_any_size(weaviate: Side) -> Iterator[None]:
    path = "/v1/schema/RememberMemory"
    usual = Message(None, path=path, method="GET").send(weaviate.connect())
    lowered = re.sub(rb'"flatSearchCutoff":\d+', b'"flatSearchCutoff":1', usual)
    Message(lowered, path=path, method="PUT").send(weaviate.connect())
    try:
        yield
    finally:
        Message(usual, path=path, method="PUT").send(weaviate.connect())


def graph_recall(corpus: Corpus, ours: RememberSide, url: str) -> None:
    with graph_at_any_size(WeaviateSide(url, as_owner=True)):
        for who in ("the owner", "a grantee"):
            ours.as_owner = who == "the owner"
            print(f"The graph finds {vector_recall(corpus, ours, ours.as_owner):.3f} of the true ten for {who}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("weaviate", metavar="URL")
    parser.add_argument("--pid", type=int, required=True, help="of Weaviate's process")
    parser.add_argument("--size", type=int, default=20_000, help="how many memories")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the records; with it, rows are loaded once")
    options = parser.parse_args()
    corpus = Corpus(options.size)
    with tempfile.TemporaryDirectory() as temporary, stand_in_model(corpus) as model:
        folder: Path = options.keep or Path(temporary)
        is_loaded = (folder / "data").exists()
        folder.mkdir(exist_ok=True)
        settings = {"WEAVIATE_URL": options.weaviate, "EMBEDDING_MODEL": "stand-in", "EMBEDDING_URL": model}
        ours = RememberSide(folder, True, settings)
        for side in () if is_loaded else (ours, WeaviateSide(options.weaviate, as_owner=True)):
            print(f"{side.name} imported the rows in {side.load(corpus):.0f} s", flush=True)
        with ours.serving():
            measure(corpus, ours, options.weaviate, options.pid)
            graph_recall(corpus, ours, options.weaviate)


if __name__ == "__main__":
    main()
