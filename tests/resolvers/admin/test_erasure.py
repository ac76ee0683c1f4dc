"""No access outlives the start of an erasure."""

import pytest

from remember.model.errors import Unauthenticated, Unavailable
from remember.resolvers.access.keys import actor_of_key
from remember.resolvers.admin import users
from remember.resolvers.admin.sessions import session_from_link, sign_in_link
from remember.resolvers.sharing.access_requests import request_access


@pytest.fixture(autouse=True)
def no_other_processes(monkeypatch):
    monkeypatch.setattr(users, "SETTLE_SECONDS", 0)


async def test_an_erasure_that_is_cut_short_approves_nobody(world, ann, bob, monkeypatch):
    async def interrupted(_):
        raise Unavailable("Away.")

    await ann.remember("it", trust=1)
    await ann.share("bob", 1)
    await ann.prefer("privacy.auto_approve_requests", True)
    await ann.data('mutation { revokeAccess(accessor_user_id: "bob") { revoked } }')
    monkeypatch.setattr(world.services.index, "erase", interrupted)
    with pytest.raises(Unavailable):
        await users.erase_user(world.services, "ann")
    await request_access(bob.context(), "ann")
    assert await bob.one("{ sharedWithMe { owner_user_id } }") == []


async def test_a_sign_in_during_an_erasure_leaves_no_key(world, monkeypatch):
    services, secrets = world.services, []
    token = (await sign_in_link(services, "ann", "")).partition("=")[2]
    erase_rows = services.index.erase

    async def signing_in(owner):
        secrets.append((await session_from_link(services, token))[0])
        await erase_rows(owner)

    monkeypatch.setattr(services.index, "erase", signing_in)
    await users.erase_user(services, "ann")
    with pytest.raises(Unauthenticated):
        await actor_of_key(services, secrets[0])
