"""Weaviate's tokenization, which `where` and `bm25` follow exactly."""

import re
from collections.abc import Callable
from typing import Any

from .collection import TEXT_TYPES, DataType, Property, Tokenization
from .json_paths import json_token
from .rows import Row
from .terms import TERMS_OF
from .times import parse_time

# What Go and pydantic trim from a label. Python's own `strip` takes four control characters more.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))

_WORD = re.compile(r"[^\W_]+")
_UNSPACED = re.compile(f"[^{WHITE_SPACE}]+")
_WORD_WITH_WILDCARDS = re.compile(r"(?:[^\W_]|[*?])+")


def _lower(text: str) -> str:
    # Go lowers one character at a time: no final sigma, and no dot left over from a dotted capital I.
    return text.lower() if text.isascii() else text.replace("Σ", "σ").replace("İ", "i").lower()


def words(text: str) -> list[str]:
    return _WORD.findall(_lower(text))


def _trigrams(text: str) -> list[str]:
    return [text[start : start + 3] for start in range(len(text) - 2)]


_TOKENIZERS: dict[Tokenization, Callable[[str], list[str]]] = {
    Tokenization.WORD: words,
    Tokenization.LOWERCASE: lambda text: _UNSPACED.findall(_lower(text)),
    Tokenization.WHITESPACE: _UNSPACED.findall,
    Tokenization.FIELD: lambda text: [text.strip(WHITE_SPACE)],
    Tokenization.TRIGRAM: lambda text: _trigrams("".join(words(text))),
}


def _tokenization(property: Property) -> Tokenization:
    return property.tokenization if property.type is DataType.TEXT else Tokenization.FIELD


def element_token(type: DataType, value: Any) -> str:
    """Of an element of a list that is not text. Such tokens sort as their values do."""
    return json_token(parse_time(value) if type is DataType.DATE and isinstance(value, str) else value)


def value_tokens(property: Property, value: Any) -> list[str]:
    """The tokens that a filter's value, or the query of a keyword search, asks for."""
    if property.type not in TEXT_TYPES:
        return [element_token(property.type, value)]
    tokenization = _tokenization(property)
    tokens = _TOKENIZERS[tokenization](value)
    return [each for each in tokens if each not in property.stopwords] if tokenization is Tokenization.WORD else tokens


def words_with_wildcards(pattern: str) -> list[str]:
    return _WORD_WITH_WILDCARDS.findall(_lower(pattern))


def pattern_tokens(property: Property, pattern: str) -> list[str]:
    """The patterns of a `Like` value, each of which must match a whole token."""
    if (tokenization := _tokenization(property)) is Tokenization.WORD:
        return words_with_wildcards(pattern)
    if tokenization is Tokenization.TRIGRAM:
        return _trigrams("".join(words_with_wildcards(pattern)))
    return _TOKENIZERS[tokenization](pattern)


def row_tokens(property: Property, row: Row) -> list[str]:
    """The tokens under which a row is indexed."""
    if property.type is DataType.TERMS:
        return TERMS_OF[property.name](row)
    value = row.get(property.name)
    if value is None:
        return []
    if property.type is DataType.TEXT:
        tokenize = _TOKENIZERS[property.tokenization]
        return [token for each in value for token in tokenize(each)] if property.is_list else tokenize(value)
    if property.type in TEXT_TYPES:
        return value if property.type is DataType.KEYWORD_LIST else [value]
    return [element_token(property.type, each) for each in value]
