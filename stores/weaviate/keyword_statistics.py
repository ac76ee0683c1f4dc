"""What BM25 must know of the visible rows, from counts under the policy's filter. No row is read to be counted."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from cachetools import LRUCache
from weaviate.proto.v1 import base_search_pb2

from ...model.filters import Operator
from ...policy.scope import Scope
from .filters import Where, compared, having
from .layout import COUNT_BITS, bit_mark, filtered_in, searched_in, searched_token, stored_token
from .selection import Selection
from .selection import field as field_of

BITS_AT_ONCE = 6
MAX_BITS = 30
COUNTS_AT_ONCE = 16
KEPT_VIEWS = 64
KEPT_TERMS = 2000
KEPT_FOR = timedelta(minutes=10)

Term = tuple[str, str]
"""A property's name, and a token."""


@dataclass(frozen=True, slots=True)
class TermCount:
    """How many visible rows have a term. Of one: how often it has it, its length, and Weaviate's own score for it."""

    rows: int = 0
    times: int = 0
    length: int = 0
    score: float = 0.0


@dataclass(slots=True)
class _Counts:
    """They hold for one edition of a tenant, between two times at which the same rows are unexpired."""

    edition: object
    since: datetime
    until: datetime
    total: int
    means: dict[str, float] = field(default_factory=dict)
    by_hash: LRUCache[int, TermCount] = field(default_factory=lambda: LRUCache(KEPT_TERMS))  # so no text is kept


def with_a_term(rows: Selection, name: str, tokens: Iterable[str]) -> Where:
    property = rows.collection.properties[name]
    return having(filtered_in(property), (stored_token(property, token) for token in tokens))


class Statistics:
    def __init__(self, visible: Selection, counts: _Counts) -> None:
        self.total = counts.total
        self._visible = visible
        self._counts = counts
        self._room = asyncio.Semaphore(COUNTS_AT_ONCE)

    async def mean_lengths(self, names: Sequence[str]) -> dict[str, float]:
        """Of the properties in which some row has tokens."""
        means = self._counts.means
        if new := [name for name in names if name not in means]:
            means |= zip(new, await asyncio.gather(*map(self._mean_length, new)), strict=True)
        return {name: means[name] for name in names if means[name]}

    async def _mean_length(self, name: str) -> float:
        """Each bit is worth its value, times the rows whose number of tokens has it."""

        def marked(*bits: int | None) -> Awaitable[int]:
            return self._visible.narrowed(having(COUNT_BITS, (bit_mark(name, bit) for bit in bits))).count()

        rows, tokens = await marked(None), 0
        for low in range(0, MAX_BITS if rows else 0, BITS_AT_ONCE):
            bits = range(low, low + BITS_AT_ONCE)
            longer, *counts = await asyncio.gather(marked(*range(bits.stop, MAX_BITS)), *map(marked, bits))
            tokens += sum(count << bit for bit, count in zip(bits, counts, strict=True))
            if not longer:
                break
        return tokens / (rows or 1)

    async def of_terms(self, name: str, likely: Sequence[str], unlikely: Sequence[str]) -> dict[Term, TermCount]:
        """One call shows that no row has any of the `unlikely` tokens, such as a word's stems in other languages."""
        kept = self._counts.by_hash
        found = {token: kept[key] for token in (*likely, *unlikely) if (key := hash((name, token))) in kept}
        new, doubtful = ([token for token in tokens if token not in found] for tokens in (likely, unlikely))
        if len(doubtful) > 1 and not await self._visible.narrowed(with_a_term(self._visible, name, doubtful)).count():
            found |= dict.fromkeys(doubtful, TermCount())
        else:
            new += doubtful
        found |= zip(new, await asyncio.gather(*(self._count(name, token) for token in new)), strict=True)
        kept.update({hash((name, token)): count for token, count in found.items()})
        return {(name, token): count for token, count in found.items()}

    async def _count(self, name: str, token: str) -> TermCount:
        property = self._visible.collection.properties[name]
        stored, word = searched_in(property), searched_token(property, token)
        rows = self._visible.narrowed(with_a_term(self._visible, name, [token]))
        async with self._room:
            count, best = await rows.counted(
                [stored], bm25_search=base_search_pb2.BM25(query=word, properties=[stored])
            )
        if best is None:
            return TermCount()
        tokens = field_of(best, stored).text_value.split(" ")
        return TermCount(count, tokens.count(word), len(tokens), best.metadata.score)


class KeptStatistics:
    """Keeps the counts of the latest views, until any process changes a row of their tenant, or one expires."""

    def __init__(self, edition_of: Callable[[str], Awaitable[object]]) -> None:
        self._edition_of = edition_of
        self._by_view: LRUCache[object, _Counts] = LRUCache(KEPT_VIEWS)

    async def of(self, scope: Scope, visible: Selection, few: int) -> Statistics | None:
        """None if no more than `few` rows are visible."""
        clauses = (each.name if each.timed else each.filter for each in scope.clauses)
        key = scope.view.actor_id, scope.tenant, scope.collection.name, *clauses
        if (counts := self._by_view.get(key)) is None and await visible.count() <= few:
            return None
        edition, now = await self._edition_of(scope.tenant), scope.view.now
        if counts is None or counts.edition != edition or not counts.since <= now <= counts.until:
            expiry = scope.collection.policy.expiry
            expiring = visible.narrowed(compared(expiry, Operator.LESS_THAN_EQUAL, now + KEPT_FOR) if expiry else False)
            total, leaving = await asyncio.gather(visible.count(), expiring.count())
            if total <= few:
                self._by_view.pop(key, None)
                return None
            counts = self._by_view[key] = _Counts(edition, now, now if leaving else now + KEPT_FOR, total)
        return Statistics(visible, counts)
