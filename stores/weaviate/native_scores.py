"""Weaviate's own keyword scores, in one call. Its statistics count hidden rows, so they serve the owner alone."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence

from weaviate.proto.v1 import base_search_pb2

from ...model.query import Keyword, Match
from ...policy.scope import Scope
from ..hits import Hit
from .connection import MAX_RESULTS
from .filters import some
from .keyword_statistics import with_a_term
from .layout import ROW_JSON, searched_in
from .selection import MAX_KEYWORD_ROWS, Selection, past_ties, to_hit

Options = base_search_pb2.SearchOperatorOptions

OPERATORS = {
    Match.OR: Options.OPERATOR_OR,
    Match.AND: Options.OPERATOR_AND,
    Match.AND_CROSS: Options.OPERATOR_AND_CROSS,
}
SPARE_HITS = 2
SPARE_IDS = 30
# A boost that makes any match of a property stand out: see `scored_by_weaviate`.
LOUD_BOOST = 1e25
LOUD_SCORE = 1e9  # far above any real score, and far below the faintest match under that boost


def can_score(scope: Scope, keyword: Keyword) -> bool:
    """Weaviate does not know a declared class's tokenizations, and weighs a term by its repeats."""
    are_whole = all(weight >= 1 and not weight % 1 for weight in keyword.terms.values())
    is_known = not scope.collection.is_declared and are_whole and min(keyword.boosts.values()) > 0
    return is_known and scope.view.sees_every_row


async def _ask(
    rows: Selection, keyword: Keyword, boosts: Mapping[str, float], depth: int, whole: bool, vectors: bool
) -> list[Hit]:
    minimum = keyword.minimum if keyword.match is Match.OR else None
    search = base_search_pb2.BM25(
        query="".join(f"{term} " * int(weight) for term, weight in keyword.terms.items()),
        properties=[f"{searched_in(rows.collection.properties[name])}^{boost}" for name, boost in boosts.items()],
        search_operator=Options(operator=OPERATORS[keyword.match], minimum_or_tokens_match=minimum),
    )
    results = await rows.search(depth, [ROW_JSON] if whole else (), whole and vectors, bm25_search=search)
    return [to_hit(result, result.metadata.score) for result in results]


async def best_by_weaviate(
    rows: Selection, keyword: Keyword, boosts: Mapping[str, float], limit: int, whole: bool, vectors: bool
) -> Sequence[Hit] | None:
    """Weaviate keeps each property's best before it adds them up, so it misses rows that do well only in sum."""
    whole = whole and limit <= MAX_KEYWORD_ROWS
    spare = SPARE_HITS if whole else SPARE_IDS
    return await past_ties(
        lambda depth: _ask(rows, keyword, boosts, depth, whole and depth <= limit + spare, vectors),
        limit,
        lambda one, other: one.score == other.score and not _is_loud(one),
        spare,
    )


async def scored_by_weaviate(
    rows: Selection, keyword: Keyword, limit: int, whole: bool, vectors: bool
) -> Iterable[Hit] | None:
    """As `best_by_weaviate`, but it misses none. None if they are more than Weaviate will give."""
    main, *others = (name for name in rows.collection.searchable if name in keyword.boosts)
    # One search is enough if only the main property matches, and any other match would drown it out here.
    loud = {main: keyword.boosts[main], **dict.fromkeys(others, LOUD_BOOST)}
    best = await best_by_weaviate(rows, keyword, loud, limit, whole, vectors)
    if best is None or not any(map(_is_loud, best)):
        return best
    # Otherwise the rows that match beyond it are scored apart, with room for all of them.
    beyond = rows.narrowed(some(with_a_term(rows, name, keyword.terms) for name in others))
    best, rest = await asyncio.gather(
        best_by_weaviate(rows, keyword, keyword.boosts, limit, whole, vectors),
        _ask(beyond, keyword, keyword.boosts, MAX_RESULTS, whole=False, vectors=False),
    )
    if best is None or len(rest) == MAX_RESULTS:
        return None
    hits = {hit.id: hit for hit in best}
    for other in rest:
        hits.setdefault(other.id, other).score = other.score
    return hits.values()


def _is_loud(hit: Hit) -> bool:
    return (hit.score or 0) > LOUD_SCORE
