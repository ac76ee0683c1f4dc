"""Pages of a sorted list that keep their place while rows come and go."""

from dataclasses import dataclass

from ...model.errors import Conflict
from ...model.filters import And, Condition, Filter, Operator, Or, is_null
from ...model.query import DeletedFilter, GetQuery, Sort
from ...model.rows import Row
from ...policy.rewrite import scope_by_id
from ...policy.scope import Scope
from ...stores.hits import Hit
from ..access.views import redact_and_audit
from ..core.context import RequestContext
from .cursors import CursorPosition, Key, Order
from .querying import scoped

NEWEST_FIRST = (Sort("created_at", descending=True),)
SLACK = 20
MAX_LOOKS = 64


@dataclass(frozen=True, slots=True)
class Page:
    rows: list[Row]
    cursors: list[str]
    has_more: bool
    total: int | None


def _beyond(sort: Sort, key: Key) -> Filter:
    """Null comes before every value."""
    if not key:
        return Or(()) if sort.descending else is_null(sort.path, False)
    if sort.descending:
        less = Condition(sort.path, Operator.LESS_THAN, key[0])
        return less if sort.path == "id" else Or((less, is_null(sort.path)))
    return Condition(sort.path, Operator.GREATER_THAN, key[0])


def _following(order: Order, position: CursorPosition) -> Filter:
    ways: list[Filter] = []
    tied: list[Filter] = []
    for sort, key in zip(order.sort, position.keys, strict=True):
        ways.append(And((*tied, _beyond(sort, key))))
        tied.append(Condition(sort.path, Operator.EQUAL, key[0]) if key else is_null(sort.path))
    return Or(tuple(ways))


async def _made_whole(ctx: RequestContext, scope: Scope, order: Order, position: CursorPosition) -> CursorPosition:
    """Takes the rest of a long text from its row. If that has changed, rows that begin alike may come again."""
    if position.digest:
        deleted = DeletedFilter.include if scope.view.reaches_trash else DeletedFilter.exclude
        hits = await ctx.services.index.fetch(scope_by_id(scope.view, scope.collection, deleted), position.keys[-1])
        for row in (hit.row() for hit in hits.values()):
            if order.position_of(row, position.rank) == position:
                return CursorPosition(order.keys_of(row), position.rank)
    return position


async def _sought(
    ctx: RequestContext, scope: Scope, order: Order, position: CursorPosition, wanted: int
) -> tuple[int, list[Hit]]:
    """The rows after a place, and how many come before them. It looks where the place last was, and then bisects.

    The answer comes from one read that has a row on each side of the place, so a write between looks cannot spoil it.
    """
    size, start, low, high = wanted + 2 * SLACK, max(position.rank - SLACK, 0), 0, None
    for _ in range(MAX_LOOKS):
        hits = await ctx.services.index.select(scope, limit=size, offset=start, sort=order.sort)
        passed = next((number for number, hit in enumerate(hits) if order.follows(hit.row(), position)), len(hits))
        if start and not passed:
            low, high = low if low < start else 0, start
            start = (low + high) // 2
        elif len(hits) < size or size - passed >= wanted:
            return start + passed, hits[passed : passed + wanted]
        elif passed < size:
            start += passed - 1
        else:
            low = start + size - 1
            high = high if high and high > low else None
            start = (low + high) // 2 if high else 2 * low
    raise Conflict("The list changed faster than its cursor could be followed. Try again.")


async def page(ctx: RequestContext, query: GetQuery, after: str | None, counted: bool, expired: bool = False) -> Page:
    scope, index, wanted = await scoped(ctx, query), ctx.services.index, query.limit + 1
    if expired:
        scope = scope_by_id(scope.view, query.collection, query.deleted, query.where)
    order = Order(ctx.actor.user_id, scope.tenant, query.collection, query.sort or NEWEST_FIRST)
    position = order.position(after) if after else None
    if position and not order.is_filterable:
        before, hits = await _sought(ctx, scope, order, await _made_whole(ctx, scope, order, position), wanted)
    else:
        rest = scope.narrowed(position and _following(order, position))
        before, hits = 0, await index.select(rest, limit=wanted, sort=order.sort)
    rows = redact_and_audit(ctx, scope.view, query.collection, hits[: query.limit])
    cursors = [order.cursor(order.position_of(row, rank)) for rank, row in enumerate(rows, before + 1)]
    return Page(rows, cursors, len(hits) == wanted, await index.count(scope) if counted else None)
