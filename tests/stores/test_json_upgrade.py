"""Rows that were stored while `structured_content` was no property can be filtered by it after the upgrade."""

from dataclasses import replace

import httpx

from remember.model.base import JsonObject
from remember.model.built_in import BUILT_IN, MEMORY
from remember.model.filters import Condition, Operator
from remember.model.json_paths import JsonPath
from remember.model.memory import Memory
from remember.model.query import Sort
from support.indexes import memory, numbers, opened_index, owners_scope

COST = JsonPath("structured_content", ("trip", "cost"))


class EarlierMemory(Memory):
    structured_content: JsonObject | None = None


def without_the_class(server):
    if server:
        httpx.delete(f"{server.url}/v1/schema/RememberMemory", trust_env=False).raise_for_status()


async def test_earlier_rows_are_found_by_their_keys(server, tmp_path):
    earlier = replace(MEMORY, version=1, model=EarlierMemory)
    without_the_class(server)
    async with opened_index(tmp_path, server, catalog=BUILT_IN.including(earlier)) as (index, _):
        rows = [memory(n, structured_content={"trip": {"cost": 10 * n}}, vector=[1, n]) for n in (1, 2, 3)]
        await index.write("ann", [replace(each, collection=earlier) for each in (*rows, memory(4))])
    async with opened_index(tmp_path, server) as (index, _):
        scope = owners_scope(Condition(COST, Operator.GREATER_THAN, 10))
        assert numbers(await index.select(scope, limit=9, sort=[Sort(COST, descending=True)])) == [3, 2]
        assert numbers(await index.select(owners_scope(Condition(COST, Operator.IS_NULL, True)), limit=9)) == [4]
