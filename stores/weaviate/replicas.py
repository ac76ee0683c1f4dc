"""Keeps writes going, and reads right, while one of a collection's replicas is away.

A search asks one replica, and a node that comes back answers from what it had. Weaviate's consistency level ALL does
not prevent that: it means all the nodes that are still listed. So what is written meanwhile goes into a backlog too.
"""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from weaviate.proto.v1 import aggregate_pb2, search_get_pb2

from ..journal.lease import Key, Lease, RowImage
from ..journal.rows import NoRoom
from ..records import RecordStore
from .backlog import Backlog
from .cluster import is_whole
from .connection import MOST_REPLICAS, Connection, Reader, WeaviateError
from .filters import Where, every, having
from .layout import class_name
from .objects import Objects, unsettled
from .schema import Schema
from .selection import Result, Selection

MAX_BACKLOG = 500
LOOK_SECONDS = 1

Request = TypeVar("Request", search_get_pb2.SearchRequest, aggregate_pb2.AggregateRequest)


@dataclass(frozen=True, slots=True)
class _UpToDateReader:
    """Whichever replica answers, it shows no row as it was before a change, such as one that hid it."""

    connection: Connection
    by_class: Mapping[str, Where]

    def _narrowed(self, request: Request) -> Request:
        narrowed = type(request)()
        narrowed.CopyFrom(request)
        if not isinstance(where := every([request.filters, self.by_class[request.collection]]), bool):
            narrowed.filters.CopyFrom(where)
        return narrowed

    async def search(self, request: search_get_pb2.SearchRequest) -> Sequence[Result]:
        return await self.connection.search(self._narrowed(request))

    async def profiled(self, request: search_get_pb2.SearchRequest) -> search_get_pb2.SearchReply:
        return await self.connection.profiled(self._narrowed(request))

    async def aggregate(self, request: aggregate_pb2.AggregateRequest) -> aggregate_pb2.AggregateReply:
        return await self.connection.aggregate(self._narrowed(request))


class ReplicatedObjects(Objects):
    """Where no collection has replicas, it adds nothing to `Objects`."""

    def __init__(self, connection: Connection, schema: Schema, records: RecordStore) -> None:
        super().__init__(connection, schema)
        self._records = records

    async def backlog(self, tenant: str) -> Backlog | None:
        await self._schema.ensure()
        return await Backlog.read(self._records, tenant) if self._schema.has_replicas else None

    def reader(self, backlog: Backlog | None) -> Reader:
        if not backlog or not backlog.entries:
            return self._connection
        return _UpToDateReader(self._connection, {class_name(c): backlog.up_to_date(c.name) for c in self.catalog})

    async def missed(self, backlog: Backlog | None) -> list[Key]:
        """The rows of the backlog that the replica which answers does not have yet."""
        missed: list[Key] = []
        for collection in self.catalog:
            if backlog and (ids := backlog.live_ids(collection.name)):
                there = await Selection(self.reader(backlog), backlog.tenant, collection, having("id", ids)).ids()
                missed += [(collection.name, id) for id in {*ids} - {*there}]
        return missed

    async def to_store_again(self, tenant: str) -> list[Key]:
        backlog = await self.backlog(tenant)
        return list(backlog.entries) if backlog and backlog.entries and await self._is_whole() else []

    async def read(self, tenant: str, keys: Sequence[Key]) -> dict[Key, RowImage]:
        backlog = await self.backlog(tenant)
        return await super().read(tenant, keys) | (await backlog.images(keys) if backlog else {})

    async def require_room(self, tenant: str, keys: Sequence[Key]) -> None:
        if backlog := await self.backlog(tenant):
            is_too_many = len(backlog.entries.keys() | keys) > max(MAX_BACKLOG, len(backlog.entries))
            if is_too_many and not await self._is_whole():
                raise NoRoom(
                    f"A node of the memory store is down. Until it is back, {MAX_BACKLOG} rows of each user can be "
                    "added or changed, and this would be more. Nothing was stored; try again later."
                )

    async def apply(self, lease: Lease, changes: Sequence[RowImage], torn: bool = False) -> set[Key]:
        if not changes or not (backlog := await self.backlog(lease.tenant)):
            return await self.store(lease, changes)
        if await self._is_whole():
            if await self._reaches_all(self._store_everywhere(lease, changes, backlog)):
                await backlog.remove(each.key for each in changes)
                return set()
            torn = True
        await lease.hold()
        await backlog.add(changes, torn)
        return await self.store(lease, changes, MOST_REPLICAS)

    async def repair(self, lease: Lease, changes: Sequence[RowImage]) -> set[Key]:
        return await self.apply(lease, unsettled(changes), torn=True) or await self.apply(lease, changes)

    async def erase(self, lease: Lease) -> None:
        await super().erase(lease)
        if backlog := await self.backlog(lease.tenant):
            await backlog.remove(backlog.entries)

    async def _store_everywhere(self, lease: Lease, changes: Sequence[RowImage], backlog: Backlog) -> set[Key]:
        torn = [each for each in changes if each.key in backlog.entries and backlog.entries[each.key].torn]
        return await self.store(lease, unsettled(torn)) or await self.store(lease, changes)

    async def _reaches_all(self, write: Coroutine[None, None, set[Key]]) -> bool:
        """Weaviate would wait out our deadline for a node that dies during the write."""
        task = asyncio.create_task(write)
        try:
            while True:
                done, _ = await asyncio.wait([task], timeout=LOOK_SECONDS)
                refused = done and task.result()
                if refused or not await self._is_whole():
                    return False
                if done:
                    return True
        except WeaviateError:
            return False
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def _is_whole(self) -> bool:
        return await is_whole(self._connection)
