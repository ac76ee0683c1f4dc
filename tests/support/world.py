"""A Remember in this process, and the users who talk to it."""

import asyncio
import os
import socket
from contextlib import asynccontextmanager
from datetime import timedelta
from pathlib import Path

import httpx
import orjson
import pytest
import uvicorn

from remember.gql.execution import run
from remember.gql.parsing import Request
from remember.model.actor import Actor
from remember.model.times import utc_now
from remember.resolvers.access.acting import acting_for
from remember.resolvers.access.keys import actor_of_key, create_key
from remember.resolvers.core.context import RequestContext
from remember.resolvers.transfer.importing import import_rows
from remember.server.app import create_app
from remember.server.config import Settings
from remember.server.http_protocol import PROTOCOLS

ROOT = Path(__file__).parents[2]


def shared_file(name):
    path = Path(os.environ.get("REMEMBER_TEST_SHARED", ROOT.parent / "shared"), name)
    if not path.exists():
        pytest.skip(f"{name} is not part of the repository; set REMEMBER_TEST_SHARED to the folder that has it")
    return path


class Clock:
    """Runs as the real one does, and can be put forward."""

    def __init__(self):
        self.ahead = timedelta()

    def __call__(self):
        return utc_now() + self.ahead

    def advance(self, **span):
        self.ahead += timedelta(**span)

    def set(self, moment):
        self.ahead = moment - utc_now()


class User:
    def __init__(self, services, actor, client_context=None):
        self.services = services
        self.actor = actor
        self.id = actor.user_id
        self.client_context = client_context or {}

    def context(self):
        return RequestContext(self.services, self.actor, self.client_context)

    async def ask(self, query, /, **variables):
        """The whole answer, as a client would decode it."""
        return orjson.loads(orjson.dumps(await run(self.context(), Request(query, variables))))

    async def data(self, query, /, **variables):
        answer = await self.ask(query, **variables)
        assert "errors" not in answer, answer["errors"]
        return answer["data"]

    async def one(self, query, /, **variables):
        """The value of a query's only root field."""
        [value] = (await self.data(query, **variables)).values()
        return value

    async def error(self, query, /, **variables):
        """The first error, with its extensions at the top: `code`, `message` and any details."""
        answer = await self.ask(query, **variables)
        assert "errors" in answer, answer
        return {"message": answer["errors"][0]["message"], **answer["errors"][0]["extensions"]}

    async def remember(self, content, **fields):
        """Creates a memory and gives its id."""
        query = "mutation($input: MemoryInput!) { createMemory(input: $input) { id } }"
        return (await self.one(query, input={"content": content, **fields}))["id"]

    async def relate(self, *ids, type="relates_to", observation="They belong together", **fields):
        query = "mutation($input: RelationshipInput!) { createRelationship(input: $input) { id } }"
        given = {"memory_ids": list(ids), "type": type, "observation": observation, **fields}
        return (await self.one(query, input=given))["id"]

    async def prefer(self, path, value):
        query = "mutation($path: String!, $value: JSON!) { updatePreference(path: $path, value: $value) { new_value } }"
        await self.data(query, path=path, value=value)

    async def share(self, accessor, level, **terms):
        """Switches sharing on and grants access."""
        await self.prefer("privacy.allow_cross_user_access", True)
        query = "mutation($input: GrantInput!) { grantAccess(input: $input) { trust_level } }"
        await self.data(query, input={"accessor_user_id": accessor, "trust_level": level, **terms})

    async def load(self, *rows):
        """Imports rows, which may have ids, times and deletion fields."""
        await import_rows(self.context(), [dict(row) for row in rows])

    async def contents(self, tenant=None):
        """The text of every memory that this user can list, sorted."""
        query = "query($tenant: String) { Get { Memory(tenant: $tenant, limit: 10000) { content } } }"
        return sorted(row["content"] for row in (await self.one(query, tenant=tenant))["Memory"])

    async def key(self):
        terms = {"agent": self.actor.is_agent, "read_only": self.actor.read_only}
        return (await create_key(self.services, self.id, **terms))[0]


class World:
    def __init__(self, services, settings):
        self.services = services
        self.settings = settings
        self.clock = services.clock = Clock()

    def user(self, user_id, *, agent=False, read_only=False, client_context=None):
        return User(self.services, Actor(user_id, is_agent=agent, read_only=read_only), client_context)

    async def user_with_key(self, user_id, **terms):
        """A user who acts with a new key, which has these fields of `ApiKey`."""
        secret, _ = await create_key(self.services, user_id, **terms)
        return User(self.services, await actor_of_key(self.services, secret))

    async def service_key(self, name="backend", **terms):
        return (await create_key(self.services, name, service=True, **terms))[0]

    async def backend(self, user=None, key=None, **terms):
        """A service key, with `user` as X-Remember-User."""
        actor = await actor_of_key(self.services, key or await self.service_key(**terms))
        return User(self.services, actor if user is None else await acting_for(self.services, actor, user))

    def limit(self, **limits):
        self.services.limits = self.services.limits.model_copy(update=limits)

    @asynccontextmanager
    async def serving(self, **settings):
        """Serves these same stores on a loopback port, and gives the address."""
        app = create_app(self.settings.model_copy(update=settings), self.services)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2, **PROTOCOLS))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each answer waits 40 ms for an ACK.
            running = asyncio.create_task(server.serve([listener]))
            while not server.started:
                assert not running.done(), "the server did not start"
                await asyncio.sleep(0.005)
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.should_exit = True
                await running

    @asynccontextmanager
    async def http(self, user=None, **settings):
        """An HTTP client of a running server, signed in as the user."""
        headers = {"Authorization": f"Bearer {await user.key()}"} if user else {}
        async with (
            self.serving(**settings) as url,
            httpx.AsyncClient(base_url=url, headers=headers, trust_env=False, timeout=60) as client,
        ):
            yield client


def settings_for(folder, **more):
    return Settings(data_dir=folder, embedding_model="none", rate_limit=0, **more)
