"""The contract for the engines that hold memories and relationships.

Every read takes a `Scope`, and answers as if the rows outside `scope.visible` had never been stored.
"""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..model.filters import Condition, Operator, any_value
from ..model.properties import Collection
from ..model.query import Hybrid, Keyword, Sort
from ..model.rows import Row, Vector
from ..policy.scope import Scope
from .hits import Group, Hit
from .ranking.fusion import fuse
from .records import Expect, RecordWrite

MIN_HYBRID_LEG = 100
DISTANCE_SLACK = 1e-6
PAGE = 1000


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


class MemoryIndex(ABC):
    """Every read sees every write that was acknowledged before it, in any process. Faults raise `Unavailable`.

    A user with no rows reads as empty. `vectors` asks for each hit's stored vector.
    """

    max_write_size: int | None = None
    """The most rows or records that an import sends in one write, or None for any number."""

    @abstractmethod
    async def select(
        self, scope: Scope, *, limit: int, offset: int = 0, sort: Sequence[Sort] = (), vectors: bool = False
    ) -> list[Hit]:
        """Rows in the order of `sort`, and otherwise by `position`."""

    @abstractmethod
    async def nearest(
        self, scope: Scope, vector: Vector, *, limit: int, max_distance: float | None = None, vectors: bool = False
    ) -> list[Hit]:
        """Rows that have a vector, by cosine distance and then by id."""

    @abstractmethod
    async def keyword(self, scope: Scope, keyword: Keyword, *, limit: int, vectors: bool = False) -> list[Hit]:
        """Rows that have one of the terms, by BM25 score and then by id."""

    @abstractmethod
    async def aggregate(
        self, scope: Scope, *, statistics: Mapping[str, int], group_by: str | None = None, limit: int = 100
    ) -> list[Group]:
        """One group without `group_by`. With it, the largest groups first, and equal ones by value."""

    @abstractmethod
    async def write(self, tenant: str, rows: Sequence[RowWrite], along: Sequence[RecordWrite] = ()) -> None:
        """Stores the rows, and the records that go with them, durably.

        If any expectation fails, it raises `WriteConflict` and nothing is stored.
        """

    @abstractmethod
    async def record_access(self, tenant: str, times: Mapping[str, Sequence[str]]) -> None:
        """Applies `rows.accessed` to each of those memories that exists."""

    async def revision(self, tenant: str) -> object:
        """Differs after every write to a user's rows, hidden ones too, so no caller may be told of it."""
        return object()

    @abstractmethod
    async def tenants(self) -> list[str]:
        """Every user who has rows."""

    @abstractmethod
    async def erase(self, tenant: str) -> None:
        """Removes all of a user's rows, for good."""

    async def compact(self) -> None:  # noqa: B027
        """Clears from the files what was removed, in a store that does not do so by itself."""

    @abstractmethod
    async def check(self) -> None:
        """Raises `Unavailable` unless the engine answers."""

    @abstractmethod
    async def close(self) -> None: ...

    async def hybrid(
        self, scope: Scope, search: Hybrid, vector: Vector | None, *, limit: int, vectors: bool = False
    ) -> list[Hit]:
        """Both searches, fused. `vector` is `search.near` once resolved."""
        depth = max(MIN_HYBRID_LEG, limit)
        by_meaning: list[Hit] = []
        by_keyword: list[Hit] = []
        if search.near and vector is not None:
            bounds = [each for each in (search.max_vector_distance, search.near.max_distance) if each is not None]
            bound = min(bounds, default=None)
            by_meaning = await self.nearest(scope, vector, limit=depth, max_distance=bound, vectors=vectors)
        if search.alpha < 1 and search.keyword.terms:
            by_keyword = await self.keyword(scope, search.keyword, limit=depth, vectors=vectors)
        if search.near and search.max_vector_distance is not None:
            close = {hit.id for hit in by_meaning}
            by_keyword = [hit for hit in by_keyword if hit.id in close]
        return fuse(by_meaning, by_keyword, search.alpha, search.fusion, limit)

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
