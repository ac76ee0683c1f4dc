"""Whether a candidate is a real match or only the least bad, and whether it is small talk."""

from ....model.terms import row_terms
from ..pool import Candidate, Pool
from ..question import Question
from .timing import days_off, means_other_days, names_only_days

MATCH_RELEVANCE = 0.68
WORDS_WORTH = 0.15  # in relevance, for having all of the question's words
MIN_SHARE = 0.4
MAX_SMALL_TALK_WORDS = 12
MAX_SMALL_TALK_SUBSTANCE = 0.35


def _found_by_a_field(candidate: Candidate) -> bool:
    """The vector says nothing of tags and structured content."""
    fields = {name: candidate.row[name] for name in ("tags", "structured_content") if candidate.row.get(name)}
    return bool(fields) and not candidate.has.isdisjoint(row_terms(fields))


def _matches_by_itself(candidate: Candidate, share: float) -> bool:
    relevance = candidate.relevance
    if relevance is None or (share >= MIN_SHARE and _found_by_a_field(candidate)):
        return share >= MIN_SHARE
    return share > 0.99 or relevance + WORDS_WORTH * share >= MATCH_RELEVANCE


def real_matches(pool: Pool) -> frozenset[str]:
    """The ids of those that match by meaning or by words, and of the replies to questions that do."""
    question, shares = pool.question, (pool.has @ pool.rarity).tolist()
    pairs = zip(pool.candidates, shares, strict=True)
    found = [each for each, share in pairs if _matches_by_itself(each, share)]
    replies = {(each.turn[0], each.turn[1] + 1) for each in found if each.turn and "?" in each.text}
    found += [each for each in pool.candidates if each.turn in replies]
    if names_only_days(question):
        found += [each for each in pool.candidates if not days_off(question, each)]
    return frozenset(each.id for each in found if not means_other_days(question, each))


def is_small_talk(question: Question, candidate: Candidate) -> bool:
    """Short, with no figure, field or word of the question, and put by the model among greetings and thanks."""
    row, text = candidate.row, candidate.text
    if question.meaning is None or candidate.vector is None or row.keys() & {"title", "topic", "structured_content"}:
        return False
    is_slight = not candidate.has and len(text.split()) <= MAX_SMALL_TALK_WORDS and not any(map(str.isdigit, text))
    return is_slight and float(question.meaning.axes.substance.of(candidate.vector)) < MAX_SMALL_TALK_SUBSTANCE
