"""Gathers a bounded set of candidates. Every read is under the one scope, so a hidden row is never among them."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from statistics import fmean
from typing import TypeVar

import numpy as np

from ...model.built_in import RELATIONSHIP
from ...model.filters import And, Condition, Filter, Operator, Or, any_value
from ...model.query import Keyword
from ...model.rows import Vector, embedded_text
from ...model.terms import folded, written_words
from ...policy.fields import redact
from ...policy.rewrite import scope_of
from ...policy.scope import Scope
from ...stores.hits import Hit
from ..core.context import RequestContext
from ..core.query_meaning import model_may_be_away, query_meaning
from .dates import DateRange
from .pool import Candidate, Pool, candidate_of, speakers_named
from .question import Question, Words
from .stages.match import own_match

T = TypeVar("T")
U = TypeVar("U")

WITH_CONTEXT = 20
ON_SUBJECT = 100
TURNS_AROUND = 2
TOLD_WITHIN = timedelta(days=8)
MAX_LINKED = 200
MAX_TERMS = 512
MAX_ON_LOOP = 20
CONTEXT_BOOST = 0.5  # A word in the context's summary counts for less than one in the text.


async def _mapped(function: Callable[[T], U], items: list[T]) -> list[U]:
    results = map(function, items)
    return await asyncio.to_thread(list, results) if len(items) > MAX_ON_LOOP else list(results)


def _made_around(days: DateRange, path: str) -> Filter:
    start, end = (datetime.combine(day, time(), UTC) for day in (days.first, days.last))
    after = Condition(path, Operator.GREATER_THAN_EQUAL, max(start, datetime(1, 1, 2, tzinfo=UTC)) - timedelta(days=1))
    before = Condition(path, Operator.LESS_THAN, min(end, datetime(9999, 1, 1, tzinfo=UTC)) + TOLD_WITHIN)
    return And((after, before))


def _turns_around(best: Sequence[Candidate], known: Sequence[Candidate]) -> list[Filter]:
    wanted: dict[str, set[int]] = {}
    for conversation, number in filter(None, (each.turn for each in best)):
        wanted.setdefault(conversation, set()).update(range(number - TURNS_AROUND, number + TURNS_AROUND + 1))
    for conversation, number in filter(None, (each.turn for each in known)):
        wanted.get(conversation, set()).discard(number)
    return [
        And((any_value("conversation_id", [conversation]), any_value("turn_number", sorted(numbers))))
        for conversation, numbers in wanted.items()
        if numbers
    ]


class CandidateReader:
    """Reads for one question under one scope, and makes each row into a candidate only once."""

    def __init__(self, ctx: RequestContext, scope: Scope, question: Question) -> None:
        self._ctx = ctx
        self._index = ctx.services.index
        self._scope = scope
        self._question = question
        self._with_vectors = question.meaning is not None
        self._made: dict[str, Candidate] = {}

    async def matches(self, parts: Sequence[tuple[Filter | None, int]]) -> Pool:
        """So many of the best by meaning and by keyword in each part, and half as many from the days asked about."""
        question, legs = self._question, list(parts)
        if question.days:
            path = "created_at" if self._scope.collection is RELATIONSHIP else "valid_from"
            days = Or(tuple(_made_around(each, path) for each in question.days))
            legs += [(And((among, days)) if among else days, depth // 2) for among, depth in parts]
        found: list[Candidate] = []
        bm25: dict[str, float] = {}
        background = 0.0
        for leg, (among, depth) in enumerate(legs):
            near = await self.nearest(question.meaning.direction, among, depth) if question.meaning else []
            if leg == 0 and len(near) == depth:
                background = fmean(each.similarity or 0.0 for each in near[-depth // 10 :])
            hits = await self._by_keyword(question.words, among, depth) if question.alpha < 1 else []
            bm25 |= {hit.id: hit.score or 0.0 for hit in hits}
            # The vector of a text that the model cannot read is near by chance.
            found += [*(each for each in near if each.similarity is not None), *await self._candidates(hits)]
        candidates = tuple({each.id: each for each in found}.values())
        return Pool(question, candidates, np.array([bm25.get(each.id, 0.0) for each in candidates]), background)

    async def with_context(self, pool: Pool) -> Pool:
        """With the nearest to its `subject`, the turns around the best matches, and the memories related to those."""
        order = sorted(zip((-own_match(pool)).tolist(), pool.candidates, strict=True), key=lambda at: (at[0], at[1].id))
        subject = await self._subject(pool.candidates)
        on_subject = [] if subject is None else await self.nearest(subject, None, ON_SUBJECT)
        best = [each for _, each in order[:WITH_CONTEXT]] + on_subject[: WITH_CONTEXT // 2]
        known = {each.id: each for each in (*pool.candidates, *on_subject)}
        linking = scope_of(self._scope.view, RELATIONSHIP, any_value("memory_ids", (each.id for each in best)))
        relationships = tuple(hit.row() for hit in await self._index.select(linking, limit=MAX_LINKED))
        places = _turns_around(best, list(known.values()))
        if related := [id for each in relationships for id in each["memory_ids"] if id not in known]:
            places.append(any_value("id", related[:MAX_LINKED]))
        if places and pool.question.meaning:
            known |= {each.id: each for each in await self.where(Or(tuple(places)), MAX_LINKED)}
        bm25 = np.pad(pool.bm25, (0, len(known) - len(pool.bm25)))
        return replace(pool, candidates=tuple(known.values()), bm25=bm25, relationships=relationships, subject=subject)

    async def nearest(self, direction: Vector, among: Filter | None, limit: int) -> list[Candidate]:
        hits = await self._index.nearest(self._scope.narrowed(among), direction, limit=limit, vectors=True)
        return await self._candidates(hits)

    async def where(self, among: Filter, limit: int) -> list[Candidate]:
        hits = await self._index.select(self._scope.narrowed(among), limit=limit, vectors=self._with_vectors)
        return await self._candidates(hits)

    async def having(self, words: Words, among: Filter | None, limit: int) -> list[Candidate]:
        return await self._candidates(await self._by_keyword(words, among, limit))

    async def _by_keyword(self, words: Words, among: Filter | None, limit: int) -> list[Hit]:
        if not words:
            return []
        terms = list(dict.fromkeys([*words, *(term for forms in words.values() for term in sorted(forms))]))
        boosts = {"terms": 1.0} | ({"context_terms": CONTEXT_BOOST} if self._scope.view.is_owner else {})
        keyword = Keyword(dict.fromkeys(terms[:MAX_TERMS], 1.0), boosts)
        return await self._index.keyword(self._scope.narrowed(among), keyword, limit=limit, vectors=self._with_vectors)

    async def _subject(self, candidates: Sequence[Candidate]) -> Vector | None:
        """People seldom say their own name, so a question that has it is nearest to those who greet them."""
        question = self._question
        names = set().union(*speakers_named(question, candidates).values()) if question.meaning else set()
        rest = [word for word in question.text.split() if names.isdisjoint(written_words(folded(word)))]
        if names and re.search(r"\w", text := " ".join(rest)) and (meaning := await query_meaning(self._ctx, text)):
            return meaning.relevance.direction(meaning.vector)
        return None

    async def _candidates(self, hits: list[Hit]) -> list[Candidate]:
        view, collection = self._scope.view, self._scope.collection
        new = [hit for hit in hits if hit.id not in self._made]
        rows = await _mapped(lambda hit: redact(view, collection, hit.row()), new)
        readable: set[str] = set()
        with model_may_be_away(self._ctx):
            for row in rows if self._with_vectors else ():
                if await self._ctx.services.embedder.can_read(embedded_text(collection, row)):
                    readable.add(row["id"])
        made = await _mapped(
            lambda pair: candidate_of(self._question, *pair, view.is_owner, pair[0].id in readable),
            list(zip(new, rows, strict=True)),
        )
        self._made |= {each.id: each for each in made}
        return [self._made[hit.id] for hit in hits]
