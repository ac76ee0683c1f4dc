"""The contract for the engines that hold the collections' rows.

Every read takes a `Scope`, and answers as if the rows outside `scope.visible` had never been stored.
"""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ..model.built_in import MEMORY
from ..model.collection import Catalog, Collection
from ..model.filters import Condition, Operator, any_value
from ..model.json_paths import PropertyPath
from ..model.query import Hybrid, Keyword, Sort
from ..model.rows import Row, Vector, accessed, upgraded, with_access_of
from ..policy.scope import Scope
from .hits import Group, Hit
from .layouts import Layout, require_known
from .ranking.fusion import fuse, leg_depths, leg_distance
from .records import Expect, RecordWrite, WriteConflict

PAGE = 1000

Amendment = Callable[[Row], Row]


@dataclass(frozen=True, slots=True)
class RowWrite:
    """Replaces a row and its vector whole.

    `expect` may be the `version` that was read. Such a write keeps the stored row's access data, which changes without
    raising the version.
    """

    collection: Collection
    row: Row
    vector: Vector | None
    expect: int | Expect = Expect.ANYTHING

    @property
    def id(self) -> str:
        return self.row["id"]


@dataclass(frozen=True, slots=True)
class RowRemoval:
    """Removes a row and its vector for good. `expect` may be the `version` that was read."""

    collection: Collection
    id: str
    expect: int | Expect = Expect.ANYTHING


Write = RowWrite | RowRemoval


def row_after(write: Write, stored: Row | None) -> Row | None:
    """What a write leaves in place of the stored row. Raises `WriteConflict` if that is not what it expects."""
    if write.expect not in (Expect.ANYTHING, stored["version"] if stored else Expect.ABSENT):
        raise WriteConflict
    if isinstance(write, RowRemoval):
        return None
    return with_access_of(stored, write.row) if stored and write.expect is not Expect.ANYTHING else write.row


class MemoryIndex(ABC):
    """Every read sees every write that was acknowledged before it, in any process. Faults raise `Unavailable`.

    A tenant with no rows reads as empty. `vectors` asks for each hit's stored vector.
    """

    max_write_size: int | None = None
    """The most rows or records that an import sends in one write, or None for any number."""

    catalog: Catalog

    @abstractmethod
    async def select(
        self, scope: Scope, *, limit: int, offset: int = 0, sort: Sequence[Sort] = (), vectors: bool = False
    ) -> list[Hit]:
        """Rows in the order of `sort`, and otherwise by `position`."""

    @abstractmethod
    async def nearest(
        self, scope: Scope, vector: Vector, *, limit: int, max_distance: float | None = None, vectors: bool = False
    ) -> list[Hit]:
        """Rows that have a vector, by the collection's distance and then by id."""

    @abstractmethod
    async def keyword(self, scope: Scope, keyword: Keyword, *, limit: int, vectors: bool = False) -> list[Hit]:
        """Rows that have one of the terms, by BM25 score and then by id."""

    @abstractmethod
    async def aggregate(
        self, scope: Scope, *, statistics: Mapping[str, int], group_by: PropertyPath | None = None, limit: int = 100
    ) -> list[Group]:
        """One group without `group_by`. With it, the largest groups first, and equal ones by value."""

    @abstractmethod
    async def write(self, tenant: str, rows: Sequence[Write], along: Sequence[RecordWrite] = ()) -> None:
        """Stores or removes the rows, and the records that go with them, durably.

        If any expectation fails, it raises `WriteConflict` and nothing is stored.
        """

    @abstractmethod
    async def amend(self, tenant: str, collection: Collection, ids: Sequence[str], change: Amendment) -> None:
        """Stores `change(row)` for each of those rows that exists, keeps its vector, and loses no other write."""

    @abstractmethod
    async def layouts(self) -> dict[str, Layout]:
        """The collections that the store has, by name."""

    @abstractmethod
    async def set_layout(self, collection: Collection, *, complete: bool) -> None:
        """Makes the store ready for this version of a collection. Earlier releases then refuse the store."""

    @abstractmethod
    async def row_ids(self, tenant: str, collection: Collection) -> list[str]:
        """All of them, whichever version of the collection they are in."""

    async def revision(self, tenant: str) -> object:
        """Differs after every write to a tenant's rows, hidden ones too, so no caller may be told of it."""
        return object()

    @abstractmethod
    async def tenants(self) -> list[str]:
        """Every tenant that has rows."""

    @abstractmethod
    async def tenants_of(self, collection: Collection) -> list[str]:
        """Those that have rows in one collection."""

    @abstractmethod
    async def drop(self, collection: Collection, tenant: str | None = None) -> None:
        """Removes for good one tenant's rows of a declared class, or the class with everybody's."""

    @abstractmethod
    async def erase(self, tenant: str) -> None:
        """Removes all of a tenant's rows, for good."""

    def prepare(self) -> None:  # noqa: B027
        """Begins, in the background, what first reads would have to wait for. It is for a process that stays."""

    async def compact(self) -> None:  # noqa: B027
        """Clears from the files what was removed, in a store that does not do so by itself."""

    @abstractmethod
    async def check(self) -> None:
        """Raises `Unavailable` unless the engine answers."""

    @abstractmethod
    async def close(self) -> None: ...

    async def upgrade(self, catalog: Catalog) -> None:
        """Adds the collections that the store lacks, and brings the rows of the others to the catalog's versions.

        Each step can be repeated, so an upgrade that was cut short is finished by the next, in any process.
        """
        require_known(layouts := await self.layouts(), catalog)
        self.catalog = catalog
        for collection in catalog.built_in:
            if (layout := layouts.get(collection.name)) == Layout(collection.version):
                continue
            if layout:
                await self.set_layout(collection, complete=False)
                for tenant in await self.tenants():
                    ids = await self.row_ids(tenant, collection)
                    for start in range(0, len(ids), PAGE):
                        await self.amend(tenant, collection, ids[start : start + PAGE], partial(upgraded, collection))
            await self.set_layout(collection, complete=True)

    async def record_access(self, tenant: str, times: Mapping[str, Sequence[str]]) -> None:
        """Notes when each of those memories was read."""
        await self.amend(tenant, MEMORY, list(times), lambda row: accessed(row, times[row["id"]]))

    async def hybrid(
        self, scope: Scope, search: Hybrid, vector: Vector | None, *, limit: int, vectors: bool = False
    ) -> list[Hit]:
        """Both searches, fused. `vector` is `search.near` once resolved."""
        near, words = leg_depths(search, limit)
        by_meaning: list[Hit] = []
        if near and vector is not None:
            by_meaning = await self.nearest(
                scope, vector, limit=near, max_distance=leg_distance(search), vectors=vectors
            )
        by_keyword = await self.keyword(scope, search.keyword, limit=words, vectors=vectors) if words else []
        return fuse(by_meaning, by_keyword, search, limit)

    async def fetch(self, scope: Scope, ids: Iterable[str], *, vectors: bool = False) -> dict[str, Hit]:
        """Those of the ids that are in scope."""
        wanted, found = list(dict.fromkeys(ids)), {}
        for start in range(0, len(wanted), PAGE):
            page = scope.narrowed(any_value("id", wanted[start : start + PAGE]))
            found |= {hit.id: hit for hit in await self.select(page, limit=PAGE, vectors=vectors)}
        return found

    async def count(self, scope: Scope) -> int:
        return (await self.aggregate(scope, statistics={}))[0].count

    async def scan(self, scope: Scope, *, vectors: bool = False) -> AsyncIterator[Hit]:
        """Every row in scope, however many, by id."""
        page = scope
        while hits := await self.select(page, limit=PAGE, sort=[Sort("id")], vectors=vectors):
            for hit in hits:
                yield hit
            if len(hits) < PAGE:
                return
            page = scope.narrowed(Condition("id", Operator.GREATER_THAN, hits[-1].id))
