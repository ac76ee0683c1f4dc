"""A service key: whom it acts for, the keys that it makes, and listing and erasing users."""

from dataclasses import replace
from datetime import timedelta

import pytest

from remember.model.errors import Conflict, Unauthenticated, Unavailable
from remember.model.times import format_time, parse_time
from remember.resolvers.access.keys import actor_of_key, list_keys, revoke_key
from remember.resolvers.admin import users
from remember.resolvers.admin.sessions import session_from_key
from support import life
from support.slowness import during_the_next_embedding
from support.world import User

ERASE = "mutation($id: String!) { eraseUser(user_id: $id) { token message needs_person } }"
USERS = """query($first: Int, $after: String) { users(first: $first, after: $after) {
    totalCount nodes { id memory_count } edges { cursor node { id } } pageInfo { hasNextPage endCursor } } }"""
MINT = "mutation($input: ApiKeyInput!) { createApiKey(input: $input) { secret key { user_id expires_at service } } }"
EDIT = """mutation($id: ID!, $tenant: String, $input: MemoryPatch!) {
    updateMemory(id: $id, tenant: $tenant, input: $input) { trust } }"""
LISTED = "query($tenant: String) { Get { Memory(tenant: $tenant) { id } } }"


@pytest.fixture(autouse=True)
def no_other_processes(monkeypatch):
    monkeypatch.setattr(users, "SETTLE_SECONDS", 0)


@pytest.fixture
async def backend(world):
    return await world.backend()


async def holder_of(world, secret):
    return User(world.services, await actor_of_key(world.services, secret))


async def test_it_is_the_named_user_the_tenants_owner_or_its_own_user(world, ann, bob, backend):
    as_ann = await world.backend("ann")
    await as_ann.remember("hers", trust=0)
    await backend.remember("its own")
    await bob.remember("his", trust=1)
    assert await ann.contents() == await as_ann.contents() == await backend.contents("ann") == ["hers"]
    assert await backend.contents() == ["its own"]
    assert [(await as_ann.error(LISTED, tenant=each))["code"] for each in ("bob", "backend")] == ["FORBIDDEN"] * 2
    assert (await backend.error(LISTED, tenant=" ann"))["code"] == "BAD_USER_INPUT"


async def test_a_tenant_holds_for_its_own_field_alone(world, ann, backend):
    id = await ann.remember("tea")
    edit = f'updateMemory(id: "{id}", tenant: "ann", input: {{content: "coffee"}}) {{ id }}'
    await backend.data(f'mutation {{ {edit} createMemory(input: {{content: "milk"}}) {{ id }} }}')
    assert (await ann.contents(), await backend.contents()) == (["coffee"], ["milk"])


async def test_fields_for_several_tenants_share_the_requests_limits(world, ann, bob, backend):
    for user in (ann, bob, ann, bob):
        await user.remember("tea")
    world.limit(max_rows=3)
    both = '{ Get { a: Memory(tenant: "ann") { id } b: Memory(tenant: "bob") { id } } }'
    assert (await backend.error(both))["code"] == "LIMIT_EXCEEDED"


async def test_history_and_the_audit_trail_name_the_key(world, ann, bob, backend):
    id = await ann.remember("tea", trust=1)
    await backend.data(EDIT, id=id, tenant="ann", input={"content": "coffee"})
    await backend.data(
        'mutation { grantAccess(tenant: "ann", input: {accessor_user_id: "bob", trust_level: 1}) { revoked } }'
    )
    who = "actor_id key_id key_label by_agent"
    named = {"actor_id": "ann", "key_id": backend.actor.key_id, "key_label": "backend", "by_agent": False}
    assert (await ann.one(f'{{ memory(id: "{id}") {{ history {{ {who} }} }} }}'))["history"] == [named]
    assert await ann.one(f"{{ auditTrail {{ {who} }} }}") == [named]
    await ann.prefer("privacy.allow_cross_user_access", True)
    assert await bob.contents("ann") == ["coffee"]


@pytest.mark.parametrize("header", ["ann", None])
async def test_its_limits_hold_for_every_user(world, ann, header):
    id = await ann.remember("tea", trust=0.1)
    await ann.share("bob", 0.5)
    for terms in ({"read_only": True}, {"agent": True}):
        limited = await world.backend(header, **terms)
        assert (await limited.error(EDIT, id=id, tenant="ann", input={"trust": 1}))["code"] == "FORBIDDEN"
        assert (await limited.error(MINT, input={}))["code"] == "FORBIDDEN"
    assert await ann.one("{ pendingConfirmations { needs_person } }") == [{"needs_person": True}]


async def test_a_key_for_a_browser_is_the_users_and_lasts_an_hour(world, ann):
    await ann.remember("tea")
    made = await (await world.backend("ann")).one(MINT, input={})
    browser = await holder_of(world, made["secret"])
    assert (made["key"]["user_id"], made["key"]["service"], await browser.contents()) == ("ann", False, ["tea"])
    assert timedelta(minutes=59) < parse_time(made["key"]["expires_at"]) - world.clock() <= timedelta(hours=1)
    assert (await browser.error(LISTED, tenant="bob"))["code"] == "FORBIDDEN"
    assert len(await ann.one("{ apiKeys { id } }")) == 1

    session = await holder_of(world, (await session_from_key(world.services, made["secret"]))[0])
    for holder in (browser, session):
        assert (await holder.one(MINT, input={}))["key"]["expires_at"] == made["key"]["expires_at"]


async def test_revoking_it_ends_every_key_that_came_from_it(world):
    key, next_year = await world.service_key(), format_time(world.clock() + timedelta(days=365))
    first = await (await world.backend("ann", key)).one(MINT, input={"expires_at": next_year})
    assert first["key"]["expires_at"] == next_year
    second = await (await holder_of(world, first["secret"])).one(MINT, input={})
    session, _ = await session_from_key(world.services, second["secret"])
    await revoke_key(world.services, key)
    for secret in (first["secret"], second["secret"], session):
        with pytest.raises(Unauthenticated):
            await actor_of_key(world.services, secret)
    assert await list_keys(world.services) == []


async def test_nothing_that_it_makes_is_a_service_key(world, backend):
    session, _ = await session_from_key(world.services, await world.service_key())
    for secret in (session, (await backend.one(MINT, input={}))["secret"]):
        holder = await holder_of(world, secret)
        assert await holder.one("{ me { user_id service } }") == {"user_id": "backend", "service": False}
        assert (await holder.error(LISTED, tenant="ann"))["code"] == "FORBIDDEN"


async def test_a_user_with_the_backends_name_cannot_touch_its_key_or_its_erasures(world, ann, backend):
    await ann.remember("tea")
    token = (await backend.one(ERASE, id="ann"))["token"]
    for namesake in (world.user("backend"), await world.backend("backend")):
        assert await namesake.one("{ apiKeys { id } }") == []
        revoke = f'mutation {{ revokeApiKey(id: "{backend.actor.key_id}") {{ id }} }}'
        assert (await namesake.error(revoke))["code"] == "NOT_FOUND"
        assert not (await namesake.one(life.CONFIRM, token=token))["success"]
    assert "holds a service key" in (await backend.error(ERASE, id="backend"))["message"]
    assert await ann.contents() == ["tea"]


async def test_users_are_paged_and_exist_from_their_first_write(world, backend):
    assert await (await world.backend("only read")).contents() == []
    for name in ("cy", "ann", "Åsa", "ann"):
        await (await world.backend(name)).remember("tea")
    page = await backend.one(USERS, first=2)
    assert page["nodes"] == [{"id": "ann", "memory_count": 2}, {"id": "cy", "memory_count": 1}]
    assert (page["totalCount"], page["pageInfo"]["hasNextPage"]) == (3, True)
    await users.erase_user(world.services, "cy")
    rest = await backend.one(USERS, after=page["pageInfo"]["endCursor"])
    assert ([each["node"]["id"] for each in rest["edges"]], rest["pageInfo"]["hasNextPage"]) == (["Åsa"], False)
    assert (await backend.error(USERS, first=10_001))["code"] == "LIMIT_EXCEEDED"


async def test_nobody_else_lists_or_erases_users(world, ann, bob):
    await ann.remember("tea")
    for caller in (ann, bob, await world.backend("bob")):
        refusals = [await caller.error(USERS), await caller.error(ERASE, id="ann")]
        assert [each["code"] for each in refusals] == ["FORBIDDEN"] * 2
        assert await caller.error(ERASE, id="nobody") == refusals[1]


@pytest.mark.parametrize("header", ["ann", None])
async def test_an_erasure_waits_for_its_confirmation(world, ann, bob, header):
    backend = await world.backend(header)
    await ann.remember("tea")
    await bob.remember("coffee")
    asked = await backend.one(ERASE, id="ann")
    assert "memories: 1" in asked["message"]
    assert await ann.contents() == ["tea"]
    assert [(await backend.one(life.CONFIRM, token=asked["token"]))["success"] for _ in range(2)] == [True, False]
    assert (await ann.contents(), await bob.contents()) == ([], ["coffee"])
    assert (await backend.error(ERASE, id="ann"))["code"] == "NOT_FOUND"
    await (await world.backend("ann")).remember("a new start")
    assert await ann.contents() == ["a new start"]


async def test_an_agents_erasure_waits_for_the_operator(world, ann):
    await ann.remember("tea")
    agent, operator = await world.backend(agent=True), world.user("backend")
    token = (await agent.one(ERASE, id="ann"))["token"]
    assert (await agent.error(life.CONFIRM, token=token))["code"] == "FORBIDDEN"
    operator.actor = replace(operator.actor, channel="cli")
    await operator.data(life.CONFIRM, token=token)
    assert await ann.contents() == []


async def test_no_request_acts_for_a_user_until_their_erasure_is_finished(world, ann, backend, monkeypatch):
    async def interrupted(_):
        raise Unavailable("Away.")

    await ann.remember("tea")
    with monkeypatch.context() as patch:
        patch.setattr(world.services.index, "erase", interrupted)
        await backend.error(life.CONFIRM, token=(await backend.one(ERASE, id="ann"))["token"])
    with pytest.raises(Conflict, match="being erased"):
        await world.backend("ann")
    assert (await backend.error(LISTED, tenant="ann"))["code"] == "CONFLICT"
    await backend.data(life.CONFIRM, token=(await backend.one(ERASE, id="ann"))["token"])
    assert await backend.contents("ann") == []


async def test_a_later_field_does_not_bring_back_a_tenant_that_was_erased_meanwhile(world, ann, backend):
    await ann.remember("tea")
    during_the_next_embedding(world, lambda: users.erase_user(world.services, "ann"))
    grant = 'grantAccess(tenant: "ann", input: {accessor_user_id: "bob", trust_level: 1}) { revoked }'
    error = await backend.error(f'mutation {{ createMemory(input: {{content: "slow"}}) {{ id }} {grant} }}')
    assert (error["code"], await users.find_user(world.services, "ann")) == ("CONFLICT", None)
