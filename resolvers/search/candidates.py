"""Gathers a bounded set of candidates. Every read is under a tenant's scope, so a hidden row is never among them."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from functools import partial
from statistics import fmean
from typing import TypeVar

import numpy as np

from ...model.built_in import RELATIONSHIP
from ...model.filters import And, Condition, Filter, Not, Operator, Or, all_of, any_value
from ...model.query import Keyword
from ...model.rows import Row, Vector, embedded_text
from ...model.terms import folded, written_words
from ...policy.fields import redact
from ...policy.rewrite import scope_of
from ...policy.scope import Scope
from ...stores.hits import Hit
from ..core.context import RequestContext
from ..core.query_meaning import model_may_be_away, query_meaning
from .dates import DateRange
from .merging import best_of, comparable
from .pool import Candidate, Found, Pool, candidates_of, speakers_named
from .question import Question, Words
from .stages.match import own_match

T = TypeVar("T")
Read = Callable[[Filter | None, int], Awaitable[list[Candidate]]]

WITH_CONTEXT = 20
ON_SUBJECT = 100
TURNS_AROUND = 2
TOLD_WITHIN = timedelta(days=8)
MAX_LINKED = 200
MAX_TERMS = 512
MAX_ON_LOOP = 20
CONTEXT_BOOST = 0.5  # A word in the context's summary counts for less than one in the text.


async def _computed(work: Callable[[], T], rows: int) -> T:
    return await asyncio.to_thread(work) if rows > MAX_ON_LOOP else work()


def _made_around(days: DateRange, path: str) -> Filter:
    start, end = (datetime.combine(day, time(), UTC) for day in (days.first, days.last))
    after = Condition(path, Operator.GREATER_THAN_EQUAL, max(start, datetime(1, 1, 2, tzinfo=UTC)) - timedelta(days=1))
    before = Condition(path, Operator.LESS_THAN, min(end, datetime(9999, 1, 1, tzinfo=UTC)) + TOLD_WITHIN)
    return And((after, before))


def _turns_around(best: Sequence[Candidate], known: Sequence[Candidate], suffix: str) -> list[Filter]:
    wanted: dict[str, set[int]] = {}
    for conversation, number in filter(None, (each.turn for each in best)):
        wanted.setdefault(conversation, set()).update(range(number - TURNS_AROUND, number + TURNS_AROUND + 1))
    for conversation, number in filter(None, (each.turn for each in known)):
        wanted.get(conversation, set()).discard(number)
    return [
        And(
            (
                any_value("conversation_id", [conversation.removesuffix(suffix)]),
                any_value("turn_number", sorted(numbers)),
            )
        )
        for conversation, numbers in wanted.items()
        if numbers
    ]


class CandidateReader:
    """Reads for one question under a scope for each tenant, and makes each row into a candidate only once."""

    def __init__(self, ctx: RequestContext, scopes: Sequence[Scope], question: Question) -> None:
        self._ctx = ctx
        self._index = ctx.services.index
        self._scopes = {scope.tenant: scope for scope in scopes}
        self._suffixes = {scope.tenant: f"\0{scope.tenant}" if at else "" for at, scope in enumerate(scopes)}
        self._collection = scopes[0].collection
        self._question = question
        self._with_vectors = question.meaning is not None
        self._made: dict[str, Candidate] = {}

    async def matches(self, depth: int, min_trust: float | None = None) -> Pool:
        """So many of the best by meaning and by keyword, and half as many from the days asked about."""
        question, bm25 = self._question, dict[str, float]()
        legs: list[tuple[Filter | None, int]] = [(None, depth)]
        if question.days:
            path = "created_at" if self._collection is RELATIONSHIP else "valid_from"
            legs.append((Or(tuple(_made_around(each, path) for each in question.days)), depth // 2))

        async def by_meaning(among: Filter | None, size: int) -> list[Candidate]:
            return await self.nearest(question.meaning.direction, among, size) if question.meaning else []

        async def by_keyword(among: Filter | None, size: int) -> list[Candidate]:
            best, scores = await self._by_keyword(question.words if question.alpha < 1 else {}, among, size)
            bm25.update(scores)
            return best

        found: list[Candidate] = []
        background = 0.0
        for among, size in legs:
            near = await self._past_withheld(by_meaning, among, size, min_trust)
            if among is None and len(near) >= size:
                background = fmean(each.similarity or 0.0 for each in near[-size // 10 :])
            # The vector of a text that the model cannot read is near by chance.
            found += [each for each in near if each.similarity is not None]
            found += await self._past_withheld(by_keyword, among, size, min_trust)
        candidates = tuple({each.id: each for each in found}.values())
        return Pool(question, candidates, np.array([bm25.get(each.id, 0.0) for each in candidates]), background)

    async def _past_withheld(
        self, read: Read, among: Filter | None, size: int, min_trust: float | None
    ) -> list[Candidate]:
        """Where most of the best are withheld, it reads again without those, so that they crowd nothing out."""
        found = await read(among, size)
        if len(found) < size or 2 * sum(each.is_withheld(min_trust) for each in found) <= size:
            return found
        own = any_value("user_id", (scope.tenant for scope in self._scopes.values() if scope.view.is_owner))
        shown = Or((Condition("trust", Operator.GREATER_THAN_EQUAL, min_trust or 0.0), Not(own)))
        withheld = [each for each in found if each.is_withheld(min_trust)]
        return withheld + await read(all_of(among, shown), size)

    async def with_context(self, pool: Pool) -> Pool:
        """With the nearest to its `subject`, the turns around the best matches, and the memories related to those."""
        order = sorted(zip((-own_match(pool)).tolist(), (each.id for each in pool.candidates), strict=True))
        subject = await self._subject(pool.candidates)
        on_subject = [] if subject is None else await self.nearest(subject, None, ON_SUBJECT)
        known = {each.id: each for each in (*pool.candidates, *on_subject)}
        best = [known[id] for _, id in order[:WITH_CONTEXT]] + on_subject[: WITH_CONTEXT // 2]
        relationships: list[Row] = []
        tenants = dict.fromkeys(each.view.tenant for each in best)
        reads = (self._around([each for each in best if each.view.tenant == tenant], known) for tenant in tenants)
        for linking, around in await asyncio.gather(*reads):
            relationships += linking
            known |= {each.id: each for each in around}
        candidates, bm25 = tuple(known.values()), np.pad(pool.bm25, (0, len(known) - len(pool.bm25)))
        return replace(pool, candidates=candidates, bm25=bm25, relationships=tuple(relationships), subject=subject)

    async def _around(self, best: list[Candidate], known: Mapping[str, Candidate]) -> tuple[list[Row], list[Candidate]]:
        """For candidates of one tenant: their relationships, and the memories in those or in the turns nearby."""
        view, suffix = best[0].view, best[0].suffix
        linking = scope_of(view, RELATIONSHIP, any_value("memory_ids", (each.hit.id for each in best)))
        rows = [] if view.is_member else [hit.row() for hit in await self._index.select(linking, limit=MAX_LINKED)]
        places = _turns_around(best, list(known.values()), suffix)
        if related := [id for each in rows for id in each["memory_ids"] if id + suffix not in known]:
            places.append(any_value("id", related[:MAX_LINKED]))
        around = await self.where(view.tenant, Or(tuple(places)), MAX_LINKED) if places and self._with_vectors else []
        return [each | {"memory_ids": [id + suffix for id in each["memory_ids"]]} for each in rows], around

    async def nearest(
        self, direction: Vector, among: Filter | None, limit: int, tenant: str | None = None
    ) -> list[Candidate]:
        """In one tenant, or in all."""

        async def read(scope: Scope, size: int) -> list[tuple[Scope, Hit]]:
            hits = await self._index.nearest(scope.narrowed(among), direction, limit=size, vectors=True)
            return [(scope, hit) for hit in hits]

        sources = [partial(read, scope) for scope in self._scopes_of(tenant)]
        return await self._candidates(await best_of(sources, partial(sorted, key=lambda at: at[1].distance), limit))

    async def where(self, tenant: str, among: Filter, limit: int) -> list[Candidate]:
        scope = self._scopes[tenant]
        hits = await self._index.select(scope.narrowed(among), limit=limit, vectors=self._with_vectors)
        return await self._candidates([(scope, hit) for hit in hits])

    async def having(self, words: Words, among: Filter | None, limit: int, tenant: str) -> list[Candidate]:
        return (await self._by_keyword(words, among, limit, tenant, may_be_rough=True))[0]

    def _scopes_of(self, tenant: str | None) -> list[Scope]:
        return [scope for scope in self._scopes.values() if tenant in (None, scope.tenant)]

    async def _by_keyword(
        self, words: Words, among: Filter | None, limit: int, tenant: str | None = None, may_be_rough: bool = False
    ) -> tuple[list[Candidate], dict[str, float]]:
        """The best, and their scores by id."""
        if not words:
            return [], {}
        terms = list(dict.fromkeys([*words, *(term for forms in words.values() for term in sorted(forms))]))[:MAX_TERMS]
        in_tenant: dict[str, float] = {}
        scores: dict[str, float] = {}

        async def read(scope: Scope, size: int) -> list[Candidate]:
            boosts = {"terms": 1.0} | ({} if scope.view.is_grantee else {"context_terms": CONTEXT_BOOST})
            keyword = Keyword(dict.fromkeys(terms, 1.0), boosts, may_be_rough=may_be_rough)
            hits = await self._index.keyword(scope.narrowed(among), keyword, limit=size, vectors=self._with_vectors)
            found = await self._candidates([(scope, hit) for hit in hits])
            in_tenant.update((each.id, hit.score or 0.0) for each, hit in zip(found, hits, strict=True))
            return found

        def best_first(found: list[Candidate]) -> list[Candidate]:
            if len({each.suffix for each in found}) < 2:
                return found
            scores.update(comparable(in_tenant, frozenset(terms), found, limit))
            return sorted(found, key=lambda each: (-scores[each.id], each.id))

        best = await best_of([partial(read, scope) for scope in self._scopes_of(tenant)], best_first, limit)
        return best, {each.id: (scores or in_tenant)[each.id] for each in best}

    async def _subject(self, candidates: Sequence[Candidate]) -> Vector | None:
        """People seldom say their own name, so a question that has it is nearest to those who greet them."""
        question = self._question
        names = set().union(*speakers_named(question, candidates).values()) if question.meaning else set()
        rest = [word for word in question.text.split() if names.isdisjoint(written_words(folded(word)))]
        if names and re.search(r"\w", text := " ".join(rest)) and (meaning := await query_meaning(self._ctx, text)):
            return meaning.relevance.direction(meaning.vector)
        return None

    async def _unreadable(self, found: list[Found]) -> set[str]:
        """The ids of the texts that the model cannot read, or cannot be asked about."""

        def texts() -> dict[str, str]:
            rows = ((each.id, redact(each.scope.view, self._collection, each.hit.row())) for each in doubtful)
            return {id: text for id, row in rows if not (text := embedded_text(self._collection, row)).isascii()}

        doubtful = [each for each in found if not each.hit.row_json.isascii()] if self._with_vectors else []
        # Of what the caller may read alone, or a hidden field would decide while the model is away.
        unreadable = await _computed(texts, len(doubtful))
        with model_may_be_away(self._ctx):
            for id, text in list(unreadable.items()):
                if await self._ctx.services.embedder.can_read(text):
                    del unreadable[id]
        return set(unreadable)

    async def _candidates(self, hits: list[tuple[Scope, Hit]]) -> list[Candidate]:
        found = [Found(hit, scope, self._suffixes[scope.tenant]) for scope, hit in hits]
        ids = [each.id for each in found]
        new = [each for id, each in zip(ids, found, strict=True) if id not in self._made]
        made = await _computed(partial(candidates_of, self._question, new, await self._unreadable(new)), len(new))
        self._made.update((each.id, each) for each in made)
        return [self._made[id] for id in ids]
