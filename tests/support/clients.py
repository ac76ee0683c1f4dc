"""What the Python client talks to in tests."""

import asyncio
import threading
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass

import pytest

from remember.server.wiring import open_services
from support.toy_model import ToyModel
from support.world import World, settings_for


@dataclass
class Served:
    url: str
    key: str
    """A service key."""


@contextmanager
def toy_surroundings(folder):
    """`Remember()` then opens that folder, with the toy model."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("remember.server.wiring.open_embedder", lambda *_, **__: ToyModel())
        patch.setattr("remember.resolvers.admin.users.SETTLE_SECONDS", 0)
        patch.setenv("REMEMBER_DATA_DIR", str(folder))
        yield


@contextmanager
def served(folder):
    """A server on a thread of its own, so that a test may block."""
    started, stop = Future(), threading.Event()

    async def serve():
        async with open_services(settings := settings_for(folder)) as services:
            world = World(services, settings)
            async with world.serving() as url:
                started.set_result(Served(url, await world.service_key()))
                await asyncio.to_thread(stop.wait)

    thread = threading.Thread(target=asyncio.run, args=[serve()])
    thread.start()
    try:
        yield started.result(60)
    finally:
        stop.set()
        thread.join()
