"""A PDF's text or its fault. It runs in a process of its own.

PDFium knows where each letter lies, so it keeps table cells apart and reads overprinted text once. But it reverses
right-to-left words, and drops letters for which the machine has no font. Such a page is taken from pypdf.
"""

import io
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from pypdf import PageObject, PdfReader
from pypdf.errors import LimitReachedError
from pypdf.generic import TextStringObject
from pypdfium2 import PdfDocument

LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# Ligatures, and the shapes that an Arabic letter has within a word. Nobody types them into a search.
PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
LINE_END_HYPHEN = re.compile(r"(?<!\w)(\w*)\ufffe(\w*)")  # PDFium's mark for one
WORD = re.compile(r"\w+")


@dataclass(slots=True)
class _Reading:
    """What one library made of the file."""

    pages: list[str] = field(default_factory=list)
    typed: list[str] = field(default_factory=list)
    title: str | None = None
    fault: str | None = None


def _typed_on(page: PageObject) -> Iterator[str]:
    """What was filled in on a form, and comments. They lie on top of the page, so its text leaves them out."""
    for each in page.annotations or ():
        with suppress(AttributeError, LookupError, TypeError):  # A damaged one costs only itself.
            mark = each.get_object()
            if mark.get("/Subtype") == "/Widget":
                if isinstance(value := mark.get_inherited("/V"), TextStringObject) and value.strip():
                    yield f"{mark.get_inherited('/TU') or mark.get_inherited('/T', 'Field')}: {value}"
            elif mark.get("/Subtype") != "/Link" and isinstance(comment := mark["/Contents"], TextStringObject):
                yield comment


def _by_pypdf(data: bytes, room: int) -> _Reading:
    reader, reading = PdfReader(io.BytesIO(data)), _Reading()
    for page in reader.pages:
        reading.pages.append(page.extract_text())
        reading.typed.append("\n".join(_typed_on(page)))
        if (room := room - len(reading.pages[-1]) - len(reading.typed[-1]) - 1) < 0:
            raise MemoryError
    with suppress(Exception):  # Damaged metadata costs only the title.
        if reader.metadata and isinstance(reader.metadata.title, str):
            reading.title = reader.metadata.title
    return reading


def _by_pdfium(data: bytes, room: int) -> _Reading:
    document, pages = PdfDocument(data), []
    for page in document:
        pages.append(page.get_textpage().get_text_range())
        page.close()
        if (room := room - len(pages[-1]) - 1) < 0:
            raise MemoryError
    words = set(WORD.findall(" ".join(pages).lower()))

    def rejoined(match: re.Match[str]) -> str:
        """The hyphen may be the word's own, as in "well-known", so it goes only if the word occurs without it."""
        return match.expand(r"\1\2" if (match[1] + match[2]).lower() in words else r"\1-\2")

    return _Reading([LINE_END_HYPHEN.sub(rejoined, text).replace("\ufffe", "-") for text in pages])


def _attempt(library: Callable[[bytes, int], _Reading], data: bytes, room: int) -> _Reading:
    try:
        return library(data, room)
    except (MemoryError, LimitReachedError):
        return _Reading(fault="too_large")
    except Exception as error:  # A damaged file can raise anything.
        return _Reading(fault="encrypted" if re.search("(?i)crypt|password", str(error)) else "damaged")


def _letters(text: str) -> set[str]:
    return set(filter(str.isalpha, unicodedata.normalize("NFKC", "".join(set(text)))))


def _better(laid_out: str, plain: str) -> str:
    letters = _letters(plain)
    is_right_to_left = any(unicodedata.bidirectional(each) in ("R", "AL") for each in letters)
    return plain if is_right_to_left or len(letters) > len(_letters(laid_out)) else laid_out


def _as_typed(text: str) -> str:
    return PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)


def read(data: bytes, most_characters: int) -> dict[str, object]:
    """`identity` has the pages as pypdf reads them. A stored document's id was made from that, and must not change."""
    plain = _attempt(_by_pypdf, data, most_characters)
    laid_out = _Reading() if plain.fault == "too_large" else _attempt(_by_pdfium, data, most_characters)
    if plain.fault and not laid_out.pages:
        return {"fault": laid_out.fault if laid_out.fault in ("encrypted", "too_large") else plain.fault}
    if len(plain.pages) < len(laid_out.pages):
        plain = _Reading(laid_out.pages, [""] * len(laid_out.pages), plain.title)
    pages = laid_out.pages if len(laid_out.pages) == len(plain.pages) else plain.pages
    parts = list(zip(pages, plain.pages, plain.typed, strict=True))
    return {
        "pages": [_as_typed(f"{_better(first, second)}\n{typed}") for first, second, typed in parts],
        "identity": [f"{second.strip() or first}\n{typed}".translate(LIGATURES) for first, second, typed in parts],
        "title": plain.title,
    }
