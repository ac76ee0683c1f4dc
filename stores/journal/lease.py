"""One record for each user says who is writing their rows, until when, and what to do should that writer vanish.

This record, the user's head, stands in for a transaction over the rows, and for compare-and-set on them.
"""

import base64
import secrets
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import orjson

from ...model.base import Json
from ...model.errors import Unavailable
from ...model.rows import Row, Vector
from .. import paths
from ..records import Expect, Record, RecordStore, RecordWrite, WriteConflict, unchanged_since

GRACE_SECONDS = 2  # for clocks that differ, and for a call that the store is still finishing

Key = tuple[str, str]
"""The name of a row's collection, and its id."""


@dataclass(frozen=True, slots=True)
class RowImage:
    """How one row is to be. Without `row`, it is not to exist."""

    collection: str
    id: str
    row: Row | None = None
    vector: Vector | None = None

    @property
    def key(self) -> Key:
        return self.collection, self.id

    def equals(self, other: "RowImage") -> bool:
        if self.vector is None or other.vector is None:
            return self.row == other.row and self.vector is other.vector
        return self.row == other.row and np.array_equal(self.vector, other.vector)


def is_open(head: Record | None) -> bool:
    """Whether a write is under way, or was abandoned."""
    return head is not None and "until" in head.data


def is_abandoned(head: Record | None) -> bool:
    return head is not None and "until" in head.data and head.data["until"] <= time.time()


def edition_of(head: Record | None) -> object:
    """Differs after every write but a note of access, and equals nothing while such a write is under way."""
    if head is None:
        return None
    return head.data.get("edition") or (object() if is_open(head) else head.data["mark"])


async def abandoned_tenants(records: RecordStore) -> list[str]:
    return [head.path[1] for head in await records.find(paths.LEASE.name, "until", "<=", time.time())]


def encode_images(changes: Sequence[RowImage]) -> str:
    def text(vector: Vector | None) -> str | None:
        return None if vector is None else base64.b64encode(vector.astype("<f4").tobytes()).decode()

    plain = orjson.dumps([(each.collection, each.id, each.row, text(each.vector)) for each in changes])
    return base64.b64encode(zlib.compress(plain, 1)).decode()


def decode_images(text: str) -> list[RowImage]:
    return [
        RowImage(collection, id, row, np.frombuffer(base64.b64decode(vector), "<f4") if vector else None)
        for collection, id, row, vector in orjson.loads(zlib.decompress(base64.b64decode(text)))
    ]


class Lease:
    """One writer's hold on a user's rows. It is taken by the first change to the head that was read.

    Each method raises `WriteConflict` if someone else has changed the head since.
    """

    def __init__(
        self, records: RecordStore, tenant: str, head: Record | None, call_seconds: float, keeps_edition: bool = False
    ) -> None:
        self.tenant = tenant
        self._kept: Json = {"edition": edition_of(head)} if keeps_edition and head else {}
        self._held = False
        self._records = records
        self._call_seconds = call_seconds
        self._data: Json = head.data if head else {}
        self._expect: str | Expect | None = unchanged_since(head)  # None: ours, and not yet read back

    async def _own_revision(self) -> str | None:
        head = await self._records.get(paths.LEASE(self.tenant))
        return head.revision if head and head.data.get("mark") == self._data["mark"] else None

    async def read_back(self) -> None:
        """Spares the next change to the head a read, so it is worth doing while the rows are being stored."""
        with suppress(Unavailable):
            self._expect = await self._own_revision()

    async def _set(self, data: Json, along: Sequence[RecordWrite] = ()) -> None:
        if (expect := self._expect or await self._own_revision()) is None:
            raise WriteConflict
        data = data | self._kept | {"mark": secrets.token_hex(8)}
        await self._records.commit([RecordWrite(paths.LEASE(self.tenant), data, expect), *along])
        self._data, self._expect, self._held = data, None, "until" in data

    def _lease(self) -> Json:
        return {"until": time.time() + self._call_seconds + 2 * GRACE_SECONDS}

    async def hold(self) -> None:
        """Makes sure that the lease outlasts one more call to the store of rows."""
        if not self._held or self._data["until"] < time.time() + self._call_seconds + GRACE_SECONDS:
            await self._set(self._data | self._lease())

    def require_held(self) -> None:
        """For a store that can ask at the very moment of its change."""
        if self._data["until"] <= time.time():
            raise WriteConflict

    async def promise(self, changes: Sequence[RowImage], along: Sequence[RecordWrite] = ()) -> None:
        """Leaves the changes for whoever finds the lease abandoned, in one commit with the records `along`."""
        await self._set(self._lease() | {"changes": encode_images(changes)}, along)

    def promised(self) -> list[RowImage]:
        return decode_images(self._data["changes"])

    async def abandon(self) -> None:
        """Lets the next writer keep the promise, without waiting for the lease to end."""
        await self._set(self._data | {"until": 0.0})

    async def finish(self) -> None:
        """The head stays, so that a writer who read it earlier cannot take it for unchanged."""
        await self._set({})
