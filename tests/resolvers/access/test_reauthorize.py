"""A request that takes long outlives neither its key nor its grant."""

from datetime import timedelta

import pytest

from remember.model.times import format_time
from remember.resolvers.access.keys import actor_of_key, revoke_key
from support.mcp import connect
from support.slowness import during_the_next_embedding

REVOKE = 'mutation { revokeAccess(accessor_user_id: "bob") { revoked } }'
READS = [
    '{ Get { Memory(tenant: "ann", nearText: {concepts: ["tea"]}) { content } } }',
    '{ Aggregate { Memory(tenant: "ann", nearText: {concepts: ["tea"]}, objectLimit: 9) { meta { count } } } }',
    '{ searchMemories(tenant: "ann", query: "tea") { hits { memory { content } } } }',
]
SLOW_FIELD = 'storeVolatile(input: {namespace: "notes", key: "it", content: "slow"}) { key }'


def edit(id, content, selection="content"):
    return f'updateMemory(id: "{id}", tenant: "ann", input: {{content: "{content}"}}) {{ {selection} }}'


@pytest.fixture
async def tea(ann):
    await ann.share("bob", 0.5, access_level="read_write")
    return await ann.remember("tea", trust=0.6)


@pytest.fixture(params=["revoked", "sharing off", "narrowed", "expired", "key revoked"])
async def refusal(request, world, ann, bob, tea):
    """Bob's access ends in that way during the next embedding. Gives the code that he should get."""
    bob.actor = await actor_of_key(world.services, key := await bob.key())
    if request.param == "expired":
        soon = format_time(world.clock() + timedelta(seconds=50))
        await ann.share("bob", 0.5, access_level="read_write", expires_at=soon)
    event, code = {
        "revoked": (lambda: ann.data(REVOKE), "FORBIDDEN"),
        "sharing off": (lambda: ann.prefer("privacy.allow_cross_user_access", False), "FORBIDDEN"),
        "narrowed": (lambda: ann.share("bob", 0.1, access_level="read_write"), "CONFLICT"),
        "expired": (None, "FORBIDDEN"),
        "key revoked": (lambda: revoke_key(world.services, key), "UNAUTHENTICATED"),
    }[request.param]
    during_the_next_embedding(world, event)
    return code


@pytest.mark.parametrize("query", READS, ids=["Get", "Aggregate", "search"])
async def test_a_read_gives_nothing(bob, refusal, query):
    answer = await bob.ask(query)
    assert ("data" in answer, answer["errors"][0]["extensions"]["code"]) == (False, refusal)


async def test_a_tool_gives_nothing(world, bob, refusal):
    async with connect(world, bob) as agent:
        assert (await agent.error("search_memory", query="tea", owner="ann"))["error"] == refusal


async def test_an_edit_is_not_stored(ann, bob, tea, refusal):
    assert (await bob.error(f"mutation {{ {edit(tea, 'coffee')} }}"))["code"] == refusal
    assert await ann.contents() == ["tea"]


async def test_a_later_field_has_the_access_of_its_own_moment(ann, bob, tea, refusal):
    unchanged = edit(tea, "tea", "relationships { id }")
    error = await bob.error(f"mutation {{ first: {unchanged} {SLOW_FIELD} later: {edit(tea, 'coffee')} }}")
    assert error["code"] == refusal.replace("CONFLICT", "NOT_FOUND")
    assert await ann.contents() == ["tea"]


async def test_slowness_alone_refuses_nothing(world, ann, bob, tea):
    bob.actor = await actor_of_key(world.services, await bob.key())
    hidden = await ann.remember("hidden", trust=0.1)
    for query in READS:
        during_the_next_embedding(world)
        await bob.data(query)
    during_the_next_embedding(world)
    lowers_his_level = f'accessMemory(id: "{hidden}", tenant: "ann") {{ __typename }}'
    await bob.data(f"mutation {{ {edit(tea, 'tea')} {lowers_his_level} later: {edit(tea, 'coffee')} }}")
    assert await ann.contents() == ["coffee", "hidden"]
