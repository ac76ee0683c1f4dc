"""A user who has held the event loop for a while stays off it for a while."""

import asyncio
from collections import deque
from collections.abc import Callable
from time import perf_counter

SLICE_SECONDS = 0.01
WORK_PER_REST_ALONE = 8  # Even alone a user rests, since a newcomer is unknown until their key has been read.
WOKEN_AT_ONCE = 128


class Pace:
    """While another user has a request running, each second on the loop is paid for by a second off it."""

    def __init__(self, is_contended: Callable[[], bool]) -> None:
        self._is_contended = is_contended
        self._debt = self._settled_at = 0.0
        self._resting: deque[asyncio.Future[None]] = deque()
        self.is_resting = False

    def _settle(self, now: float) -> None:
        paid = max(now - self._settled_at, 0) * (1 if self._is_contended() else WORK_PER_REST_ALONE)
        self._debt, self._settled_at = max(self._debt - paid, 0), now

    def charge(self, started: float, ended: float) -> None:
        self._settle(started)
        self._debt, self._settled_at = self._debt + ended - started, ended
        if self._debt > SLICE_SECONDS and not self.is_resting:
            self.is_resting = True
            self._wake_if_paid()

    def rest(self) -> asyncio.Future[None]:
        self._resting.append(woken := asyncio.get_running_loop().create_future())
        return woken

    def _wake_if_paid(self) -> None:
        self._settle(perf_counter())
        if self._debt > SLICE_SECONDS / 2:
            asyncio.get_running_loop().call_later(self._debt / WORK_PER_REST_ALONE, self._wake_if_paid)
        else:
            self.is_resting = False
            self._wake_some()

    def _wake_some(self) -> None:
        """Not all, since those that do not fit into the next slice must line up again."""
        for _ in range(0 if self.is_resting else min(len(self._resting), WOKEN_AT_ONCE)):
            if not (woken := self._resting.popleft()).done():
                woken.set_result(None)
        if self._resting and not self.is_resting:
            asyncio.get_running_loop().call_soon(self._wake_some)
