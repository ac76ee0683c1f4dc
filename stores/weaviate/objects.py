"""Reads and replaces one user's objects by id, for the writer whose turn it is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from weaviate.proto.v1 import batch_pb2

from ...model.properties import Kind
from ..index import PAGE
from ..journal.lease import Change, Key, Turn
from ..journal.rows import RowStore
from .connection import MOST_RESULTS, Connection
from .filters import having
from .layout import NO_VECTOR, collection, tenant, to_object
from .schema import Schema
from .selection import Selection, to_hit

BATCH_ROWS = 250
BATCH_BYTES = 2 * 2**20


class Objects(RowStore):
    def __init__(self, connection: Connection, schema: Schema) -> None:
        self._connection = connection
        self._schema = schema

    async def read(self, owner: str, keys: Sequence[Key]) -> dict[Key, Change]:
        await self._schema.ensure()
        stored = {key: Change(*key) for key in keys}
        for kind in Kind:
            ids = [id for each, id in stored if each is kind]
            for id, result in (await Selection(self._connection, owner, kind).among(ids, vectors=True)).items():
                hit = to_hit(result)
                stored[kind, id] = Change(kind, id, hit.row(), hit.vector) if hit.document else Change(kind, id)
        return stored

    async def apply(self, turn: Turn, changes: Sequence[Change]) -> set[Key]:
        refused: set[Key] = set()
        for kind in Kind:
            mine = [each for each in changes if each.kind is kind]
            await self._schema.allow_vectors_of(kind, {len(each.vector) for each in mine if each.vector is not None})
            kept = (each for each in mine if each.row or each.vector is not None)
            for batch in _batches(to_object(turn.owner, kind, each.id, each.row, each.vector) for each in kept):
                await turn.hold()
                refused |= {(kind, batch[index].uuid) for index in await self._connection.put(batch)}
            gone = [each.id for each in mine if not each.row and each.vector is None]
            for start in range(0, len(gone), PAGE):
                await turn.hold()
                if not isinstance(ids := having("id", gone[start : start + PAGE]), bool):
                    await self._connection.delete(collection(kind), tenant(turn.owner), ids)
        if refused:  # A shard that is read-only refuses a whole batch, and names only its first object.
            stored = await self.read(turn.owner, [each.key for each in changes])
            refused |= {each.key for each in changes if stored[each.key].row != each.row}
        return refused

    async def repair(self, turn: Turn, changes: Sequence[Change]) -> set[Key]:
        """If Weaviate crashed during the write, its indexes may disagree with an object.

        It indexes an object anew only when the vector changes. So each is first stored with another vector, also one
        that is to be deleted. A reader may see that vector and store it again, so it differs in the last bit alone.
        """
        await self._schema.ensure()
        unsettled = [
            replace(each, vector=NO_VECTOR if each.vector is None else np.nextafter(each.vector, -each.vector))
            for each in changes
        ]
        return await self.apply(turn, unsettled) or await self.apply(turn, changes)

    async def erase(self, turn: Turn) -> None:
        for kind in Kind:
            await turn.hold()
            await self._connection.rest("DELETE", f"/schema/{collection(kind)}/tenants", [tenant(turn.owner)])

    async def check(self) -> None:
        """Asks over both protocols. It makes the collections again, should Weaviate have come back without them."""
        nobody = Selection(self._connection, "", Kind.MEMORY).narrowed(having("user_id", ["nobody"]))
        async with self._connection.in_time():
            await self._schema.refresh()
            await nobody.search(MOST_RESULTS, ())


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
