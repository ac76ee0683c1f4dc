"""Many users at once: no error, no row of another user, flat memory, and nobody starved."""

import random
import statistics
import threading
import time
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest

from remember.model.actor import Actor
from remember.resolvers.core.context import RequestContext
from remember.resolvers.transfer.importing import import_rows
from support.processes import Client, Command, Server, eventually
from support.trials import CREATE, CREATE_MANY, IS_FULL, UPDATE, keys_for, report, sized, with_stores, write_lines

pytestmark = pytest.mark.timeout(sized(600, 3600))

WORDS = [f"word{number}" for number in range(300)]
DIMENSIONS = 384
SEEDED = 10
ROW = "{ user_id content }"
READS = [
    f"{{ Get {{ Memory(limit: 5) {ROW} }} }}",
    f'{{ Get {{ Memory(limit: 5, bm25: {{query: "note WORD"}}) {ROW} }} }}',
    f"{{ Get {{ Memory(limit: 5, nearVector: {{vector: VECTOR}}) {ROW} }} }}",
    f'{{ Get {{ Memory(limit: 5, where: {{path: ["user_id"], operator: NotEqual, valueText: "WORD"}}) {ROW} }} }}',
]
SEARCH = f"query($query: String!) {{ searchMemories(query: $query) {{ hits {{ memory {ROW} }} }} }}"


def id_of(number):
    """Every user has the same ids, so that a mix-up cannot hide."""
    return str(uuid.UUID(int=number + 1, version=4))


def note(user, chance):
    vector = np.frombuffer(chance.randbytes(DIMENSIONS), np.int8).tolist()
    return {"content": f"{user} note {' '.join(chance.choices(WORDS, k=20))}", "vector": vector}


def notes(user, count):
    chance = random.Random(user)
    return (note(user, chance) | {"id": id_of(number)} for number in range(count))


def seed(cli, lines_of):
    async def load(services):
        for user, lines in lines_of.items():
            await import_rows(RequestContext(services, Actor(user)), lines)

    with_stores(cli, load)
    return keys_for(cli, lines_of)


def act(client, user, key, chance):
    """One ordinary request. Gives its kind."""
    draw, given = chance.random(), note(user, chance)
    if draw < 0.05:
        client.one(key, CREATE, input=given)
    elif draw < 0.2:
        client.one(key, UPDATE, id=id_of(chance.randrange(SEEDED)), input=given)
    else:
        if draw < 0.3:
            rows = [hit["memory"] for hit in client.one(key, SEARCH, query="note")["hits"]]
        else:
            query = chance.choice(READS).replace("WORD", chance.choice(WORDS)).replace("VECTOR", str(given["vector"]))
            rows = client.one(key, query)["Memory"]
        assert {(row["user_id"], row["content"].split()[0]) for row in rows} == {(user, user)}
    return "write" if draw < 0.2 else "read"


@contextmanager
def crowd(port, keys, clients, pause):
    """Gives the seconds that requests took, by kind. Any error of a client is raised at the end."""
    seconds, over, users = defaultdict(list), threading.Event(), list(keys.items())

    def run(number):
        client, chance = Client(port), random.Random(number)
        while not over.wait(chance.uniform(0, 2 * pause)):
            started = time.perf_counter()
            seconds[act(client, *chance.choice(users), chance)].append(time.perf_counter() - started)

    with ThreadPoolExecutor(clients) as threads:
        running = [threads.submit(run, number) for number in range(clients)]
        try:
            yield seconds
            eventually(lambda: (seconds["read"] and seconds["write"]) or any(each.done() for each in running))
        finally:
            over.set()
    for each in running:
        each.result()


def latencies(seconds):
    """The median, the 99th percentile and the worst."""
    return {
        f"{kind} ms": "/".join(f"{1000 * each:.0f}" for each in np.percentile(seconds[kind], [50, 99, 100]))
        for kind in sorted(seconds)
    }


def test_many_users_on_two_workers(cli):
    users, clients, duration = sized((40, 16, 3), (1000, 64, 600))
    keys = seed(cli, {user: notes(user, SEEDED) for user in (f"user{number}" for number in range(users))})
    cli.env["REMEMBER_MEMORY_BUDGET_MB"] = "16"  # Too little for all, so users leave memory and come back.
    megabytes = []
    with Server(cli, workers=2) as server:
        with crowd(server.port, keys, clients, pause=sized(0.1, 0.5)) as seconds:
            for _ in range(10):
                time.sleep(duration / 10)
                megabytes.append(round(server.resident_megabytes()))
        assert '"level": "error"' not in server.output()
    report("many users", requests=sum(map(len, seconds.values())), megabytes=megabytes, **latencies(seconds))
    if IS_FULL:
        assert statistics.mean(megabytes[-3:]) < 1.05 * statistics.mean(megabytes[3:6])


def heavy_requests(rows):
    """Each as its body and path, and as large as the limits allow when there are 10,000 rows."""
    where = ", ".join(f'{{path: ["content"], operator: Like, valueText: "*{n}*"}}' for n in range(rows // 10 - 1))
    fields = "id content title tags trust created_at version"
    hops = f"relationships {{ memories {{ {fields} }} }}"
    queries = {
        "pages": f"{{ Get {{ Memory(limit: {rows}) {{ {fields} _additional {{ vector }} }} }} }}",
        "filters": f"{{ Get {{ Memory(where: {{operator: Or, operands: [{where}]}}) {{ id }} }} }}",
        "hops": f"{{ Get {{ Memory(limit: {rows // 2}) {{ {fields} {hops} }} }} }}",
    }
    inputs = [note("heavy", random.Random(number)) for number in range(rows // 10)]
    return {name: ({"query": query}, "/graphql") for name, query in queries.items()} | {
        "batches": (
            [{"query": READS[1].replace("limit: 5", "limit: 40").replace("WORD", WORDS[0])}] * (rows // 10),
            "/v1/graphql/batch",
        ),
        "creates": ({"query": CREATE_MANY, "variables": {"inputs": inputs}}, "/graphql"),
    }


def test_a_heavy_user_does_not_starve_the_rest(cli):
    rows, imported, connections, duration = sized((600, 3000, 6, 0.1), (10_000, 100_000, 16, 10))
    pairs = [
        {"kind": "relationship", "memory_ids": [id_of(n), id_of(n + 1)], "type": "next", "observation": "In a row"}
        for n in range(0, rows, 2)
    ]
    keys = seed(cli, {user: notes(user, SEEDED) for user in ("ann", "bob", "cy")})
    heavy = seed(cli, {"heavy": [*notes("heavy", rows), *pairs]})["heavy"]
    file = write_lines(cli.folder / "lines.jsonl", notes("importer", imported))

    def beside(name, work):
        with crowd(server.port, keys, clients=4, pause=0.03) as seconds:
            started, times = time.monotonic(), 0
            while not times or time.monotonic() - started < duration:
                work()
                times += 1
            each = (time.monotonic() - started) / times
        report(f"beside {name}", **{"its ms": round(1000 * each)}, **latencies(seconds))

    def send(body, path):
        answer = Client(server.port).post(heavy, body, path)
        assert b'"errors"' not in answer or b"max_user_bytes" in answer, answer[-300:]

    def send_many(request):
        with ThreadPoolExecutor(connections) as threads:
            list(threads.map(lambda _: send(*request), range(connections)))

    def run_import():
        with Command(cli, "import", file, "--user", "importer") as importing:
            assert importing.wait() == 0, importing.output()

    with Server(cli) as server:
        beside("nothing", lambda: time.sleep(duration))
        for name, request in heavy_requests(rows).items():
            beside(name, partial(send, *request))
            if name != "batches":  # They would be over the rate limit.
                beside(f"{name}, on {connections} connections", partial(send_many, request))
        beside("an import", run_import)
