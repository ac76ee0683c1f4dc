"""`recall`: the best of the caller's memories, documents and volatile records, in one list."""

import heapq

from ...model.base import GRAPHQL_INT_MAX, Json
from ...model.filters import is_null
from ...model.recall import DOCUMENT_LIMIT, DOCUMENT_THRESHOLD, VOLATILE_LIMIT, RecallHit
from ...model.rows import Vector
from ...model.terms import query_terms, row_terms
from ...model.times import parse_time
from ..core.context import RequestContext
from ..core.query_meaning import query_meaning
from ..volatile.volatile import live_records, read_out, vector_of
from .search import SearchHit, search_memories

MIN_RELEVANCE = 0.6
MIN_SHARE = 0.5


def _share(asked: set[str], terms: list[str]) -> float:
    return len(asked.intersection(terms)) / max(len(asked), 1)


def _hit(ctx: RequestContext, fields: Json, source: str, score: float, updated_at: str) -> RecallHit:
    age = min(max(int((ctx.now - parse_time(updated_at)).total_seconds()), 0), GRAPHQL_INT_MAX)
    own = {"source": source, "score": round(score, 4), "updated_at": updated_at, "age_seconds": age}
    return RecallHit.model_validate(fields | own, extra="ignore")


def _row_hit(ctx: RequestContext, asked: set[str], found: SearchHit, source: str) -> RecallHit:
    score = max(found.relevance or 0.0, _share(asked, row_terms(found.memory)))
    verdicts = {"is_match": found.is_match, "is_replaced": found.is_replaced}
    verdicts |= {"tenant": found.tenant} if found.tenant != ctx.tenant else {"created_by": None}
    return _hit(ctx, found.memory | verdicts, source, score, found.memory["updated_at"])


async def volatile_hits(ctx: RequestContext, query: str, limit: int) -> list[RecallHit]:
    live = [] if ctx.actor.limits else await live_records(ctx)  # They have no trust or tags to be limited by.
    meaning = await query_meaning(ctx, query) if live else None

    def relevance(own: Vector | None) -> float:
        if meaning is None or own is None or len(own) != len(meaning.vector):
            return 0.0
        return meaning.relevance.between(meaning.vector, own)

    scored, asked = [], set(query_terms(query))
    for data in live:
        by_words, by_meaning = _share(asked, data["terms"].split()), relevance(vector_of(ctx, data))
        if by_words >= MIN_SHARE or by_meaning >= MIN_RELEVANCE:
            scored.append((max(by_words, by_meaning), data))
    best = heapq.nlargest(limit, scored, key=lambda each: (each[0], parse_time(each[1]["stored_at"])))
    records = read_out(ctx, [data for _, data in best])
    return [
        _hit(ctx, record.to_json(), "volatile", fit, record.stored_at)
        for (fit, _), record in zip(best, records, strict=True)
    ]


async def recall(
    ctx: RequestContext,
    query: str,
    limit: int | None = None,
    document_limit: int = DOCUMENT_LIMIT,
    document_threshold: float = DOCUMENT_THRESHOLD,
    volatile_limit: int = VOLATILE_LIMIT,
) -> list[RecallHit]:
    """Each kind keeps the order of its own search, and the scores decide how the three are woven together."""
    memories = await search_memories(ctx, query, limit=limit, where=is_null("document_id"))
    withheld, asked = memories.withheld_low_trust, set(query_terms(query))
    from_documents: list[RecallHit] = []
    if document_limit:
        passages = await search_memories(
            ctx,
            query,
            limit=document_limit,
            where=is_null("document_id", False),
            min_relevance=document_threshold,
            track_access=False,
        )
        withheld += passages.withheld_low_trust
        # Where meaning plays no part, the threshold is on the share of the query's words.
        hits = (_row_hit(ctx, asked, each, "document") for each in passages.hits)
        from_documents = [hit for hit in hits if hit.score >= round(document_threshold, 4)]
    if withheld:
        ctx.warn(f"Private matches left out: {withheld}. The preference search.include_low_trust shows them.")
    from_volatile = await volatile_hits(ctx, query, volatile_limit) if volatile_limit else []
    from_memories = [_row_hit(ctx, asked, each, "memory") for each in memories.hits]
    return list(heapq.merge(from_volatile, from_memories, from_documents, key=lambda hit: -hit.score))
