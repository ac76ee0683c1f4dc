"""Weaviate's official clients ask as a grantee. Each row has a hidden twin, which would spoil every answer."""

import asyncio
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import orjson
import pytest
import weaviate
from weaviate.classes.init import Auth

from support.node import installed, output_of
from support.toy_model import toy_vector
from support.world import ROOT

CLIENT_3 = "weaviate-client==3.26.7"
ROWS = [
    {"title": "Tea", "content": "Green tea with lemon", "tags": ["hot"], "weight": 0.9, "type": "note"},
    {"title": "Coffee", "content": "Black coffee", "tags": ["cold"], "weight": 0.5, "type": "note"},
    {"title": "Cocoa", "content": "Cocoa in winter", "tags": ["hot"], "weight": 0.7, "type": "note"},
    {"title": "Bicycle", "content": "Mend the bicycle", "weight": 0.2, "type": "todo"},
]


def id_of(number):
    return f"00000000-0000-4000-8000-{number:012}"


def titles(*names):
    return {"data": {"Get": {"Memory": [{"title": name} for name in names]}}}


def groups(*rows):
    return {"data": {"Aggregate": {"Memory": list(rows)}}}


EXPECTED = {
    "where": titles("Coffee", "Tea"),
    "sort": titles("Cocoa", "Coffee"),
    "after": titles("Coffee"),
    "bm25": titles("Tea"),
    "hybrid": titles("Coffee"),
    "nearText": titles("Bicycle"),
    "nearVector": titles("Cocoa"),
    "nearObject": titles("Tea"),
    "count": groups({"meta": {"count": 2}}),
    "groups": groups(
        {"groupedBy": {"value": "note"}, "weight": {"maximum": 0.9}},
        {"groupedBy": {"value": "todo"}, "weight": {"maximum": 0.2}},
    ),
}


@pytest.fixture
async def server(world, ann, bob):
    """The address, and a grantee's key."""
    for day, row in enumerate(ROWS, 1):
        seen = row | {"id": id_of(2 * day), "trust": 1, "created_at": f"2025-01-0{day}T10:00:00Z"}
        await ann.load(seen, seen | {"id": id_of(2 * day - 1), "trust": 0.1, "weight": 1})
    await ann.share("bob", 0.5)
    async with world.serving() as url:
        yield url, await bob.key()


async def check_answers(server, *program, **env):
    vector = orjson.dumps(toy_vector("Cocoa\nCocoa in winter").tolist()).decode()
    answers = orjson.loads(await output_of(*program, *server, id_of(2), vector, **env))
    assert answers.pop("forbidden")["errors"][0]["extensions"]["code"] == "FORBIDDEN"
    assert answers == EXPECTED


async def test_the_typescript_client(server):
    await check_answers(server, "node", installed(ROOT / "tests/js/clients").parent / "weaviate.js")


async def test_python_client_3(server, pytestconfig):
    """It has the same name as client 4, so it gets a folder and a process of its own."""
    folder = pytestconfig.cache.mkdir(CLIENT_3)
    if not (folder / "installed").exists():
        pip = [sys.executable, "-m", "pip"] if find_spec("pip") else ["pip", "--python", sys.executable]
        flags = ["--quiet", "--upgrade", "--no-compile", "--no-warn-conflicts"]
        subprocess.run([*pip, "install", *flags, "--target", folder, CLIENT_3], check=True)
        (folder / "installed").touch()
    await check_answers(server, sys.executable, Path(__file__).with_name("weaviate_3.py"), PYTHONPATH=str(folder))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
async def test_python_client_4(server, monkeypatch):
    url, key = server
    looked_up, look_up = set(), socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        looked_up.add(host)
        assert host == "127.0.0.1"
        return look_up(host, *arguments, **options)

    def ask(*queries):
        # It insists on a gRPC port, which a raw query never uses.
        with socket.create_server(("127.0.0.1", 0)) as unused:
            http, grpc = int(url.rpartition(":")[2]), unused.getsockname()[1]
            options = {"auth_credentials": Auth.api_key(key), "skip_init_checks": True}
            with weaviate.connect_to_local("127.0.0.1", http, grpc, **options) as client:
                return [client.graphql_raw_query(query) for query in queries]

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    found, refused = await asyncio.to_thread(
        ask,
        """{ Get { Memory(tenant: "ann", bm25: {query: "lemon"}) { title } }
             Aggregate { Memory(tenant: "ann") { meta { count } } } }""",
        '{ Get { Memory(tenant: "nobody") { title } } }',
    )
    assert (found.get, found.errors) == ({"Memory": [{"title": "Tea"}]}, None)
    assert found.aggregate == {"Memory": [{"meta": {"count": 4}}]}
    assert refused.errors[0]["extensions"]["code"] == "FORBIDDEN"
    assert looked_up == {"127.0.0.1"}
