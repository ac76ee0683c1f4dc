"""Reads and replaces one tenant's objects by id, for the writer who holds the lease."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from weaviate.proto.v1 import batch_pb2

from ...model.built_in import MEMORY
from ...model.collection import Catalog, Collection
from ..classes import current_catalog
from ..index import PAGE
from ..journal.lease import Key, Lease, RowImage
from ..journal.rows import RowStore
from ..records import RecordStore
from .connection import EVERY_REPLICA, MAX_RESULTS, Connection, Replicas
from .filters import having
from .indexing import until_indexed
from .layout import NO_VECTOR, class_name, tenant_name, to_object
from .schema import Schema
from .selection import Selection, to_hit

BATCH_ROWS = 250
BATCH_BYTES = 2 * 2**20


class Objects(RowStore):
    def __init__(self, connection: Connection, schema: Schema) -> None:
        self._connection = connection
        self._schema = schema

    @property
    def catalog(self) -> Catalog:
        return self._schema.catalog

    async def current_catalog(self, records: RecordStore) -> Catalog:
        return await current_catalog(self._schema, records)

    async def _collections_of(self, keys: Iterable[Key]) -> list[Collection]:
        """Those that the keys name, made ready. One that has been deleted meanwhile is left out."""
        named = {name for name, _ in keys}
        collections = [each for each in self.catalog if each.name in named]
        await self._schema.ensure(*collections)
        return collections

    async def read(self, tenant: str, keys: Sequence[Key]) -> dict[Key, RowImage]:
        stored = {key: RowImage(*key) for key in keys}
        for collection in await self._collections_of(keys):
            ids = [id for each, id in stored if each == collection.name]
            for id, result in (await Selection(self._connection, tenant, collection).among(ids, vectors=True)).items():
                hit = to_hit(result)
                if hit.row_json:
                    stored[collection.name, id] = RowImage(collection.name, id, hit.row(), hit.vector)
        return stored

    async def apply(self, lease: Lease, changes: Sequence[RowImage]) -> set[Key]:
        return await self.store(lease, changes)

    async def store(self, lease: Lease, changes: Sequence[RowImage], replicas: Replicas = EVERY_REPLICA) -> set[Key]:
        refused: set[Key] = set()
        for collection in await self._collections_of(each.key for each in changes):
            mine = [each for each in changes if each.collection == collection.name]
            await self._schema.allow_vectors_of(
                collection, {len(each.vector) for each in mine if each.vector is not None}
            )
            kept = (each for each in mine if each.row or each.vector is not None)
            for batch in _batches(to_object(lease.tenant, collection, each.id, each.row, each.vector) for each in kept):
                await lease.hold()
                refused |= {
                    (collection.name, batch[index].uuid) for index in await self._connection.put(batch, replicas)
                }
            gone = [each.id for each in mine if not each.row and each.vector is None]
            for start in range(0, len(gone), PAGE):
                await lease.hold()
                if not isinstance(ids := having("id", gone[start : start + PAGE]), bool):
                    await self._connection.delete(class_name(collection), tenant_name(lease.tenant), ids, replicas)
        if refused:  # A shard that is read-only refuses a whole batch, and names only its first object.
            stored = await self.read(lease.tenant, [each.key for each in changes])
            refused |= {each.key for each in changes if stored[each.key].row != each.row}
        return refused

    async def until_searchable(self, tenant: str, changes: Sequence[RowImage]) -> None:
        for collection in self.catalog:
            own = (each for each in changes if each.collection == collection.name)
            if vectors := {each.id: each.vector for each in own if each.vector is not None}:
                rows = Selection(self._connection, tenant, collection)
                await until_indexed(rows, vectors, self._schema.has_replicas, self._connection.deadline)

    async def erase(self, lease: Lease) -> None:
        for name in await self._schema.class_names():
            await lease.hold()
            await self._connection.rest("DELETE", f"/schema/{name}/tenants", [tenant_name(lease.tenant)])

    async def check(self) -> None:
        """Asks over both protocols. It makes the collections again, should Weaviate have come back without them."""
        nobody = Selection(self._connection, "", MEMORY).narrowed(having("user_id", ["nobody"]))
        async with self._connection.in_time():
            await self._schema.refresh()
            await nobody.search(MAX_RESULTS, ())


def unsettled(changes: Sequence[RowImage]) -> list[RowImage]:
    """If Weaviate crashed during a write, its indexes may disagree with an object.

    It indexes an object anew only when the vector changes. So each is first stored with another vector, also one
    that is to be deleted. A reader may see that vector and store it again, so it differs in the last bit alone.
    """
    return [
        replace(each, vector=NO_VECTOR if each.vector is None else np.nextafter(each.vector, -each.vector))
        for each in changes
    ]


def _batches(objects: Iterator[batch_pb2.BatchObject]) -> Iterator[list[batch_pb2.BatchObject]]:
    """Weaviate answers before a batch's vectors have reached its files, and writes them out with the next batch.

    So the last object is sent once more, or a crash would leave the latest rows out of every vector search.
    """
    batch, size, each = [], 0, None
    for each in objects:
        batch.append(each)
        size += each.ByteSize()
        if len(batch) == BATCH_ROWS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
    if each is not None:
        yield [each]
