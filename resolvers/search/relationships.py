"""`searchRelationships`: relationships, by what was observed."""

from dataclasses import dataclass

from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.collection import Members
from ...model.filters import AllMembers, Filter, Not, all_of, is_null
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...policy.rewrite import scope_of
from ...policy.scope import Scope
from ...policy.view import View
from ..access.views import open_view, preferences_of, redact_and_audit
from ..core.context import RequestContext
from .filters import at_least, one_of
from .question import read_question, require_page
from .ranking import ranked


@dataclass(frozen=True, slots=True)
class FoundRelationship:
    relationship: Row
    score: float


def _scope(view: View, where: Filter, deleted: DeletedFilter) -> Scope:
    """Here a relationship counts as deleted while one of its members is. A grantee never sees such a one."""
    intact = AllMembers(Members("memory_ids", MEMORY), is_null("deleted_at"))
    if deleted is DeletedFilter.only:
        everything = scope_of(view, RELATIONSHIP, where, DeletedFilter.include)
        return everything.narrowed(Not(all_of(is_null("deleted_at"), intact)))
    scope = scope_of(view, RELATIONSHIP, where, deleted)
    return scope.narrowed(intact) if view.is_owner and deleted is DeletedFilter.exclude else scope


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
    scope = _scope(view, where, deleted)
    page = (await ranked(ctx, [scope], await read_question(ctx, query, alpha), offset + limit))[offset:]
    rows = redact_and_audit(ctx, view, RELATIONSHIP, [each.candidate.hit for each in page])
    return [FoundRelationship(row, round(each.score, 6)) for row, each in zip(rows, page, strict=True)]
