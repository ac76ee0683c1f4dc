"""Weaviate's tokenization, which `where` and `bm25` follow exactly."""

import re

from .collection import DataType, Property
from .rows import Row
from .terms import TERMS_OF

_ENGLISH = """a an and are as at be but by for if in into is it no not of on or such that the their then there these
they this to was will with"""
STOPWORDS = frozenset(_ENGLISH.split())

# What Go and pydantic trim from a label. Python's own `strip` takes four control characters more.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))

_WORD = re.compile(r"[^\W_]+")
_WORD_WITH_WILDCARDS = re.compile(r"(?:[^\W_]|[*?])+")


def _lower(text: str) -> str:
    # Go lowers one character at a time: no final sigma, and no dot left over from a dotted capital I.
    return text.lower() if text.isascii() else text.replace("Σ", "σ").replace("İ", "i").lower()


def words(text: str) -> list[str]:
    return _WORD.findall(_lower(text))


def value_tokens(type: DataType, text: str) -> list[str]:
    """The tokens that a filter's value asks for."""
    if type is DataType.TEXT:
        return [word for word in words(text) if word not in STOPWORDS]
    return [text.strip(WHITE_SPACE)]


def pattern_tokens(type: DataType, pattern: str) -> list[str]:
    """The patterns of a `Like` value, each of which must match a whole token."""
    return _WORD_WITH_WILDCARDS.findall(_lower(pattern)) if type is DataType.TEXT else value_tokens(type, pattern)


def row_tokens(property: Property, row: Row) -> list[str]:
    """The tokens under which a row is indexed."""
    if property.type is DataType.TERMS:
        return TERMS_OF[property.name](row)
    value = row.get(property.name)
    if value is None:
        return []
    if property.type is DataType.TEXT:
        return words(value)
    return value if property.type is DataType.KEYWORD_LIST else [value]
