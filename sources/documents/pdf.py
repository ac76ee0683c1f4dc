"""A PDF's passages."""

import asyncio
import re

from ...model.errors import BadInput, LimitExceeded
from ..isolation import read_isolated
from .passages import MAX_PASSAGE_LENGTH, ParsedDocument, one_line, split

READER = f"{__package__}.pdf_reader"
FAULTS = {
    "encrypted": "The PDF is encrypted, and needs a password. Save a copy without one, and add that.",
    "damaged": "The PDF is damaged, or is not a PDF. Save or download it again.",
}
NO_TEXT = "The PDF has no text: it seems to be scanned. Run it through OCR, such as ocrmypdf, and add the result."
PAGES_NAMED = 20
# What programs write when the author gave no title: a stock phrase, or the name of the file that was printed.
NO_TITLE = re.compile(
    r"""\W*(?:untitled|unknown|unnamed|unspecified|anonymous|no[ ]title|title|none|null|unbenannt|sans[ ]titre
            |sin[ ]título|senza[ ]titolo|naamloos|do[ck]ument|(?:powerpoint[ ])?presentation|slide|book|sheet|scan
            |about:blank)(?:[ ](?:document|presentation|spreadsheet))?[\W_]*\d{0,2}\W*
      | microsoft[ ](?:word|powerpoint|excel)[ ]-[ ].*
      | .*\.(?:docx?|xlsx?|pptx?|od[tsp]|rtf|txt|html?|pdf|e?ps|dvi|tex|indd|qx[dp]|cdr|tmp|exe|jpe?g|png|tiff?)
      | \W*""",
    re.IGNORECASE | re.VERBOSE,
)


def _reading(pages: list[str], identity: list[str], title: str | None) -> ParsedDocument:
    passages = [passage for number, text in enumerate(pages, 1) for passage in split(text, number)]
    if not passages:
        raise BadInput(NO_TEXT if pages else FAULTS["damaged"])
    warnings = []
    if blank := sorted(set(range(1, len(pages) + 1)) - {passage.page for passage in passages}):
        named = ", ".join(map(str, blank[:PAGES_NAMED])) + (" and more" if len(blank) > PAGES_NAMED else "")
        warnings.append(f"These pages are blank or scanned, so nothing of them is stored: {named}.")
    title = one_line(title or "") or ""
    known_by = [passage for text in identity for passage in split(text)]
    return ParsedDocument("pdf", passages, None if NO_TITLE.fullmatch(title) else title, len(pages), warnings, known_by)


async def read_pdf(data: bytes, max_passages: int, seconds: int) -> ParsedDocument:
    try:
        answer = await read_isolated(READER, data, max_passages * MAX_PASSAGE_LENGTH, seconds=seconds)
    except TimeoutError:
        message = f"The PDF could not be read in {seconds} s. Split it into smaller files."
        raise LimitExceeded(message, limit="max_document_seconds") from None
    if answer is None or answer.get("fault") == "too_large":
        raise LimitExceeded("The PDF holds too much to be read at once. Split it into smaller files.")
    if "fault" in answer:
        raise BadInput(FAULTS[answer["fault"]])
    return await asyncio.to_thread(_reading, answer["pages"], answer["identity"], answer["title"])
