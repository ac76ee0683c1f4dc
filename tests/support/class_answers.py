"""What a server answers to the REST steps and to generated queries, in a form in which two servers can be compared.

To record a real Weaviate's anew, set REMEMBER_TEST_WEAVIATE, and run `python -m support.class_answers` in tests/.
"""

import asyncio
import gzip
from pathlib import Path

import orjson

from support.class_world import CLASSES, Objects, rest, sent, store
from support.rest_steps import STEPS
from support.weaviate import running_weaviate

RECORDED = Path(__file__).parents[1] / "fixtures/weaviate-classes.json.gz"
QUERIES = 500
UNSTEADY = {"creationTimeUnix", "lastUpdateTimeUnix", "vectorWeights", "deprecations", "deletionTimeUnixMilli", "match"}


def steady(value):
    """Without times, the wording of errors, and the settings that change nothing."""
    if isinstance(value, list):
        return list(map(steady, value))
    if not isinstance(value, dict):
        return value
    if value.get("result", {}).get("errors"):
        return "FAILED"
    if "errors" in value:
        return "error"
    if "vectorIndexType" in value:
        return {name: steady(value[name]) for name in ("class", "properties", "vectorizer")}
    if "vectorQueueSize" in value or "result" in value:
        return value.get("result", value)
    return {
        name: steady(each)
        for name, each in value.items()
        if name not in UNSTEADY and (name, each) != ("totalResults", 0)
    }


async def rest_answers(client):
    replies = [await client.request(method, path, json=body) for method, path, body in STEPS]
    return [[each.status_code, steady(each.json()) if each.is_success and each.content else None] for each in replies]


def queries():
    make = Objects(2)
    return [make.query() for _ in range(QUERIES)]


async def query_answers(client):
    for each in CLASSES:
        await sent(client, "POST", "/schema", each)
    await store(client, Objects(1).objects())
    return [steady(await sent(client, "POST", "/graphql", {"query": query})) for query in queries()]


def recorded():
    return orjson.loads(gzip.decompress(RECORDED.read_bytes()))


async def record(url):
    async with rest(url) as client:
        answers = {"rest": await rest_answers(client), "queries": await query_answers(client)}
    RECORDED.write_bytes(gzip.compress(orjson.dumps(answers), mtime=0))


if __name__ == "__main__":
    with running_weaviate() as server:
        asyncio.run(record(server.url))
