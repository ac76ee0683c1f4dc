"""What callers of two servers on one Firestore see."""

import asyncio
from contextlib import AsyncExitStack

import pytest

from remember.model.errors import Unavailable
from remember.resolvers.access.keys import revoke_key
from remember.server.wiring import open_services
from remember.stores import paths
from support.firestore import new_project
from support.world import World, settings_for

SHARED = '{ Get { Memory(tenant: "ann") { content } } }'
SEEN = {"data": {"Get": {"Memory": [{"content": "shared"}]}}}


@pytest.fixture
async def servers(firestore, tmp_path):
    """They have nothing in common but the stores. Ann shares a memory with Bob."""
    settings = settings_for(tmp_path, firestore_project=new_project(), deadline_seconds=3)
    async with AsyncExitStack() as stack:
        worlds = [World(await stack.enter_async_context(open_services(settings)), settings) for _ in range(2)]
        await worlds[0].user("ann").remember("shared", trust=1)
        await worlds[0].user("ann").share("bob", 0.5)
        yield worlds


async def ask(client):
    return (await client.post("/graphql", json={"query": SHARED})).json()


def code(answer):
    assert "shared" not in str(answer)
    return answer["errors"][0]["extensions"]["code"]


async def test_a_revocation_holds_on_the_other_server_at_once(servers):
    here, there = servers
    async with there.http(there.user("bob")) as client:
        assert await ask(client) == SEEN
        await here.user("ann").data('mutation { revokeAccess(accessor_user_id: "bob") { revoked } }')
        assert code(await ask(client)) == "FORBIDDEN"
        await revoke_key(here.services, client.headers["Authorization"].split()[1])
        assert code(await ask(client)) == "UNAUTHENTICATED"


async def test_an_outage_is_unavailable_and_not_ready_until_it_ends(servers, firestore):
    world = servers[0]
    async with world.http(world.user("bob")) as client:
        assert await ask(client) == SEEN
        await world.services.flush()
        with firestore.paused():
            probes = (client.get(f"/v1/.well-known/{name}") for name in ("ready", "live"))
            answer, ready, live = await asyncio.wait_for(asyncio.gather(ask(client), *probes), timeout=5.5)
        assert (code(answer), ready.status_code, live.status_code) == ("UNAVAILABLE", 503, 200)
        assert (await client.get("/v1/.well-known/ready")).status_code == 200
        assert await ask(client) == SEEN


async def test_access_is_refused_when_only_the_grant_cannot_be_read(servers, monkeypatch):
    world = servers[0]
    get_many = world.services.records.get_many

    async def all_but_grants(wanted):
        if paths.GRANTS("ann", "bob") in wanted:
            raise Unavailable("No answer.")
        return await get_many(wanted)

    assert await world.user("bob").ask(SHARED) == SEEN
    monkeypatch.setattr(world.services.records, "get_many", all_but_grants)
    assert code(await world.user("bob").ask(SHARED)) == "UNAVAILABLE"
