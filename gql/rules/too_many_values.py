"""To parse 16 MiB of small values takes half a second on the event loop, so they are counted in the bytes first."""

import re

import numpy as np

from ...model.errors import LimitExceeded
from ...model.limits import Limits

# Numbers are not counted: vectors are made of them, and they are the cheapest to parse.
NEXT_VALUE = rb'[^"{\[]*+(?:"(?:[^"\\]++|\\.)*+"|[{\[])'
STRIDE = 2**18


def _at_most(body: bytes) -> int:
    """Far quicker than the exact count, but it takes a bracket or a quote inside a text for a value."""
    quotes = brackets = 0
    for start in range(0, len(body), STRIDE):
        part = np.frombuffer(body, np.uint8)[start : start + STRIDE]
        quotes += np.count_nonzero(part == ord('"'))
        brackets += np.count_nonzero((part == ord("{")) | (part == ord("[")))
    return int(quotes // 2 + brackets)


def check_values(body: bytes, limits: Limits) -> None:
    most = limits.max_body_values
    if len(body) > most and _at_most(body) > most and re.match(b"(?:%s){%d}+" % (NEXT_VALUE, most + 1), body):
        message = f"A request's JSON may have {most:,} objects, lists, names and texts in all. Send several requests."
        raise LimitExceeded(message, limit="max_body_values")
