"""Keeps long work off the event loop, without charging short work for a hop to a thread."""

import math

LOOP_MICROSECONDS = 10_000


class NeedsThread(Exception):
    """Raised before work that is too long for the event loop. The read is then run again in a thread."""


class LoopBudget:
    def __init__(self, on_loop: bool) -> None:
        self._left = LOOP_MICROSECONDS if on_loop else math.inf

    def spend(self, microseconds: float) -> None:
        """Declares a rough cost before it is paid."""
        self._left -= microseconds
        if self._left < 0:
            raise NeedsThread
