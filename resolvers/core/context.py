"""One request: who makes it, when, and what it has used."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime

from ...fairness.in_flight import hold_answer
from ...model.actor import Actor
from ...model.base import Json
from ...model.errors import Forbidden, LimitExceeded
from ...model.times import format_time
from ...policy.view import View, home_tenant, owns
from .instances import Instances
from .services import Services


@dataclass(eq=False, slots=True)
class RequestContext:
    services: Services
    actor: Actor
    client_context: Mapping[str, object] = field(default_factory=dict)
    """What the platform sent beside the request, unchecked: `location` and `locale`, as JSON text or parsed."""
    impersonated_view: View | None = None
    """Set while an owner tries a query as an accessor. It is then the only view, and reading it leaves no trace."""
    space: str | None = field(default=None, init=False)
    """Set for a part of the request that is about a space, in place of the actor's own tenant."""
    now: datetime = field(init=False)
    started_at: datetime = field(init=False)
    """When the request came. `now` moves on after a wait, and this does not."""
    warnings: list[str] = field(default_factory=list, init=False)
    """What the caller should know although the request succeeded."""
    pending_approvals: list[Json] = field(default_factory=list, init=False)
    """A confirmation for each part of the request that waits for the person while the rest went ahead."""
    cache: Instances = field(default_factory=Instances, init=False)
    """What has been read for this request already. A write empties it."""
    tenants_read: set[str] = field(default_factory=set, init=False)
    """The tenants whose grants this request has used. Each counts as one use, however many fields read through it."""
    tenants_charged: set[str] = field(default_factory=set, init=False)
    """The tenants whose rate limits this request of a service key has been counted against."""
    views_used: dict[str, View] = field(default_factory=dict, init=False)
    """By tenant, the first view that a grant or a role gave this request. `reauthorize` tests that it holds."""
    rows_read: int = field(default=0, init=False)
    bytes_used: int = field(default=0, init=False)
    """The size of the rows that were read, or of the answers if those are larger."""

    def __post_init__(self) -> None:
        self.now = self.started_at = self.services.clock()

    @property
    def tenant(self) -> str:
        """Whose data the request is about when it names nobody's: the actor's own, but in a part with `space`."""
        return self.space or home_tenant(self.actor)

    def own_name(self, name: str) -> str:
        """In a space, each member has their own set of the names that callers choose."""
        return self.actor.own_name(f"{self.actor.user_id}\0\0{name}" if self.space else name)

    @contextmanager
    def part(self, actor: Actor | None = None, space: str | None = None) -> Iterator["RequestContext"]:
        """A part of the request, on the same limits. It checks nothing: `access/acting.py` does."""
        part = copy(self)
        part.actor, part.space = actor or self.actor, space
        rows, size = self.rows_read, self.bytes_used
        try:
            yield part
        finally:
            self.count_rows(part.rows_read - rows)
            self.count_bytes(part.bytes_used - size)

    def owns(self, tenant: str) -> bool:
        return owns(self.actor, tenant)

    @property
    def timestamp(self) -> str:
        return format_time(self.now)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def require_writable(self) -> None:
        if self.actor.read_only:
            raise Forbidden("This key is read-only. Make one that is not with `remember key create`.")

    def count_rows(self, count: int) -> None:
        self.rows_read += count
        if self.rows_read > self.services.limits.max_rows:
            raise too_many_rows(self.services.limits.max_rows)

    def count_bytes(self, count: int) -> None:
        self.bytes_used += count
        if self.bytes_used > (maximum := self.services.limits.max_answer_bytes):
            message = (
                f"A request may read and return {maximum:,} bytes. Ask for fewer rows or fields. A change stays made."
            )
            raise LimitExceeded(message, limit="max_answer_bytes")
        hold_answer(self.bytes_used)

    def take_over_usage(self, other: "RequestContext") -> None:
        """The parts of one request share its limits."""
        self.rows_read, self.bytes_used = other.rows_read, other.bytes_used


def too_many_rows(maximum: int) -> LimitExceeded:
    return LimitExceeded(
        f"A request may return {maximum:,} rows in all. Lower its limits or split it.", limit="max_rows"
    )
