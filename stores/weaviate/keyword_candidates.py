"""Keyword scores from visible rows, where those are too many to read. Weaviate only proposes which rows to score.

It ranks each property by its own statistics, which count hidden rows. Counting a term shows how far it underrates that
term, so its lists are read until no row further down could make the cut even then.
"""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
from weaviate.proto.v1 import base_search_pb2

from ...model.query import Keyword, Match
from ..hits import Hit
from ..index import PAGE
from ..ranking.bm25 import rarities
from .connection import MAX_RESULTS
from .filters import every, some
from .keyword_statistics import Statistics, Term, TermCount, with_a_term
from .layout import ROW_JSON, searched_in, searched_token
from .selection import MAX_KEYWORD_ROWS, MAX_WHOLE_ROWS, Result, Selection, to_hit
from .tally import Tally

Options = base_search_pb2.SearchOperatorOptions

SPARE_ROWS = 6
GROWTH = 3
MAX_REPEATS = 100
MAX_QUERY_WORDS = 2000
ROUNDING = 1e-5  # of 32-bit scores


@dataclass(frozen=True, slots=True)
class _Ranking:
    """Weaviate's best rows for one property: its score for each, by the row's number in the tally."""

    repeats: Mapping[Term, int]
    """How often the query had each term."""
    scores: Mapping[int, float]
    is_complete: bool


class Candidates:
    """For one search. `rows` are those that may be hits, and `means` has the properties to search."""

    def __init__(self, rows: Selection, keyword: Keyword, statistics: Statistics, means: dict[str, float]) -> None:
        self._names = [name for name in means if keyword.terms_in(name)]
        if keyword.match is Match.AND_CROSS:
            anywhere = (some(with_a_term(rows, name, [token]) for name in self._names) for token in keyword.terms)
            rows = rows.narrowed(every(anywhere))
        self._rows = rows
        self._keyword = keyword
        self._statistics = statistics
        self._tally = Tally(rows.collection, keyword, means)
        self._whole: dict[str, Result] = {}

    async def best(self, limit: int, whole: bool, vectors: bool) -> list[Hit] | None:
        """The best rows and some others. None if Weaviate's longest list does not settle which those are."""
        depth, total = limit + limit // 5 + SPARE_ROWS, self._statistics.total
        asked = [{(n, t): max(round(w), 1) for t, w in self._keyword.terms_in(n).items()} for n in self._names]
        while depth <= MAX_RESULTS:
            rankings = await asyncio.gather(*(self._ask(repeats, depth, whole, vectors) for repeats in asked))
            counts = await self._counts(rankings)
            scores = self._tally.scores(total, {term: count.rows for term, count in counts.items()})
            cut = float(np.sort(scores)[-limit]) if len(scores) >= limit else 0.0
            unread = [(each, worth) for each in rankings if (worth := self._worth(each, counts))]
            if not unread or cut > sum(self._ceiling(each, worth, counts) for each, worth in unread) * (1 + ROUNDING):
                best = (each for each in zip(self._tally.ids, scores.tolist(), strict=True) if each[1] >= cut)
                return [to_hit(self._whole[id], s) if id in self._whole else Hit(id, "", s) for id, s in best]
            asked, depth, whole = [_corrected(each.repeats, worth) for each, worth in unread], depth * GROWTH, False
        return None

    async def _ask(self, repeats: Mapping[Term, int], depth: int, whole: bool, vectors: bool) -> _Ranking:
        property, tally = self._rows.collection.properties[next(iter(repeats))[0]], self._tally
        needed = {Match.AND: len(repeats), Match.OR: self._keyword.minimum}.get(self._keyword.match, 1)
        search = base_search_pb2.BM25(
            query="".join(f"{searched_token(property, token)} " * times for (_, token), times in repeats.items()),
            properties=[searched_in(property)],
            search_operator=Options(operator=Options.OPERATOR_OR, minimum_or_tokens_match=needed),
        )
        whole = whole and depth <= MAX_WHOLE_ROWS
        wanted, vectors = [*tally.properties, ROW_JSON] if whole else tally.properties, whole and vectors

        async def take(read: Collection[Result]) -> None:
            self._whole |= {each.metadata.id: each for each in read} if whole else {}
            await tally.take(read)

        if depth <= MAX_KEYWORD_ROWS:
            await take(results := await self._rows.search(depth, wanted, vectors, bm25_search=search))
        else:
            results = await self._rows.search(depth, (), bm25_search=search)
            ids = [result.metadata.id for result in results if result.metadata.id not in tally.ids]
            for start in range(0, len(ids), PAGE):
                await take((await self._rows.among(ids[start : start + PAGE], wanted, vectors)).values())
        scores = {tally.ids[id]: each.metadata.score for each in results if (id := each.metadata.id) in tally.ids}
        return _Ranking(repeats, scores, len(results) < depth)

    async def _counts(self, rankings: list[_Ranking]) -> dict[Term, TermCount]:
        """A term that no row has shown yet matters only while some list goes on."""
        seen, is_open = self._tally.seen(), not all(each.is_complete for each in rankings)
        shown, counts = {token for _, token in seen}, dict[Term, TermCount]()
        for name in self._names:
            tokens = self._keyword.terms_in(name)
            unlikely = [each for each in tokens if (name, each) not in seen and (is_open or each in shown)]
            counts |= await self._statistics.of_terms(name, [each for each in tokens if (name, each) in seen], unlikely)
        return counts

    def _worth(self, ranking: _Ranking, counts: Mapping[Term, TermCount]) -> dict[Term, float]:
        """For each term that an unread row may have, what a point of Weaviate's score for it is worth in ours."""
        name = next(iter(ranking.repeats))[0]
        if ranking.is_complete or not ranking.scores or not self._keyword.boosts[name]:
            return {}
        seen, keyword = self._tally.seen(), self._keyword
        having = {term: count.rows for term, count in counts.items() if count.rows}
        rarity = rarities(self._rows.collection, having, self._statistics.total)
        return {
            (name, token): keyword.boosts[name] * keyword.terms_in(name)[token] * rarity[name, token] / theirs
            for _, token in ranking.repeats
            if counts[name, token].rows > seen.get((name, token), 0)
            and (theirs := self._weight(name, counts[name, token]))
        }

    def _weight(self, name: str, count: TermCount) -> float:
        """What Weaviate gives for a term, where we give its rarity."""
        return count.score / float(self._tally.saturation(name, count.times, count.length)) if count.times else 0.0

    def _ceiling(self, ranking: _Ranking, worth: Mapping[Term, float], counts: Mapping[Term, TermCount]) -> float:
        """The most that one property can add to the score of an unread row.

        Weaviate's mean length is not ours either. What that does shows in how its scores fall short of its weights.
        An unread row may fall short by more than any that was read, so their whole spread is added.
        """
        weights = {term: times * self._weight(term[0], counts[term]) for term, times in ranking.repeats.items()}
        expected = self._tally.weighted(weights).tolist()
        seen = [1.0, *(expected[row] / score for row, score in ranking.scores.items() if score and expected[row])]
        shortfall = max(seen) ** 2 / min(seen)
        return min(ranking.scores.values()) * shortfall * max(worth[term] / ranking.repeats[term] for term in worth)


def _corrected(terms: Mapping[Term, int], worth: Mapping[Term, float]) -> dict[Term, int]:
    """A query that repeats each term so often that Weaviate ranks nearly as we do."""
    scale = min(MAX_REPEATS, MAX_QUERY_WORDS / len(terms)) / max(worth.values())
    return {term: max(round(scale * worth.get(term, 0)), 1) for term in terms}
