"""A memory's effective weight, and the record of access that it draws on."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from ...model.built_in import MEMORY
from ...model.filters import Condition, Operator
from ...model.preferences import SearchPreferences
from ...model.query import Sort
from ...model.rows import Row
from ...model.times import parse_time
from ...policy.rewrite import scope_of
from ...policy.view import View
from ..access.views import open_view, preferences_of
from ..core.context import RequestContext
from ..core.services import Services
from ..query.lookup import relationships_of

RECENT = timedelta(days=7)
MAX_RELATIONSHIPS = 10


def effective_weight(row: Row, now: datetime, preferences: SearchPreferences, most_accesses: int, links: int) -> float:
    """A grantee's row has no access data, so for them it plays no part."""
    weight = row["weight"] * (1 + 0.2 * min(links / MAX_RELATIONSHIPS, 1))
    if preferences.weight_by_access and (count := row.get("access_count")):
        weight *= 1 + 0.5 * count / max(most_accesses, count)
    if preferences.weight_by_recency and (last := row.get("last_accessed_at")) and now - parse_time(last) < RECENT:
        weight *= 1.3
    return weight


async def _most_accesses(ctx: RequestContext, view: View, rows: Sequence[Row]) -> int:
    """It matters only to rows that have been read, and only where it is above their own count."""
    if not (least := min(filter(None, (row.get("access_count") for row in rows)), default=0)):
        return 0
    more = scope_of(view, MEMORY, Condition("access_count", Operator.GREATER_THAN, least))
    top = await ctx.services.index.select(more, limit=1, sort=[Sort("access_count", descending=True)])
    return top[0].row()["access_count"] if top else 0


async def computed_weights(ctx: RequestContext, tenant: str, rows: Sequence[Row]) -> list[float | None]:
    view = await open_view(ctx, tenant)
    if not view.is_owner:
        return [None] * len(rows)
    maximum = await _most_accesses(ctx, view, rows)
    preferences = (await preferences_of(ctx, tenant)).search
    links = await relationships_of(ctx, tenant, [row["id"] for row in rows])
    pairs = zip(rows, links, strict=True)
    return [round(effective_weight(row, ctx.now, preferences, maximum, len(each)), 6) for row, each in pairs]


def access_frequency(row: Row, now: datetime) -> float | None:
    if "access_count" not in row:
        return None
    return round(row["access_count"] / max((now - parse_time(row["created_at"])) / timedelta(days=1), 1), 6)


def record_access(ctx: RequestContext, view: View, rows: Sequence[Row]) -> None:
    """Counts what an owner's search returned, off the request's path."""
    ids = [row["id"] for row in rows if row["user_id"] == view.tenant and "deleted_at" not in row]
    if view.is_owner and ids:
        ctx.services.defer(_store_accesses, view.tenant, (ctx.timestamp, ids))


async def _store_accesses(services: Services, tenant: str, searches: list[tuple[str, list[str]]]) -> None:
    times: dict[str, list[str]] = {}
    for at, ids in searches:
        for id in ids:
            times.setdefault(id, []).append(at)
    await services.index.record_access(tenant, times)
