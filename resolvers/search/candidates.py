"""Gathers a bounded set of candidates. Every read is under the one scope, so a hidden row is never among them."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, time, timedelta
from statistics import fmean

from ...model.built_in import RELATIONSHIP
from ...model.filters import And, Condition, Filter, Operator, Or, any_value
from ...model.rows import Row
from ...policy.fields import redact
from ...policy.rewrite import scope_of
from ...policy.scope import Scope
from ...stores.hits import Hit
from ...stores.index import MemoryIndex
from .dates import DateRange
from .question import Question

TURNS_AROUND = 2
TOLD_WITHIN = timedelta(days=8)
MAX_LINKED = 200
MAX_ON_LOOP = 100
CONTEXT_BOOST = 0.5  # A word in the context's summary counts for less than one in the text.


@dataclass(slots=True)
class Candidate:
    """`row` is redacted, so that ranking cannot draw on a field that the caller may not read."""

    hit: Hit
    row: Row
    similarity: float | None
    bm25: float = 0.0
    why: dict[str, float] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return sum(self.why.values())

    @property
    def turn(self) -> tuple[str, int] | None:
        row = self.row
        return (
            (row["conversation_id"], row["turn_number"]) if "conversation_id" in row and "turn_number" in row else None
        )


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda each: (-each.score, each.hit.id))


def _made_around(days: DateRange) -> Filter:
    start, end = (datetime.combine(day, time(), UTC) for day in (days.first, days.last))
    after = Condition("created_at", Operator.GREATER_THAN_EQUAL, start - timedelta(days=1))
    return And((after, Condition("created_at", Operator.LESS_THAN, end + TOLD_WITHIN)))


class Pool:
    def __init__(self, index: MemoryIndex, scope: Scope, question: Question) -> None:
        self._index = index
        self._scope = scope
        self.question = question
        self.searches_context = scope.view.is_owner
        self.candidates: dict[str, Candidate] = {}
        self.relationships: list[Row] = []
        self.background = 0.0
        """The closeness that says nothing: that of an unrelated text, or of the last of many near ones."""

    async def add_matches(self, depth: int) -> None:
        """The best by meaning and by keyword, and those again among rows from the days that the question names."""
        scopes = [self._scope]
        if self.question.days:
            scopes.append(self._scope.narrowed(Or(tuple(map(_made_around, self.question.days)))))
        for scope, limit in zip(scopes, (depth, depth // 2), strict=False):
            if self.question.vector is not None:
                hits = await self._index.nearest(scope, self.question.vector, limit=limit, vectors=True)
                near = await self._add(hits)
                if len(hits) == depth:
                    self.background = fmean(each.similarity or 0.0 for each in near[-depth // 10 :])
            await self._add_keyword_matches(scope, limit)

    async def add_context(self, best: Sequence[Candidate]) -> None:
        """The turns around those candidates, and the memories that are related to them."""
        wanted: dict[str, set[int]] = {}
        for conversation, number in filter(None, (each.turn for each in best)):
            wanted.setdefault(conversation, set()).update(range(number - TURNS_AROUND, number + TURNS_AROUND + 1))
        for conversation, number in filter(None, (each.turn for each in self.candidates.values())):
            wanted.get(conversation, set()).discard(number)
        places: list[Filter] = [
            And((any_value("conversation_id", [conversation]), any_value("turn_number", sorted(numbers))))
            for conversation, numbers in wanted.items()
            if numbers
        ]
        related = [id for each in self.relationships for id in each["memory_ids"] if id not in self.candidates]
        if related:
            places.append(any_value("id", related[:MAX_LINKED]))
        if places:
            await self.add_where(Or(tuple(places)))

    async def read_relationships(self, best: Sequence[Candidate]) -> None:
        scope = scope_of(self._scope.view, RELATIONSHIP, any_value("memory_ids", (each.hit.id for each in best)))
        self.relationships = [hit.row() for hit in await self._index.select(scope, limit=MAX_LINKED)]

    async def add_where(self, where: Filter, limit: int = MAX_LINKED) -> list[Candidate]:
        with_vectors = self.question.vector is not None
        return await self._add(await self._index.select(self._scope.narrowed(where), limit=limit, vectors=with_vectors))

    async def _add_keyword_matches(self, scope: Scope, limit: int) -> None:
        if self.question.alpha < 1 and self.question.keyword.terms:
            with_vectors = self.question.vector is not None
            keyword = self.question.keyword
            if self.searches_context:
                keyword = replace(keyword, boosts={**keyword.boosts, "context_terms": CONTEXT_BOOST})
            hits = await self._index.keyword(scope, keyword, limit=limit, vectors=with_vectors)
            for candidate, hit in zip(await self._add(hits), hits, strict=True):
                candidate.bm25 = hit.score or 0.0

    async def _add(self, hits: list[Hit]) -> list[Candidate]:
        return await asyncio.to_thread(self._read, hits) if len(hits) > MAX_ON_LOOP else self._read(hits)

    def _read(self, hits: list[Hit]) -> list[Candidate]:
        asked, relevance = self.question.vector, self.question.relevance
        for hit in hits:
            if hit.id not in self.candidates:
                similarity = None if asked is None or hit.vector is None else relevance.match(asked, hit.vector)
                row = redact(self._scope.view, self._scope.collection, hit.row())
                self.candidates[hit.id] = Candidate(hit, row, similarity)
        return [self.candidates[hit.id] for hit in hits]
