"""Reads a collection of records whose ids sort by time, from the newest back."""

from collections.abc import AsyncIterator, Awaitable, Callable

from ...model.base import Json
from ...stores.records import Path, Record
from .context import RequestContext

PAGE = 200


async def newest_first(
    ctx: RequestContext, parent: Path, before: str | None = None, page: int = PAGE
) -> AsyncIterator[Record]:
    while records := await ctx.services.records.children(parent, after=before, descending=True, limit=page):
        for record in records:
            yield record
        if len(records) < page:
            return
        before = records[-1].id


async def newest(
    ctx: RequestContext,
    parent: Path,
    limit: int,
    before: str | None = None,
    wanted: Callable[[Json], bool] | None = None,
    shown: Callable[[Json], Awaitable[Json | None]] | None = None,
) -> list[Json]:
    """Each record's data with its `id`, which is the `before` of the next page.

    A log has no end, so the search for `wanted` ones has one: it stops with a warning that says where to go on.
    `shown` gives what the caller may know of an entry. One of which they may know nothing is not even counted.
    """
    found: list[Json] = []
    passed_over, maximum = 0, ctx.services.limits.max_rows
    async for record in newest_first(ctx, parent, before, PAGE if wanted else limit):
        if not (data := await shown(record.data) if shown else record.data):
            continue
        if passed_over == maximum:
            ctx.warn(f'The search stopped after {maximum:,} other entries. To look further, pass before: "{before}".')
            break
        if wanted is None or wanted(data):
            found.append(data | {"id": record.id})
        else:
            passed_over, before = passed_over + 1, record.id
        if len(found) == limit:
            break
    ctx.count_rows(len(found))
    return found
