"""A file's bytes as text."""

import io
import json
from typing import IO

from ..model.errors import BadInput, quoted

FOR_HOST_NAMES = ("punycode", "idna")  # No file is in these, and they take quadratic time.


def as_text(file: IO[bytes], encoding: str | None, errors: str = "strict") -> io.TextIOWrapper:
    """From the start, with any line ending as a line feed. Unless an encoding is named, the text is Unicode."""
    file.seek(0)
    encoding = encoding or json.detect_encoding(file.read(4))
    file.seek(0)
    try:
        if not any(name in encoding.lower() for name in FOR_HOST_NAMES):
            return io.TextIOWrapper(file, encoding, errors)  # pyright: ignore[reportArgumentType]
    except (LookupError, ValueError):
        pass
    raise BadInput(f"There is no text encoding {quoted(encoding)}. Try utf-8, utf-16 or cp1252.")
