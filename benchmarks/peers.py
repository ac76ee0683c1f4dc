"""An assistant's view of speed, beside an earlier release and beside mem0. Times are processor time, on Linux.

    python benchmarks/peers.py start EARLIER            a new `remember mcp` to its first answer, with the default model
    python benchmarks/peers.py search EARLIER [ROWS]    a later search, without the model's own time
    python benchmarks/peers.py mem0 [ROWS]              the same beside mem0's search with no LLM; it needs `mem0ai`

EARLIER is that release's `remember` command. For the last two, both sides ask one toy embedding endpoint.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from speed.corpus import DIMENSIONS, Corpus

NOW = [sys.executable, "-P", "-m", "remember"]
STARTS, SEARCHES = 5, 30
Search = Callable[[str], float]


class ToyEndpoint(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
        vectors = (np.random.default_rng(zlib.crc32(text.encode())).normal(size=DIMENSIONS).round(4) for text in texts)
        body = json.dumps({"data": [{"index": n, "embedding": each.tolist()} for n, each in enumerate(vectors)]})
        self.wfile.write(
            f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )

    def log_message(self, format: str, *args: object) -> None: ...


def toy_endpoint() -> str:
    server = ThreadingHTTPServer(("127.0.0.1", 0), ToyEndpoint)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"


def filled(command: list[str], folder: Path, rows: int, endpoint: str | None) -> dict[str, str]:
    """The environment of a new store with those rows."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("REMEMBER_", "PYTHONDONT"))}
    env["REMEMBER_DATA_DIR"] = tempfile.mkdtemp(dir=folder)
    env |= {"REMEMBER_EMBEDDING_URL": endpoint, "REMEMBER_EMBEDDING_MODEL": "toy"} if endpoint else {}
    if not (file := folder / "rows.jsonl").exists():
        with file.open("w") as lines:
            for row in chain.from_iterable(Corpus(rows).chunks()):
                print(json.dumps(row | {"vector": row["vector"].astype(float).round(5).tolist()}), file=lines)
    subprocess.run([*command, "import", file], env=env, check=True, capture_output=True)
    return env


@contextmanager
def mcp(command: list[str], env: dict[str, str]) -> Iterator[Search]:
    """Gives a search that says how much processor time the process has used since the last one, or since its start."""
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "mcp"], env=env, text=True, **pipes) as process:
        used = [0.0]

        def ask(method: str, **params: object) -> Any:
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                file=process.stdin,
                flush=True,
            )
            return json.loads(process.stdout.readline())["result"]

        def search(query: str) -> float:
            assert not ask("tools/call", name="remember_search_memory", arguments={"query": query}).get("isError")
            threads = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
            used.append(sum(int(each.read_text().split()[0]) for each in threads) / 1e9)
            return used[-1] - used[-2]

        ask("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo={"name": "peers", "version": "1"})
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=process.stdin)
        ask("tools/list")
        yield search


def mem0_search(folder: Path, rows: int, endpoint: str) -> Search:
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder / "mem0")}
    from mem0 import Memory

    model = {"api_key": "none", "openai_base_url": endpoint}
    vectors = {"path": str(folder / "qdrant"), "embedding_model_dims": DIMENSIONS}
    parts = {"llm": ("openai", model), "embedder": ("openai", model), "vector_store": ("qdrant", vectors)}
    config = {name: {"provider": provider, "config": each} for name, (provider, each) in parts.items()}
    memory = Memory.from_config(config | {"history_db_path": str(folder / "history.db")})
    for row in chain.from_iterable(Corpus(rows).chunks()):
        if "deleted_at" not in row:
            memory.add(row["content"], user_id="me", infer=False)

    def search(query: str) -> float:
        before = time.thread_time()
        assert memory.search(query, top_k=10, threshold=0, filters={"user_id": "me"})["results"]
        return time.thread_time() - before

    return search


def questions(count: int) -> list[str]:
    corpus = Corpus(0)
    return [corpus.words(corpus.random, 4) for _ in range(count)]


def starts(folder: Path, earlier: list[str]) -> list[list[float]]:
    def first_answer(command: list[str], env: dict[str, str], query: str) -> float:
        with mcp(command, env) as search:
            return search(query)

    sides = [(command, filled(command, folder, 1000, None)) for command in (NOW, earlier)]
    return [[first_answer(*side, query) for side in sides] for query in questions(STARTS)]


def searches(ours: Search, theirs: Search) -> list[list[float]]:
    """The first few load the rows."""
    return [[ours(query), theirs(query)] for query in questions(SEARCHES + 3)][3:]


def measured(folder: Path, arguments: list[str]) -> list[list[float]]:
    endpoint = toy_endpoint()
    match arguments:
        case ["start", earlier]:
            return starts(folder, [earlier])
        case ["search", earlier, *size]:
            ours, theirs = (filled(each, folder, int(*size or [100_000]), endpoint) for each in (NOW, [earlier]))
            with mcp(NOW, ours) as search, mcp([earlier], theirs) as other:
                return searches(search, other)
        case ["mem0", *size]:
            with mcp(NOW, filled(NOW, folder, rows := int(*size or [10_000]), endpoint)) as search:
                return searches(search, mem0_search(folder, rows, endpoint))
    sys.exit(__doc__)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        now, peer = map(median, zip(*measured(Path(name), sys.argv[1:]), strict=True))
    print(f"Remember {now * 1000:,.0f} ms, the peer {peer * 1000:,.0f} ms: {now / peer:.2f}")
