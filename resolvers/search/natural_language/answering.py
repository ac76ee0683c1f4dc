"""Answers a plain question with the product's own queries, so it passes the same policy as any other."""

import re
from dataclasses import dataclass, field, replace

from ....model.built_in import MEMORY
from ....model.filters import And, Filter, all_of
from ....model.query import AggregateQuery, DeletedFilter, GetQuery, Sort
from ....model.rows import Row
from ....model.times import parse_time
from ....policy.hints import Hint
from ....policy.rewrite import scope_of
from ...access.locale import display_of
from ...core.context import RequestContext
from ...query import querying
from ..filters import SearchFilters, at_least, filter_tree
from ..question import require_page, require_text
from ..search import min_trust_of, search_memories
from ..tenants import searched_views
from ..weights import record_access
from .parser import ParsedQuestion, read
from .vocabulary import Vocabulary, mentioning

USUAL_LIMIT = 5
MAX_LIMIT = 50


@dataclass(frozen=True, slots=True)
class Ranking:
    """The arguments of a `searchMemories`."""

    query: str
    where: Filter | None
    limit: int
    min_relevance: float | None
    tenant: str | None
    deleted: DeletedFilter


@dataclass(frozen=True, slots=True)
class Listing:
    """A query of each kind for each tenant."""

    rows: list[GetQuery]
    counts: list[AggregateQuery]


@dataclass(slots=True)
class Answer:
    plan: Ranking | Listing
    memories: list[Row]
    relevances: list[float]
    count: int | None = None
    """How many match in all. A ranking has no such number."""
    withheld_low_trust: int = 0
    hints: list[Hint] = field(default_factory=list)
    note: str | None = None
    replaced: frozenset[str] = frozenset()
    """The ids of the ranked memories that another has replaced."""
    nothing_relevant: bool = False


def _joined(*filters: Filter | None) -> Filter | None:
    """One flat `And`, which reads better when it is printed."""
    parts = [part for each in filters if each for part in (each.operands if isinstance(each, And) else [each])]
    return all_of(*parts) if parts else None


async def _ranked(ctx: RequestContext, plan: Ranking) -> Answer:
    findings = await search_memories(
        ctx,
        plan.query,
        where=plan.where,
        limit=plan.limit,
        min_relevance=plan.min_relevance,
        tenant=plan.tenant,
        deleted=plan.deleted,
    )
    hits = findings.hits
    # With keywords alone there is no measure of meaning, so the best hit stands for 1.
    best = max((hit.score for hit in hits), default=0.0) or 1.0
    relevances = [round(hit.score / best, 6) if hit.relevance is None else hit.relevance for hit in hits]
    answer = Answer(plan, [hit.memory for hit in hits], relevances, None, findings.withheld_low_trust, findings.hints)
    replaced = frozenset(hit.memory["id"] for hit in hits if hit.is_replaced)
    return replace(answer, replaced=replaced, nothing_relevant=not any(hit.is_match for hit in hits))


async def _count(ctx: RequestContext, query: AggregateQuery) -> int:
    return sum(group.count for group in await querying.aggregate(ctx, query))


async def _listed(ctx: RequestContext, reading: ParsedQuestion, asked: Ranking) -> Answer:
    """The count takes in the owner's most private memories. The list leaves them out, as ranked search does."""
    where = _joined(asked.where, *mentioning(reading.topic))
    order, deleted = Sort("created_at", descending=reading.order != "oldest"), asked.deleted
    views = await searched_views(ctx, asked.tenant, deleted=deleted)
    plan, rows, count, withheld = Listing([], []), [], 0, 0
    for view in views:
        tenant = view.tenant if view.is_member else asked.tenant
        shareable = _joined(where, at_least("trust", await min_trust_of(ctx, view, None) or None))
        plan.rows.append(GetQuery(MEMORY, asked.limit, tenant=tenant, deleted=deleted, where=shareable, sort=(order,)))
        plan.counts.append(AggregateQuery(MEMORY, tenant, deleted, where))
        rows += [row for row, _ in await querying.get(ctx, plan.rows[-1])]
        count += (matching := await _count(ctx, plan.counts[-1]))
        if shareable != where:
            withheld += max(matching - await _count(ctx, AggregateQuery(MEMORY, tenant, deleted, shareable)), 0)
    rows = sorted(rows, key=lambda row: parse_time(row["created_at"]), reverse=order.descending)[: asked.limit]
    record_access(ctx, views[0], rows)
    return Answer(plan, rows, [1.0] * len(rows), count, withheld)


async def query_memories(
    ctx: RequestContext,
    text: str,
    *,
    limit: int | None = None,
    usual_limit: int = USUAL_LIMIT,
    min_relevance: float | None = None,
    filters: SearchFilters | None = None,
    tenant: str | None = None,
    deleted: DeletedFilter = DeletedFilter.exclude,
) -> Answer:
    require_text("query", text)
    views = await searched_views(ctx, tenant, deleted=deleted)
    scopes = [scope_of(view, MEMORY, None, _reach(view.reaches_trash, text, deleted)) for view in views]
    vocabulary = Vocabulary(ctx.services.index, scopes)
    reading = await read(ctx, text, vocabulary, await display_of(ctx))
    if limit is None:
        limit = min(reading.limit or (MAX_LIMIT if reading.wants_all else usual_limit), MAX_LIMIT)
    limit = min(limit, reading.limit or limit)
    require_page(ctx, 0, limit)
    deleted = DeletedFilter.only if reading.wants_deleted else deleted
    where = _joined(*reading.filters, filter_tree(ctx, filters))
    ranking = Ranking(reading.topic, where, limit, min_relevance or None, tenant, deleted)
    if reading.topic and not (reading.counts or reading.order):
        return replace(await _ranked(ctx, ranking), note=reading.note)
    answer = await _listed(ctx, reading, ranking)
    # "My latest note about cars" should still find the one that says "Volvo".
    return await _ranked(ctx, ranking) if reading.topic and not (reading.counts or answer.count) else answer


def _reach(reaches_trash: bool, text: str, deleted: DeletedFilter) -> DeletedFilter:
    """The rows whose types, tags and places the question may name."""
    return DeletedFilter.include if reaches_trash and re.search("(?i)deleted|trashed", text) else deleted
