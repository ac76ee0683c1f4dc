"""Users' regular expressions. RE2 never backtracks, so a match costs at most the pattern's size times the text's."""

from typing import Any

import re2

MAX_BYTES = 2**20
MAX_INSTRUCTIONS = 10_000
MAX_STEPS = 20_000_000

_OPTIONS = re2.Options()
_OPTIONS.max_mem = MAX_BYTES
_OPTIONS.log_errors = False
_OPTIONS.never_capture = True


def compiled(pattern: str) -> Any:
    try:
        program = re2.compile(pattern, _OPTIONS)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise ValueError(f"its pattern is not RE2, which has no look-around or back-reference ({cause})") from None
    if program.programsize > MAX_INSTRUCTIONS:
        raise ValueError("its pattern is too large; use smaller counts, and `max` for the length")
    return program


def matches(pattern: str, text: str) -> bool:
    program = compiled(pattern)
    if len(text.encode()) > (maximum := MAX_STEPS // program.programsize):
        raise ValueError(f"may have at most {maximum:,} bytes, to be checked against its pattern")
    return program.search(text) is not None
