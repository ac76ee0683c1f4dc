"""Tells a file's format from what is in it, and hands it to that format's reader."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

from ...model.errors import BadInput
from .. import markdown
from ..folders import visible_files
from .chatgpt import read_chatgpt
from .choices import Format
from .entry import Entry, Item, ReadOptions, Remark
from .knowledge_graph import read_knowledge_graph
from .mem0 import read_mem0
from .notes import is_note, read_note, read_notes
from .objects import LINES_TO_JUDGE_BY, has_an_object_a_line, json_objects
from .predecessor import MARKS, read_predecessor
from .table import find_header, read_table
from .text import lines_of

JSON_READERS: dict[Format, Callable[[Iterable[Item], ReadOptions], Iterable[Item]]] = {
    "jsonl": lambda objects, options: objects,
    "mem0": read_mem0,
    "mcp-memory": read_knowledge_graph,
    "chatgpt": read_chatgpt,
    "remember-mcp": read_predecessor,
}
MARKS_OF: dict[Format, set[str]] = {
    "jsonl": {"format_version", "kind"},
    "chatgpt": {"mapping"},
    "mcp-memory": {"entityType", "relationType"},
    "mem0": {"memory", "relationship"},
    "remember-mcp": MARKS,
}
CONVERSATIONS = re.compile(r"(.*/)?conversations(-\d+)?\.json")


def _format_of(objects: list[Item]) -> Format:
    """That of most of them, so that one bad line does not decide it."""
    names = [each.fields.keys() for each in objects if isinstance(each, Entry)]
    votes = [next((format for format, marks in MARKS_OF.items() if marks & each), None) for each in names]
    votes += ["jsonl" for vote, each in zip(votes, names, strict=True) if vote is None and "content" in each]
    return max(MARKS_OF, key=votes.count)


def _read_json(file: IO[bytes], options: ReadOptions) -> Iterator[Item]:
    objects = json_objects(file, options)
    head = list(islice(objects, LINES_TO_JUDGE_BY))
    yield from JSON_READERS[options.format or _format_of(head)](chain(head, objects), options)


def _text_format(file: IO[bytes], name: str, options: ReadOptions) -> Format | None:
    """None stands for any of the JSON formats."""
    suffix = Path(name).suffix.lower()
    head = list(islice(lines_of(file, options), LINES_TO_JUDGE_BY))
    start = "".join(line[:100] for line in head).lstrip()
    if suffix in markdown.SUFFIXES or start.startswith("---"):
        return "markdown"
    if re.match(r"\{|\[\s*[{\]]", start) or has_an_object_a_line(head):
        return None
    if suffix in (".csv", ".tsv") or options.content_column or find_header(file, options):
        return "csv"
    if suffix in (".json", ".jsonl", ".ndjson"):
        return None
    if start.startswith("# "):
        return "markdown"
    raise BadInput("The file is not JSON, Markdown, or CSV with a `content` column. If it is, name it with --format.")


def _within(name: str, items: Iterable[Item]) -> Iterator[Item]:
    try:
        for item in items:
            yield item if isinstance(item, Remark) else replace(item, place=f"{name}, {item.place}")
    except BadInput as error:
        raise BadInput(f"{name}: {error.message}") from None


def read_text(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Item]:
    """One file of text, which must be seekable. It opens no other."""
    match options.format or _text_format(file, name, options):
        case "markdown":
            yield from read_note(file, Path(name).name, options)
        case "csv":
            yield from read_table(file, options)
        case _:
            yield from _read_json(file, options)


def _read_archive(file: IO[bytes], options: ReadOptions) -> Iterator[Item]:
    try:
        with zipfile.ZipFile(file) as archive:
            if not (names := sorted(filter(CONVERSATIONS.fullmatch, archive.namelist()))):
                raise BadInput("The archive has no conversations.json of ChatGPT's. Unpack it, and import what it has.")
            for name in names:
                with archive.open(name) as member:
                    yield from _within(name, _read_json(member, replace(options, format="chatgpt")))
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError):
        raise BadInput("The archive is damaged, or has a password. Download it again, or unpack it.") from None


def read_file(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Item]:
    file.seek(0)
    return _read_archive(file, options) if file.read(4) == b"PK\x03\x04" else read_text(file, name, options)


def read_folder(folder: Path, options: ReadOptions) -> Iterator[Item]:
    """An unpacked export of ChatGPT's, or else Markdown notes."""
    files = visible_files(folder)
    talks = [path for path in files if path.parent == folder and CONVERSATIONS.fullmatch(path.name)]
    if talks and options.format in (None, "chatgpt"):
        for path in talks:
            with path.open("rb") as file:
                yield from _within(path.name, _read_json(file, replace(options, format="chatgpt")))
    elif options.format in (None, "markdown") and any(map(is_note, files)):
        yield from read_notes(folder, files, options)
    else:
        raise BadInput("A folder must hold Markdown notes or ChatGPT's conversations.json. Name one file instead.")
