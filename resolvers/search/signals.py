"""Scores a pool. Each signal is worth so much, and a hit's `why` is the list of what each one gave."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from zoneinfo import ZoneInfo

from ...model.terms import context_terms, row_terms, text_terms
from ...model.times import parse_time
from .candidates import Candidate, Pool
from .dates import DateRange, days_named
from .question import Question

# Fitted on conversations, checked by leaving each one out in turn, and rounded: see docs/recall.md.
WEIGHTS = {
    "meaning": 1.15,
    "keywords": 1.15,
    "coverage": 2.5,
    "answers": 0.65,
    "nearby_turns": 0.3,
    "conversation": 0.65,
    "speaker": 0.5,
    "date": 1.5,
    "tells_when": 0.45,
    "substance": 0.15,
    "opening": 0.35,
    "only_asks": -0.2,
    "related": 0.25,
}
DATE_HALF_LIFE_DAYS = 3
FAINT_MATCH = 0.1
MIN_GAIN = WEIGHTS["nearby_turns"] + WEIGHTS["conversation"]
FULL_TURN = 300
OPENING = 2000  # characters of a memory that are read for dates and for coverage

_SPEAKER = re.compile(r"([^\W\d_][\w.' -]{0,40}):\s")


def score_matches(pool: Pool) -> None:
    """Meaning is in the model's calibrated units, and not stretched to the best hit: a faint lead stays faint."""
    question = pool.question
    best_bm25 = max((each.bm25 for each in pool.candidates.values()), default=0.0) or 1.0
    for each in pool.candidates.values():
        lead = 0.0 if each.similarity is None else (each.similarity - pool.background) / question.relevance.answered
        each.why = {
            "meaning": WEIGHTS["meaning"] * question.alpha * lead,
            "keywords": WEIGHTS["keywords"] * (1 - question.alpha) * each.bm25 / best_bm25,
        }


def score_all(pool: Pool) -> None:
    score_matches(pool)
    match = {id: max(each.score, 0.0) for id, each in pool.candidates.items()}
    has = {id: _terms_matched(pool, each) for id, each in pool.candidates.items()}
    dialogue = _Dialogue(pool, match, has)
    for each in pool.candidates.values():
        if turn := each.turn:
            _add(each, dialogue.signals(each, turn))
    _score_standalone(pool, has)
    for each in pool.candidates.values():
        _add(each, _time_signals(pool.question, each))
    for relationship in pool.relationships:
        members = sorted((id for id in relationship["memory_ids"] if id in match), key=lambda id: -match[id])
        for id in members[1:]:
            why = pool.candidates[id].why
            # A share of the way up to the best member, and so never past it.
            lift = WEIGHTS["related"] * relationship["strength"] * (match[members[0]] - match[id])
            why["related"] = max(why.get("related", 0.0), lift)


def _add(candidate: Candidate, signals: Iterator[tuple[str, float]]) -> None:
    candidate.why |= {name: WEIGHTS[name] * strength for name, strength in signals}


def _score_standalone(pool: Pool, has: dict[str, set[str]]) -> None:
    """A memory outside any conversation gains as much, in proportion, as the best turn gained from its context.

    So the best fact stands above the best turn just when it is the better match by itself.
    """

    def keywords(each: Candidate) -> float:
        # One stray word in common must not outweigh the meaning.
        doubtful = each.bm25 and each.similarity is not None and len(each.row["content"]) <= OPENING
        return each.why["keywords"] * (len(has[each.hit.id]) / len(pool.question.keyword.terms) if doubtful else 1)

    turns = [each for each in pool.candidates.values() if each.turn]
    by_itself = max((each.why["meaning"] + keywords(each) for each in turns), default=0.0)
    in_context = max((each.score for each in turns), default=0.0)
    gain = max(in_context / max(by_itself, FAINT_MATCH) - 1, MIN_GAIN)
    for each in pool.candidates.values():
        if not each.turn:
            each.why["keywords"] = keywords(each)
            each.why["stands_alone"] = gain * max(each.score, 0.0)


def _terms_matched(pool: Pool, candidate: Candidate) -> set[str]:
    terms = row_terms(candidate.row | {"content": candidate.row["content"][:OPENING]})
    return pool.question.keyword.terms.keys() & (
        terms + context_terms(candidate.row) if pool.searches_context else terms
    )


def _speaker(candidate: Candidate) -> list[str]:
    """The name before the colon of a turn."""
    name = _SPEAKER.match(candidate.row["content"]) if candidate.turn else None
    return text_terms(name[1]) if name else []


class _Dialogue:
    """What the turns of a conversation say of each other."""

    def __init__(self, pool: Pool, match: dict[str, float], has: dict[str, set[str]]) -> None:
        self._match = match
        self._terms = pool.question.keyword.terms
        self._keyword_share = 1 - pool.question.alpha
        self._has = has
        counts = Counter(term for terms in self._has.values() for term in terms)
        self._rarity = {term: math.log(1 + len(match) / (count + 0.5)) for term, count in counts.items()}
        self._speakers = self._terms.keys() & {term for each in pool.candidates.values() for term in _speaker(each)}
        self._turns = {each.turn: each for each in pool.candidates.values() if each.turn}
        self._best: dict[str, float] = {}
        for (conversation, _), each in self._turns.items():
            self._best[conversation] = max(self._best.get(conversation, 0.0), match[each.hit.id])

    def signals(self, candidate: Candidate, turn: tuple[str, int]) -> Iterator[tuple[str, float]]:
        conversation, number = turn
        content = candidate.row["content"]
        around = {step: self._turns.get((conversation, number + step)) for step in (-2, -1, 1, 2)}
        match = {step: self._match[each.hit.id] for step, each in around.items() if each}
        if (before := around[-1]) and "?" in before.row["content"]:
            yield "answers", match[-1]
        yield "nearby_turns", max(match.values(), default=0.0)
        yield "conversation", self._best[conversation]
        yield "substance", min(len(content) / FULL_TURN, 1.0) - 1
        yield "coverage", self._coverage([candidate, *filter(None, around.values())])
        yield "opening", max(number, 1) ** -0.5  # News is told first.
        yield "only_asks", content.rstrip().endswith("?")
        yield "speaker", bool(self._speakers.intersection(_speaker(candidate)))

    def _coverage(self, passage: list[Candidate]) -> float:
        """The share of the question's terms that a passage has between its turns. Rare terms count for more."""
        covered = {term for each in passage for term in self._has[each.hit.id]}
        share = math.fsum(self._rarity[term] for term in covered) / (math.fsum(self._rarity.values()) or 1)
        return self._keyword_share * share


@lru_cache(maxsize=4096)
def _days_of(opening: str, created_at: str, zone: ZoneInfo) -> tuple[DateRange, ...]:
    """The day when a memory was made, and then those that it speaks of."""
    moment = parse_time(created_at)
    made = (moment.astimezone(zone) if 1 < moment.year < 9999 else moment).date()
    return DateRange(made, made), *days_named(opening, made)


def _time_signals(question: Question, candidate: Candidate) -> Iterator[tuple[str, float]]:
    if not (question.days or question.asks_when):
        return
    days = _days_of(candidate.row["content"][:OPENING], candidate.row["created_at"], question.zone)
    if question.days:
        gap = min(asked.gap(told) for asked in question.days for told in days)
        yield "date", 0.5 ** (gap / DATE_HALF_LIFE_DAYS)
    if question.asks_when and len(days) > 1:
        yield "tells_when", 1.0
