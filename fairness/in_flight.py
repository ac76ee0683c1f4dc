"""What a request holds, from before its body is read until its answer has left."""

import asyncio
import math
from contextvars import ContextVar
from dataclasses import dataclass

from ..model.actor import Actor
from ..model.errors import LimitExceeded, RateLimited
from ..model.limits import Limits
from .budget import Budget
from .checkpoints import Deadline, deadline
from .share import Share, Shares, working_for

# The memory that one byte of JSON takes: as parsed values, and as rows, their projection and the answer's text.
BODY_EXPANSION, ANSWER_EXPANSION = 8, 4
UNCOUNTED_BYTES = 2**19
"""A request that holds no more than this never waits for memory. `max_open_requests` bounds the sum of those."""
SMALL_BODY_BYTES, SMALL_ANSWER_BYTES = UNCOUNTED_BYTES // BODY_EXPANSION, UNCOUNTED_BYTES // ANSWER_EXPANSION
WAIT_SECONDS = 30


@dataclass(slots=True)
class _Account:
    share: Share
    process: Budget
    limits: Limits

    @property
    def of_user(self) -> int:
        return min(self.limits.max_user_bytes, self.limits.max_process_bytes)

    @property
    def of_request(self) -> int:
        """A larger request counts as this much: it is possible, but only alone, and leaves room for smaller ones."""
        return self.of_user * 3 // 4

    def counted(self, size: int) -> int:
        return min(size, self.of_request) if size > UNCOUNTED_BYTES else 0


class InFlight:
    """It counts nothing until it is known whose request it is."""

    def __init__(self) -> None:
        self._account: _Account | None = None
        self._held = self._held_for_body = 0
        self._deadline = Deadline()
        self.has_ended = False

    @property
    def has_user(self) -> bool:
        return self._account is not None

    def open(self, shares: Shares, limits: Limits, actor: Actor) -> None:
        if self._account or self.has_ended:
            return
        working_for.set(share := shares.of(actor))
        self._enter(_Account(share, shares.memory, limits))

    def _enter(self, account: _Account) -> None:
        share, limits = account.share, account.limits
        if share.open_requests >= limits.max_open_requests:
            message = f"You have {limits.max_open_requests:,} requests under way. Wait for one to end."
            raise RateLimited(message, retry_after=1, limit="max_open_requests")
        share.open_requests += 1
        self._account, self._deadline.seconds = account, limits.max_cpu_seconds

    def start_operation(self) -> "InFlight":
        """A request of its own on a WebSocket. It takes over the memory of the message that asked for it."""
        operation = InFlight()
        if self._account:
            operation._enter(self._account)
            operation._held = operation._held_for_body = self._held
            self._held = 0
        return operation

    def __enter__(self) -> "InFlight":
        """The code inside is this request's. It ends there."""
        self._tokens = in_flight.set(self), deadline.set(self._deadline)
        return self

    def __exit__(self, *_: object) -> None:
        self.end()
        in_flight.reset(self._tokens[0])
        deadline.reset(self._tokens[1])

    async def make_room_for_body(self, size: int) -> None:
        """Waits for it. May be called again with a smaller size, once that is known."""
        if not (account := self._account):
            return
        wanted = account.counted(size * BODY_EXPANSION)
        if (more := wanted - self._held) > 0:
            try:
                async with asyncio.timeout(WAIT_SECONDS):
                    await account.share.memory.take(more, account.of_request)
                    try:
                        await account.process.take(more, account.limits.max_process_bytes)
                    except BaseException:
                        account.share.memory.give_back(more)
                        raise
            except TimeoutError:
                message = "Too many large requests are under way, and this one was not read. Send fewer at once."
                raise RateLimited(message, retry_after=5, limit="max_user_bytes") from None
            self._held = wanted
        self._held_for_body = wanted
        self._shrink_to(wanted)

    def hold_answer(self, size: int) -> None:
        """Does not wait, since requests that each held a part and waited for more would wait for ever."""
        if not (account := self._account) or (more := account.counted(size * ANSWER_EXPANSION) - self._held) <= 0:
            return
        for budget, capacity, limit, whose in (
            (account.share.memory, account.of_user, "max_user_bytes", "Your other requests"),
            (account.process, account.limits.max_process_bytes, "max_process_bytes", "Other requests"),
        ):
            if budget.used + more > capacity:
                advice = "Try again once they have ended, or ask for less. A change stays made."
                message = f"{whose} hold the memory that an answer this large needs. {advice}"
                raise LimitExceeded(message, limit=limit, retry_after=1)
        account.share.memory.used += more
        account.process.used += more
        self._held += more

    def _shrink_to(self, size: int) -> None:
        if self._account and self._held > size:
            self._account.share.memory.give_back(self._held - size)
            self._account.process.give_back(self._held - size)
            self._held = size

    def start_next_answer(self) -> None:
        """Each event of a subscription has the limits afresh."""
        self._shrink_to(self._held_for_body)
        self._deadline.used = 0

    def end(self) -> None:
        self._shrink_to(0)
        if self._account:
            self._account.share.open_requests -= 1
        # A task that the request started may outlive it.
        self._account, self._deadline.seconds, self.has_ended = None, math.inf, True


in_flight: ContextVar[InFlight | None] = ContextVar("in_flight", default=None)


async def count_for(shares: Shares, limits: Limits, actor: Actor) -> None:
    """As soon as it is known who is asking. Raises `RateLimited` if they have too many requests under way."""
    if request := in_flight.get():
        request.open(shares, limits, actor)
    if (share := working_for.get()) and share.pace.is_resting:
        await asyncio.sleep(0)  # The task's next step waits for the rest to end.


def hold_answer(size: int) -> None:
    """Raises `LimitExceeded` unless there is memory for an answer of that many bytes."""
    if size > SMALL_ANSWER_BYTES and (request := in_flight.get()):
        request.hold_answer(size)


def start_next_answer() -> None:
    if request := in_flight.get():
        request.start_next_answer()
