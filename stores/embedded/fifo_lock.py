import threading
from collections import deque


class FifoLock:
    """`threading.Lock` would let the thread that releases it take it straight back."""

    def __init__(self) -> None:
        self._mutex = threading.Lock()
        self._is_held = False
        self._waiters: deque[threading.Event] = deque()

    @property
    def has_waiters(self) -> bool:
        return bool(self._waiters)

    def acquire(self, blocking: bool = True) -> bool:
        with self._mutex:
            was_held, self._is_held = self._is_held, True
            if not was_held or not blocking:
                return not was_held
            self._waiters.append(handed_over := threading.Event())
        return handed_over.wait()

    def release(self) -> None:
        with self._mutex:
            if self._waiters:
                self._waiters.popleft().set()
            else:
                self._is_held = False
