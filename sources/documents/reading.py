"""From a file's bytes to its passages, whichever of the formats it is in."""

import asyncio
import io
from email.message import Message
from itertools import islice
from pathlib import PurePosixPath

from ...model.errors import BadInput, LimitExceeded
from .. import markdown
from ..text import as_text
from .passages import MAX_PASSAGE_LENGTH, ParsedDocument, split
from .pdf import read_pdf
from .sections import read_markdown

SUFFIXES = (".pdf", ".txt", ".text", *markdown.SUFFIXES)
READABLE = "Remember reads PDF, Markdown and plain text: save it as one of those."
MARKUP = ("<!doctype html", "<html", "{\\rtf")


def _too_long(maximum: int) -> LimitExceeded:
    return LimitExceeded(
        f"A document may have {maximum:,} passages. Split it into smaller files.", limit="max_passages"
    )


def _decoded(data: bytes, encoding: str | None) -> str:
    file = as_text(io.BytesIO(data), encoding)
    try:
        text = file.read().removeprefix("\ufeff")
    except UnicodeError:
        advice = READABLE if b"\0" in data else "Save it as UTF-8, or name its encoding, such as cp1252."
        raise BadInput(f"The file is not {file.encoding} text. {advice}") from None
    if "\0" in text:
        raise BadInput(f"The file has NUL bytes, so it is not text. {READABLE}")
    return text


def _read_text(data: bytes, encoding: str | None, is_markdown: bool, maximum: int) -> ParsedDocument:
    text = _decoded(data, encoding)
    if len(text) > maximum * MAX_PASSAGE_LENGTH:
        raise _too_long(maximum)
    if text.lstrip()[:20].lower().startswith(MARKUP):
        raise BadInput(f"The file is a web page or rich text. {READABLE}")
    if is_markdown:
        return read_markdown(text, maximum)
    pages = text.rstrip().split("\f", maximum)
    numbered = len(pages) > 1
    passages = (each for number, page in enumerate(pages, 1) for each in split(page, number if numbered else None))
    return ParsedDocument("text", list(islice(passages, maximum + 1)), page_count=len(pages) if numbered else None)


async def read_document(
    data: bytes, filename: str, content_type: str, encoding: str | None, *, max_passages: int, seconds: int
) -> ParsedDocument:
    header = Message()
    header["content-type"] = " ".join(content_type.split())
    kind, suffix = header.get_content_type(), PurePosixPath(filename).suffix.lower()
    if not data:
        raise BadInput("The document is empty.")
    if kind == "text/html" and not data.startswith(b"%PDF-"):
        raise BadInput(f"That is a web page. {READABLE}")
    is_called_pdf = kind == "application/pdf" or (suffix == ".pdf" and kind != "text/markdown")
    if is_called_pdf or data[:1024].lstrip().startswith(b"%PDF-"):
        reading = await read_pdf(data, max_passages, seconds)
    else:
        is_markdown = suffix in markdown.SUFFIXES or kind == "text/markdown"
        encoding = encoding or header.get_content_charset()
        reading = await asyncio.to_thread(_read_text, data, encoding, is_markdown, max_passages)
    if not reading.passages:
        raise BadInput("The document is empty.")
    if len(reading.passages) > max_passages:
        raise _too_long(max_passages)
    return reading
