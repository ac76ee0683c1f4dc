"""Memory events: the differences between what a caller could list before and what they can list now.

Nothing is read but through the caller's own scope, so a hidden row can cause no event and leave no gap. It also
follows that a row which is no longer shared looks just like one that was deleted.
"""

import asyncio
from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from enum import StrEnum

from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.filters import Condition, Filter, Operator
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...model.times import parse_time
from ...policy.rewrite import scope_of
from ...policy.scope import Scope
from ...policy.view import View
from ...stores.index import PAGE
from ..access.views import open_view, redact_and_audit
from ..core.context import RequestContext

FEW_ROWS = 200
LATENESS = timedelta(seconds=10)
"""`updated_at` is when a request began, which may be a while before its write shows."""
FULL_COMPARISON_EVERY = timedelta(minutes=2)
"""It finds what neither a time nor a count gives away, such as an import that updates a row and backdates it."""

Changed = dict[str, datetime]


class MemoryEventKind(StrEnum):
    """created: it is new, or newly shared with you. deleted: it was deleted, has expired or is no longer shared with
    you. restored: it is back. updated: any other change, also one that takes it into or out of `where`."""

    created = "created"
    updated = "updated"
    deleted = "deleted"
    restored = "restored"


def _state(row: Row) -> int:
    return -row["version"] if "deleted_at" in row else row["version"]


def _scope(view: View, where: Filter | None) -> Scope:
    return scope_of(view, MEMORY, where, DeletedFilter.include if view.is_owner else DeletedFilter.exclude)


async def _rows(ctx: RequestContext, scope: Scope) -> AsyncIterator[Row]:
    count = 0
    async for hit in ctx.services.index.scan(scope):
        yield hit.row()
        if not (count := count + 1) % PAGE:
            await asyncio.sleep(0)


class MemoryWatch:
    def __init__(self, view: View, where: Filter | None) -> None:
        self._view = view
        self._where = where
        self._started = self._since = self._compared = view.now
        self._revision = self._revision_compared = object()
        self._states: dict[str, int] = {}
        self._gone: set[str] = set()
        self._expiries: dict[str, datetime] = {}
        self._alarm: datetime | None = None

    @classmethod
    async def start(cls, ctx: RequestContext, tenant: str | None, where: Filter | None) -> "MemoryWatch":
        """What changes from `ctx.now` on is news, even if it does so before the rows have been read."""
        watch = cls(await open_view(ctx, tenant), where)
        async for row in _rows(ctx, _scope(watch._view, where)):
            if not ctx.now <= parse_time(row["updated_at"]) <= ctx.services.clock():
                watch._note(row, _state(row))
            elif parse_time(row["created_at"]) < ctx.now:
                watch._note(row, 0)
        return watch

    def _note(self, row: Row, state: int) -> None:
        self._states[row["id"]] = state
        if "expires_at" in row:
            expiry = self._expiries[row["id"]] = parse_time(row["expires_at"])
            self._alarm = min(self._alarm or expiry, expiry)

    def _alarm_rings(self, now: datetime) -> bool:
        """Whether a memory may have expired since the last look."""
        if self._alarm is None or self._alarm > now:
            return False
        self._expiries = {id: expiry for id, expiry in self._expiries.items() if expiry > now}
        self._alarm = min(self._expiries.values(), default=None)
        return True

    async def news(self, ctx: RequestContext) -> list[str]:
        """A write only decides whether to look. Expiry has its own alarm, or a hidden write would set off its event."""
        before, self._view = self._view, await open_view(ctx, self._view.tenant)
        scope, revision = _scope(self._view, self._where), await ctx.services.index.revision(before.tenant)
        self._since, expired = max(self._started, before.now - LATENESS), self._alarm_rings(ctx.now)
        if is_due := ctx.now >= self._compared + FULL_COMPARISON_EVERY:
            self._compared = ctx.now
        changed: Changed = {}
        if before.grants != self._view.grants or (is_due and revision != self._revision_compared):
            changed, self._revision_compared = await self._differences(ctx, scope, list(self._states)), revision
        elif expired or revision != self._revision:
            if len(self._states) > FEW_ROWS:
                recent = Condition("updated_at", Operator.GREATER_THAN_EQUAL, self._since)
                changed = await self._differences(ctx, scope.narrowed(recent), [])
            changed |= await self._miscounted(ctx, scope, sorted(self._states | changed))
        self._revision = revision
        return sorted(changed, key=lambda id: (changed[id], id))

    async def _differences(self, ctx: RequestContext, scope: Scope, expected: list[str]) -> Changed:
        changed = dict.fromkeys(expected, ctx.now)
        async for row in _rows(ctx, scope):
            changed.pop(row["id"], None)
            if self._states.get(row["id"]) != _state(row):
                changed[row["id"]] = parse_time(row["updated_at"])
        return changed

    async def _miscounted(self, ctx: RequestContext, scope: Scope, expected: list[str]) -> Changed:
        """Finds rows that came or went unannounced, by halving the range of ids for as long as its count is off."""
        if len(expected) <= FEW_ROWS:
            return await self._differences(ctx, scope, expected)
        if await ctx.services.index.count(scope) == len(expected):
            return {}
        await asyncio.sleep(0)
        half = len(expected) // 2
        below = scope.narrowed(Condition("id", Operator.LESS_THAN, expected[half]))
        above = scope.narrowed(Condition("id", Operator.GREATER_THAN_EQUAL, expected[half]))
        changed = await self._miscounted(ctx, below, expected[:half])
        return changed | await self._miscounted(ctx, above, expected[half:])

    async def event(self, ctx: RequestContext, id: str) -> Json | None:
        view, fetch = await open_view(ctx, self._view.tenant), ctx.services.index.fetch
        before = self._states.pop(id, None)
        if hit := (await fetch(_scope(view, self._where), [id])).get(id):
            self._note(row := hit.row(), _state(row))
        elif before is not None and self._where:
            hit = (await fetch(_scope(view, None), [id])).get(id)
        if not (kind := self._kind(id, before, hit and hit.row())):
            return None
        (self._gone.add if kind is MemoryEventKind.deleted else self._gone.discard)(id)
        return {"kind": kind, "id": id, "memory": hit and redact_and_audit(ctx, view, MEMORY, [hit])[0]}

    def _kind(self, id: str, before: int | None, row: Row | None) -> MemoryEventKind | None:
        was_gone = id in self._gone or (before or 0) < 0
        if row is None or "deleted_at" in row:
            was_here = before is not None or (row and parse_time(row["deleted_at"]) >= self._started)
            return MemoryEventKind.deleted if was_here and not was_gone else None
        if was_gone:
            return MemoryEventKind.restored
        if before is not None:
            return None if before == _state(row) else MemoryEventKind.updated
        is_new = self._where is None or row["version"] == 1 or parse_time(row["created_at"]) >= self._since
        return MemoryEventKind.created if is_new else MemoryEventKind.updated
