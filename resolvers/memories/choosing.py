"""Which of the caller's memories a change to many is about."""

from collections.abc import Sequence

from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.errors import BadInput, LimitExceeded
from ...model.filters import Filter, any_value
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...policy.editing import require_writer
from ...policy.rewrite import scope_by_id, scope_of
from ...stores.hits import Hit
from ..access.views import open_view
from ..commit.apply import require_batch_fits
from ..commit.confirmations import MEMORIES_SHOWN, PREVIEW_CHARACTERS, MemoryExcerpt, Preview
from ..core.context import RequestContext
from ..query.lookup import not_found


async def chosen_memories(
    ctx: RequestContext, ids: Sequence[str] | None, where: Filter | None, deleted: DeletedFilter
) -> list[Hit]:
    """With their vectors. A filter alone picks what `Get` would list, or with `include` the expired ones too.

    Each id must exist. Whether it may be deleted or live is for the caller of this function to say.
    """
    if ids is None and where is None:
        raise BadInput("Say which memories: give `ids`, `where`, or both.")
    view, index, maximum = await open_view(ctx), ctx.services.index, ctx.services.limits.max_batch
    require_writer(view)
    everything = scope_by_id(view, MEMORY, DeletedFilter.include, where)
    if ids is not None:
        require_batch_fits(ctx, len(ids))
        known = await stored_memories(ctx, ids)
        if missing := next((id for id in ids if id not in known), None):
            raise not_found(MEMORY, missing)
        passing = known if where is None else await index.fetch(everything, ids)
        return [known[id] for id in dict.fromkeys(ids) if id in passing]
    scope = everything if deleted is DeletedFilter.include else scope_of(view, MEMORY, where, deleted)
    if len(hits := await index.select(scope, limit=maximum + 1, vectors=True)) > maximum:
        message = f"The filter matches {await index.count(scope):,} memories, and one change may take {maximum:,}."
        raise LimitExceeded(f"{message} Nothing was changed. Narrow it, such as by `created_at`.", limit="max_batch")
    return hits


async def stored_memories(ctx: RequestContext, ids: Sequence[str]) -> dict[str, Hit]:
    """With their vectors, be they deleted or expired."""
    scope = scope_by_id(await open_view(ctx), MEMORY, DeletedFilter.include)
    return await ctx.services.index.fetch(scope, ids, vectors=True)


def counted(count: int, one: str = "memory", many: str = "memories") -> str:
    return f"{count:,} {one if count == 1 else many}"


def orphans_in_words(preview: Preview) -> str:
    count = len(preview.will_orphan)
    return f" {counted(count, 'relationship', 'relationships')} would lose a member." if count else ""


async def preview_of_memories(ctx: RequestContext, rows: Sequence[Row], orphans: bool) -> Preview:
    scope = scope_of(await open_view(ctx), RELATIONSHIP, any_value("memory_ids", (row["id"] for row in rows)))
    related = [hit.id async for hit in ctx.services.index.scan(scope)]
    excerpts = [
        MemoryExcerpt(id=row["id"], title=row.get("title"), content=row["content"][:PREVIEW_CHARACTERS])
        for row in rows[:MEMORIES_SHOWN]
    ]
    only = {}
    if len(rows) == 1:
        only = {"memory_id": rows[0]["id"], "content": excerpts[0].content, "content_type": rows[0]["type"]}
    related_part = {"relationships_count": len(related), "will_orphan": related if orphans else []}
    return Preview(count=len(rows), memories=excerpts, **related_part, **only)
