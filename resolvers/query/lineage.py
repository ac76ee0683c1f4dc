"""A fact's line of succession: all the memories that `superseded_by` ties to one, in either direction."""

from collections.abc import Iterator, Mapping, Sequence

from ...model.built_in import MEMORY
from ...model.filters import And, Filter, Not, Or, any_value
from ...model.query import Sort
from ...model.rows import Row
from ...model.times import parse_time
from ...policy.rewrite import everything_in, scope_of
from ...policy.scope import Scope
from ...stores.hits import Hit
from ..access.views import open_view, redact_and_audit
from ..core.context import RequestContext
from .succession import MAX_SUCCESSION_LENGTH, begun_by, successors_of

EACH_WAY = MAX_SUCCESSION_LENGTH // 2


def _tied_to(rows: list[Row]) -> Filter:
    ties = {
        "topic_key": {row["topic_key"] for row in rows if "topic_key" in row},
        "id": {row["supersedes"] for row in rows if "supersedes" in row},
        "supersedes": {row["id"] for row in rows},
    }
    return Or(tuple(any_value(path, sorted(values)) for path, values in ties.items() if values))


async def _around(ctx: RequestContext, scope: Scope, start: Hit) -> dict[str, Hit]:
    """Those that may be in its line. Of a long one, the nearest in time."""
    earlier = begun_by(parse_time(start.row()["valid_from"]))
    found, new = {start.id: start}, [start]
    while new and len(found) < MAX_SUCCESSION_LENGTH:
        tied = And((_tied_to([hit.row() for hit in new]), Not(any_value("id", found))))
        new = []
        for side, descending in ((earlier, True), (Not(earlier), False)):
            sort = [Sort("valid_from", descending), Sort("position", descending)]
            new += await ctx.services.index.select(scope.narrowed(And((tied, side))), limit=EACH_WAY, sort=sort)
        found |= {hit.id: hit for hit in new}
    return found


def _onwards(id: str, following: Mapping[str, str]) -> Iterator[str]:
    passed: set[str] = set()
    while id not in passed:  # An import can bring a circle.
        passed.add(id)
        yield id
        id = following.get(id, id)


async def _line_of(ctx: RequestContext, tenant: str, id: str) -> list[Row]:
    view = await open_view(ctx, tenant)
    if not (start := (await ctx.services.index.fetch(everything_in(view, MEMORY), [id])).get(id)):
        return []
    found = await _around(ctx, scope_of(view, MEMORY), start)
    ctx.count_rows(len(found))
    successors = zip(found, await successors_of(ctx, tenant, list(found)), strict=True)
    following = {each: row["id"] for each, row in successors if row}
    ways = {each: set(_onwards(each, following)) for each in found}
    line = [hit for hit in found.values() if not ways[hit.id].isdisjoint(ways[id])]
    ordered = sorted(line, key=lambda hit: (-len(ways[hit.id]), parse_time(hit.row()["valid_from"])))
    return redact_and_audit(ctx, view, MEMORY, ordered)


async def lines_of(ctx: RequestContext, tenant: str, ids: Sequence[str]) -> list[list[Row]]:
    """In each line, a memory comes before the one that replaces it."""
    return [await _line_of(ctx, tenant, id) for id in ids]
