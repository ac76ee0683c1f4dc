"""To parse 16 MiB of small values takes half a second on the event loop, so they are counted in the bytes first."""

from collections.abc import Iterator

import numpy as np

from ...model.errors import LimitExceeded
from ...model.limits import Limits
from ...model.rows import MAX_DIMENSIONS

STRIDE = 2**18
QUOTE, BACKSLASH, OBJECT, LIST = b'"\\{['


def _running_counts(body: bytes) -> Iterator[int]:
    """Numbers are cheap to parse and vectors are made of them, so they count only in a list far longer than one."""
    if BACKSLASH in body:
        body = body.replace(b"\\\\", b"")  # Each that is left escapes the byte after it.
    count, in_text = 0, False
    for start in range(0, len(body), STRIDE):
        if all(body.find(sign, start, start + STRIDE) < 0 for sign in (QUOTE, OBJECT, LIST)):
            if not in_text and (numbers := body.count(b",", start, start + STRIDE)) > MAX_DIMENSIONS:
                count += numbers
                yield count
            continue
        with_byte_before = np.frombuffer((body[start - 1 : start] or b" ") + body[start : start + STRIDE], np.uint8)
        part = with_byte_before[1:]
        quotes = (part == QUOTE) & (with_byte_before[:-1] != BACKSLASH)
        is_quote = quotes[quotes | (part == OBJECT) | (part == LIST)]
        if len(is_quote):
            in_text_after = np.logical_xor.accumulate(is_quote) ^ in_text
            # A value starts at a quote that opens a text, and at a bracket that is in none.
            count += int(np.count_nonzero(is_quote == in_text_after))
            in_text = in_text_after[-1]
            yield count


def check_values(body: bytes, limits: Limits) -> None:
    maximum = limits.max_body_values
    if len(body) > maximum and any(count > maximum for count in _running_counts(body)):
        message = f"A request's JSON may have {maximum:,} names and values, vectors aside. Send several requests."
        raise LimitExceeded(message, limit="max_body_values")
