"""Which memory replaces which. Nothing is stored for it: it is worked out from the rows that a view shows.

A memory is replaced by one that names it in `supersedes`, and by a later one on its `topic`. Later means by
`valid_from`, and among equals by arrival. In a space, a later one counts only if its author is the same, or an admin.
"""

from collections.abc import Sequence
from datetime import datetime

from ...model.base import is_space_id
from ...model.built_in import MEMORY
from ...model.filters import And, Condition, Filter, Not, Operator, Or, any_value
from ...model.query import Sort
from ...model.rows import Row
from ...model.space import SpaceRole
from ...model.times import parse_time
from ...policy.rewrite import everything_in, scope_of
from ...policy.scope import Scope
from ...policy.view import View
from ...stores.hits import Hit
from ...stores.index import PAGE
from ..access.views import open_view, redact_and_audit
from ..core.context import RequestContext

MAX_SUCCESSION_LENGTH = 100
_ORDER = ("valid_from", "position")
_BY_AN_ADMIN = any_value("author_role", [SpaceRole.admin.value])


def _moment(row: Row) -> tuple[datetime, int]:
    return parse_time(row["valid_from"]), row["position"]


def begun_by(at: datetime) -> Filter:
    return Condition("valid_from", Operator.LESS_THAN_EQUAL, at)


def may_follow(row: Row) -> Filter | None:
    """Whose later memories can replace this one without a link."""
    return Or((any_value("created_by", [row["created_by"]]), _BY_AN_ADMIN)) if is_space_id(row["user_id"]) else None


def _later_than(row: Row) -> Filter:
    begins, position = _moment(row)
    tied = Condition("valid_from", Operator.EQUAL, begins), Condition("position", Operator.GREATER_THAN, position)
    return Or((Condition("valid_from", Operator.GREATER_THAN, begins), And(tied)))


async def _next_on_topic(ctx: RequestContext, scope: Scope, row: Row, latest: bool) -> list[Hit]:
    if "topic_key" not in row:
        return []
    # A link that the writer made wins over the order of time.
    not_replaced = Not(any_value("id", [row["supersedes"]] if "supersedes" in row else []))
    later = scope.narrowed(And((any_value("topic_key", [row["topic_key"]]), _later_than(row), not_replaced)))
    return await ctx.services.index.select(
        later.narrowed(may_follow(row)), limit=1, sort=[Sort(path, latest) for path in _ORDER]
    )


async def _successors(ctx: RequestContext, scope: Scope, rows: Sequence[Row], latest: bool) -> dict[str, Hit]:
    """For each row that is replaced within the scope, the first memory that replaces it, or the latest."""
    found: dict[str, list[Hit]] = {row["id"]: await _next_on_topic(ctx, scope, row, latest) for row in rows}
    ids = list(found)
    for start in range(0, len(ids), PAGE):
        async for hit in ctx.services.index.scan(scope.narrowed(any_value("supersedes", ids[start : start + PAGE]))):
            found[hit.row()["supersedes"]].append(hit)
    choose = max if latest else min
    return {id: choose(hits, key=lambda hit: _moment(hit.row())) for id, hits in found.items() if hits}


async def current_of(ctx: RequestContext, view: View, rows: Sequence[Row], at: datetime) -> dict[str, Hit]:
    """By id, for each of the rows that is replaced by then, the memory that is current in its place.

    The rows are as stored, and so are the hits: neither is redacted.
    """
    scope = scope_of(view, MEMORY).narrowed(begun_by(at))
    following: dict[str, Hit] = {}
    asked: set[str] = set()
    ends = {row["id"]: row for row in rows}
    for _ in range(MAX_SUCCESSION_LENGTH):
        if not ends:
            break
        asked |= ends.keys()
        following |= (step := await _successors(ctx, scope, list(ends.values()), latest=True))
        ends = {hit.id: hit.row() for hit in step.values() if hit.id not in asked}

    def end_of_line(id: str) -> Hit:
        passed, hit = {id}, following[id]
        while hit.id in following and following[hit.id].id not in passed:  # An import can bring a circle.
            passed.add(hit.id)
            hit = following[hit.id]
        return hit

    return {row["id"]: end_of_line(row["id"]) for row in rows if row["id"] in following}


async def successors_of(ctx: RequestContext, tenant: str, ids: Sequence[str]) -> list[Row | None]:
    """For each memory, the first one that the caller may see to replace it, even if that is yet to begin."""
    view = await open_view(ctx, tenant)
    stored = await ctx.services.index.fetch(everything_in(view, MEMORY), ids)
    found = await _successors(ctx, scope_of(view, MEMORY), [hit.row() for hit in stored.values()], latest=False)
    rows = dict(zip(found, redact_and_audit(ctx, view, MEMORY, list(found.values())), strict=True))
    return [rows.get(id) for id in ids]
