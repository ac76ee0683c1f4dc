"""What the journal asks of the store that holds the rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from ...model.collection import Catalog
from ...model.errors import Unavailable
from ..records import RecordStore
from .lease import Key, Lease, RowImage


class IndeterminateWrite(Unavailable):
    """The store was asked to change something, and did not say whether it has."""


class NoRoom(Unavailable):
    """The store cannot take so many rows now. Nothing was promised."""


class RowsRefused(Unavailable):
    """`failed` has the place in the batch, and the id, of each row that the store would not take."""

    def __init__(self, keys: Sequence[Key], refused: set[Key]) -> None:
        failed = [{"index": index, "id": key[1]} for index, key in enumerate(keys) if key in refused]
        words = f"The memory store refused {len(failed)} of {len(keys)} items, so none was stored. Send them all again."
        super().__init__(words, failed=failed)


class RowStore(ABC):
    """It calls `lease.hold` before each step that changes something."""

    @property
    @abstractmethod
    def catalog(self) -> Catalog: ...

    @abstractmethod
    async def current_catalog(self, records: RecordStore) -> Catalog:
        """With the classes that other processes have declared."""

    @abstractmethod
    async def read(self, tenant: str, keys: Sequence[Key]) -> dict[Key, RowImage]:
        """For each key, the change that would bring back what is there now."""

    @abstractmethod
    async def apply(self, lease: Lease, changes: Sequence[RowImage]) -> set[Key]:
        """Gives the rows that were refused. To apply the same changes twice does no harm."""

    async def repair(self, lease: Lease, changes: Sequence[RowImage]) -> set[Key]:
        """As `apply`, after a write of these rows was cut short."""
        return await self.apply(lease, changes)

    async def until_searchable(self, tenant: str, changes: Sequence[RowImage]) -> None:  # noqa: B027
        """For a store that indexes rows only after it has taken them. It raises nothing, and needs no lease."""

    async def require_room(self, tenant: str, keys: Sequence[Key]) -> None:  # noqa: B027
        """Raises `NoRoom` for a change before anything of it is promised."""

    async def to_store_again(self, tenant: str) -> list[Key]:
        """The rows that a part of the store has missed, and could be given now."""
        return []

    @abstractmethod
    async def erase(self, lease: Lease) -> None:
        """Removes all of the user's rows."""

    @abstractmethod
    async def check(self) -> None:
        """Raises `Unavailable` unless the store answers."""
