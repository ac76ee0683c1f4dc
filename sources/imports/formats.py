"""Tells a file's format from what is in it, and names the common kinds of file that are not read."""

import re
from itertools import islice
from pathlib import PurePosixPath
from typing import IO

from ...model.errors import BadInput, quoted
from .. import markdown
from .choices import WHAT_IS_READ, Format
from .entry import Entry, Item, ReadOptions
from .objects import LINES_TO_JUDGE_BY, has_an_object_a_line
from .predecessor import MARKS
from .table import find_header
from .text import lines_of

# An object is of a format if it has all the fields of one of its marks.
MARKS_OF: dict[Format, list[set[str]]] = {
    "jsonl": [{"format_version"}, {"kind"}],
    "chatgpt": [{"mapping"}],
    "claude": [
        *({name} for name in ("chat_messages", "conversations_memory", "project_memories", "memory_files")),
        {"uuid", "docs"},
    ],
    "mcp-memory": [
        *({name} for name in ("entityType", "relationType", "entityName")),
        {"name", "entity_type"},
        {"name", "observations"},
    ],
    "mem0": [{"memory"}, {"relationship"}],
    "remember-mcp": [{name} for name in MARKS],
    "openmemory": [{"content", "state"}, {"memories", "export_meta"}, {"memories", "memory_categories"}],
}
AS_DOCUMENT = "Add it with `remember document add`."
OTHER_FILES = {
    rb"%PDF-": f"a PDF. {AS_DOCUMENT}",
    rb"SQLite format 3": "an SQLite database. Export from the program that wrote it.",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture.",
    rb"\xd0\xcf\x11\xe0": "an Office file. Save a spreadsheet as CSV.",
    rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|(?s:.{257})ustar": "an archive, but no zip. Unpack it.",
    rb"(?s:\W*<\?xml.*<en-export)": "an export of Evernote's. Convert it to Markdown notes.",
    rb"(?i:\W*<(!doctype html|html))": "a web page. Choose Markdown or JSON when you export.",
    rb"\W*<\?xml": "XML.",
}
OTHER_ARCHIVES = {
    r"xl/workbook\.xml": "an Excel workbook. Save the sheet as CSV.",
    r"word/document\.xml": f"a Word document. Save it as PDF or text. {AS_DOCUMENT}",
    r"content\.xml": "an OpenDocument file. Save a spreadsheet as CSV.",
    r".* [0-9a-f]{32}\.html": "Notion's export as HTML. Export again as “Markdown & CSV”.",
}


def not_read(what: str) -> BadInput:
    return BadInput(f"This is {what} {WHAT_IS_READ}")


def require_no_other_archive(names: list[str]) -> None:
    for pattern, what in OTHER_ARCHIVES.items():
        if any(re.fullmatch(pattern, name) for name in names):
            raise not_read(what)


def json_format(objects: list[Item], default: Format | None) -> Format:
    """That of most of them, so that one bad line does not decide it."""
    names = [each.fields.keys() for each in objects if isinstance(each, Entry)]
    votes = [
        next((format for format, marks in MARKS_OF.items() if any(each >= mark for mark in marks)), None)
        or ("jsonl" if "content" in each else None)
        for each in names
    ]
    if any(votes) or not any(names):
        return max(MARKS_OF, key=votes.count)
    if not default:
        fields = ", ".join(map(quoted, islice(next(filter(None, names)), 8)))
        raise not_read(f"JSON of an unknown kind, with the fields {fields}, where a memory has its text in `content`.")
    return default


def text_format(file: IO[bytes], name: str, options: ReadOptions) -> Format | None:
    """None stands for any of the JSON formats."""
    suffix = PurePosixPath(name).suffix.lower()
    file.seek(0)
    if suffix not in markdown.SUFFIXES and (first_bytes := file.read(512)):
        for pattern, what in OTHER_FILES.items():
            if re.match(pattern, first_bytes):
                raise not_read(what)
    head = list(islice(lines_of(file, options), LINES_TO_JUDGE_BY))
    start = "".join(line[:100] for line in head).lstrip()
    if suffix in markdown.SUFFIXES or start.startswith("---"):
        return "markdown"
    if re.match(r"\{|\[\s*[{\]]", start) or has_an_object_a_line(head):
        return None
    if start.startswith("```"):
        raise BadInput("The file starts with ```, as a block of code in a chat does. Remove that line and the last.")
    if suffix == ".json" and start.startswith(("//", "/*")):
        raise BadInput("The file starts with a comment, which JSON does not allow. Remove it.")
    if suffix in (".csv", ".tsv") or options.content_column or find_header(file, options):
        return "csv"
    if suffix in (".json", ".jsonl", ".ndjson"):
        return None
    if start.startswith("# "):
        return "markdown"
    raise not_read("not JSON, Markdown, or CSV with a `content` column. --format markdown stores it as one note.")
