"""How a JSON property lies in Weaviate: as one list of tokens, so that no key ever adds to the schema.

Each token starts with a digest of its path. Then comes `NOT_NULL`, a whole value, or the start of one: a type's letter,
and for all but text each longer run of its digits. So a range is a choice among at most 300 such starts.
"""

import hashlib
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from ...model.filters import Operator
from ...model.json_paths import TEXT, flattened, is_json_null, json_tokens

NOT_NULL = "!"
DIGITS = "0123456789abcdef"


def path_token(keys: Sequence[str]) -> str:
    return b64encode(hashlib.blake2b(orjson.dumps(keys), digest_size=12).digest()).decode()


def exact_token(token: str) -> str:
    """The last mark keeps Weaviate from trimming a text."""
    return f"={token};"


def _tokens_at(keys: tuple[str, ...], value: Any) -> Iterator[str]:
    path, items = path_token(keys), list(flattened([value]))
    if not is_json_null(items):
        yield path + NOT_NULL
    for token in json_tokens(items):
        yield path + exact_token(token)
        yield from (path + token[: end + 1] for end in range(1 if token[0] == TEXT else len(token)))
    for item in items:
        for key, inner in item.items() if isinstance(item, dict) else ():
            yield from _tokens_at((*keys, key), inner)


def index_tokens(value: Any) -> list[str]:
    return list(_tokens_at((), value))


def tokens_beyond(test: Operator, bound: str) -> list[str]:
    """A value that is no text passes the comparison if, and only if, it has one of these."""
    ends = range(1, len(bound))
    if test in (Operator.GREATER_THAN, Operator.GREATER_THAN_EQUAL):
        tokens = [bound[:end] + digit for end in ends for digit in DIGITS if digit > bound[end]]
        tokens += [bound + digit for digit in DIGITS]
    else:
        tokens = [bound[:end] + digit for end in ends for digit in DIGITS if digit < bound[end]]
        tokens += [exact_token(bound[:end]) for end in ends]
    is_inclusive = test in (Operator.GREATER_THAN_EQUAL, Operator.LESS_THAN_EQUAL)
    return [*tokens, exact_token(bound)] if is_inclusive else tokens


def texts_in(tokens: Iterable[str], keys: Sequence[str]) -> list[str]:
    """The texts that a row with these tokens has at a path."""
    start = path_token(keys) + exact_token(TEXT)[:-1]
    return [token[len(start) : -1] for token in tokens if token.startswith(start)]
