from contextlib import AsyncExitStack

import pytest

from remember.resolvers.access.keys import create_key
from support.class_world import rest, sent
from support.rest_steps import declare, prop


@pytest.fixture
async def client_of(world):
    """Gives an HTTP client of one server, with a new key of that user."""
    async with world.serving() as url, AsyncExitStack() as stack:

        async def client(user, **terms):
            return await stack.enter_async_context(rest(url, (await create_key(world.services, user, **terms))[0]))

        yield client


@pytest.fixture
async def app(client_of):
    return await client_of("app", service=True)


@pytest.fixture
async def posts(app):
    properties = [prop("title", "text"), prop("trust", "int"), prop("place", "geoCoordinates"), prop("see", "Post")]
    await sent(app, *declare("Post", *properties, prop("picture", "blob")))
