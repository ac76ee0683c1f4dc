import os

import pytest

from remember.server.wiring import open_services
from remember.stores import paths
from support.command_line import CommandLine
from support.engines import engine_settings
from support.firestore import firestore  # noqa: F401
from support.services import outside_services
from support.toy_model import ToyModel
from support.weaviate import weaviate  # noqa: F401
from support.world import World, settings_for

for name in [name for name in os.environ if name.startswith("REMEMBER_") and not name.startswith("REMEMBER_TEST_")]:
    del os.environ[name]  # No test may reach the store of whoever runs it.


def pytest_addoption(parser):
    parser.addoption(
        "--engine",
        choices=["embedded", "scaled"],
        default="embedded",
        help="the stores under every test that uses `world`; scaled is Weaviate and the Firestore emulator",
    )


@pytest.fixture
async def world(request, tmp_path):
    """An empty Remember with a toy embedding model."""
    scaled = engine_settings(request)
    settings = settings_for(tmp_path / "data", **scaled)
    async with open_services(settings) as services:
        services.embedder = ToyModel()
        yield World(services, settings)
        if not scaled:
            unlisted = [each.path async for each in services.records.walk() if not paths.kind_of(each.path)]
            assert unlisted == [], "stores/paths.py must list every kind of record"


@pytest.fixture
def ann(world):
    return world.user("ann")


@pytest.fixture
def bob(world):
    return world.user("bob")


@pytest.fixture
async def outside(world):
    async with outside_services(world) as services:
        yield services


@pytest.fixture
def cli(tmp_path):
    return CommandLine(tmp_path)


@pytest.fixture
def steady_ranks(monkeypatch):
    """Access counts break near-ties, so they are stored only on `flush`, and never between two searches of a test."""
    monkeypatch.setattr("remember.resolvers.core.deferred.FLUSH_SECONDS", 3600)
