"""Tables with only the rows that a fetch by id needs, for a tenant that is not in memory."""

import sqlite3
from collections.abc import Iterable

import orjson

from ...model.collection import Collection
from ..columnar.table import Tables
from .database import Database
from .rows import WITH_IDS


def _load(
    tables: Tables, connection: sqlite3.Connection, tenant: str, collection: Collection, ids: Iterable[str]
) -> None:
    values = (tenant, collection.name, orjson.dumps([id for id in ids if id.isascii()]).decode())
    if rows := connection.execute(f"SELECT id, document, vector {WITH_IDS}", values).fetchall():
        tables[collection.name].put(rows)
    if members := collection.policy.members:  # The policy asks whether each of them is visible.
        member_ids = {id for _, document, _ in rows for id in orjson.loads(document).get(members.path, ())}
        _load(tables, connection, tenant, members.collection, member_ids)


def tables_with(database: Database, tenant: str, collection: Collection, ids: Iterable[str]) -> Tables:
    tables = Tables()
    with database.snapshot() as connection:
        _load(tables, connection, tenant, collection, ids)
    return tables
