"""`searchMemories`: the memories that best answer a question."""

from dataclasses import dataclass

from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.filters import Condition, Filter, Operator, all_of
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...policy.hints import Hint
from ...policy.rewrite import scope_of
from ...policy.view import View
from ..access.hints import hints_for
from ..access.views import open_view, preferences_of, redact_and_audit
from ..core.context import RequestContext
from .candidates import Candidate
from .filters import SearchFilters, at_least, filter_tree
from .question import Question, read_question, require_page
from .ranking import ranked
from .weights import record_access

LOW_TRUST = 0.25


@dataclass(frozen=True, slots=True)
class SearchHit:
    """`relevance` is the calibrated match by meaning, from 0 to 1, and absent where meaning played no part."""

    memory: Row
    score: float
    relevance: float | None
    why: list[Json]


@dataclass(slots=True)
class SearchResult:
    hits: list[SearchHit]
    withheld_low_trust: int
    hints: list[Hint]


def _relevance(question: Question, candidate: Candidate) -> float | None:
    return None if candidate.similarity is None else question.relevance.of_match(candidate.similarity)


def _why(candidate: Candidate) -> list[Json]:
    parts = sorted(candidate.why.items(), key=lambda part: -part[1])
    return [{"signal": name, "score": round(score, 6)} for name, score in parts if round(score, 6)]


async def min_trust_of(ctx: RequestContext, view: View, include_low_trust: bool | None) -> float | None:
    """An owner's most private memories stay out of ranked search unless they are asked for."""
    preferences = await preferences_of(ctx, ctx.actor.user_id)
    included = preferences.search.include_low_trust if include_low_trust is None else include_low_trust
    return min(LOW_TRUST, preferences.privacy.default_trust_level) if view.is_owner and not included else None


async def search_memories(
    ctx: RequestContext,
    query: str,
    *,
    limit: int | None = None,
    offset: int = 0,
    alpha: float | None = None,
    filters: SearchFilters | None = None,
    where: Filter | None = None,
    tenant: str | None = None,
    deleted: DeletedFilter = DeletedFilter.exclude,
    min_relevance: float | None = None,
    include_low_trust: bool | None = None,
    track_access: bool = True,
) -> SearchResult:
    """What is not given comes from the caller's preferences. `where` narrows further, and is checked like `filters`."""
    view = await open_view(ctx, tenant)
    limit = (await preferences_of(ctx, ctx.actor.user_id)).search.default_limit if limit is None else limit
    require_page(ctx, offset, limit)
    scope = scope_of(view, MEMORY, all_of(filter_tree(ctx, filters), where), deleted)
    question = await read_question(ctx, query, alpha)

    async def best(among: Filter | None) -> list[Candidate]:
        candidates = await ranked(ctx, scope.narrowed(among), question, offset + limit)
        enough = min_relevance or 0.0
        return [each for each in candidates if (fit := _relevance(question, each)) is None or fit >= enough]

    minimum = await min_trust_of(ctx, view, include_low_trust)
    private = scope.narrowed(Condition("trust", Operator.LESS_THAN, minimum or 0.0))
    if minimum and await ctx.services.index.select(private, limit=1):
        candidates = await best(at_least("trust", minimum))
        withheld = sum(each.row["trust"] < minimum for each in await best(None))
    else:
        candidates, withheld = await best(None), 0

    page = candidates[offset:]
    rows = redact_and_audit(ctx, view, MEMORY, [each.hit for each in page])
    if track_access:
        record_access(ctx, view, rows)
    hits = [
        SearchHit(row, round(each.score, 6), _relevance(question, each), _why(each))
        for row, each in zip(rows, page, strict=True)
    ]
    return SearchResult(hits, withheld, [] if offset else await hints_for(ctx, view, query))
