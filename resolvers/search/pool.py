"""The candidates of one search, as a value: all that a stage of the ranker may draw on."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...model.rows import Row, Vector
from ...model.terms import context_terms, folded, row_terms, text_terms, written_words
from ...model.times import parse_time
from ...policy.view import View
from ...stores.hits import Hit
from .question import Question

Scores = NDArray[np.float64]
"""One number for each candidate, in the pool's order."""
Signals = Mapping[str, Scores]

OPENING = 2000  # characters of a memory that the stages read
MIN_NAME_LIKENESS = 0.6

_LEADING_NAME = re.compile(r"([^\W\d_][\w.' -]{0,40}):\s")


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    hit: Hit
    row: Row
    """Redacted, so that ranking cannot draw on a field that the caller may not read."""
    speaker: str
    """The name of who said it, if it is a message."""
    text: str
    """Its opening, without a speaker's name in front."""
    terms: frozenset[str]
    has: frozenset[str]
    """Which of the question's words."""
    vector: Vector | None
    """Absent where meaning plays no part, as for a text that the model cannot read."""
    similarity: float | None
    relevance: float | None
    """The similarity on the scale that all models share."""
    view: View
    suffix: str
    """Tells the tenants of one search apart, since an id or a conversation is unique only within its own."""

    @property
    def id(self) -> str:
        return self.hit.id + self.suffix

    @property
    def conversation(self) -> str | None:
        return self.row["conversation_id"] + self.suffix if "conversation_id" in self.row else None

    @property
    def turn(self) -> tuple[str, int] | None:
        return _turn(self.row, self.suffix)

    @property
    def begins(self) -> datetime:
        return parse_time(self.row["valid_from"])


def _turn(row: Row, suffix: str = "") -> tuple[str, int] | None:
    is_turn = "conversation_id" in row and "turn_number" in row
    return (row["conversation_id"] + suffix, row["turn_number"]) if is_turn else None


def candidate_of(question: Question, hit: Hit, row: Row, view: View, suffix: str, is_readable: bool) -> Candidate:
    text, speaker = row.get("content", "")[:OPENING], row.get("speaker", "")
    of_context = () if view.is_grantee else context_terms(row)
    terms = frozenset([*row_terms(row | {"content": text}), *(text_terms(speaker) if speaker else ()), *of_context])
    if _turn(row) and not speaker and "role" not in row and (name := _LEADING_NAME.match(text)):
        speaker, text = name[1], text[name.end() :]
    has = frozenset(word for word, forms in question.words.items() if not forms.isdisjoint(terms))
    meaning = question.meaning
    if meaning is None or hit.vector is None or not is_readable:
        return Candidate(hit, row, speaker, text, terms, has, None, None, None, view, suffix)
    vector = hit.vector / math.sqrt(hit.vector @ hit.vector)
    similarity = meaning.relevance.match(meaning.direction, vector)
    relevance = meaning.relevance.of_match(similarity)
    return Candidate(hit, row, speaker, text, terms, has, vector, similarity, relevance, view, suffix)


def speakers_named(question: Question, candidates: Iterable[Candidate]) -> dict[str, set[str]]:
    """The speakers whom the question names, each with the words that do so. A capitalised name may be misspelt."""
    words = set(written_words(folded(question.text)))
    capitalised = [folded(word) for word in re.findall(r"(?<=\s)\w{4,}", question.text[:OPENING]) if word.istitle()]
    parts = {name: set(written_words(folded(name))) for name in {each.speaker for each in candidates}}
    unknown = sorted(set(capitalised).difference(*parts.values()))

    def misspelt(part: str) -> list[str]:
        return get_close_matches(part, [word for word in unknown if word[0] == part[0]], 1, MIN_NAME_LIKENESS)

    named = {name: own & words or {word for part in own for word in misspelt(part)} for name, own in parts.items()}
    return {name: said for name, said in named.items() if said}


@dataclass(frozen=True, eq=False)
class Pool:
    question: Question
    candidates: tuple[Candidate, ...]
    bm25: Scores
    background: float
    """The similarity that says nothing: that of an unrelated text, or of the last of many near ones."""
    relationships: tuple[Row, ...] = ()
    subject: Vector | None = None
    """The question's direction without the speakers' names, if it has any."""

    def each(self, values: Iterable[float]) -> Scores:
        return np.fromiter(values, np.float64, len(self.candidates))

    @cached_property
    def is_turn(self) -> Scores:
        return self.each(each.turn is not None for each in self.candidates)

    @cached_property
    def has(self) -> Scores:
        """A row for each candidate, with 1 for each of the question's words that it has."""
        table = [[word in each.has for word in self.question.words] for each in self.candidates]
        return np.array(table, np.float64).reshape(len(self.candidates), len(self.question.words))

    @cached_property
    def rarity(self) -> Scores:
        """Each word's share of the question. Those that few candidates have count for more."""
        rarity = np.log(1 + len(self.candidates) / (self.has.sum(axis=0) + 0.5))
        return rarity / (rarity.sum() or 1)
