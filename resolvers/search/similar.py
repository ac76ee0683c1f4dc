"""`findSimilar`: the memories that say much the same as a memory or a text."""

from dataclasses import dataclass

from ...model.built_in import MEMORY, bare
from ...model.errors import BadInput
from ...model.filters import Not, any_value
from ...model.query import DeletedFilter
from ...model.rows import Row, Vector, embedded_text
from ...policy.rewrite import scope_by_id, scope_of
from ...policy.scope import Scope
from ...policy.view import View
from ...stores.hits import Hit
from ..access.views import open_view, preferences_of, redact_and_audit
from ..core.context import RequestContext
from ..core.embedding import stored_dimensions
from ..core.query_deadline import in_time
from ..core.query_meaning import warn_unreadable
from ..query.lookup import not_found
from .filters import SearchFilters, filter_tree
from .question import require_page, require_text
from .weights import record_access

DEFAULT_SIMILARITY = 0.7


@dataclass(frozen=True, slots=True)
class Similar:
    memory: Row
    similarity: float


async def similar_hits(
    ctx: RequestContext, scope: Scope, text: str, vector: Vector, limit: int, minimum: float
) -> list[tuple[Hit, float]]:
    """The nearest rows to a text and its vector, each with its calibrated similarity. They are not yet redacted.

    A text that the model cannot read is like no other, unless that is the same text.
    """
    embedder = ctx.services.embedder
    calibration, is_read = await embedder.calibration(), await embedder.can_read(text)
    if not is_read:
        warn_unreadable(ctx)
    found = []
    for hit in await ctx.services.index.nearest(scope, vector, limit=limit):
        alike, other = calibration.similarity(1 - (hit.distance or 0.0)), embedded_text(MEMORY, hit.row())
        if alike >= minimum and (bare(other) == bare(text) or (is_read and await embedder.can_read(other))):
            found.append((hit, alike))
    return found


async def _text_and_vector(ctx: RequestContext, view: View, id: str, deleted: DeletedFilter) -> tuple[str, Vector]:
    reach = DeletedFilter.exclude if deleted is DeletedFilter.exclude else DeletedFilter.include
    hit = (await ctx.services.index.fetch(scope_by_id(view, MEMORY, reach), [id], vectors=True)).get(id)
    if hit is None:
        raise not_found(MEMORY, id)
    if hit.vector is None:
        raise BadInput(f"The memory {id} has no vector to compare with. Give it one, or search by keyword.")
    return embedded_text(MEMORY, hit.row()), hit.vector


async def find_similar(
    ctx: RequestContext,
    *,
    memory_id: str | None = None,
    text: str | None = None,
    limit: int | None = None,
    min_similarity: float = DEFAULT_SIMILARITY,
    filters: SearchFilters | None = None,
    tenant: str | None = None,
    deleted: DeletedFilter = DeletedFilter.exclude,
) -> list[Similar]:
    view = await open_view(ctx, tenant)
    limit = (await preferences_of(ctx, ctx.actor.user_id)).search.default_limit if limit is None else limit
    require_page(ctx, 0, limit)
    scope = scope_of(view, MEMORY, filter_tree(ctx, filters), deleted)
    await stored_dimensions(ctx.services, fresh=False)
    if memory_id is not None and text is None:
        text, vector = await _text_and_vector(ctx, view, memory_id, deleted)
        scope = scope.narrowed(Not(any_value("id", [memory_id])))
    elif text is not None and memory_id is None:
        require_text("text", text)
        vector = (await in_time(ctx.services, ctx.services.embedder.embed_documents([text])))[0]
    else:
        raise BadInput("Give exactly one of `memory_id` and `text`.")
    found = await similar_hits(ctx, scope, text, vector, limit, min_similarity)
    rows = redact_and_audit(ctx, view, MEMORY, [hit for hit, _ in found])
    record_access(ctx, view, rows)
    return [Similar(row, similarity) for row, (_, similarity) in zip(rows, found, strict=True)]
