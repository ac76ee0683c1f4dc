import asyncio
import gc
from itertools import pairwise

from graphql import build_schema, execute, parse

from remember.gql.chunking import SLICE, ChunkingExecutor

SCHEMA = build_schema("type Query { rows: [Row] } type Row { number: Int! vector: [Float] rows: [Row] }")
QUERY = parse("{ rows { number vector rows { number } } }")


async def test_slices_give_the_plain_answer_and_let_others_run():
    completed, between_turns = [], [0]

    def row(number, inner):
        def resolve(_):
            completed.append(number)
            return None if number % 120 == 0 else number

        return {"number": resolve, "vector": [0.5, 1 if number % 2 else 1.5], "rows": [row(n, 0) for n in range(inner)]}

    root = {"rows": [row(number, inner=number % 50 == 1 and 130) for number in range(350)]}
    running = asyncio.ensure_future(execute(SCHEMA, QUERY, root, executor_class=ChunkingExecutor))
    while not running.done():
        await asyncio.sleep(0)
        between_turns.append(len(completed))
    paced, plain = running.result(), execute(SCHEMA, QUERY, root)
    assert paced.data == plain.data
    assert sorted(str(each.path) for each in paced.errors) == sorted(str(each.path) for each in plain.errors)
    assert max(after - before for before, after in pairwise(between_turns)) < 2 * SLICE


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
