"""What the heavy user does. Each case says what they got for it."""

import os
import random
import socket
import statistics
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import orjson
from websockets.exceptions import ConnectionClosed

from remember.model.base import Json
from remember.stores.embedders import DEFAULT_MODEL
from rig import HOST, READ, WRITE, Rig, graphql, outcome_of

CREATE = "mutation($inputs: [MemoryInput!]!) { createMemories(inputs: $inputs) { id } }"
WHERE = "query($where: GetObjectsMemoryWhereInpObj, $of: String) { Get { Memory(where: $where, tenant: $of) { id } } }"
LONG_TEXT = "tea " * 62_500
chance = random.Random(0)


def at_once(count: int, work: Callable[[], str]) -> str:
    """The threads have the lowest priority: real clients would not take the server's cores."""
    started = time.monotonic()
    with ThreadPoolExecutor(count, initializer=os.nice, initargs=(19,)) as threads:
        outcomes = Counter(threads.map(lambda _: work(), range(count)))
    return f"{', '.join(f'{times} {each}' for each, times in outcomes.items())} in {time.monotonic() - started:.1f} s"


def tool_call(name: str, **arguments: object) -> bytes:
    params = {"name": f"remember_{name}", "arguments": arguments}
    return orjson.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})


def wildcards(pattern: str, rig: Rig, as_grantee: bool = False) -> str:
    rig.start()
    owner = "other" if as_grantee else "heavy"
    rig.ask(owner, graphql(CREATE, inputs=[{"content": "b" + "a" * 250_000, "trust": 1}]))
    if as_grantee:
        allow = 'updatePreference(path: "privacy.allow_cross_user_access", value: true) { new_value }'
        grant = 'grantAccess(input: {accessor_user_id: "heavy", trust_level: 1}) { trust_level }'
        rig.ask(owner, graphql(f"mutation {{ {allow} {grant} }}"))
    where = {"operator": "Or", "operands": [{"path": ["content"], "operator": "Like", "valueText": pattern}] * 800}
    with rig.measured():
        return at_once(1, lambda: outcome_of(rig.ask("heavy", graphql(WHERE, where=where, of=owner))))


def large_bodies(body: Callable[[], bytes], rig: Rig, path: str = "/graphql", type: str = "application/json") -> str:
    rig.start()
    send = partial(rig.ask, "heavy", body(), path, type)
    with rig.measured():
        return at_once(200, lambda: outcome_of(send()))


def texts() -> bytes:
    return graphql(CREATE, inputs=[{"content": LONG_TEXT}] * 32)


def numbers() -> bytes:
    return graphql(CREATE, inputs=[{"content": "tea", "vector": [0.5] * 2000}] * 1000)


def large_messages(rig: Rig) -> str:
    def send(body: bytes) -> str:
        try:
            return outcome_of(rig.subscribe(body, is_read=True).recv(decode=False))
        except ConnectionClosed:
            return "closed"

    rig.start()
    with rig.measured():
        return at_once(200, partial(send, texts()))


def unread(way: str, rows: int, aliases: int, rig: Rig) -> str:
    def send() -> str:
        if way == "socket":
            rig.subscribe(graphql(query), is_read=False)
            return "sent"
        body, path = (
            (tool_call("query_memory", graphql=query), "/mcp") if way == "mcp" else (graphql(query), "/graphql")
        )
        answer = rig.send("heavy", body, path)
        return f"of {answer.length // 10**6} MB" if (answer.length or 0) > 10**6 else outcome_of(answer.read())

    fields = " ".join(f"a{number}: content" for number in range(aliases))
    query = f"{{ Get {{ Memory(limit: {rows}) {{ {fields} }} }} }}"
    rig.start({"content": f"{number} {LONG_TEXT}"} for number in range(rows))
    with rig.measured():
        outcome = at_once(14, send)
        time.sleep(5)
    return outcome


def note() -> Json:
    words = " ".join(f"w{chance.randrange(5000)}" for _ in range(20))
    return {"content": f"tea {words}", "vector": [chance.random() for _ in range(384)]}


def unread_exports(rig: Rig) -> str:
    rig.start(note() for _ in range(1000))
    body = graphql("{ exportMemories { text } }")
    with rig.measured():
        return at_once(200, lambda: "whole" if (rig.send("heavy", body).length or 0) > 10**6 else "refused")


def pages(fields: str, rig: Rig) -> str:
    rig.start(note() for _ in range(10_000))
    body = graphql(f"{{ Get {{ Memory(limit: 10000) {{ id content tags trust created_at {fields} }} }} }}")
    with rig.measured():
        return at_once(16, lambda: outcome_of(rig.ask("heavy", body)))


def over_the_memory_budget(rig: Rig) -> str:
    def search() -> float:
        time.sleep(0.2)
        started = time.perf_counter()
        rig.ask("heavy", graphql(READ))
        return (time.perf_counter() - started) * 1000

    rig.start((note() for _ in range(10_000)), memory_budget_mb=16)
    first, alone = search(), statistics.median(search() for _ in range(9))
    with rig.measured():
        beside = statistics.median(search() for _ in range(9))
    return f"a search takes {first:,.0f} ms at first, {alone:.0f} alone and {beside:.0f} beside the other"


def hung_endpoint(rig: Rig) -> str:
    """Here the wait is that of the heavy user's own `Aggregate`."""
    silent = rig.enter_context(socket.create_server((HOST, 0), backlog=128))
    rig.start(embedding_model="remote", embedding_url=f"http://{HOST}:{silent.getsockname()[1]}/v1")
    search = graphql('{ searchMemories(query: "tea") { hits { score } } }')
    with rig.measured("heavy", ["{ Aggregate { Memory { meta { count } } } }"]):
        return at_once(8, lambda: "by keywords" if b'"warnings"' in rig.ask("heavy", search) else "without a warning")


def long_texts_to_embed(rig: Rig) -> str:
    rig.start(embedding_model=DEFAULT_MODEL)
    body = graphql(CREATE, inputs=[{"content": LONG_TEXT[:20_000]}] * 2)
    rig.ask("other", graphql(WRITE))
    with rig.measured():
        return at_once(4, lambda: outcome_of(rig.ask("heavy", body)))


CASES: dict[str, Callable[[Rig], str]] = {
    "800 wildcards on a long word": partial(wildcards, "*" + "a?" * 100 + "b"),
    "800 wildcards that must scan it": partial(wildcards, "*" + "a?" * 100 + "b*"),
    "800 wildcards on the other user's word": partial(wildcards, "*" + "a?" * 100 + "b*", as_grantee=True),
    "200 bodies of 8 MB: text": partial(large_bodies, texts),
    "200 bodies of 8 MB: numbers": partial(large_bodies, numbers),
    "200 bodies of 8 MB: WebSockets": large_messages,
    "200 bodies of 8 MB: MCP": partial(
        large_bodies, lambda: tool_call("create_memory", content=LONG_TEXT * 32), path="/mcp"
    ),
    "200 bodies of 8 MB: uploads": partial(
        large_bodies, lambda: LONG_TEXT.encode() * 32, path="/documents", type="text/plain"
    ),
    "14 unread answers of 190 MB: aliases": partial(unread, "http", 25, 30),
    "14 unread answers of 190 MB: rows": partial(unread, "http", 760, 1),
    "14 unread answers of 190 MB: WebSockets": partial(unread, "socket", 25, 30),
    "14 unread answers of 190 MB: MCP": partial(unread, "mcp", 25, 30),
    "200 unread pages of an export": unread_exports,
    "16 pages of 10,000 rows with vectors": partial(pages, "_additional { vector }"),
    "16 pages of 10,000 rows with a hop": partial(pages, "relationships { id }"),
    "over the memory budget": over_the_memory_budget,
    "8 searches on a hung endpoint": hung_endpoint,
    "long texts for the default model": long_texts_to_embed,
}
