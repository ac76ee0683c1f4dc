"""Times each limit just under and far over, under a cap on memory and time.

    python benchmarks/limits.py [WORD...]     # only the cases whose names have one of the words

A request goes from its body's bytes to its answer's, in this process, on the embedded engine with vectors that are
brought. Times are CPU time. `stall` is the longest stretch for which the event loop did nothing else, and `more MB` is
how far the request raised the memory in use. It needs Linux.
"""

import asyncio
import ctypes
import gc
import random
import re
import resource
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import orjson

from remember.fairness.scheduling import fair_scheduling
from remember.gql.execution import run
from remember.gql.requests import request_of
from remember.gql.rules.max_body_values import check_values
from remember.model.actor import Actor
from remember.model.base import Json
from remember.model.errors import RememberError, error_json
from remember.resolvers.core.context import RequestContext
from remember.resolvers.core.services import Services
from remember.resolvers.transfer.importing import import_rows
from remember.server.bodies import parse_json
from remember.server.config import Settings
from remember.server.wiring import open_services

MEMORY_CAP = 3 * 2**30
CPU_SECONDS_CAP = 300
ROWS, LARGE_ROWS, DIMENSIONS = 10_000, 200, 384
CREATE = "mutation($inputs: [MemoryInput!]!) { createMemories(inputs: $inputs) { id } }"
WHERE = "query($where: GetObjectsMemoryWhereInpObj) { Get { Memory(where: $where, limit: 10) { id } } }"
LEAF = '{path: ["type"], operator: Equal, valueText: "note"}'
FIELDS = "id content type tags weight trust created_at version"

Case = tuple[str, str, str, Json]
chance = random.Random(0)


def vector(size: int) -> list[float]:
    return [round(chance.gauss(0, 1), 5) for _ in range(size)]


def word() -> str:
    return "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=8))


def aliased(count: int, field: str) -> str:
    return " ".join(f"a{number}: {field}" for number in range(count))


def get(arguments: str, fields: str = "id") -> str:
    return f"{{ Get {{ Memory({arguments}) {{ {fields} }} }} }}"


def literal_filter(nodes: int) -> str:
    return get(f"limit: 10, where: {{operator: Or, operands: [{LEAF * (nodes - 1)}]}}")


def patterns(count: int, each: int = 1) -> Json:
    values = (" ".join(f"*{word()[:2]}?{word()[:1]}*" for _ in range(each)) for _ in range(count))
    tests = [{"path": ["content"], "operator": "Like", "valueText": value} for value in values]
    return {"where": {"operator": "Or", "operands": tests}}


def hops(depth: int) -> str:
    names = ["Get", "Memory", *["relationships", "memories"] * depth][: depth - 1]
    return "{ " + " { ".join([*names, "id"]) + " }" * depth


def under() -> Iterator[Case]:
    """Each job at a tenth of the limit and at the limit, to show how its cost grows."""
    for part in (10, 1):
        inputs = [{"content": word(), "vector": vector(DIMENSIONS)}] * (1000 // part)
        yield f"create {len(inputs):,} with vectors", "writer", CREATE, {"inputs": inputs}
        inputs = [{"content": " ".join(word() for _ in range(29_000))}] * (60 // part)
        yield f"create {len(inputs)} of 256 KiB", "writer", CREATE, {"inputs": inputs}
        rows = ROWS // part
        for way, fields in (("planned", FIELDS), ("with a hop", f"{FIELDS} relationships {{ id }}")):
            query = f"{{ Get {{ {aliased(5, f'Memory(limit: {rows}) {{ {fields} }}')} }} }}"
            yield f"read {5 * rows:,} rows, {way}", "many", query, {}
        yield f"read {rows:,} vectors", "many", get(f"limit: {rows}", "_additional { vector }"), {}
        yield f"read {LARGE_ROWS // part} of 256 KiB", "large", get(f"limit: {LARGE_ROWS // part}", "content"), {}
        yield f"filter of {1000 // part:,} nodes, written out", "many", literal_filter(1000 // part), {}
        yield f"{999 // part} patterns over 100,000 words", "many", WHERE, patterns(999 // part)
        twins = " ".join(
            [f"Memory(limit: 1, where: {{operator: Or, operands: [{LEAF * 5}]}}) {{ id }}"] * (210 // part)
        )
        yield f"validate {210 // part} fields that must merge", "many", f"{{ Get {{ {twins} }} }}", {}
        yield f"query padded to {16 // part} MB", "many", get("limit: 1") + " " * (16 // part * 10**6), {}
        inputs = [{"content": "tea", "vector": [0.5] * 4000}] * (1000 // part)
        yield f"coerce {4_000_000 // part:,} numbers", "writer", CREATE, {"inputs": inputs}
    yield "depth 12", "many", hops(12), {}
    yield "hops that fan out to 37,000 rows", "linked", hops(7), {}


def over() -> Iterator[Case]:
    yield "5 million tokens", "many", get("limit: 1", "id " * 5_000_000), {}
    yield "depth 3,000", "many", hops(3000), {}
    yield "6,000 aliases", "many", get("limit: 1", aliased(6000, "id")), {}
    doubling = " ".join(f"fragment f{n} on Memory {{ ...f{n + 1} ...f{n + 1} }}" for n in range(60))
    yield "fragments that double", "many", f"{get('limit: 1', '...f0')} {doubling} fragment f60 on Memory {{ id }}", {}
    yield "filter of 1,500 nodes, written out", "many", literal_filter(1500), {}
    for nodes in (30_000, 250_000):  # The most that is parsed at all, and the most that a body holds.
        yield f"filter of {nodes:,} nodes", "many", WHERE, patterns(nodes)
    yield "30,000 patterns", "many", WHERE, patterns(999, 30)
    deep = orjson.loads('{"operator":"Not","operands":' * 200 + "{}" + "}" * 200)
    yield "filter 200 deep", "many", WHERE, {"where": deep}
    yield "limit of 2 billion", "many", get("limit: 2000000000"), {}
    yield "300,000 rows", "many", f"{{ Get {{ {aliased(30, 'Memory(limit: 10000) { id }')} }} }}", {}
    yield "content of 15 MB", "writer", CREATE, {"inputs": [{"content": "tea " * 3_750_000}]}
    for items in (80_000, 900_000):
        yield f"batch of {items:,}", "writer", CREATE, {"inputs": [{"content": "tea"}] * items}
    repeated = f"mutation($a: MemoryInput!) {{ createMemories(inputs: [{'$a ' * 1000}]) {{ id }} }}"
    yield "256 KiB put in 1,000 times", "writer", repeated, {"a": {"content": "tea " * 65_000}}
    explained = f"query($q: String!) {{ {aliased(30, 'explain(query: $q) { rewritten }')} }}"
    yield "30 long queries to explain", "many", explained, {"q": literal_filter(1000)}
    near = "query($near: GetObjectsMemoryNearVectorInpObj) " + get("nearVector: $near")
    yield "vector of 4 million numbers", "many", near, {"near": {"vector": [0.5] * 4_000_000}}
    yield "answer of 1.5 GB", "large", get(f"limit: {LARGE_ROWS}", aliased(30, "content")), {}


async def answer_to(call: RequestContext, body: bytes) -> Json:
    try:
        check_values(body, call.services.limits)
        answer = await run(call, request_of(call, parse_json(body, "The body"), len(body)))
    except RememberError as error:
        answer = {"errors": [error_json(error)]}
    orjson.dumps(answer)
    return answer


def megabytes(name: str) -> int:
    return int(re.findall(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) // 1024


def forget_peak() -> int:
    """Gives the megabytes that are in use."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    return megabytes("VmRSS")


async def measure(services: Services, name: str, user: str, query: str, variables: Json) -> None:
    body, stall = orjson.dumps({"query": query, "variables": variables}), 0.0
    held_before = forget_peak()
    gc.freeze()
    started = time.process_time()
    request = asyncio.create_task(answer_to(RequestContext(services, Actor(user)), body))
    while not request.done():
        before = time.thread_time()
        await asyncio.sleep(0)
        stall = max(stall, (turn := time.thread_time() - before))
        if turn < 0.0005:  # The work is in a thread, or waits.
            before = time.thread_time()
            await asyncio.wait([request], timeout=0.002)
            stall = max(stall, time.thread_time() - before)
    spent, errors = time.process_time() - started, request.result().get("errors")
    outcome = errors[0]["extensions"].get("limit", errors[0]["message"][:40]) if errors else "ok"
    peak = megabytes("VmHWM") - held_before
    print(f"{name:42}{len(body) / 1e6:8.1f}{spent * 1000:9,.0f}{stall * 1000:9,.0f}{peak:9,}  {outcome}", flush=True)
    gc.unfreeze()


async def main(words: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder, fair_scheduling():
        async with open_services(Settings(data_dir=Path(folder), embedding_model="none")) as services:
            shared = vector(DIMENSIONS)
            many = ({"content": " ".join(word() for _ in range(10)), "vector": shared} for _ in range(ROWS))
            await import_rows(RequestContext(services, Actor("many")), many)
            large = ({"content": f"{number:4}" + "tea " * 65_000} for number in range(LARGE_ROWS))
            await import_rows(RequestContext(services, Actor("large")), large)
            ids = [str(uuid.uuid4()) for _ in range(8)]
            link = {"kind": "relationship", "memory_ids": ids, "type": "near"}
            linked = [{"id": id, "content": "tea"} for id in ids] + [link | {"observation": word()} for _ in range(8)]
            await import_rows(RequestContext(services, Actor("linked")), linked)
            for user, variables in (("many", patterns(1)), ("large", {})):
                await answer_to(
                    RequestContext(services, Actor(user)), orjson.dumps({"query": WHERE, "variables": variables})
                )
            print(f"{'':42}{'body MB':>8}{'CPU ms':>9}{'stall ms':>9}{'more MB':>9}")
            for heading, cases in (("over", over), ("under", under)):
                print(heading)
                for case in cases():
                    if not words or any(each in f"{heading}: {case[0]}" for each in words):
                        await measure(services, *case)


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS_CAP, CPU_SECONDS_CAP))
    asyncio.run(main(sys.argv[1:]))
