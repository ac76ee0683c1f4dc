"""The threads that long work is handed to. One user has only some at a time, so nobody can take them all."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from .share import Share, working_for


class PerUserExecutor(ThreadPoolExecutor):
    def __init__(self, threads: int = 32, threads_per_user: int = 1) -> None:
        super().__init__(threads, "remember-work")
        self._threads_per_user = threads_per_user
        self._waiting: dict[Share, deque[tuple[Future[Any], Callable[[], Any]]]] = {}
        self._unfinished: dict[Share, int] = {}
        self._lock = threading.Lock()

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        if (share := working_for.get()) is None:
            return super().submit(work, *arguments, **options)
        result: Future[Any] = Future()
        with self._lock:
            self._waiting.setdefault(share, deque()).append((result, partial(work, *arguments, **options)))
            self._unfinished[share] = self._unfinished.get(share, 0) + 1
            if self._unfinished[share] <= self._threads_per_user:
                super().submit(self._do_next, share)
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._lock:
            for share, waiting in self._waiting.items():
                while self._unfinished[share] > self._threads_per_user:
                    waiting.pop()[0].cancel()
                    self._unfinished[share] -= 1
        super().shutdown(wait, cancel_futures=cancel_futures)

    def _do_next(self, share: Share) -> None:
        with self._lock:
            result, work = self._waiting[share].popleft()
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(work())
            except BaseException as error:
                result.set_exception(error)
        with self._lock:
            self._unfinished[share] -= 1
            if self._unfinished[share] >= self._threads_per_user:
                super().submit(self._do_next, share)  # Behind the other users who wait.
            elif not self._unfinished[share]:
                del self._waiting[share], self._unfinished[share]
