"""Rows and scopes for the tests that speak to a `MemoryIndex` directly."""

import uuid
from contextlib import asynccontextmanager
from datetime import UTC, datetime

import numpy as np

from remember.model.built_in import BUILT_IN, MEMORY, RELATIONSHIP
from remember.model.grant import Grant
from remember.model.rows import make_row
from remember.policy.rewrite import everything_of, scope_of
from remember.policy.view import owner_view, view_through
from remember.stores.embedded import Database, EmbeddedIndex, SqliteRecords
from remember.stores.embedded.journalled import open_journalled
from remember.stores.index import RowWrite
from remember.stores.records import Expect

NOW = datetime(2026, 1, 1, tzinfo=UTC)
EARLIER = "2025-01-01T00:00:00Z"


class Death(BaseException):
    """Passes every handler, as the end of a process would."""


def id_of(number):
    return str(uuid.UUID(int=number))


def numbers(hits):
    return [uuid.UUID(hit.id).int for hit in hits]


def _write(collection, number, vector, expect, position, fields):
    common = {"id": id_of(number), "user_id": "ann", "created_at": EARLIER, "updated_at": EARLIER}
    row = make_row(collection, common | fields, position)
    return RowWrite(collection, row, None if vector is None else np.array(vector, np.float32), expect)


def memory(number, content="a note", *, vector=None, expect=Expect.ANYTHING, position=None, **fields):
    return _write(MEMORY, number, vector, expect, position, {"content": content, **fields})


def relationship(number, members, *, vector=None, **fields):
    given = {"memory_ids": [id_of(each) for each in members], "type": "link", "observation": "linked"}
    return _write(RELATIONSHIP, number, vector, Expect.ANYTHING, None, given | fields)


def owners_scope(where=None, collection=MEMORY, owner="ann", **more):
    return scope_of(owner_view(owner, NOW), collection, where, **more)


def grantees_scope(where=None, collection=MEMORY, trust_level=0.5, **terms):
    parties = {"owner_user_id": "ann", "accessor_user_id": "bob", "granted_by": "ann", "granted_at": EARLIER}
    return scope_of(view_through("ann", [Grant(trust_level=trust_level, **parties, **terms)], NOW), collection, where)


async def all_rows(index, collection=MEMORY, owner="ann"):
    return [hit.row() async for hit in index.scan(everything_of(owner, collection, NOW))]


@asynccontextmanager
async def opened_index(folder, weaviate=None, deadline=30, records=None, max_bytes=2**28, catalog=BUILT_IN):
    """The embedded engine, or the one on that Weaviate, with its record store."""
    database, apart = Database(folder), records is not None
    records = records or SqliteRecords(database)
    if weaviate:
        from remember.stores.weaviate import open_weaviate

        index = await open_weaviate(weaviate.url, weaviate.grpc_url, None, records, deadline, max_bytes, catalog)
    elif apart:
        index = await open_journalled(database, records, deadline, 2**30, catalog)
    else:
        index = EmbeddedIndex(database)
    try:
        if not weaviate and not apart:
            await index.upgrade(catalog)
        yield index, records
    finally:
        await index.close()
        await records.close()
        database.close()
