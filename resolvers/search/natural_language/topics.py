"""What a request is about. A topic is ranked, not understood, so it must be unable to change a filter's meaning."""

import re
from dataclasses import dataclass

from ....model.terms import FUNCTION_WORDS
from .periods import Calendar
from .sentence import WORD, NotUnderstood, Sentence
from .vocabulary import Vocabulary, singulars
from .wording import (
    ABOUT,
    ANYTHING,
    EVERYTHING,
    EXCEPT,
    I_SAVED,
    NOT,
    PROPERTY,
    SAVED,
    TAGGED,
    TIME,
    TURNING,
    WITH,
    is_keyword,
)

_LEAD = rf"(?P<about>{ABOUT})|(?P<having>{WITH})|(?P<loose>on|for)|from|in|at|by"
# In "notes about the trip in March", the date belongs to the trip. These can only be said of the memories.
_AFTER_TOPIC = (
    rf"(?:(?:that|which|and) )?(?:{I_SAVED}|(?:(?:are|were) )?(?:(?:{NOT}) )?(?:{TAGGED}|saved|created|added))"
    rf"|do i have|are there|but not|{EXCEPT}|with(?:out| no)? (?:the )?tags?|#\w+|please|,|recently$"
)
_SMALL = frozenset({"a", "an", "the", "my", "our", "and"})


@dataclass(frozen=True, slots=True)
class Topic:
    text: str
    is_literal: bool
    """Whether a memory must have each of its words to be on it, so that they can serve a count."""
    unknown_place: str | None
    """Its whole phrase, if that looks like a place at which no memory was made."""


def _ends(sentence: Sentence, calendar: Calendar, is_open: bool) -> bool:
    start = sentence.position
    is_period = sentence.sees("from|since|older|newer") and calendar.period(sentence)
    sentence.position = start
    word = sentence.sees(WORD)
    is_clause = word and is_keyword(word["phrase"]) and word["phrase"] not in {*_SMALL, "or", "of"}
    is_clause = is_clause or sentence.sees("and (?:not|no|without|from|in)")
    return bool(is_period or sentence.sees(_AFTER_TOPIC) or (is_clause and not is_open))


async def _asks_for_more(vocabulary: Vocabulary, words: list[str]) -> bool:
    """As in "notes about work and recipes"."""
    joints = [place for place, word in enumerate(words) if word in ("and", "or", "&")]
    for word in words[joints[0] + 1 :] if joints else ():
        is_type = singulars(word) and await vocabulary.spellings("type", word)
        if is_type or re.fullmatch(f"{ANYTHING}|{EVERYTHING}|ones|those|from|{SAVED}", word):
            return True
    return words[-1] in ("and", "or")


async def read_topic(sentence: Sentence, vocabulary: Vocabulary, calendar: Calendar, is_dated: bool) -> Topic | None:
    """`is_dated` says that a period has been read, of which the topic might be the rest."""
    if not (lead := sentence.take(_LEAD)):
        return None
    sentence.take("the word")
    start, words = sentence.position, []
    while not (words and _ends(sentence, calendar, is_open=not lead["having"])) and (
        word := sentence.take(rf"{WORD}|\S")
    ):
        words.append(word["phrase"])
    tells_time = any(TIME.fullmatch(word) for word in words)
    may_tell_time = lead["about"] or lead["having"] or (lead["loose"] and not is_dated)
    if not words or any(map(TURNING.fullmatch, words)) or (tells_time and not may_tell_time):
        raise NotUnderstood
    if await _asks_for_more(vocabulary, words):
        raise NotUnderstood
    is_plain = not tells_time and not FUNCTION_WORDS.intersection(words) - _SMALL
    is_literal = is_plain and bool(lead["about"] or lead["having"] or lead["phrase"] == "on")
    is_literal = is_literal and not (lead["having"] and any(map(PROPERTY.fullmatch, words)))
    text = sentence.text[start : sentence.position].strip()
    return Topic(text, is_literal, f"{lead['phrase']} {text}" if lead["phrase"] in ("from", "in", "at") else None)
