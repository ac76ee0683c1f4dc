"""Counts tokens with one regular expression, which refuses a huge query far sooner than the parser could."""

import re
from itertools import islice

from ...model.errors import LimitExceeded
from ...model.limits import Limits

BLOCK_STRING = r'"""(?:[^"\\]++|\\"""|\\|"(?!""))*+"""'
STRING = r'"(?:[^"\\\n\r]++|\\.)*+"'
COMMENT = r"#[^\n\r]*+"
NUMBER = r"-?\d++(?:\.\d++)?+(?:[eE][-+]?\d++)?+"
# An unclosed string takes the rest of the text, so that no quote is scanned from twice.
UNCLOSED = r'"(?s:.*)'
TEXT = rf'{BLOCK_STRING}|(?!"""){STRING}|{UNCLOSED}|{COMMENT}'
# A token takes the space after it, since to skip that by searching is a hundred times slower.
SPACE = r"[\s,]*+"
TOKEN = re.compile(rf"({TEXT}|{NUMBER}|\w++|\.\.\.|[^\s,]){SPACE}")
ESCAPE_WIDTH = 6


def too_many_tokens(maximum: int) -> LimitExceeded:
    message = f"The query has more than {maximum:,} tokens. Pass long lists as variables, or split it."
    return LimitExceeded(message, limit="max_tokens")


def check_tokens(text: str, limits: Limits) -> list[str]:
    found = TOKEN.finditer(text, len(text) - len(text.lstrip(" \t\r\n,")))
    tokens = [match[1] for match in islice(found, limits.max_tokens + 1)]
    if len(tokens) > limits.max_tokens:
        raise too_many_tokens(limits.max_tokens)
    if max(map(len, tokens), default=0) > ESCAPE_WIDTH * limits.max_content_bytes + 6:
        message = f"A text in the query is longer than the {limits.max_content_bytes:,} bytes that a memory may have."
        raise LimitExceeded(message, limit="max_content_bytes")
    return tokens
