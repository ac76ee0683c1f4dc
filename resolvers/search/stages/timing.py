"""Whether a candidate is from the days that the question names, or speaks of them."""

from datetime import date
from functools import lru_cache

import numpy as np

from ....model.terms import query_words
from ..dates import DateRange, days_named, mentions
from ..foreign_dates import dates_in_english
from ..pool import Candidate, Pool, Signals
from ..question import Question, local_day

HALF_LIFE_DAYS = 3
OTHER_DAYS = -1.5
ALONE = 3  # A memory outside any conversation gains more from its match, and so from its date.


@lru_cache(maxsize=4096)
def _days_in(text: str, day: date, language: str) -> tuple[DateRange, ...]:
    return tuple(days_named(dates_in_english(text, language), day))


def _told(question: Question, candidate: Candidate) -> tuple[DateRange, ...]:
    return _days_in(candidate.text, local_day(candidate.begins, question.zone), question.language)


def days_off(question: Question, candidate: Candidate) -> int:
    """From the days asked about, which there must be, to when the memory begins or to a day that it speaks of."""
    begins = local_day(candidate.begins, question.zone)
    own = (DateRange(begins, begins), *_told(question, candidate))
    return min(asked.gap(each) for asked in question.days for each in own)


def means_other_days(question: Question, candidate: Candidate) -> bool:
    """Whether it has the question's words for a day, such as "tomorrow", but was written when they meant another."""
    if not question.days or not _told(question, candidate) or not days_off(question, candidate):
        return False
    read_today = _days_in(candidate.text, local_day(question.at, question.zone), question.language)
    return not set(read_today).isdisjoint(question.days)


def names_only_days(question: Question) -> bool:
    phrases = (found[0] for found, _ in mentions(" ".join(question.text.lower().split()), question.at.date()))
    return bool(question.days) and question.words.keys() <= query_words(" ".join(phrases)).keys()


def timing(pool: Pool) -> Signals:
    """What means other days is put down, unless its subject is asked for and nothing is from the right days."""
    question = pool.question
    if not question.days:
        return {}
    nearness = 0.5 ** (pool.each(days_off(question, each) for each in pool.candidates) / HALF_LIFE_DAYS)
    if names_only_days(question) or nearness.max() == 1:
        nearness = np.where([means_other_days(question, each) for each in pool.candidates], OTHER_DAYS, nearness)
    return {"date": np.where(pool.is_turn, 1, ALONE) * nearness}
