"""How many requests a second each user may make."""

import math
import time

from cachetools import LRUCache

from ..model.errors import RateLimited

BURST_SECONDS = 2


class RateLimit:
    """A token bucket for each user. A rate of 0 is no limit."""

    def __init__(self, rate: float = 0, burst: float | None = None) -> None:
        self._rate, self._full = rate, burst or max(rate * BURST_SECONDS, 1)
        self._allowances: LRUCache[str, tuple[float, float]] = LRUCache(100_000)

    def charge(self, user_id: str, requests: int = 1) -> None:
        """A batch may overdraw the bucket, and then the next requests wait."""
        if not self._rate:
            return
        now = time.monotonic()
        left, then = self._allowances.get(user_id, (self._full, now))
        left = min(self._full, left + (now - then) * self._rate)
        if left < 1:
            wait = math.ceil((1 - left) / self._rate)
            raise RateLimited(f"More than {self._rate:g} requests a second. Try again in {wait} s.", retry_after=wait)
        self._allowances[user_id] = (left - requests, now)

    def refund(self, user_id: str) -> None:
        if allowance := self._allowances.get(user_id):
            self._allowances[user_id] = (allowance[0] + 1, allowance[1])
