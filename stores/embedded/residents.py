"""Which tenants' shards are in memory."""

import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from .shard import Read, Shard

T = TypeVar("T")

IDLE_SECONDS = 300
RESERVED_SHARE = 0.1


@dataclass(slots=True)
class _Resident:
    shard: Shard
    counted_bytes: int = 0
    readers: int = 0
    read_at: float = 0.0


class Residents:
    """Those that were idle longest leave once all together take more than `budget` bytes.

    A tenant that fills the budget alone would leave at every read of another, and be loaded again for each of its own.
    So it stays while it is in use, and the small ones share a tenth of the budget beside it.
    """

    def __init__(self, new_shard: Callable[[str], Shard], budget: int) -> None:
        self._new_shard = new_shard
        self._budget = budget
        self._by_tenant: OrderedDict[str, _Resident] = OrderedDict()
        self._largest = ""
        self.nbytes = 0

    def is_loaded(self, tenant: str) -> bool:
        return (resident := self._by_tenant.get(tenant)) is not None and resident.shard.is_loaded

    async def read(self, tenant: str, read: Read[T]) -> T:
        resident = self._by_tenant.get(tenant)
        if resident is None:
            resident = self._by_tenant[tenant] = _Resident(self._new_shard(tenant))
        resident.readers += 1
        try:
            return await resident.shard.read(read)
        finally:
            resident.readers -= 1
            if self._by_tenant.get(tenant) is resident:
                self._count(tenant, resident)
                if self.nbytes > self._budget:
                    self._make_room(resident)

    def follow_write(self, tenant: str) -> None:
        if resident := self._by_tenant.get(tenant):
            resident.shard.follow_write()

    def _count(self, tenant: str, resident: _Resident) -> None:
        self._by_tenant.move_to_end(tenant)
        size, resident.read_at = resident.shard.nbytes, time.monotonic()
        self.nbytes += size - resident.counted_bytes
        resident.counted_bytes = size
        if not (largest := self._largest_in_use()) or size > largest.counted_bytes:
            self._largest = tenant

    def _largest_in_use(self) -> _Resident | None:
        largest = self._by_tenant.get(self._largest)
        return largest if largest and time.monotonic() - largest.read_at < IDLE_SECONDS else None

    def _make_room(self, latest: _Resident) -> None:
        largest, reserved = self._largest_in_use(), self._budget * RESERVED_SHARE
        spared = largest if largest is latest or latest.counted_bytes <= reserved else None
        excess = self.nbytes - max(self._budget, spared.counted_bytes + reserved if spared else 0)
        leaving = []
        for tenant, each in self._by_tenant.items():
            if excess <= 0:
                break
            if each is not latest and each is not spared and not each.readers:
                leaving.append(tenant)
                excess -= each.counted_bytes
        for tenant in leaving:
            self.drop(tenant)

    def drop(self, tenant: str) -> None:
        if resident := self._by_tenant.pop(tenant, None):
            self.nbytes -= resident.counted_bytes

    def clear(self) -> None:
        self._by_tenant.clear()
        self.nbytes = 0
