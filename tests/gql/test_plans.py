"""The planned path must give the very bytes that the plain one gives."""

import re

import orjson
import pytest

from remember.gql.execution import run, run_interpreted, run_planned
from remember.gql.parsing import Request
from remember.gql.plans import Unplannable
from support.generate import Generator

ODD_LITERALS = [
    '""', '"\\u0041"', '"\\u{41}"', '"\\ud83d\\ude00"', '"\\ud83d"', '"a\\"b"', '"""block"""',
    '"#"', '"\t"', '"\\x"', '"',
    "0", "-0", "-1", "1.0", "1e3", "1e999", "01", "1.", "2147483648", "99999999999999999999999", "5e", "1-2",
    "[]", "[1]", "[1, 2.5]", "[1 2]", "[1,]", "[1e999]", '["a", "b"]', "null", "true", "$missing", '"a" # "b"\n',
]  # fmt: skip
LITERAL = re.compile(r'"[^"]*"|\[-?\d[^\]]*\]|(?<![\w.])-?\d[\d.]*')


@pytest.fixture
async def generator(ann):
    generator = Generator(1)
    memories = [generator.memory() for _ in range(60)]
    generator.ids = [row["id"] for row in memories]
    await ann.load(*memories, *(generator.relationship(generator.ids) for _ in range(20)))
    await ann.share("bob", 0.7)
    return generator


async def both(user, query, variables=None, name=None):
    request = Request(query, variables or {}, name)
    answers = [orjson.dumps(await way(user.context(), request)) for way in (run, run_interpreted)]
    assert answers[0] == answers[1], query
    return orjson.loads(answers[0])


async def is_planned(user, query, variables=None):
    try:
        await run_planned(user.context(), Request(query, variables or {}))
    except Unplannable:
        return False
    return True


async def test_generated_queries_get_the_same_answer_either_way(ann, bob, generator):
    planned = 0
    for _ in range(250):
        user, query = generator.choice([(ann, generator.query()), (bob, generator.query(tenant="ann"))])
        await both(user, query)
        planned += await is_planned(user, query)
    assert planned > 120


async def test_a_plan_is_right_for_other_literals_in_the_same_shape(ann, generator):
    for _ in range(40):
        query = generator.query()
        await both(ann, query)
        literals = list(LITERAL.finditer(query))
        for literal in generator.choices(literals, k=12) if literals else ():
            other = generator.choice([*ODD_LITERALS, generator.choice(literals)[0]])
            await both(ann, query[: literal.start()] + other + query[literal.end() :])


@pytest.mark.parametrize(
    ("query", "variables"),
    [
        ("query($n: Int) { Get { Memory(limit: $n) { id } } }", [{"n": 2}, {"n": None}, {}, {"n": "2"}, {"n": 10**6}]),
        ("query($n: Int = 3) { Get { Memory(limit: $n) { id } } }", [{}, {"n": 1}]),
        ("query($t: String) { Get { Memory(nearText: {concepts: [$t]}, limit: 2) { id } } }", [{"t": "tea"}, {}]),
        (
            "query($on: Boolean!) { Get { Memory(limit: 2) { id type @include(if: $on) } } }",
            [{"on": True}, {"on": False}],
        ),
        ("{ Get { Memory(limit: 2) { id } Memory(limit: 2) { type } } }", [{}]),
        ("{ Get { Memory(limit: 2) { id } Memory(limit: 3) { type } } }", [{}]),
        ("{ __typename Get { __typename a: Memory(limit: 1) { ...f } } } fragment f on Memory { __typename id }", [{}]),
        (
            "{ Get { Memory(limit: 1) { id } Relationship(limit: 0) { id } } preferences { user_id } }",
            [{}],
        ),
        ('{ Get { Memory(limit: 1) { id } } } # "limit" 5', [{}]),
        ("{ Get { Memory(limit: 1offset: 2) { id } } }", [{}]),
    ],
)
async def test_the_languages_corners(ann, generator, query, variables):
    for each in variables * 2:
        await both(ann, query, each)


async def test_limits_hold_for_a_shape_that_is_already_planned(world, ann, generator):
    world.limit(max_tokens=120, max_rows=10)
    near = "{ Get { Memory(nearVector: {vector: %s}, limit: %d) { id } } }"
    assert await is_planned(ann, near % (generator.vector(), 5))
    for query in (near % (generator.vector() * 2, 5), near % (generator.vector(), 11)):
        assert (await both(ann, query))["errors"][0]["extensions"]["code"] == "LIMIT_EXCEEDED"


async def test_no_field_runs_twice_when_a_plan_gives_up(world, bob, generator):
    world.limit(max_rows=5)
    query = '{ Get { Memory(tenant: "ann", limit: 4) { id } Relationship(tenant: "nobody") { id } } }'
    answer = await bob.ask(query)
    assert len(answer["data"]["Get"]["Memory"]) == 4
    assert [error["extensions"]["code"] for error in answer["errors"]] == ["FORBIDDEN"]
