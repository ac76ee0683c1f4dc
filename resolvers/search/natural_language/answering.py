"""Answers a plain question with the product's own queries, so it passes the same policy as any other."""

from dataclasses import dataclass, field

from ....model.filters import And, Filter, all_of
from ....model.properties import Kind
from ....model.query import AggregateQuery, DeletedFilter, GetQuery, Sort
from ....model.rows import Row
from ....policy.hints import Hint
from ....policy.rewrite import scope_of
from ...access.locale import display_of
from ...access.views import open_view
from ...core.context import Call
from ...query import querying
from ..filters import SearchFilters, at_least, filter_tree
from ..question import require_page, require_text
from ..search import least_trust, search_memories
from ..weights import note_access
from .parser import Reading, read
from .vocabulary import Vocabulary, mentioning

USUAL_LIMIT = 5
LARGEST_LIMIT = 50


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
    rows: GetQuery
    count: AggregateQuery


@dataclass(slots=True)
class Answer:
    plan: Ranking | Listing
    memories: list[Row]
    relevances: list[float]
    count: int | None = None
    """How many match in all. A ranking has no such number."""
    withheld_low_trust: int = 0
    hints: list[Hint] = field(default_factory=list)


def _joined(*filters: Filter | None) -> Filter | None:
    """One flat `And`, which reads better when it is printed."""
    parts = [part for each in filters if each for part in (each.operands if isinstance(each, And) else [each])]
    return all_of(*parts) if parts else None


async def _ranked(call: Call, plan: Ranking) -> Answer:
    findings = await search_memories(
        call,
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
    return Answer(plan, [hit.memory for hit in hits], relevances, None, findings.withheld_low_trust, findings.hints)


async def _count(call: Call, query: AggregateQuery) -> int:
    return sum(group.count for group in await querying.aggregate(call, query))


async def _listed(call: Call, reading: Reading, asked: Ranking) -> Answer:
    """The count takes in the owner's most private memories. The list leaves them out, as ranked search does."""
    tenant, deleted, view = asked.tenant, asked.deleted, await open_view(call, asked.tenant)
    where = _joined(asked.where, *mentioning(reading.topic))
    tellable = _joined(where, at_least("trust", await least_trust(call, view, None) or None))
    newest_first = Sort("created_at", descending=reading.order != "oldest")
    plan = Listing(
        GetQuery(Kind.MEMORY, asked.limit, tenant=tenant, deleted=deleted, where=tellable, sort=(newest_first,)),
        AggregateQuery(Kind.MEMORY, tenant, deleted, where),
    )
    rows = [row for row, _ in await querying.get(call, plan.rows)]
    note_access(call, view, rows)
    count = await _count(call, plan.count)
    told = count if tellable == where else await _count(call, AggregateQuery(Kind.MEMORY, tenant, deleted, tellable))
    return Answer(plan, rows, [1.0] * len(rows), count, max(count - told, 0))


async def query_memories(
    call: Call,
    text: str,
    *,
    limit: int | None = None,
    min_relevance: float | None = None,
    filters: SearchFilters | None = None,
    tenant: str | None = None,
    deleted: DeletedFilter = DeletedFilter.exclude,
) -> Answer:
    require_text("query", text)
    view = await open_view(call, tenant)
    vocabulary = Vocabulary(
        call.services.index, scope_of(view, Kind.MEMORY, None, _reach(view.is_owner, text, deleted))
    )
    reading = await read(call, text, vocabulary, await display_of(call))
    if limit is None:
        limit = min(reading.limit or (LARGEST_LIMIT if reading.wants_all else USUAL_LIMIT), LARGEST_LIMIT)
    limit = min(limit, reading.limit or limit)
    require_page(call, 0, limit)
    deleted = DeletedFilter.only if reading.wants_deleted else deleted
    where = _joined(*reading.filters, filter_tree(call, filters))
    ranking = Ranking(reading.topic, where, limit, min_relevance or None, tenant, deleted)
    if reading.topic and not (reading.counts or reading.order):
        return await _ranked(call, ranking)
    answer = await _listed(call, reading, ranking)
    # "My latest note about cars" should still find the one that says "Volvo".
    return await _ranked(call, ranking) if reading.topic and not (reading.counts or answer.count) else answer


def _reach(is_owner: bool, text: str, deleted: DeletedFilter) -> DeletedFilter:
    """The rows whose types, tags and places the question may name."""
    return DeletedFilter.include if is_owner and "deleted" in text.lower() else deleted
