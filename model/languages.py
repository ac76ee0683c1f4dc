"""Which language a text is in, going by its function words, and the stems of each language."""

import re
from functools import cache, lru_cache

from Stemmer import Stemmer
from stop_words import get_stop_words

ENGLISH, RUSSIAN = "en", "ru"
LATIN_LANGUAGES = ("de", "es", "fr", "pt")  # Stored terms depend on these: a change needs new collection versions.
MAX_WORD_LENGTH = 32
MAX_FUNCTION_WORD_LENGTH = 6  # The longer words of the library's lists often say what a question is about.

CYRILLIC = re.compile("[\u0400-\u04ff]")
_LATIN_WORD = re.compile("[a-z\u00df-\u024f]+")
_ACCENTED = re.compile("[\u00df-\u00f6\u00f8-\u024f]")

FUNCTION_WORDS = frozenset(
    """
    a about after all also am an and any are as at be been before being both but by can could did do does doing
    during for from had has have having he her hers him his how i if in into is it its kind many me might much my of
    on or our she should so some than that the their them then there these they this those to type us was we were
    what when where which while who whom whose why will with would you your
    """.split()  # noqa: SIM905
)
# Function words of the other languages that English notes have too, and which are therefore no sign of a language.
_ALSO_ENGLISH = frozenset(
    """
    ai al ali allen amp anders anterior aura bin ca car cara chose circa com comment dan den dice die dies dire ella
    encore era eras eu ex fin font force gran hat hay ie ma man mayor mia mine no nun par parole pendant per plus point
    pour pro sans sea sean seas sin sob solo son soy sub tan tempo ton total usa van versus via vs war
    """.split()  # noqa: SIM905
)


@cache
def function_words(language: str) -> frozenset[str]:
    if language == ENGLISH:
        return FUNCTION_WORDS
    return frozenset(word for word in get_stop_words(language) if len(word) <= MAX_FUNCTION_WORD_LENGTH)


@cache
def _signs() -> dict[str, frozenset[str]]:
    """The function words that speak for each language. The "s" of "Ann's" is none."""

    def is_sign(word: str) -> bool:
        return word not in _ALSO_ENGLISH and (len(word) > 1 or word in FUNCTION_WORDS or not word.isascii())

    return {ENGLISH: FUNCTION_WORDS} | {
        each: frozenset(filter(is_sign, function_words(each))) for each in LATIN_LANGUAGES
    }


@cache
def _any_sign() -> frozenset[str]:
    return frozenset[str]().union(*_signs().values())


def latin_languages(words: list[str], usual: str = ENGLISH) -> tuple[str, ...]:
    """The languages that the words in Latin letters may be in. Where they give no sign, `usual` decides, or nothing."""
    found, is_ascii = _any_sign().intersection(words), (letters := "".join(words)).isascii()
    if is_ascii and usual == ENGLISH and found <= FUNCTION_WORDS:
        return (ENGLISH,) if found else ()
    votes = {language: len(found & signs) for language, signs in _signs().items()}
    most = max(votes.values())
    leading = tuple([language for language, count in votes.items() if count == most])
    if usual in leading and usual != ENGLISH:
        return (usual,)
    if not is_ascii and _ACCENTED.search(letters):
        return tuple(each for each in leading if each != ENGLISH) or leading
    if not most:
        return ()
    return (ENGLISH,) if ENGLISH in leading else leading


def languages_for(word: str, latin: tuple[str, ...]) -> tuple[str, ...]:
    """The languages besides English in which to stem a word. Its letters decide between Russian and `latin`."""
    if len(word) > MAX_WORD_LENGTH:
        return ()
    if CYRILLIC.match(word):
        return (RUSSIAN,)
    return latin if _LATIN_WORD.fullmatch(word) and ENGLISH not in latin else ()


@lru_cache(maxsize=2**16)
def stem(word: str, language: str) -> str:
    return Stemmer(language, 0).stemWord(word)  # A stemmer may not be shared between threads.
