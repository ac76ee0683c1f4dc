"""What a conversation says of each of its turns: what is around it, who spoke, and whether it tells anything."""

import math
import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from ....model.languages import FUNCTION_WORDS
from ....stores.calibration import unit
from ..pool import Pool, Scores, Signals, speakers_named
from .match import match, own_match

STEPS = (-1, -2, 1, 2)
TRUST_IN_CENTRE = 10  # The model's own centre counts for so many candidates, so that a small pool has one too.
MIN_STATEMENT_WORDS = 5

_FIRST_PERSON = re.compile(
    r"\b(i|im|my|we|our|ich|meine?|wir|yo|mis?|je|j|mon|eu|meu|minha|я|мой|моя|мы)\b", re.IGNORECASE
)
_ASKS_THE_ASSISTANT = re.compile(r"\b(assistant|(did|have|had) you(?! (know|remember)))\b", re.IGNORECASE)
_NEWS = re.compile(r"\b(today|yesterday|tomorrow|recently|lately|just|last|ago)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s")


def _neighbours(pool: Pool) -> NDArray[np.intp]:
    """For each of `STEPS`, the place of the turn that is so far from each candidate, or -1."""
    turns = [each.turn for each in pool.candidates]
    places = {turn: place for place, turn in enumerate(turns) if turn}
    return np.array([[places.get((turn[0], turn[1] + step), -1) if turn else -1 for turn in turns] for step in STEPS])


def _at(values: Scores, places: NDArray[np.intp]) -> Scores:
    return np.concatenate([values, np.zeros_like(values[:1])])[places]


def _in_passage(values: Scores, around: NDArray[np.intp]) -> Scores:
    return np.maximum(values, _at(values, around).max(axis=0))


def _best_in_conversation(pool: Pool, own: Scores) -> Scores:
    best: dict[str | None, float] = {}
    conversations = [each.conversation for each in pool.candidates]
    for conversation, score in zip(conversations, own.tolist(), strict=True):
        best[conversation] = max(best.get(conversation, 0.0), score)
    return pool.each(best[each] for each in conversations)


def _by_meaning(pool: Pool, around: NDArray[np.intp]) -> Signals:
    """What all the candidates have in common is taken away. Each word may then be met by another turn of a passage."""
    if (meaning := pool.question.meaning) is None:
        return {}
    relevance, scale = meaning.relevance, pool.question.alpha / meaning.relevance.answered
    centre = np.zeros_like(meaning.direction) + relevance.document_centre
    known = pool.each(each.vector is not None for each in pool.candidates)
    vectors = np.array([centre if each.vector is None else each.vector for each in pool.candidates])
    own_centre = (known @ vectors + TRUST_IN_CENTRE * centre) / (known.sum() + TRUST_IN_CENTRE)
    apart = unit(vectors - own_centre) * known[:, None]
    words = np.array(
        [meaning.words.get(word, meaning.direction) for word in pool.question.words] or [meaning.direction]
    )
    by_word = _in_passage(apart @ words.T, around) @ (pool.rarity if pool.question.words else [1])
    subject = meaning.direction if pool.subject is None else pool.subject
    return {
        "turn_meaning": scale * (apart @ subject),
        "passage": scale * by_word,
        "substance": np.where(known, meaning.axes.substance.of(vectors).clip(0, 1), 1),
    }


def _speaker(pool: Pool) -> Scores:
    """More for whom the question asks about, and as much less for the others."""
    question = pool.question
    if named := speakers_named(question, pool.candidates):
        return pool.each(0.5 if each.speaker in named else -0.5 for each in pool.candidates)
    if _ASKS_THE_ASSISTANT.search(question.text):
        signs = {"assistant": 0.5, "user": -0.5}
    else:
        signs = {"assistant": -0.5, "user": 0.5} if _FIRST_PERSON.search(question.text) else {}
    return pool.each(signs.get(each.row.get("role", each.speaker).lower(), 0.0) for each in pool.candidates)


def _tells_of_self(text: str) -> bool:
    statements = (each for each in _SENTENCE_END.split(text) if not each.rstrip().endswith("?"))
    return any(each.count(" ") + 1 >= MIN_STATEMENT_WORDS and _FIRST_PERSON.search(each) for each in statements)


def _detail(pool: Pool) -> Scores:
    """Grows with the number of words that few other candidates have."""
    terms = [each.terms - FUNCTION_WORDS for each in pool.candidates]
    counts = Counter(term for each in terms for term in each)
    rarity = {term: math.log(len(terms) / count) for term, count in counts.items()}
    return np.log1p(pool.each(math.fsum(map(rarity.__getitem__, each)) for each in terms)) / 4


def dialogue(pool: Pool) -> Signals:
    if not pool.is_turn.any():
        return {}
    own, around, keyword_share = np.maximum(own_match(pool), 0), _neighbours(pool), 1 - pool.question.alpha
    texts = [each.text for each in pool.candidates]
    present = pool.rarity * pool.has.any(axis=0)
    signals = {
        **_by_meaning(pool, around),
        "coverage": keyword_share * _in_passage(pool.has, around) @ present / (present.sum() or 1),
        "turn_keywords": match(pool)["keywords"],
        "answers": _at(own * pool.each("?" in text for text in texts), around[0]),
        "conversation": _best_in_conversation(pool, own),
        "speaker": _speaker(pool),
        "opening": pool.each(max(each.row.get("turn_number", 1), 1) ** -0.5 for each in pool.candidates),
        "first_person": pool.each(map(_tells_of_self, texts)),
        "detail": _detail(pool),
        "news": pool.each(bool(_NEWS.search(text)) for text in texts),
    }
    return {name: strength * pool.is_turn for name, strength in signals.items()}
