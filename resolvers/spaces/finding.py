"""For a model, which knows a space by its name and a memory by its id alone."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ...model.base import is_space_id
from ...model.built_in import MEMORY
from ...model.errors import BadInput, NotFound, quoted, quoted_list
from ...policy.rewrite import everything_in
from ..access.acting import within
from ..access.memberships import joined_spaces
from ..access.views import open_view, visible_rows
from ..core.context import RequestContext


async def space_called(ctx: RequestContext, name: str) -> str:
    """The id of one of the caller's spaces, from its id or from its name in any letter case."""
    if is_space_id(name):
        return name
    joined = await joined_spaces(ctx)
    found = [each.space_id for each in joined if each.space_name.casefold() == " ".join(name.casefold().split())]
    if len(found) > 1:
        raise BadInput(f"Several of your spaces are called {quoted(name)}. Give one's id: {', '.join(found)}.")
    if not found:
        known = f"Yours are {quoted_list([each.space_name for each in joined])}." if joined else "You are in none."
        raise NotFound(f"You are in no space called {quoted(name)}. {known}")
    return found[0]


async def space_holding(ctx: RequestContext, id: str) -> str | None:
    """Which of the caller's spaces shows them a memory, unless it is one of their own."""
    spaces = await joined_spaces(ctx)
    if not spaces or await visible_rows(ctx, MEMORY, [id]):
        return None
    for each in spaces:
        if await ctx.services.index.fetch(everything_in(await open_view(ctx, each.space_id), MEMORY), [id]):
            return each.space_id
    return None


@asynccontextmanager
async def where_memory_is(ctx: RequestContext, id: str) -> AsyncIterator[RequestContext]:
    async with within(ctx, await space_holding(ctx, id)) as there:
        yield there
