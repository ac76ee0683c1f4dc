"""A file's bytes as lines of text, and as JSON."""

from collections.abc import Iterator
from typing import IO, Any

import orjson

from ...model.errors import BadInput
from ..text import as_text
from .entry import ReadOptions

MAX_DEPTH = 250  # orjson reads values four times as deep as those that it can write.
NOT_TEXT = "is not UTF-8 text. Save the file as UTF-8, or name its encoding, as in --encoding cp1252"


def lines_of(file: IO[bytes], options: ReadOptions) -> Iterator[str]:
    """From the start, with any line ending as a line feed. A byte that is not text fails `is_text`."""
    text = as_text(file, options.encoding, "surrogateescape")
    try:
        for line in text:
            yield line.removeprefix("\ufeff")  # Files that were joined have a mark in the middle too.
    except UnicodeError:
        raise BadInput(f"The file is not {text.encoding} text. Name its encoding with --encoding.") from None
    finally:
        if not file.closed:
            text.detach()


def is_text(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def parse_json(text: str) -> Any:
    try:
        value = orjson.loads(text)
        if text.count("[") + text.count("{") > MAX_DEPTH:
            orjson.dumps(value)
        return value
    except orjson.JSONEncodeError:
        raise ValueError(f"is nested more than {MAX_DEPTH} levels deep") from None
    except orjson.JSONDecodeError as error:
        at = f"line {error.lineno}, column {error.colno}" if "\n" in text.strip() else f"column {error.colno}"
        raise ValueError(f"is not JSON: {error.msg} at {at}" if is_text(text) else NOT_TEXT) from None
