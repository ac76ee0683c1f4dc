"""Checks a drafted reply against the memories that its reader may not see. It is an aid, and it can miss."""

import asyncio
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

from cachetools import LRUCache
from pydantic import Field

from ...model.base import Id, Model, Text
from ...model.built_in import MEMORY
from ...model.filters import Not
from ...model.query import Keyword
from ...model.rows import Row, Vector
from ...model.terms import FUNCTION_WORDS, row_terms, text_terms
from ...policy.rewrite import everything_of, scope_of
from ...policy.scope import Scope
from ..core.context import RequestContext
from ..core.embedding import stored_dimensions
from .impersonation import accessors_view

Draft = Annotated[Text, Field(max_length=8000)]

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
CODE = re.compile(r"(?!(?:19|20)\d\d$)(?=.*\d)\w{4,}")  # A PIN or an account number, and not a year.
MAX_SENTENCES = 50
CANDIDATES = 4
MEMORIES_KEPT = 4 * CANDIDATES
SENTENCES_OF_A_MEMORY = 3
MAX_COMPARED_LENGTH = 5000
QUOTED_TERMS = 4
# Chosen on the first half of the cases of benchmarks/disclosure.py.
MIN_LIKENESS = 0.58


class Leak(Model):
    """A hidden memory that the draft would give away."""

    memory_id: Id
    """The memory."""
    title: str | None = None
    """Its title."""
    kind: Literal["quotation", "paraphrase"]
    """quotation, if the draft has its words or a code from it; otherwise paraphrase."""
    passage: str
    """The sentence of the draft that does it."""
    strength: float
    """How alike the two are, from 0 to 1. A quotation has 1."""


class DisclosureReport(Model):
    """What a draft would give away."""

    safe: bool
    """Whether nothing was found. A loose rewording, or something that can be inferred, may still get through."""
    leaks: list[Leak]
    """Each memory once, the strongest first."""


@dataclass(frozen=True)
class Sentence:
    text: str
    terms: list[str]

    @classmethod
    def of(cls, text: str) -> "Sentence":
        return cls(text, text_terms(text, FUNCTION_WORDS)[:MAX_COMPARED_LENGTH])

    @cached_property
    def distinct(self) -> frozenset[str]:
        return frozenset(self.terms)

    def overlap(self, other: "Sentence") -> float:
        """The share of the shorter one's words that both have."""
        return len(self.distinct & other.distinct) / max(min(len(self.distinct), len(other.distinct)), 3)

    def quotes(self, other: "Sentence") -> bool:
        length = min(QUOTED_TERMS, max(len(other.terms), 2))
        shares_a_run = not self._runs(length).isdisjoint(other._runs(length))
        return shares_a_run or any(map(CODE.fullmatch, self.distinct & other.distinct))

    def _runs(self, length: int) -> set[tuple[str, ...]]:
        return {tuple(self.terms[start : start + length]) for start in range(len(self.terms) - length + 1)}


def _sentences(text: str) -> list[Sentence]:
    return [Sentence.of(part.strip()) for part in SENTENCE_END.split(text) if part.strip()]


def _sentences_of(row: Row) -> list[Sentence]:
    values = map(str, row.get("structured_content", {}).values())
    return _sentences("\n".join([row["content"], row.get("title", ""), row.get("summary", ""), *values]))


def _draft_sentences(draft: str) -> list[Sentence]:
    """Neighbours are joined if there are too many, so that the whole draft is always read."""
    texts = [each.text for each in _sentences(draft)]
    step = -(-len(texts) // MAX_SENTENCES)
    return [Sentence.of(" ".join(texts[start : start + step])) for start in range(0, len(texts), step)]


class Comparison:
    def __init__(self, ctx: RequestContext) -> None:
        self._services = ctx.services
        self._vectors: dict[str, Vector] = {}
        self._parts: LRUCache[str, list[Sentence]] = LRUCache(MEMORIES_KEPT)

    def _closest(self, said: Sentence, row: Row) -> list[Sentence]:
        """A long memory has thousands of sentences, so this is run in a thread."""
        if row["id"] not in self._parts:
            self._parts[row["id"]] = _sentences_of(row)
        return sorted(self._parts[row["id"]], key=said.overlap, reverse=True)[:SENTENCES_OF_A_MEMORY]

    async def _vector(self, sentence: Sentence) -> Vector:
        if sentence.text not in self._vectors:
            [self._vectors[sentence.text]] = await self._services.embedder.embed_documents([sentence.text])
        return self._vectors[sentence.text]

    async def _likeness(self, said: Sentence, stored: Sentence) -> float:
        if not self._services.embedder.reads_text:
            return min(said.overlap(stored), 0.99)
        cosine = float(await self._vector(said) @ await self._vector(stored))
        return min((await self._services.embedder.calibration()).similarity(cosine), 0.99)

    async def strengths(self, scope: Scope, said: Sentence) -> list[tuple[Row, float]]:
        """The memories in scope that are most like a sentence, each with how like it its closest part is."""
        index, keyword = self._services.index, Keyword(dict.fromkeys(said.terms, 1.0), {"terms": 1.0})
        hits = await index.keyword(scope, keyword, limit=CANDIDATES) if said.terms else []
        if self._services.embedder.reads_text:
            hits += await index.nearest(scope, await self._vector(said), limit=CANDIDATES)
        found = []
        for row in {hit.id: hit.row() for hit in hits}.values():
            closest = await asyncio.to_thread(self._closest, said, row)
            if any(map(said.quotes, closest)):
                found.append((row, 1.0))
            else:
                found.append((row, max([await self._likeness(said, part) for part in closest])))
        return found


async def check_disclosure(ctx: RequestContext, accessor: str, draft: str) -> DisclosureReport:
    view = await accessors_view(ctx, accessor)
    await stored_dimensions(ctx.services, fresh=False)
    visible = view and scope_of(view, MEMORY)
    hidden = everything_of(ctx.tenant, MEMORY, ctx.now).narrowed(visible and Not(visible.visible))
    comparison = Comparison(ctx)
    leaks: dict[str, Leak] = {}
    for said in _draft_sentences(draft):
        for leak in await _leaks_in(comparison, said, hidden, visible):
            if leak.memory_id not in leaks or leak.strength > leaks[leak.memory_id].strength:
                leaks[leak.memory_id] = leak
    strongest_first = sorted(leaks.values(), key=lambda leak: (-leak.strength, leak.memory_id))
    return DisclosureReport(safe=not leaks, leaks=strongest_first)


async def _leaks_in(comparison: Comparison, said: Sentence, hidden: Scope, visible: Scope | None) -> list[Leak]:
    suspects = [pair for pair in await comparison.strengths(hidden, said) if pair[1] >= MIN_LIKENESS]
    known = await comparison.strengths(visible, said) if visible and suspects else []
    return [
        Leak(
            memory_id=row["id"],
            title=row.get("title"),
            kind="quotation" if strength == 1 else "paraphrase",
            passage=said.text,
            strength=round(strength, 3),
        )
        for row, strength in suspects
        if not (known and await asyncio.to_thread(_is_known, said, row, strength, known))
    ]


def _is_known(said: Sentence, hidden: Row, strength: float, visible: list[tuple[Row, float]]) -> bool:
    """Whether a memory that the reader may see says it as closely, with every word that it has from the hidden one."""
    as_close = [row for row, likeness in visible if likeness >= strength]
    told = said.distinct.intersection(row_terms(hidden) if as_close else ())
    return any(told.issubset(row_terms(row)) for row in as_close)
