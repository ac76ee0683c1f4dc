"""A file's text, and its split into passages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

MAX_PASSAGE_LENGTH = 1000
MIN_PASSAGE_LENGTH = 300
# The places to cut at, best first: a paragraph, a sentence, a line, a word.
BREAKS = [re.compile(each) for each in (r"\n[ \t]*\n", r"[.!?][\"'”’)]?\s|[。！？]", r"\n", r"\s")]
# A log has colour codes, and a PDF may have control characters and halves of characters. None of them is text.
UNPRINTABLE = re.compile(r"\x1b\[[0-9;]{0,20}m|[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufeff]")


@dataclass(frozen=True, slots=True)
class Passage:
    """`heading` is that of the section that it is in."""

    text: str
    page: int | None = None
    heading: str | None = None


@dataclass(frozen=True, slots=True)
class ParsedDocument:
    format: str
    passages: list[Passage]
    title: str | None = None
    page_count: int | None = None
    warnings: list[str] = field(default_factory=list)
    known_by: list[Passage] | None = None
    """The words that its id is made from, if those are not its passages'."""


def one_line(text: str) -> str | None:
    """A title or a heading, fit to be stored."""
    return " ".join(UNPRINTABLE.sub(" ", text[:2000]).split())[:200] or None


def _cut(text: str, start: int) -> int:
    if len(text) - start <= MAX_PASSAGE_LENGTH:
        return len(text)
    for pattern in BREAKS:
        if ends := [
            match.end() for match in pattern.finditer(text, start + MIN_PASSAGE_LENGTH, start + MAX_PASSAGE_LENGTH)
        ]:
            return ends[-1]
    return start + MAX_PASSAGE_LENGTH


def split(text: str, page: int | None = None, heading: str | None = None) -> Iterator[Passage]:
    """Every word is in exactly one passage."""
    text, start = "\n".join(UNPRINTABLE.sub(" ", line).rstrip() for line in text.splitlines()).strip(), 0
    while start < len(text):
        end = _cut(text, start)
        if piece := text[start:end].strip():
            yield Passage(piece, page, heading)
        start = end
