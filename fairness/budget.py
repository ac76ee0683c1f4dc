"""An amount that requests take from and give back."""

import asyncio
from functools import cached_property


class Budget:
    """Unlike a semaphore, it is taken in any amount, and may be overdrawn."""

    def __init__(self) -> None:
        self.used = 0
        self._waiting = 0

    @cached_property
    def _line(self) -> asyncio.Lock:
        return asyncio.Lock()

    @cached_property
    def _freed(self) -> asyncio.Event:
        return asyncio.Event()

    def try_take(self, amount: int, capacity: int) -> bool:
        if is_free := not self._waiting and self.used + amount <= capacity:
            self.used += amount
        return is_free

    async def take(self, amount: int, capacity: int) -> None:
        """First come, first served."""
        self._waiting += 1
        try:
            async with self._line:
                while self.used + amount > capacity:
                    self._freed.clear()
                    await self._freed.wait()
                self.used += amount
        finally:
            self._waiting -= 1

    def give_back(self, amount: int) -> None:
        self.used -= amount
        if self._waiting:
            self._freed.set()
