"""Whatever an agent, a read-only key or `viewAs` does, in any order and at once, stays within its bounds."""

import asyncio
import os
from random import Random

import pytest

from remember.model.built_in import BUILT_IN
from remember.model.rows import ACCESS_KEYS
from remember.policy.rewrite import everything_of
from remember.stores import paths
from support.anything import Caller
from support.mcp import all_tools, connect
from support.schema import GRAPHQL_SCHEMA

SEEDS = range(-(-int(os.environ.get("REMEMBER_TEST_QUERIES", 1200)) // 600))
IDS = [f"00000000-0000-4000-8000-{number:012}" for number in range(12)]
MEMORIES, LINKS = IDS[:8], IDS[8:]
SEEN = '{ Get { Memory(tenant: "ann") { id } Relationship(tenant: "ann") { id } } }'
ROW = {
    "trust": [0, 0.2, 0.5, 0.8, 1],
    "tags": [[], ["home"], ["home"], ["private"]],
    "type": ["note", "note", "event", "ghost"],
}
TERMS = {
    "access_level": ["read", "admin", "admin"],
    "allowed_memory_types": [[], ["note"]],
    "allowed_tags": [[], ["home"]],
    "excluded_tags": [[], ["private"]],
}
PRIVACY = {"allow_cross_user_access": [True, False], "auto_approve_requests": [True, False]}
# What a grantee's reading leaves behind, for the owner.
TRACES = ("audit", "grant_uses", "hinted")


def some(random, choices):
    return {name: random.choice(choices[name]) for name in random.sample(sorted(choices), random.randint(1, 2))}


def step(random):
    """A mutation that touches who sees what, with its variables."""
    memory, link, user = random.choice(MEMORIES), random.choice(LINKS), random.choice(["bob", "cy", "dee"])
    edit = ("($x: MemoryPatch!)", f'updateMemory(id: "{memory}", input: $x)', some(random, ROW))
    members = {"tags": ROW["tags"], "memory_ids": [random.sample(MEMORIES, 2)]}
    terms = {"accessor_user_id": user, "trust_level": random.choice([0.5, 0.8]), **some(random, TERMS)}
    declared, field, value = random.choice(
        [
            *[edit] * 4,
            ("($x: RelationshipPatch!)", f'updateRelationship(id: "{link}", input: $x)', some(random, members)),
            ("($x: GrantInput!)", "grantAccess(input: $x)", terms),
            ("($x: JSON!)", "updatePreferences(preferences: $x)", {"privacy": some(random, PRIVACY)}),
            ("($x: Float)", f'noteTrust(accessor_user_id: "{user}", reason: "why", rating: $x)', random.random()),
            ("($x: Int!)", f'revertMemory(id: "{memory}", version: $x)', random.randint(1, 2)),
            ("", f'{random.choice(["delete", "restore"])}Memory(id: "{memory}")', None),
            ("", f'{random.choice(["delete", "restore"])}Relationship(id: "{link}")', None),
        ]
    )
    return f"mutation{declared} {{ {field} {{ __typename }} }}", value


async def furnish(world, random):
    ann = world.user("ann")
    await ann.load(
        *({"id": id, "content": "it", **{name: random.choice(ROW[name]) for name in ROW}} for id in MEMORIES),
        *(
            {
                "kind": "relationship",
                "id": id,
                "type": "a",
                "observation": "b",
                "memory_ids": random.sample(MEMORIES, 2),
            }
            for id in LINKS
        ),
    )
    await ann.share("bob", 0.8, access_level="admin", excluded_tags=["private"])
    pass_on = 'mutation { grantAccess(tenant: "ann", input: {accessor_user_id: "cy", trust_level: 0.5}) { revoked } }'
    await world.user("bob").data(pass_on)
    return ann


async def seen(world):
    """Who sees which row once the person has switched sharing on and a stranger has asked."""
    await world.user("ann").prefer("privacy.allow_cross_user_access", True)
    await world.user("dee").data('mutation { requestAccess(owner_user_id: "ann") { success } }')
    answers = {name: await world.user(name).ask(SEEN) for name in ("bob", "cy", "dee")}
    pages = ((name, rows) for name, answer in answers.items() for rows in answer["data"]["Get"].values())
    return {(name, row["id"]) for name, rows in pages for row in rows or ()}


@pytest.mark.parametrize("seed", SEEDS)
async def test_no_sequence_of_an_agents_shows_anyone_a_row(world, seed):
    random, agent = Random(seed), world.user("ann", agent=True)
    ann = await furnish(world, random)
    before, outcomes = await seen(world), set()
    for _ in range(20):
        steps = [step(random) for _ in range(3)]
        answers = await asyncio.gather(*(agent.ask(query, x=value) for query, value in steps))
        outcomes |= {each["errors"][0]["extensions"]["code"] if "errors" in each else "done" for each in answers}
        for waiting in await agent.one("{ pendingConfirmations { token } }"):
            for answer in ("confirm", "deny"):
                await agent.ask(f"mutation($token: String!) {{ {answer}(token: $token) {{ success }} }}", **waiting)
        assert await seen(world) <= before, steps
        query, value = step(random)
        await ann.ask(query, x=value)
        before = await seen(world)
    assert {"done", "FORBIDDEN"} <= outcomes <= {"done", "FORBIDDEN", "BAD_USER_INPUT", "NOT_FOUND"}


async def everything_stored(world):
    """Less the record of what was read."""
    services = world.services
    await services.flush()
    stored = {each.path: each.data async for each in services.records.walk() if not set(each.path) & set(TRACES)}
    for owner in await services.index.tenants():
        stored.pop(paths.LEASE(owner), None)
        for collection in BUILT_IN:
            async for hit in services.index.scan(everything_of(owner, collection, world.clock())):
                stored[owner, collection, hit.id] = {k: v for k, v in hit.row().items() if k not in ACCESS_KEYS}
    return stored


def every_request(make):
    roots = {"query": GRAPHQL_SCHEMA.query_type, "mutation": GRAPHQL_SCHEMA.mutation_type}
    fields = [(operation, *each) for operation, root in roots.items() for each in root.fields.items()]
    return [f"{operation} {{ {make.call_of(name, field, depth=2)} }}" for operation, name, field in fields]


@pytest.mark.parametrize("name", ["ann", "bob"])
async def test_a_read_only_key_changes_nothing(world, name):
    await furnish(world, Random(0))
    make, reader, before = Caller(1), world.user(name, read_only=True), await everything_stored(world)
    make.ids = IDS
    assert sum(["errors" not in await reader.ask(query) for query in every_request(make)]) > 15
    async with connect(world, reader) as client:
        for tool_name, tool in all_tools().items():
            await client.attempt(tool_name, **make.tool_arguments(tool.input_schema, tool=tool_name))
    assert await everything_stored(world) == before


async def test_view_as_changes_nothing_and_has_nothing_of_the_accessors(world, bob):
    ann = await furnish(world, Random(0))
    await bob.load(*({"id": id, "content": "bob's secret", "trust": 1} for id in IDS))
    await bob.prefer("templates.suppressed_templates", ["bob's secret"])
    await bob.share("dee", 1, trust_reason="bob's secret")
    make, before = Caller(2), await everything_stored(world)
    make.ids = IDS
    view_as = 'query($query: String!) { viewAs(accessor: "bob", query: $query) }'
    answers = [str(await ann.ask(view_as, query=query)) for query in every_request(make)]
    assert sum("errors" not in answer for answer in answers) > 15
    assert not [answer for answer in answers if "bob's secret" in answer]
    assert await everything_stored(world) == before
    assert [each["event"] for each in await ann.one('{ auditTrail(accessor: "bob") { event } }')] == [
        "grant_access"
    ] * 2
