"""One server, and one store in this process, for all of a file's tests. Each test has users of its own."""

from uuid import uuid4

import pytest

from remember import Remember
from support.clients import served, toy_surroundings
from support.engines import engine_settings


@pytest.fixture(scope="module")
def surroundings(tmp_path_factory):
    with toy_surroundings(tmp_path_factory.mktemp("local")):
        yield


@pytest.fixture(scope="module")
def server(surroundings, tmp_path_factory):
    with served(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture(scope="module")
def remote(server):
    with Remember(server.url, server.key) as client:
        yield client


@pytest.fixture(scope="module")
def local(request, surroundings):
    """On the stores that `--engine` names."""
    with pytest.MonkeyPatch.context() as patch:
        for setting, value in engine_settings(request).items():
            patch.setenv(f"REMEMBER_{setting.upper()}", value)
        client = Remember()
    with client:
        yield client


@pytest.fixture(params=["local", "remote"])
def memory(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def name():
    return f"Åsa {uuid4().hex}"


@pytest.fixture
def ann(memory, name):
    return memory.user(name)
