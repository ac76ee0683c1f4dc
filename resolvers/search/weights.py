"""A memory's effective weight, and the record of access that it draws on."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from ...model.preferences import SearchPreferences
from ...model.properties import Kind
from ...model.query import Sort
from ...model.rows import Row
from ...model.times import parse_time
from ...policy.rewrite import scope_of
from ...policy.view import View
from ..access.views import open_view, preferences_of
from ..core.context import Call
from ..core.services import Services
from ..query.lookup import relationships_of

RECENT = timedelta(days=7)
MOST_RELATIONSHIPS = 10


def effective_weight(row: Row, now: datetime, wishes: SearchPreferences, most_accesses: int, links: int) -> float:
    """A grantee's row has no access data, so for them it plays no part."""
    weight = row["weight"] * (1 + 0.2 * min(links / MOST_RELATIONSHIPS, 1))
    if wishes.weight_by_access and (count := row.get("access_count")):
        weight *= 1 + 0.5 * count / max(most_accesses, count)
    if wishes.weight_by_recency and (last := row.get("last_accessed_at")) and now - parse_time(last) < RECENT:
        weight *= 1.3
    return weight


async def computed_weights(call: Call, owner: str, rows: Sequence[Row]) -> list[float | None]:
    view = await open_view(call, owner)
    if not view.is_owner:
        return [None] * len(rows)
    by_accesses = [Sort("access_count", descending=True)]
    top = await call.services.index.select(scope_of(view, Kind.MEMORY), limit=1, sort=by_accesses)
    most = top[0].row()["access_count"] if top else 0
    wishes = (await preferences_of(call, owner)).search
    links = await relationships_of(call, owner, [row["id"] for row in rows])
    pairs = zip(rows, links, strict=True)
    return [round(effective_weight(row, call.now, wishes, most, len(each)), 6) for row, each in pairs]


def access_frequency(row: Row, now: datetime) -> float | None:
    if "access_count" not in row:
        return None
    return round(row["access_count"] / max((now - parse_time(row["created_at"])) / timedelta(days=1), 1), 6)


def note_access(call: Call, view: View, rows: Sequence[Row]) -> None:
    """Counts what an owner's search returned, off the request's path."""
    if view.is_owner and (ids := [row["id"] for row in rows if "deleted_at" not in row]):
        call.services.later(_store_accesses, view.owner, (call.timestamp, ids))


async def _store_accesses(services: Services, owner: str, searches: list[tuple[str, list[str]]]) -> None:
    times: dict[str, list[str]] = {}
    for at, ids in searches:
        for id in ids:
            times.setdefault(id, []).append(at)
    await services.index.record_access(owner, times)
