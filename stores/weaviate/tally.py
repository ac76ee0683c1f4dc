"""Where a keyword search's terms occur in the rows that have been read, and what that makes their scores."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ...model.collection import Collection
from ...model.query import Keyword
from ..ranking.bm25 import Amount, Occurrences, bm25_scores, saturation
from .keyword_statistics import Term
from .layout import searched_in, searched_token
from .selection import Result, field

MAX_TEXT_ON_LOOP = 2**19  # characters


class Tally:
    """`means` has the mean number of tokens of each property that is searched. A row's number is its place in `ids`."""

    def __init__(self, collection: Collection, keyword: Keyword, means: Mapping[str, float]) -> None:
        self.ids: dict[str, int] = {}
        self.properties = [searched_in(collection.properties[name]) for name in means]
        """What to ask Weaviate for."""
        self._collection = collection
        self._keyword = keyword
        self._means = means
        self._entries: dict[Term, list[tuple[int, int, int]]] = {}

    async def take(self, results: Iterable[Result]) -> None:
        """A row that it has already is passed over."""
        new = {id: each for each in results if (id := each.metadata.id) not in self.ids}
        texts = [[field(each, stored).text_value for each in new.values()] for stored in self.properties]
        is_long = sum(sum(map(len, each)) for each in texts) > MAX_TEXT_ON_LOOP
        find = partial(self._occurrences, len(new), texts)
        for id, occurrences in zip(new, await asyncio.to_thread(find) if is_long else find(), strict=True):
            if id not in self.ids:
                self.ids[id] = number = len(self.ids)
                for term, times, length in occurrences:
                    self._entries.setdefault(term, []).append((number, times, length))

    def _occurrences(self, rows: int, texts: Sequence[Sequence[str]]) -> list[list[tuple[Term, int, int]]]:
        """`texts` has the rows' tokens, for each property."""
        found: list[list[tuple[Term, int, int]]] = [[] for _ in range(rows)]
        for name, of_property in zip(self._means, texts, strict=True):
            property = self._collection.properties[name]
            terms = {searched_token(property, token): (name, token) for token in self._keyword.terms_in(name)}
            for text, occurrences in zip(of_property, found, strict=True):
                tokens = text.split(" ")
                occurrences += [(terms[each], tokens.count(each), len(tokens)) for each in terms.keys() & tokens]
        return found

    def seen(self) -> Mapping[Term, int]:
        """In how many of its rows each term occurs."""
        return {term: len(entries) for term, entries in self._entries.items()}

    def saturation(self, name: str, times: Amount, lengths: Amount) -> Amount:
        return saturation(self._collection, times, lengths, self._means[name])

    def weighted(self, weights: Mapping[Term, float]) -> NDArray[np.float64]:
        """Each row's score if the terms had those weights."""
        scores = np.zeros(len(self.ids))
        for term, weight in weights.items():
            each = self._of(term)
            scores[each.rows] += weight * self.saturation(term[0], each.counts, each.lengths)
        return scores

    def scores(self, total: int, counts: Mapping[Term, int]) -> NDArray[np.float32]:
        """`counts` has how many visible rows have each term, unless it has read them all."""
        found: dict[str, dict[str, Occurrences]] = {}
        for term in product(self._means, self._keyword.terms):  # Their order decides how a score is rounded.
            if term in self._entries or counts.get(term):
                found.setdefault(term[0], {})[term[1]] = self._of(term, counts.get(term, 0))
        return bm25_scores(self._collection, self._keyword, found, self._means, total, len(self.ids))

    def _of(self, term: Term, total: int = 0) -> Occurrences:
        rows, times, lengths = np.array(self._entries.get(term, ()), np.intp).reshape(-1, 3).T
        return Occurrences(rows, times, lengths, total)
