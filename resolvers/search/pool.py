"""The candidates of one search, as a value: all that a stage of the ranker may draw on."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.rows import Row, Vector
from ...model.terms import context_terms, folded, row_terms, text_terms, written_words
from ...model.times import parse_time
from ...policy.fields import redact
from ...policy.scope import Scope
from ...policy.view import View
from ...stores.calibration import unit
from ...stores.hits import Hit
from .question import Meaning, Question

Scores = NDArray[np.float64]
"""One number for each candidate, in the pool's order."""
Signals = Mapping[str, Scores]

OPENING = 2000  # characters of a memory that the stages read
MIN_NAME_LIKENESS = 0.6

_LEADING_NAME = re.compile(r"([^\W\d_][\w.' -]{0,40}):\s")


@dataclass(slots=True, eq=False)
class Candidate:
    id: str
    """The row's, and then `suffix`."""
    hit: Hit
    stored: Row
    """Only for following links to other rows."""
    row: Row
    """Redacted, so that ranking cannot draw on a field that the caller may not read."""
    turn: tuple[str, int] | None
    """Its conversation, and its number there."""
    speaker: str
    """The name of who said it, if it is a message."""
    text: str
    """Its opening, without a speaker's name in front."""
    terms: frozenset[str]
    has: frozenset[str]
    """Which of the question's words."""
    view: View
    suffix: str
    """Tells the tenants of one search apart, since an id or a conversation is unique only within its own."""
    vector: Vector | None
    """Absent where meaning plays no part, as for a text that the model cannot read."""
    similarity: float | None
    relevance: float | None
    """The similarity on the scale that all models share."""

    @property
    def conversation(self) -> str | None:
        return self.row["conversation_id"] + self.suffix if "conversation_id" in self.row else None

    @property
    def begins(self) -> datetime:
        return parse_time(self.row["valid_from"])

    def is_withheld(self, min_trust: float | None) -> bool:
        return bool(min_trust) and self.row["trust"] < min_trust and self.view.is_owner


class Found(NamedTuple):
    """A hit, with where it is from."""

    hit: Hit
    scope: Scope
    suffix: str

    @property
    def id(self) -> str:
        return self.hit.id + self.suffix


Nearness = tuple[Vector, float, float] | tuple[None, None, None]
"""A candidate's vector, similarity and relevance."""


def _nearness(meaning: Meaning | None, vectors: Mapping[str, Vector]) -> dict[str, Nearness]:
    if meaning is None or not vectors:
        return {}
    units = unit(np.array(list(vectors.values())))
    similarity = meaning.relevance.matches(meaning.direction, units)
    nearness = zip(units, similarity.tolist(), meaning.relevance.of_matches(similarity).tolist(), strict=True)
    return dict(zip(vectors, nearness, strict=True))


def _candidate(question: Question, found: Found, nearness: Nearness) -> Candidate:
    hit, scope, suffix = found
    row = redact(scope.view, scope.collection, stored := hit.row())
    text, speaker = row.get("content", ""), row.get("speaker", "")
    terms = row_terms(row if len(text) <= OPENING else row | {"content": (text := text[:OPENING])})
    if speaker:
        terms += text_terms(speaker)
    if "context" in row and not scope.view.is_grantee:
        terms += context_terms(row)
    is_turn = "conversation_id" in row and "turn_number" in row
    turn = (row["conversation_id"] + suffix, row["turn_number"]) if is_turn else None
    if turn and not speaker and "role" not in row and (name := _LEADING_NAME.match(text)):
        speaker, text = name[1], text[name.end() :]
    distinct = frozenset(terms)
    has = frozenset([word for word, forms in question.words.items() if not forms.isdisjoint(distinct)])
    return Candidate(
        hit.id + suffix, hit, stored, row, turn, speaker, text, distinct, has, scope.view, suffix, *nearness
    )


def candidates_of(question: Question, found: Sequence[Found], unreadable: Container[str]) -> list[Candidate]:
    """`unreadable` has the ids of those whose vectors say nothing."""
    vectors = {each.id: each.hit.vector for each in found if each.hit.vector is not None and each.id not in unreadable}
    nearness = _nearness(question.meaning, vectors)
    return [_candidate(question, each, nearness.get(each.id, (None, None, None))) for each in found]


def speakers_named(question: Question, candidates: Iterable[Candidate]) -> dict[str, set[str]]:
    """The speakers whom the question names, each with the words that do so. A capitalised name may be misspelt."""
    if not (names := {each.speaker for each in candidates if each.speaker}):
        return {}
    words = set(written_words(folded(question.text)))
    capitalised = [folded(word) for word in re.findall(r"(?<=\s)\w{4,}", question.text[:OPENING]) if word.istitle()]
    parts = {name: set(written_words(folded(name))) for name in names}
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
    def similarity(self) -> Scores:
        """NaN where meaning plays no part."""
        return np.array([each.similarity for each in self.candidates], np.float64)

    @cached_property
    def is_read_whole(self) -> Scores:
        return self.each(len(each.text) < OPENING for each in self.candidates)

    @cached_property
    def has(self) -> Scores:
        """A row for each candidate, with 1 for each of the question's words that it has."""
        table = [word in each.has for each in self.candidates for word in self.question.words]
        return np.array(table, np.float64).reshape(len(self.candidates), len(self.question.words))

    @cached_property
    def rarity(self) -> Scores:
        """Each word's share of the question. Those that few candidates have count for more."""
        rarity = np.log(1 + len(self.candidates) / (self.has.sum(axis=0) + 0.5))
        return rarity / (rarity.sum() or 1)
