"""Puts the date phrases of another language into the English that `dates` reads: "letzte Woche" is "last week".

The phrases are those of the Unicode CLDR, as dateparser holds them. Its own search for dates is not used, since that
misses "la semana pasada" and takes "el mar" for March.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module

from ...model.base import Json
from ...model.languages import (
    CYRILLIC,
    ENGLISH,
    LATIN_LANGUAGES,
    MAX_WORD_LENGTH,
    RUSSIAN,
    function_words,
    latin_languages,
    stem,
)
from ...model.terms import folded, written_words
from .dates import MONTHS, WEEKDAYS

Phrase = tuple[str, ...]

MAX_PHRASE_LENGTH = 6
_NUMBER = "0"
_DECLINED = ("de", RUSSIAN)  # "letzte", "letzten"; "март", "марте"
_NUMBER_WORDS = {  # Those that dateparser lacks.
    "es": {"dos": 2, "tres": 3, "cuatro": 4, "cinco": 5, "seis": 6, "siete": 7, "ocho": 8, "nueve": 9, "diez": 10},
    "pt": {"dois": 2, "duas": 2, "três": 3, "quatro": 4, "cinco": 5, "seis": 6, "sete": 7, "oito": 8, "dez": 10},
}
_IN = {"im", "seit", "en", "em", "в"}  # After these a month needs neither a day nor a year.
_BEFORE_MORNING = {"am", "heute", "gestern", "guten", "jeden", "la", "esta", "cada"}  # "Morgen" and "mañana" are both.
_RELATIVE = {"2 day ago": "2 days ago", "1 day ago": "yesterday", "0 day ago": "today", "in 1 day": "tomorrow"} | {
    form.format(unit): f"{step} {unit}"
    for unit in ("week", "month", "year")
    for form, step in (("1 {} ago", "last"), ("0 {} ago", "this"), ("in 1 {}", "next"))
}


@dataclass(frozen=True)
class _Phrasebook:
    phrases: dict[Phrase, str]
    numbers: dict[str, str]
    """Patterns of number words, with their digits."""


def _key(word: str, language: str) -> str:
    return _NUMBER if word.isdecimal() else folded(stem(word, language) if language in _DECLINED else word)


def _phrases(language: str, data: Json) -> Iterator[tuple[str, str]]:
    names = {name: max(data[name], key=len).lower() for name in (*MONTHS, *WEEKDAYS)}
    if language == "pt":
        names |= {name: own.removesuffix("-feira") for name, own in names.items()}
    yield from ((own, name) for name, own in names.items() if name in MONTHS)
    for relative, english in _RELATIVE.items():
        step, _, unit = english.partition(" ")
        for phrase in data["relative-type"].get(relative, ()):
            yield phrase, english
            if unit in ("week", "month"):  # "Last Monday" and "last March" are said as "last month" is.
                units = {_key(each, language) for each in data[unit]}
                for name, own in names.items():
                    said = (own if _key(word, language) in units else word for word in written_words(phrase))
                    yield " ".join(said), f"{step} {name}"
    for unit in ("day", "week", "month", "year"):
        for pattern in data["relative-type-regex"][rf"\1 {unit} ago"]:
            yield re.sub(r"\(.*\)", _NUMBER, pattern), f"{{}} {unit}s ago"


@cache
def _phrasebook(language: str) -> _Phrasebook:
    data = import_module(f"dateparser.data.date_translation_data.{language}").info
    phrases: dict[Phrase, str] = {}
    for phrase, english in _phrases(language, data):
        words = written_words(phrase)
        if len(words) > 2 and _NUMBER not in words and words[0] in function_words(language):
            words = words[1:]  # "el mes pasado", "del mes pasado"
        phrases.setdefault(tuple(_key(word, language) for word in words), english)
    numbers = {said: digits for each in data["simplifications"] for said, digits in each.items() if digits.isdecimal()}
    return _Phrasebook(phrases, numbers | {word: str(value) for word, value in _NUMBER_WORDS.get(language, {}).items()})


@lru_cache(maxsize=4096)
def _in_digits(word: str, language: str) -> str:
    if ordinal := re.fullmatch(r"(\d+)(?:er|º|го)", word):
        return ordinal[1]
    numbers = _phrasebook(language).numbers
    return next((digits for pattern, digits in numbers.items() if re.fullmatch(pattern, word)), word)


def _translated(written: list[str], language: str) -> Iterator[str]:
    book = _phrasebook(language)
    words = [_in_digits(word[:MAX_WORD_LENGTH], language) for word in written if word not in ("feira", "de", "del")]
    keys, start = tuple(_key(word, language) for word in words), 0
    while start < len(words):
        ends = range(min(start + MAX_PHRASE_LENGTH, len(words)), start, -1)
        end = next((end for end in ends if keys[start:end] in book.phrases), start + 1)
        english, before = book.phrases.get(keys[start:end]), words[start - 1] if start else ""
        if english is None or (english == "tomorrow" and before in _BEFORE_MORNING):
            yield words[start] if words[start].isdecimal() else "in" if words[start] in _IN else "…"
        else:
            yield english.format(next(filter(str.isdecimal, words[start:end]), ""))
        start = end


def dates_in_english(text: str, usual: str = ENGLISH) -> str:
    """The text, and after it the dates that it names in another language. `usual` is the user's language."""
    words = written_words(text)
    languages = [each for each in latin_languages(words, usual) if each in LATIN_LANGUAGES]
    languages += [RUSSIAN] if CYRILLIC.search(text) else []
    if not languages:
        return text
    # A year by itself is left to the translation, which knows the month beside it.
    rest = re.sub(r"(?<![\d-])\d{4}(?![\d-])", "", text)
    readings = (" ".join(_translated(written_words(re.sub(r"\d{4}-\d\d-\d\d", "", text)), each)) for each in languages)
    return f"{rest} … {max(readings, key=lambda reading: len(re.findall('[a-z]{3,}', reading)))}"
