"""What the journal asks of the store that holds the rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from ...model.collection import Catalog
from ...model.errors import Unavailable
from ..records import RecordStore
from .lease import Key, Lease, RowImage


class IndeterminateWrite(Unavailable):
    """The store was asked to change something, and did not say whether it has."""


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

    async def require_room(self, tenant: str, keys: Sequence[Key]) -> None:  # noqa: B027
        """Refuses a change before anything of it is promised."""

    async def to_store_again(self, tenant: str) -> list[Key]:
        """The rows that a part of the store has missed, and could be given now."""
        return []

    @abstractmethod
    async def erase(self, lease: Lease) -> None:
        """Removes all of the user's rows."""

    @abstractmethod
    async def check(self) -> None:
        """Raises `Unavailable` unless the store answers."""
