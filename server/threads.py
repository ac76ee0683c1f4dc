"""The threads that long work is handed to. One user has one at a time, so nobody can take them all."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from typing import Any

working_for: ContextVar[str | None] = ContextVar("working_for", default=None)


class PerUserExecutor(ThreadPoolExecutor):
    def __init__(self) -> None:
        super().__init__(thread_name_prefix="remember-work")
        self._queues: dict[str, deque[tuple[Future[Any], Callable[[], Any]]]] = {}
        self._lock = threading.Lock()

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        if (user := working_for.get()) is None:
            return super().submit(work, *arguments, **options)
        result: Future[Any] = Future()
        with self._lock:
            queue = self._queues.setdefault(user, deque())
            queue.append((result, partial(work, *arguments, **options)))
            if len(queue) == 1:
                super().submit(self._do_first, user)
        return result

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._lock:
            for queue in self._queues.values():
                while len(queue) > 1:
                    queue.pop()[0].cancel()
        super().shutdown(wait, cancel_futures=cancel_futures)

    def _do_first(self, user: str) -> None:
        queue = self._queues[user]
        result, work = queue[0]
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(work())
            except BaseException as error:
                result.set_exception(error)
        with self._lock:
            queue.popleft()
            if queue:
                super().submit(self._do_first, user)  # Behind the other users who wait.
            else:
                del self._queues[user]
