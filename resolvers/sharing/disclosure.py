"""Checks a drafted reply against the memories that its reader may not see. It is an aid, and it can miss."""

import asyncio
from typing import Annotated, Literal

from cachetools import LRUCache
from pydantic import Field

from ...model.base import Id, Model, Text
from ...model.built_in import MEMORY
from ...model.filters import Not
from ...model.languages import FUNCTION_WORDS
from ...model.query import Keyword
from ...model.rows import Row
from ...model.terms import text_terms
from ...policy.rewrite import everything_in, scope_of
from ...policy.scope import Scope
from ..access.views import open_view
from ..core.context import RequestContext
from ..core.embedding import stored_dimensions
from .impersonation import accessors_view
from .likeness import Likeness
from .numbers import pieces_of
from .statements import Statement, sentences, sentences_of

Draft = Annotated[Text, Field(max_length=8000)]

MAX_STATEMENTS = 50
CANDIDATES = 4
MEMORIES_KEPT = 8 * CANDIDATES
SENTENCES_OF_A_MEMORY = 4
# Chosen on benchmarks/data/disclosure-tuning*.jsonl.
MIN_LIKENESS = 0.515
NO_PROMISE = (
    "Nothing was found, which does not mean that the draft is safe to send. The check misses hints, what can be "
    "inferred, loose rewordings and other languages, and it knows only what is stored as a memory."
)


class Leak(Model):
    """A hidden memory that the draft would give away."""

    memory_id: Id
    """The memory."""
    title: str | None = None
    """Its title."""
    kind: Literal["quotation", "paraphrase"]
    """quotation, if the draft has its words, or a code or a long number from it; otherwise paraphrase."""
    passage: str
    """The sentence of the draft that does it."""
    strength: float
    """How alike the two are, from 0 to 1. A quotation has 1."""


class DisclosureReport(Model):
    """What a draft would give away."""

    safe: bool
    """Whether nothing was found. It is no promise: see `caveat`."""
    leaks: list[Leak]
    """Each memory once, the strongest first."""
    caveat: str | None = None
    """When `safe` is true, what that does not mean."""


def _statements(draft: str) -> list[tuple[str, Statement]]:
    """Each with its sentence. If there are too many, neighbours are joined, so that the whole draft is always read."""
    whole = sentences(draft)
    parts = [(each.text, part) for each in whole for part in each.with_clauses]
    if len(parts) <= MAX_STATEMENTS:
        return parts
    step = -(-len(whole) // MAX_STATEMENTS)
    joined = (" ".join(each.text for each in whole[start : start + step]) for start in range(0, len(whole), step))
    return [(text, Statement(text)) for text in joined]


class Comparison:
    def __init__(self, ctx: RequestContext) -> None:
        self._services = ctx.services
        self._likeness = Likeness(ctx.services)
        self._sentences: LRUCache[str, list[Statement]] = LRUCache(MEMORIES_KEPT)

    def _sentences_of(self, row: Row) -> list[Statement]:
        """A long memory has thousands, so whatever calls this is run in a thread."""
        if row["id"] not in self._sentences:
            self._sentences[row["id"]] = sentences_of(row)
        return self._sentences[row["id"]]

    def _closest(self, said: Statement, row: Row) -> tuple[list[Statement], bool]:
        """The sentences of a memory that share most with a statement, and whether it quotes one."""
        stored = self._sentences_of(row)
        closest = sorted(stored, key=said.overlap, reverse=True)[:SENTENCES_OF_A_MEMORY]
        shares_a_code = any(not said.codes.isdisjoint(each.codes) for each in stored if said.codes)
        return closest, shares_a_code or any(map(said.quotes, closest))

    async def _candidates(self, scope: Scope, said: Statement) -> list[Row]:
        index, hits = self._services.index, []
        numbers = [piece for code in sorted(said.codes) if code.isdigit() for piece in pieces_of(code)]
        for terms in filter(None, ([*said.terms, *text_terms(said.text, FUNCTION_WORDS)], numbers)):
            hits += await index.keyword(scope, Keyword(dict.fromkeys(terms, 1.0), {"terms": 1.0}), limit=CANDIDATES)
        if self._services.embedder.reads_text:
            [vector] = await self._likeness.vectors([said.retold])
            hits += await index.nearest(scope, vector, limit=2 * CANDIDATES)
        return list({hit.id: hit.row() for hit in hits}.values())

    async def strengths(self, scope: Scope, said: Statement) -> list[tuple[Row, float]]:
        """The memories in scope that are most like a statement, each with how far it gives them away."""
        found = []
        for row in await self._candidates(scope, said):
            closest, is_quoted = await asyncio.to_thread(self._closest, said, row)
            found.append((row, 1.0 if is_quoted else await self._likeness.between(said, closest)))
        return found

    def _shared(self, said: Statement, row: Row) -> set[str]:
        """The terms and codes of a statement that a memory has too."""
        stored = self._sentences_of(row)
        return {term for each in stored for term in (said.distinct & each.distinct) | (said.codes & each.codes)}

    def is_known(self, said: Statement, hidden: Row, strength: float, visible: list[tuple[Row, float]]) -> bool:
        """Whether a memory that the reader may see says it as closely, with every word taken from the hidden one."""
        as_close = [row for row, likeness in visible if likeness >= strength]
        return any(self._shared(said, hidden) <= self._shared(said, row) for row in as_close)


async def check_disclosure(ctx: RequestContext, accessor: str, draft: str) -> DisclosureReport:
    view = await accessors_view(ctx, accessor)
    await stored_dimensions(ctx.services, fresh=False)
    visible = view and scope_of(view, MEMORY)
    hidden = everything_in(await open_view(ctx), MEMORY).narrowed(visible and Not(visible.visible))
    comparison = Comparison(ctx)
    leaks: dict[str, Leak] = {}
    for passage, said in await asyncio.to_thread(_statements, draft):
        for row, strength in await _given_away(comparison, said, hidden, visible):
            if row["id"] not in leaks or strength > leaks[row["id"]].strength:
                kind = "quotation" if strength == 1 else "paraphrase"
                leaks[row["id"]] = Leak(
                    memory_id=row["id"], title=row.get("title"), kind=kind, passage=passage, strength=round(strength, 3)
                )
    strongest_first = sorted(leaks.values(), key=lambda leak: (-leak.strength, leak.memory_id))
    return DisclosureReport(safe=not leaks, leaks=strongest_first, caveat=None if leaks else NO_PROMISE)


async def _given_away(
    comparison: Comparison, said: Statement, hidden: Scope, visible: Scope | None
) -> list[tuple[Row, float]]:
    suspects = [pair for pair in await comparison.strengths(hidden, said) if pair[1] >= MIN_LIKENESS]
    known = await comparison.strengths(visible, said) if visible and suspects else []
    return [
        pair for pair in suspects if not (known and await asyncio.to_thread(comparison.is_known, said, *pair, known))
    ]
