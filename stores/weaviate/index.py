"""`MemoryIndex` on Weaviate."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence

from weaviate.proto.v1 import search_get_pb2

from ...model.built_in import BUILT_IN, MEMORY
from ...model.collection import Catalog, Collection
from ...model.errors import Unavailable
from ...model.filters import Operator
from ...model.json_paths import PropertyPath
from ...model.query import Hybrid, Keyword, Sort
from ...model.rows import Vector, accessed
from ...policy.scope import Scope
from ..hits import Group, Hit
from ..index import PAGE, Amendment, MemoryIndex, Write
from ..journal.journal import MAX_WRITE_SIZE, Journal
from ..layouts import IncompatibleStore, Layout
from ..ranking.fusion import MIN_HYBRID_LEG, fuse
from ..records import RecordStore, RecordWrite
from . import aggregates, keywords, ordering
from .connection import Connection, Reader
from .diagnosis import cluster_warning
from .fetching import Fetcher
from .filters import compared
from .keyword_statistics import KeptStatistics
from .layout import class_name, tenant_name
from .replicas import ReplicatedObjects
from .schema import Schema
from .selection import Selection, field

LISTING_LOOKS = 3
OWNED = compared("version", Operator.GREATER_THAN_EQUAL, 0)  # An object that is being repaired has no properties.


async def open_weaviate(
    url: str,
    grpc_url: str | None,
    api_key: str | None,
    records: RecordStore,
    deadline: float,
    max_bytes: int,
    catalog: Catalog = BUILT_IN,
) -> MemoryIndex:
    """It opens while Weaviate is down too, and is then not ready.

    No call to Weaviate outlasts `deadline` seconds, and no read of over a page of rows holds more than `max_bytes`.
    """
    index = WeaviateIndex(Connection(url, grpc_url, api_key, deadline), records, max_bytes, catalog)
    try:
        await index.upgrade(catalog)
        await index.check()
        await index.journal.recover()
    except IncompatibleStore:
        await index.close()
        raise
    except Unavailable:
        pass  # The connection has logged the cause.
    return index


class WeaviateIndex(MemoryIndex):
    max_write_size = MAX_WRITE_SIZE

    def __init__(self, connection: Connection, records: RecordStore, max_bytes: int, catalog: Catalog) -> None:
        self._connection = connection
        self._max_bytes = max_bytes
        self._schema = Schema(connection, catalog)
        self._upgrading = asyncio.Lock()
        self._objects = ReplicatedObjects(connection, self._schema, records)
        self.journal = Journal(self._objects, records, connection.deadline)
        self._statistics = KeptStatistics(self.journal.edition)

    @property
    def catalog(self) -> Catalog:
        return self._schema.catalog

    @catalog.setter
    def catalog(self, catalog: Catalog) -> None:  # pyright: ignore[reportIncompatibleVariableOverride]
        self._schema.catalog = catalog

    async def _ready(self) -> None:
        """A filter would misread a row that is not upgraded yet, so no read goes ahead of an upgrade."""
        await self._schema.ensure()
        if self._schema.needs_upgrade:
            async with self._upgrading:
                await self.upgrade(self.catalog)

    async def _reader(self, tenant: str) -> Reader:
        """If the replica that answers has just come back, it is first given what it missed."""
        backlog = await self._objects.backlog(tenant)
        if missed := await self._objects.missed(backlog):
            await self.journal.store_again(tenant, missed)
            backlog = await self._objects.backlog(tenant)
        return self._objects.reader(backlog)

    async def _fetcher(self, scope: Scope) -> Fetcher:
        await self._ready()
        await self._schema.ensure(scope.collection)
        rows = await Selection(await self._reader(scope.tenant), scope.tenant, scope.collection).matching(scope.filter)
        return Fetcher(scope, rows, self.journal, self._max_bytes)

    async def select(
        self, scope: Scope, *, limit: int, offset: int = 0, sort: Sequence[Sort] = (), vectors: bool = False
    ) -> list[Hit]:
        if not limit:
            return []
        fetcher = await self._fetcher(scope)
        first = ordering.first_in_order if limit < PAGE else self._first_without_misses
        return await fetcher.completed((await first(fetcher, sort, offset + limit, vectors))[offset:], vectors)

    async def _first_without_misses(
        self, fetcher: Fetcher, sort: Sequence[Sort], count: int, vectors: bool
    ) -> list[Hit]:
        """A long list may be part of an export. If a write came between, it has the rows of several readings."""
        hits, ids = [], set[str]()
        async for _ in self.journal.looks(fetcher.scope.tenant, LISTING_LOOKS):
            hits = await ordering.first_in_order(fetcher, sort, count, vectors)
            ids.update(hit.id for hit in hits)
        return hits if len(ids) == len(hits) else await ordering.first_among(fetcher, ids, sort, count)

    async def nearest(
        self, scope: Scope, vector: Vector, *, limit: int, max_distance: float | None = None, vectors: bool = False
    ) -> list[Hit]:
        fetcher = await self._fetcher(scope)
        hits = await self._nearest(fetcher.rows, vector, limit, max_distance, vectors, whole=True)
        return await fetcher.completed(hits, vectors)

    async def _nearest(
        self, rows: Selection, vector: Vector, limit: int, max_distance: float | None, vectors: bool, whole: bool
    ) -> list[Hit]:
        if not limit or not await self._schema.has_vectors_of(rows.collection, len(vector)):
            return []
        return await ordering.nearest(rows, vector, limit, max_distance, vectors, whole)

    async def keyword(self, scope: Scope, keyword: Keyword, *, limit: int, vectors: bool = False) -> list[Hit]:
        fetcher = await self._fetcher(scope)
        hits = await keywords.ranked(fetcher, self._statistics, keyword, limit, whole=True, vectors=vectors)
        return await fetcher.completed(hits, vectors)

    async def hybrid(
        self, scope: Scope, search: Hybrid, vector: Vector | None, *, limit: int, vectors: bool = False
    ) -> list[Hit]:
        """Both legs run at once, and an owner's hit is fetched only if it makes the cut."""
        if not search.near or vector is None or search.alpha == 1 or search.max_vector_distance is not None:
            return await super().hybrid(scope, search, vector, limit=limit, vectors=vectors)
        fetcher, depth, bound = await self._fetcher(scope), max(MIN_HYBRID_LEG, limit), search.near.max_distance
        by_meaning, by_keyword = await asyncio.gather(
            self._nearest(fetcher.rows, vector, depth, bound, vectors, whole=False)
            if scope.view.sees_every_row
            else self.nearest(scope, vector, limit=depth, max_distance=bound, vectors=vectors),
            keywords.ranked(fetcher, self._statistics, search.keyword, depth, whole=False),
        )
        return await fetcher.completed(fuse(by_meaning, by_keyword, search, limit), vectors)

    async def aggregate(
        self, scope: Scope, *, statistics: Mapping[str, int], group_by: PropertyPath | None = None, limit: int = 100
    ) -> list[Group]:
        return await aggregates.aggregate(await self._fetcher(scope), statistics, group_by, limit)

    async def fetch(self, scope: Scope, ids: Iterable[str], *, vectors: bool = False) -> dict[str, Hit]:
        wanted = list(ids)
        return await (await self._fetcher(scope)).fetch(wanted, vectors) if wanted else {}

    async def scan(self, scope: Scope, *, vectors: bool = False) -> AsyncIterator[Hit]:
        """Lists the ids first, because Weaviate would read every row again to sort each page."""
        fetcher, ids = await self._fetcher(scope), set[str]()
        async for _ in self.journal.looks(scope.tenant, LISTING_LOOKS):
            ids.update(await fetcher.rows.ids())
        async for page in fetcher.pages(sorted(ids), vectors):
            for hit in page:
                yield hit

    async def write(self, tenant: str, rows: Sequence[Write], along: Sequence[RecordWrite] = ()) -> None:
        await self.journal.write(tenant, rows, along)

    async def amend(self, tenant: str, collection: Collection, ids: Sequence[str], change: Amendment) -> None:
        await self.journal.amend(tenant, collection, ids, change)

    async def record_access(self, tenant: str, times: Mapping[str, Sequence[str]]) -> None:
        await self.journal.amend(
            tenant, MEMORY, list(times), lambda row: accessed(row, times[row["id"]]), is_access=True
        )

    async def upgrade(self, catalog: Catalog) -> None:
        await super().upgrade(catalog)
        await self._schema.refresh()  # Another process may have finished it.

    async def layouts(self) -> dict[str, Layout]:
        return await self._schema.layouts()

    async def set_layout(self, collection: Collection, *, complete: bool) -> None:
        await self._schema.set_layout(collection, complete=complete)

    async def row_ids(self, tenant: str, collection: Collection) -> list[str]:
        rows, ids = Selection(await self._reader(tenant), tenant, collection, OWNED), set[str]()
        async for _ in self.journal.looks(tenant, LISTING_LOOKS):
            ids.update(await rows.ids())
        return sorted(ids)

    async def erase(self, tenant: str) -> None:
        await self._schema.ensure()
        await self.journal.erase(tenant)

    async def revision(self, tenant: str) -> object:
        return await self.journal.revision(tenant)

    async def drop(self, collection: Collection, tenant: str | None = None) -> None:
        if tenant is None:
            await self._schema.drop(collection)
        elif class_name(collection) in await self._schema.class_names():
            await self.journal.amend(tenant, collection, [], lambda row: row)  # It ends a write that was cut short.
            await self._connection.rest("DELETE", f"/schema/{class_name(collection)}/tenants", [tenant_name(tenant)])

    async def tenants(self) -> list[str]:
        await self._schema.ensure()
        return await self._tenants_in(await self._schema.class_names())

    async def tenants_of(self, collection: Collection) -> list[str]:
        return await self._tenants_in({class_name(collection)}.intersection(await self._schema.class_names()))

    async def _tenants_in(self, classes: Iterable[str]) -> list[str]:
        found: dict[str, str] = {}
        for stored in classes:
            for each in await self._connection.rest("GET", f"/schema/{stored}/tenants") or ():
                if (name := each["name"]) not in found:
                    request = search_get_pb2.SearchRequest(
                        collection=stored, tenant=name, limit=1, filters=OWNED, uses_127_api=True
                    )
                    request.properties.non_ref_properties.append("user_id")
                    for row in await self._connection.search(request):
                        found[name] = field(row, "user_id").text_value
        return sorted(found.values())

    async def check(self) -> None:
        await self._objects.check()

    async def cluster_warning(self) -> str | None:
        return await cluster_warning(self._connection, self._schema)

    async def close(self) -> None:
        await self.journal.close()
        await self._connection.close()
