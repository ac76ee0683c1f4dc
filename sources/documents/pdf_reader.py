"""A PDF's text or its fault. It runs in a process of its own."""

import io
from collections.abc import Iterator
from contextlib import suppress

from pypdf import PageObject, PdfReader
from pypdf.errors import FileNotDecryptedError, LimitReachedError
from pypdf.generic import TextStringObject

LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def _typed_on(page: PageObject) -> Iterator[str]:
    """What was filled in on a form, and comments. They lie on top of the page, so `extract_text` leaves them out."""
    for each in page.annotations or ():
        with suppress(AttributeError, LookupError, TypeError):  # A damaged one costs only itself.
            mark = each.get_object()
            if mark.get("/Subtype") == "/Widget":
                if isinstance(value := mark.get_inherited("/V"), TextStringObject) and value.strip():
                    yield f"{mark.get_inherited('/TU') or mark.get_inherited('/T', 'Field')}: {value}"
            elif mark.get("/Subtype") != "/Link" and isinstance(comment := mark["/Contents"], TextStringObject):
                yield comment


def _pages(data: bytes, most_characters: int) -> dict[str, object]:
    reader, pages, title = PdfReader(io.BytesIO(data)), [], None
    for page in reader.pages:
        pages.append("\n".join([page.extract_text(), *_typed_on(page)]).translate(LIGATURES))
        if (most_characters := most_characters - len(pages[-1]) - 1) < 0:
            return {"fault": "too_large"}
    with suppress(Exception):  # Damaged metadata costs only the title.
        title = reader.metadata and reader.metadata.title
    return {"pages": pages, "title": title if isinstance(title, str) else None}


def read(data: bytes, most_characters: int) -> dict[str, object]:
    try:
        return _pages(data, most_characters)
    except FileNotDecryptedError:
        return {"fault": "encrypted"}
    except (MemoryError, LimitReachedError):
        return {"fault": "too_large"}
    except Exception as error:  # A damaged file can raise anything.
        return {"fault": "encrypted" if "encrypt" in str(error).lower() else "damaged"}
