import threading


class FifoLock:
    """`threading.Lock` would let the thread that releases it take it straight back."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._issued = self._served = 0

    @property
    def has_waiters(self) -> bool:
        return self._issued > self._served + 1

    def acquire(self, blocking: bool = True) -> bool:
        with self._changed:
            if not blocking and self._issued > self._served:
                return False
            ticket, self._issued = self._issued, self._issued + 1
            return self._changed.wait_for(lambda: self._served == ticket)

    def release(self) -> None:
        with self._changed:
            self._served += 1
            self._changed.notify_all()
