import asyncio
import gc
from collections import Counter

from graphql import build_schema, execute, parse

from remember.fairness import scheduling
from remember.fairness.pace import SLICE_SECONDS
from remember.gql.chunking import SLICE, ChunkingExecutor

SCHEMA = build_schema("type Query { rows: [Row] } type Row { number: Int! vector: [Float] rows: [Row] }")
QUERY = parse("{ rows { number vector rows { number } } }")


async def test_slices_give_the_plain_answer_and_let_others_run(monkeypatch):
    monkeypatch.setattr(scheduling, "perf_counter", lambda: len(completed) * SLICE_SECONDS / SLICE)
    completed, steps = [], Counter()

    def row(number, inner):
        def resolve(_):
            completed.append(number)
            steps[asyncio.current_task(), scheduling._slice_ends.get()] += 1
            return None if number % 120 == 0 else number

        return {"number": resolve, "vector": [0.5, 1 if number % 2 else 1.5], "rows": [row(n, 0) for n in range(inner)]}

    root = {"rows": [row(number, inner=number % 50 == 1 and 130) for number in range(350)]}

    async def complete():
        return await execute(SCHEMA, QUERY, root, executor_class=ChunkingExecutor)

    with scheduling.fair_scheduling():
        running = asyncio.create_task(complete())
        await running
    assert max(steps.values()) <= 2 * SLICE < len(completed) / 4
    paced, plain = running.result(), execute(SCHEMA, QUERY, root)
    assert paced.data == plain.data
    assert sorted(str(each.path) for each in paced.errors) == sorted(str(each.path) for each in plain.errors)


async def test_a_request_is_freed_without_the_garbage_collector(ann):
    def executors():
        return sum(type(each) is ChunkingExecutor for each in gc.get_objects())

    gc.disable()
    try:
        before = executors()
        await ann.data("{ __schema { queryType { name } } me { user_id } }")
        assert executors() == before
    finally:
        gc.enable()
