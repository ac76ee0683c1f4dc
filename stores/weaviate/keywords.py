"""Keyword search. Weaviate's statistics count hidden rows, so they serve the owner alone."""

import asyncio
import heapq
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from weaviate.proto.v1 import base_search_pb2

from ...model.collection import Collection
from ...model.query import Keyword, Match
from ...policy.scope import Scope
from ..hits import Hit
from ..index import PAGE
from ..ranking.bm25 import Occurrences, bm25_scores
from .connection import MAX_RESULTS
from .filters import having, some
from .layout import LISTED, length_of, lists_tokens, stored_token, token_count_of
from .selection import Result, Selection, field, past_ties, to_hit, whole_if_few

Options = base_search_pb2.SearchOperatorOptions

OPERATORS = {
    Match.OR: Options.OPERATOR_OR,
    Match.AND: Options.OPERATOR_AND,
    Match.AND_CROSS: Options.OPERATOR_AND_CROSS,
}
SPARE_HITS = 3
SPARE_IDS = 30
LITTLE_TEXT = 2**25  # characters whose tokens may be fetched at once
# A boost that makes any match of a property stand out: see `_scored_by_weaviate`.
LOUD_BOOST = 1e25
LOUD_SCORE = 1e9  # far above any real score, and far below the faintest match under that boost


async def ranked(scope: Scope, rows: Selection, keyword: Keyword, limit: int, *, whole: bool) -> list[Hit]:
    """The best rows with their scores. Any of them may lack its row, and all do unless `whole` asks for them."""
    if not limit or not keyword.terms or not keyword.boosts:
        return []
    hits = await _scored_by_weaviate(rows, keyword, limit, whole) if scope.view.sees_every_row else None
    if hits is None:
        visible = rows if scope.where is None else await replace(rows, where=True).matching(scope.visible)
        hits = await _scored_here(visible, rows, keyword)
    return heapq.nsmallest(limit, (hit for hit in hits if hit.score), key=lambda hit: (-(hit.score or 0), hit.id))


async def _scored_by_weaviate(rows: Selection, keyword: Keyword, limit: int, whole: bool) -> Iterable[Hit] | None:
    """None if Weaviate cannot answer this search rightly."""
    names = [name for name in rows.collection.searchable if keyword.boosts.get(name, 0) > 0]
    if rows.collection.is_declared:  # Its tokens are not in a form that Weaviate can score.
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


async def _scored_here(visible: Selection, rows: Selection, keyword: Keyword) -> list[Hit]:
    """Reads the tokens of every visible row that has one of the terms. `rows` are those that may be hits."""
    names, main_length = list(keyword.boosts), length_of(rows.collection.searchable[0])
    searched = (rows.collection.properties[name] for name in names)
    has_a_term = some(
        having(each.name, (stored_token(each, term) for term in keyword.terms_in(each.name))) for each in searched
    )
    (total, sums), allowed = await asyncio.gather(
        visible.totals(main_length, *map(token_count_of, names)),
        rows.narrowed(has_a_term, rows is not visible).ids(),
    )
    means = {name: each.sum / each.count for name in names if (each := sums.get(token_count_of(name))) and each.count}
    tally = _Tally(rows.collection, keyword, means)
    is_little = main_length not in sums or sums[main_length].sum <= LITTLE_TEXT
    async for page in _pages(visible.narrowed(has_a_term), names, at_once=is_little):
        await asyncio.to_thread(tally.add, page)
    scores = await asyncio.to_thread(tally.scores, total)
    return [Hit(id, "", scores.get(id)) for id in (scores if rows is visible else allowed)]


async def _pages(rows: Selection, names: Sequence[str], at_once: bool) -> AsyncIterator[Iterable[Result]]:
    if at_once:
        yield await rows.all(names)
        return
    ids = await rows.ids()
    for start in range(0, len(ids), PAGE):
        yield (await rows.among(ids[start : start + PAGE], names)).values()


class _Tally:
    """Where the terms occur. `means` has the mean number of tokens of each property that is searched."""

    def __init__(self, collection: Collection, keyword: Keyword, means: Mapping[str, float]) -> None:
        self._collection = collection
        self._keyword = keyword
        self._means = means
        self._ids: list[str] = []
        self._entries: dict[str, dict[str, list[tuple[int, int, int]]]] = {name: {} for name in means}

    def _tokens(self, result: Result, name: str) -> list[str]:
        if lists_tokens(self._collection.properties[name]):
            return [token.removeprefix(LISTED) for token in field(result, name).list_value.text_values.values]
        return field(result, name).text_value.split(" ")

    def add(self, matches: Iterable[Result]) -> None:
        terms = {name: set(self._keyword.terms_in(name)) for name in self._entries}
        for result in matches:
            for name, entries in self._entries.items():
                tokens = self._tokens(result, name)
                for term in terms[name].intersection(tokens):
                    entries.setdefault(term, []).append((len(self._ids), tokens.count(term), len(tokens)))
            self._ids.append(result.metadata.id)

    def scores(self, total: int) -> dict[str, float]:
        # The order of the terms decides how a score is rounded.
        found = {
            name: {term: Occurrences(*np.array(entries[term]).T) for term in self._keyword.terms if term in entries}
            for name, entries in self._entries.items()
        }
        scores = bm25_scores(self._collection, self._keyword, found, self._means, total, len(self._ids))
        return dict(zip(self._ids, scores.tolist(), strict=True))
