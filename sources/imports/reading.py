"""Hands a file, a folder or an archive to the reader of its format."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO

from ...model.errors import BadInput, quoted
from .bundles import GZIP, ZIP, Bundle, Member, Unpacker, folder_bundle, left_out
from .chatgpt import read_chatgpt
from .choices import WHAT_IS_READ, Format
from .claude import read_claude
from .entry import Item, ReadOptions, within
from .formats import json_format, require_no_other_archive, text_format
from .knowledge_graph import read_knowledge_graph
from .mem0 import read_mem0
from .notes.note import read_note
from .notes.vault import is_note, read_vault
from .objects import LINES_TO_JUDGE_BY, json_objects
from .openmemory import read_openmemory
from .predecessor import read_predecessor
from .table import read_table
from .text import lines_of

JSON_READERS: dict[Format, Callable[[Iterable[Item], ReadOptions], Iterable[Item]]] = {
    "jsonl": lambda objects, options: objects,
    "mem0": read_mem0,
    "openmemory": read_openmemory,
    "mcp-memory": read_knowledge_graph,
    "chatgpt": read_chatgpt,
    "claude": read_claude,
    "remember-mcp": read_predecessor,
}
CONVERSATIONS = re.compile(r"(.*/)?conversations(-\d+)?\.json")
EXPORTED = re.compile(rf"{CONVERSATIONS.pattern}|(.*/)?(memories|projects)(-\d+)?(/[^/]+)?\.json")
DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")


def _read_text(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Item]:
    format = options.format or text_format(file, name, options)
    if format == "markdown" or (format == "mem0" and is_note(name)):
        yield from read_note("".join(lines_of(file, options)), PurePosixPath(name).name, options)
    elif format == "csv":
        yield from read_table(file, options)
    else:
        objects = json_objects(file, options)
        head = list(islice(objects, LINES_TO_JUDGE_BY))
        format = format or json_format(head, "chatgpt" if CONVERSATIONS.fullmatch(name) else None)
        yield from JSON_READERS[format](chain(head, objects), options)


def _data_files(bundle: Bundle, options: ReadOptions) -> list[Member]:
    """The files of another tool's export, or the only file that can be read. None if these are notes."""
    exported = [each for each in bundle.members if EXPORTED.fullmatch(each.name)]
    if options.format in (None, "markdown") and any(is_note(each.name) for each in bundle.members):
        # A conversation may have notes attached.
        has_talks = any("/" not in each.name and CONVERSATIONS.fullmatch(each.name) for each in exported)
        return exported if has_talks and not options.format else []
    if exported:
        return exported
    require_no_other_archive([each.name for each in bundle.members])
    if len(found := [each for each in bundle.members if each.name.lower().endswith(DATA_SUFFIXES)]) == 1:
        return found
    if found:
        raise BadInput(f"There are {len(found):,} files, such as {quoted(found[0].name)}. Import one at a time.")
    raise BadInput(f"There are no notes or exports in it. {WHAT_IS_READ}")


def _read_bundle(bundle: Bundle, options: ReadOptions) -> Iterator[Item]:
    if not (files := _data_files(bundle, options)):
        yield from read_vault(bundle, options)
        return
    yield from left_out(bundle, {each.name for each in files})
    for each in files:
        try:
            file = io.BytesIO(each.read())
        except OSError as error:
            raise BadInput(f"{each.name} cannot be read: {error.strerror}.") from None
        yield from within(each.name, _read_text(file, each.name, options))


def read_file(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Item]:
    """The file must be seekable. No other is opened."""
    file.seek(0)
    if (start := file.read(4)) in ZIP:
        yield from _read_bundle(Unpacker(file, options).unzip(file, name), options)
    elif start.startswith(GZIP):
        yield from _read_text(io.BytesIO(Unpacker(file, options).gunzip(file)), name.removesuffix(".gz"), options)
    else:
        yield from _read_text(file, name, options)


def read_folder(folder: Path, options: ReadOptions) -> Iterator[Item]:
    yield from _read_bundle(folder_bundle(folder), options)
