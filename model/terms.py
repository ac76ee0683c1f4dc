"""The tokens of ranked search.

Every word has its English stem. In a text of another language it has that language's too, such as `de:haus`. In a text
that gives no sign of its language it has each stem that it may have, such as `?:katz`, and only a question that is
known not to be English asks for those: or else "car" would find "skin care".
"""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from Stemmer import Stemmer

from .languages import (
    ENGLISH,
    FUNCTION_WORDS,
    LATIN_LANGUAGES,
    MAX_WORD_LENGTH,
    RUSSIAN,
    function_words,
    languages_for,
    latin_languages,
    stem,
)
from .rows import Row

STEMS_KEPT = 2**16
MAX_KEPT_LENGTH = 32
_SEARCHED = ("title", "summary", "content", "observation", "tags", "structured_content")

# Thai, Lao, Myanmar, Khmer, kana, Han, and Hangul, whose particles join the word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # Their vowel signs are not `\w`.
# A flag is two letters. A skin tone is passed over, so that any hand finds every hand.
_PICTURES = "\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001f3fa\U0001f400-\U0001faff"
_EMOJI = f"[\U0001f1e6-\U0001f1ff]{{2}}|[{_PICTURES}]"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_INDIC}])+|{_EMOJI})")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u0652]")
# Normalising sorts a run of combining marks in quadratic time. Each mark is matched here, and no real word has 30.
_MANY_MARKS = re.compile(r"(?:[^\w\s\x00-\x7f]|[\uff9e\uff9f]){30}")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ASCII_GAPS = str.maketrans({code: code if chr(code).isalnum() else " " for code in range(128)})
_WORD = re.compile(r"[^\W_]+")
_CLITICS = re.compile(r"['’](?<=\w.)(?:s|t|m|d|re|ve|ll)\b")

# The commonest English forms that a stemmer cannot reach, less those that are also other words.
_FORMS = """
    ate:eat eaten:eat became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring
    built:build came:come caught:catch children:child chose:choose chosen:choose drank:drink drew:draw drawn:draw
    drove:drive driven:drive fed:feed feet:foot fell:fall felt:feel flew:fly flown:fly forgot:forget fought:fight
    found:find gave:give given:give went:go gone:go goes:go got:get grew:grow grown:grow heard:hear held:hold
    kept:keep knew:know known:know lent:lend lost:lose made:make men:man met:meet paid:pay ran:run rode:ride
    said:say sang:sing sat:sit saw:see seen:see sent:send slept:sleep sold:sell spent:spend spoke:speak stole:steal
    swam:swim taught:teach teeth:tooth thought:think threw:throw told:tell took:take taken:take women:woman won:win
    wore:wear wrote:write written:write
    """
_IRREGULAR: dict[str, str] = dict(re.findall(r"(\w+):(\w+)", _FORMS))


def folded(text: str) -> str:
    """Lower case, without accents, and with compatibility forms made plain."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", _MANY_MARKS.sub(r"\g<0> ", text)).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


class _Stems(dict[str, str]):
    """The stem of any word. It keeps only so many, and only short ones, so that no text can fill memory."""

    def __missing__(self, word: str) -> str:
        # A stemmer may not be shared between threads.
        found = Stemmer("english", 0).stemWord(_IRREGULAR.get(word, word))
        if len(self) >= STEMS_KEPT:
            self.clear()
        if len(word) <= MAX_KEPT_LENGTH:
            self[word] = found
        return found


_stems = _Stems()


def text_terms(text: str, without: frozenset[str] = frozenset()) -> list[str]:
    """Stems, emoji, and for unspaced scripts each character and each pair. A term never holds white space."""
    text = _CLITICS.sub("", folded(text))
    if text.isascii():  # The same words, in a fraction of the time.
        return [_stems[word] for word in text.translate(_ASCII_GAPS).split() if word not in without]
    terms: list[str] = []
    for run, word in _TOKEN.findall(text):
        if run:
            terms += [*run, *map("".join, pairwise(run))]
        elif word not in without:
            terms.append(_stems[word])
    return terms


def written_words(text: str) -> list[str]:
    """In lower case, and with their accents, which a stemmer needs."""
    if text.isascii():
        return text.lower().translate(_ASCII_GAPS).split()
    return _WORD.findall(unicodedata.normalize("NFC", _MANY_MARKS.sub(r"\g<0> ", text)).lower())


def _stems_in(word: str, languages: tuple[str, ...]) -> dict[str, str]:
    return {each: folded(stem(word, each)) for each in languages_for(word, languages)}


@lru_cache(STEMS_KEPT)
def _other_terms(word: str, languages: tuple[str, ...]) -> tuple[str, ...]:
    if languages or not word.isascii():
        return tuple(f"{language}:{each}" for language, each in _stems_in(word, languages).items())
    return tuple(f"?:{each}" for each in sorted(set(_stems_in(word, LATIN_LANGUAGES).values()) - {_stems[word]}))


def stored_terms(text: str) -> list[str]:
    words, is_ascii = written_words(text), text.isascii()
    terms = list(map(_stems.__getitem__, words)) if is_ascii and "'" not in text else text_terms(text)
    languages = latin_languages(words)
    if languages != (ENGLISH,) or not (is_ascii or all(map(str.isascii, words))):
        for word in filter(str.isalpha, words):
            terms += _other_terms(word, languages) if len(word) <= MAX_WORD_LENGTH else ()
    return terms


def query_words(text: str, language: str = ENGLISH) -> dict[str, frozenset[str]]:
    """The words that say what a question is about, or all if it has only function words. `language` is the asker's.

    Each is given by its English stem, with all the terms that count as having it.
    """
    words = written_words(text)
    languages = latin_languages(words, language)
    common = function_words(RUSSIAN).union(*map(function_words, languages) if languages else [FUNCTION_WORDS])
    ignored = frozenset(map(folded, common.intersection(words)))
    forms = {term: {term} for term in text_terms(text, ignored) or text_terms(text)}
    for word in dict.fromkeys(words):
        if terms := forms.get(_stems[folded(word)]):
            for name, each in _stems_in(word, languages or LATIN_LANGUAGES).items():
                terms.update([f"{name}:{each}", f"?:{each}", each] if name in languages else [f"{name}:{each}"])
    return {word: frozenset(terms) for word, terms in forms.items()}


def query_terms(text: str) -> list[str]:
    return list(query_words(text))


def _text_in(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, (dict, list)):
        parts = value.values() if isinstance(value, dict) else value
        return " ".join([each if type(each) is str else _text_in(each) for each in parts])
    return "" if value is None or isinstance(value, bool) else str(value)


def row_terms(row: Row) -> list[str]:
    """Made only from fields that every grantee may read."""
    return stored_terms(_text_in([row[name] for name in _SEARCHED if name in row]))


def context_terms(row: Row) -> list[str]:
    """Those of the context's summary. They are kept apart, since only the owner may search by them."""
    summary = row.get("context", {}).get("summary")
    return stored_terms(summary) if summary else []


TERMS_OF = {"terms": row_terms, "context_terms": context_terms}
