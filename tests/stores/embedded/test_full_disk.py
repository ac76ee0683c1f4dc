"""Access can be taken away on a disk that is really full: a small tmpfs, in a mount namespace of the test's own."""

import asyncio
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import pytest

from remember.resolvers.access.keys import create_key, list_keys, revoke_key
from remember.resolvers.admin.sessions import session_from_link, sign_in_link
from remember.server.wiring import open_services
from support.world import ROOT, World, settings_for

CREATE = "mutation($text: String!) { createMemory(input: {content: $text}) { id } }"
REVOKE = "mutation($who: String!) { revokeAccess(accessor_user_id: $who) { revoked } }"
NARROW = 'mutation { updateGrant(accessor_user_id: "bob", input: {excluded_tags: ["health"]}) { version } }'
GRANTEES = [f"user-{number}" for number in range(60)]


def on_small_disk(folder, *command):
    mounted = ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=12m tmpfs "$0" && exec "$@"', folder]
    return subprocess.run([*mounted, *command], cwd=ROOT / "tests", capture_output=True, text=True)


def fill(disk):
    with suppress(OSError), open(disk / "filler", "ab", buffering=0) as file:
        while True:
            file.write(bytes(65536))
    assert shutil.disk_usage(disk).free == 0


@asynccontextmanager
async def opened(disk):
    async with open_services(settings := settings_for(disk / "data")) as services:
        yield World(services, settings)


async def revoke_everything(disk):
    async with opened(disk) as world:
        ann, bob = world.user("ann"), world.user("bob")
        await ann.remember("ill", trust=1, tags=["health"])
        for name in ("bob", *GRANTEES):
            await ann.share(name, 1)
        agent = await world.user_with_key("ann", agent=True)
        await agent.error('mutation { grantAccess(input: {accessor_user_id: "eve", trust_level: 1}) { version } }')
        _, last_key = await create_key(world.services, "ann")

        fill(disk)
        while "errors" not in await ann.ask(CREATE, text="tea " * 100):
            pass  # SQLite had room left inside its files.
        for name in GRANTEES:
            fill(disk)  # As another program would.
            await ann.data(REVOKE, who=name)
            await ann.ask(CREATE, text="tea " * 100)
        assert await ann.one("{ grants { accessor_user_id } }") == [{"accessor_user_id": "bob"}]

        fill(disk)
        assert "is full" in (await ann.error(CREATE, text="tea " * 50_000))["message"]
        await ann.data(NARROW)
        assert "ill" not in await bob.contents("ann")
        fill(disk)
        await revoke_key(world.services, agent.actor.key_id)
        assert await ann.one("{ pendingConfirmations { token } }") == []
        fill(disk)
        await ann.prefer("privacy.allow_cross_user_access", False)

    fill(disk)
    async with opened(disk) as world:  # As a command does while no server runs.
        fill(disk)
        link = await sign_in_link(world.services, "ann", "/console")
        _, session = await session_from_link(world.services, link.partition("=")[2])
        await revoke_key(world.services, last_key.id)
        assert await list_keys(world.services) == [session]
        assert await world.user("bob").one("{ sharedWithMe { trust_level } }") == []


def test_grants_and_keys_are_revoked_on_a_full_disk(tmp_path):
    if not shutil.which("unshare") or on_small_disk(tmp_path, "true").returncode:
        pytest.skip("this user cannot mount a tmpfs in a namespace of their own")
    done = on_small_disk(tmp_path, sys.executable, "-m", "stores.embedded.test_full_disk", tmp_path)
    assert done.returncode == 0, done.stderr[-3000:]


if __name__ == "__main__":
    asyncio.run(revoke_everything(Path(sys.argv[1])))
