"""Lets a computation be measured while it runs, so that nothing has to guess beforehand what it will cost.

A loop whose length a caller decides calls `checkpoint()` at each round. Whoever runs the computation says what happens
there: on the event loop it is given up after a few milliseconds, and in a thread it ends at the request's deadline.
"""

import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from ..model.errors import LimitExceeded

T = TypeVar("T")

LOOP_SECONDS = 0.01


@dataclass(slots=True)
class Deadline:
    """Processor time, so that a busy machine refuses nothing that an idle one answers."""

    seconds: float = math.inf
    used: float = 0.0


class NeedsThread(Exception):
    """The work is too long for the event loop, and must start again in a thread."""


deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)
"""That of the request in progress. A command has none."""
_check: ContextVar[Callable[[], None]] = ContextVar("check", default=lambda: None)
_is_on_loop: ContextVar[bool] = ContextVar("is_on_loop", default=False)


def checkpoint() -> None:
    _check.get()()


def require_thread() -> None:
    """Comes before work that has no checkpoints, because what it builds is kept for later requests."""
    if _is_on_loop.get():
        raise NeedsThread
    checkpoint()


def _checked(work: Callable[[], T], check: Callable[[], None], is_on_loop: bool) -> T:
    checking, on_loop = _check.set(check), _is_on_loop.set(is_on_loop)
    try:
        return work()
    finally:
        _check.reset(checking)
        _is_on_loop.reset(on_loop)


def try_on_loop(work: Callable[[], T]) -> T:
    """Spares short work the hop to a thread. Raises `NeedsThread` once it proves not to be short."""
    earliest, end = time.perf_counter() + LOOP_SECONDS, time.thread_time() + LOOP_SECONDS

    def check() -> None:
        if time.perf_counter() >= earliest and time.thread_time() >= end:  # Only the second is a system call.
            raise NeedsThread

    return _checked(work, check, is_on_loop=True)


def within_deadline(work: Callable[[], T], at_checkpoint: Callable[[], None] = lambda: None) -> T:
    """For a thread. Raises `LimitExceeded` once the request has used up its time."""
    limit, started = deadline.get() or Deadline(), time.thread_time()

    def check() -> None:
        if limit.used + time.thread_time() - started >= limit.seconds:
            message = f"A request may filter, sort and count for {limit.seconds:g} s. Simplify it, or split it."
            raise LimitExceeded(message, limit="max_cpu_seconds")
        at_checkpoint()

    try:
        return _checked(work, check, is_on_loop=False)
    finally:
        limit.used += time.thread_time() - started
