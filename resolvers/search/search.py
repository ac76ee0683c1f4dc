"""`searchMemories`: the memories that best answer a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.filters import Filter, all_of
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...model.times import parse_time
from ...policy.hints import Hint
from ...policy.rewrite import scope_by_id, scope_of
from ...policy.scope import Scope
from ...policy.view import View
from ..access.hints import hints_for
from ..access.views import preferences_of
from ..core.context import RequestContext
from ..query.succession import begun_by
from .completion import completed, completions, with_any_of
from .filters import SearchFilters, at_least, filter_tree
from .order import Ranked
from .question import Question, read_question, require_page, require_text
from .ranking import ranked
from .stages.timing import means_other_days
from .stages.verdicts import is_small_talk
from .tenants import redact_each, searched_views
from .weights import record_access

LOW_TRUST = 0.25


@dataclass(frozen=True, slots=True)
class SearchHit:
    """`relevance` is the calibrated match by meaning, from 0 to 1, and absent where meaning played no part."""

    memory: Row
    score: float
    relevance: float | None
    why: list[Json]
    is_match: bool
    is_replaced: bool
    is_noise: bool
    """Whether it is small talk, or its "tomorrow" is not the question's."""

    @property
    def tenant(self) -> str:
        return self.memory["user_id"]


@dataclass(slots=True)
class SearchResult:
    hits: list[SearchHit]
    withheld_low_trust: int
    hints: list[Hint]
    scopes: list[Scope]
    """For each tenant, the memories that could have been hits."""
    query: str
    at: datetime


def _search_hit(question: Question, row: Row, found: Ranked) -> SearchHit:
    parts, candidate = sorted(found.why.items(), key=lambda part: -part[1]), found.candidate
    return SearchHit(
        memory=row,
        score=round(found.score, 6),
        relevance=candidate.relevance,
        why=[{"signal": name, "score": round(score, 6)} for name, score in parts if round(score, 6)],
        is_match=found.is_match,
        is_replaced=found.is_replaced,
        is_noise=means_other_days(question, candidate) or (not found.is_match and is_small_talk(question, candidate)),
    )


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
    tenants: Sequence[str] | None = None,
    deleted: DeletedFilter = DeletedFilter.exclude,
    min_relevance: float | None = None,
    include_low_trust: bool | None = None,
    track_access: bool = True,
    as_of: str | None = None,
    include_expired: bool = False,
    complete_last_word: bool = False,
) -> SearchResult:
    """What is not given comes from the caller's preferences. `where` narrows further, and is checked like `filters`."""
    views = await searched_views(ctx, tenant, tenants, deleted)
    limit = (await preferences_of(ctx, ctx.actor.user_id)).search.default_limit if limit is None else limit
    require_page(ctx, offset, limit)
    at = parse_time(as_of) if as_of else None
    where = all_of(filter_tree(ctx, filters), where)
    reach = scope_by_id if include_expired else scope_of
    scopes = [reach(view, MEMORY, where=where, deleted=deleted).narrowed(at and begun_by(at)) for view in views]
    floors = [await min_trust_of(ctx, view, include_low_trust) for view in views]
    findable = [scope.narrowed(at_least("trust", floor or None)) for scope, floor in zip(scopes, floors, strict=True)]
    minimum = next(filter(None, floors), None)
    require_text("query", query)
    endings = await completions(ctx, findable, query) if complete_last_word else []
    question = with_any_of(await read_question(ctx, completed(query, endings), alpha, at), endings)
    best = await ranked(ctx, scopes, question, offset + limit, minimum)

    def is_near_enough(each: Ranked) -> bool:
        return each.reach is None or each.reach >= (min_relevance or 0.0)

    withheld = sum(each.candidate.is_withheld(minimum) and is_near_enough(each) for each in best[: offset + limit])
    page = [each for each in best if not each.candidate.is_withheld(minimum) and is_near_enough(each)][offset:]
    rows = redact_each(ctx, [(each.candidate.view, each.candidate.hit) for each in page], views)
    for view in views if track_access else ():
        record_access(ctx, view, rows)
    hits = [_search_hit(question, row, each) for row, each in zip(rows, page, strict=True)]
    hints = [] if offset else [hint for view in views if view.is_grantee for hint in await hints_for(ctx, view, query)]
    return SearchResult(hits, withheld, hints, findable, query, question.at)
