"""An amount that requests take from and give back."""

import asyncio


class Budget:
    """Unlike a semaphore, it is taken in any amount, and may be overdrawn."""

    def __init__(self) -> None:
        self.used = 0
        self._line = asyncio.Lock()
        self._freed = asyncio.Event()

    def would_wait(self, amount: int, capacity: int) -> bool:
        return self._line.locked() or self.used + amount > capacity

    async def take(self, amount: int, capacity: int) -> None:
        """First come, first served."""
        async with self._line:
            while self.used + amount > capacity:
                self._freed.clear()
                await self._freed.wait()
            self.used += amount

    def give_back(self, amount: int) -> None:
        self.used -= amount
        self._freed.set()
