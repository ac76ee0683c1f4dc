"""Weaviate's own keyword scores, in one call. Its statistics count hidden rows, so they serve the owner alone."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence

from weaviate.proto.v1 import base_search_pb2

from ...model.query import Keyword, Match
from ..hits import Hit
from .connection import MAX_RESULTS
from .filters import having, some
from .selection import Selection, past_ties, to_hit, whole_if_few

Options = base_search_pb2.SearchOperatorOptions

OPERATORS = {
    Match.OR: Options.OPERATOR_OR,
    Match.AND: Options.OPERATOR_AND,
    Match.AND_CROSS: Options.OPERATOR_AND_CROSS,
}
SPARE_HITS = 3
SPARE_IDS = 30
# A boost that makes any match of a property stand out: see `scored_by_weaviate`.
LOUD_BOOST = 1e25
LOUD_SCORE = 1e9  # far above any real score, and far below the faintest match under that boost


async def scored_by_weaviate(rows: Selection, keyword: Keyword, limit: int, whole: bool) -> Iterable[Hit] | None:
    """None if Weaviate cannot answer this search rightly."""
    names = [name for name in rows.collection.searchable if keyword.boosts.get(name, 0) > 0]
    if rows.collection.is_declared:  # Weaviate does not know its BM25 settings or its tokenizations.
        return None
    if len(names) < len(keyword.boosts) or any(weight < 1 or weight % 1 for weight in keyword.terms.values()):
        return None
    minimum = keyword.minimum if keyword.match is Match.OR else None
    spare = SPARE_HITS if whole else SPARE_IDS

    async def ask(among: Selection, depth: int, boosts: Mapping[str, float], whole_rows: bool = False) -> list[Hit]:
        search = base_search_pb2.BM25(
            query=" ".join(term for term, weight in keyword.terms.items() for _ in range(int(weight))),
            properties=[f"{name}^{boosts[name]}" for name in names],
            search_operator=Options(operator=OPERATORS[keyword.match], minimum_or_tokens_match=minimum),
        )
        results = await among.search(depth, whole_if_few(depth) if whole_rows else (), bm25_search=search)
        return [to_hit(result, result.metadata.score) for result in results]

    async def best_by(boosts: Mapping[str, float]) -> Sequence[Hit] | None:
        return await past_ties(
            lambda depth: ask(rows, depth, boosts, whole and depth <= limit + spare),
            limit,
            lambda one, other: one.score == other.score and not _is_loud(one),
            spare,
        )

    # Weaviate keeps only each property's best before it adds them up, and so misses rows that do fairly well in
    # several. One search is enough if only the main property matches, and any other match would drown it out here.
    best = await best_by({**keyword.boosts, **dict.fromkeys(names[1:], LOUD_BOOST)})
    if best is None or not any(map(_is_loud, best)):
        return best
    # Otherwise the rows that match beyond it are scored apart, with room for all of them.
    beyond = rows.narrowed(some(having(name, keyword.terms) for name in names[1:]))
    best, others = await asyncio.gather(best_by(keyword.boosts), ask(beyond, MAX_RESULTS, keyword.boosts))
    if best is None or len(others) == MAX_RESULTS:
        return None
    hits = {hit.id: hit for hit in best}
    for other in others:
        hits.setdefault(other.id, other).score = other.score
    return hits.values()


def _is_loud(hit: Hit) -> bool:
    return (hit.score or 0) > LOUD_SCORE
