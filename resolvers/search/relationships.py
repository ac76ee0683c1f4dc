"""`searchRelationships`: relationships, by what was observed."""

from dataclasses import dataclass

from ...model.built_in import RELATIONSHIP
from ...model.filters import all_of
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...policy.rewrite import scope_of
from ..access.views import open_view, preferences_of, redact_and_audit
from ..core.context import RequestContext
from .filters import at_least, one_of
from .question import read_question, require_page
from .ranking import ranked


@dataclass(frozen=True, slots=True)
class FoundRelationship:
    relationship: Row
    score: float


async def search_relationships(
    ctx: RequestContext,
    query: str,
    *,
    types: list[str] | None = None,
    tags: list[str] | None = None,
    strength_min: float | None = None,
    confidence_min: float | None = None,
    limit: int | None = None,
    offset: int = 0,
    alpha: float | None = None,
    tenant: str | None = None,
    deleted: DeletedFilter = DeletedFilter.exclude,
) -> list[FoundRelationship]:
    view = await open_view(ctx, tenant)
    limit = (await preferences_of(ctx, ctx.actor.user_id)).search.default_limit if limit is None else limit
    require_page(ctx, offset, limit)
    where = all_of(
        one_of("type", types),
        one_of("tags", tags),
        at_least("strength", strength_min),
        at_least("confidence", confidence_min),
    )
    scope = scope_of(view, RELATIONSHIP, where, deleted)
    page = (await ranked(ctx, scope, await read_question(ctx, query, alpha), offset + limit))[offset:]
    rows = redact_and_audit(ctx, view, RELATIONSHIP, [each.hit for each in page])
    return [FoundRelationship(row, round(each.score, 6)) for row, each in zip(rows, page, strict=True)]
