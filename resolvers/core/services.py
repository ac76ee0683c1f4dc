"""What every use case works with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from ...fairness.rate_limit import RateLimit
from ...model.collection import Catalog
from ...model.limits import Limits
from ...model.times import utc_now
from ...sources.web import Web
from ...stores.chat_model import ChatModel
from ...stores.classes import current_catalog
from ...stores.embedder import Embedder
from ...stores.index import MemoryIndex
from ...stores.records import RecordStore
from ...stores.reranker import Reranker
from .deferred import Deferred
from .instances import Instances

T = TypeVar("T")


@dataclass(eq=False)
class Services:
    index: MemoryIndex
    records: RecordStore
    embedder: Embedder
    limits: Limits = field(default_factory=Limits)
    clock: Callable[[], datetime] = utc_now
    web: Web = field(default_factory=Web)
    chat_model: ChatModel | None = None
    reranker: Reranker | None = None
    rate_limit: RateLimit = field(default_factory=RateLimit)
    state: Instances = field(default_factory=Instances)
    """What modules keep for the life of the process, such as caches."""

    def __post_init__(self) -> None:
        self._deferred = Deferred(self)

    @property
    def catalog(self) -> Catalog:
        """It may lack a class that another process has just declared."""
        return self.index.catalog

    async def current_catalog(self) -> Catalog:
        return await current_catalog(self.index, self.records)

    def defer(self, sink: Callable[["Services", str, list[T]], Awaitable[None]], tenant: str, item: T) -> None:
        """Hands the item to `sink` in a second, together with the owner's other items for it.

        A crash may lose it. While a store is unavailable it is handed over again, so it may count twice.
        """
        self._deferred.add(sink, tenant, item)

    async def flush(self, tenant: str | None = None) -> None:
        """Does now what was left for later, for one owner or for all."""
        await self._deferred.flush(tenant)
