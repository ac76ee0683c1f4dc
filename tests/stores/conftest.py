"""Each engine, for the contract suites of `MemoryIndex`."""

from contextlib import closing

import pytest

from remember.stores.embedded import Database, SqliteRecords
from support.indexes import opened_index
from support.segments import use_small_segments


@pytest.fixture(params=["embedded", "segments", "journalled", "weaviate"])
def engine(request, monkeypatch):
    if request.param == "segments":
        use_small_segments(monkeypatch)
    return request.param


@pytest.fixture
def server(request, engine):
    if engine != "weaviate":
        return None
    weaviate = request.getfixturevalue("weaviate")
    weaviate.wipe()
    return weaviate


@pytest.fixture
async def stores(engine, server, tmp_path):
    with closing(Database(tmp_path / "records")) as other:
        records = SqliteRecords(other) if engine == "journalled" else None
        async with opened_index(tmp_path, server, records=records) as opened:
            yield opened


@pytest.fixture
def index(stores):
    return stores[0]
