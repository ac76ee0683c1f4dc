"""Markdown notes: a memory for each, and a relationship for each pair that a wiki link joins."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO

from ...model.errors import quoted
from ..markdown import SUFFIXES, front_matter, headings, outside_fences
from .entry import Entry, Fault, Item, ReadOptions, Remark, stable_id
from .text import NOT_TEXT, is_text, lines_of
from .typed import epoch_time, field_names, plain_name, typed_fields

# A memory has one of each. A vault may have a list, which is then kept like any other property.
ONE_TEXT = ("title", "summary", "type", "category")
INLINE_CODE = re.compile(r"`[^`\n]+`")
WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n\\]*+)[^\[\]\n]*+\]\]")


@dataclass(frozen=True)
class Note:
    key: str
    id: str
    title: str
    aliases: list[str]
    links: list[str]


def _key(name: str) -> str:
    """Links ignore letter case and the suffix, and macOS spells accents in file names its own way."""
    return re.sub(r"\.(md|markdown)$", "", unicodedata.normalize("NFC", name.strip()).casefold())


def _read(text: str, name: str, options: ReadOptions) -> tuple[Entry, list[str]]:
    if not is_text(text + name):
        raise ValueError(NOT_TEXT)
    matter, start = front_matter(text)
    fields = [
        None if field == "content" or (field in ONE_TEXT and not isinstance(value, str)) else field
        for field, value in zip(field_names(list(matter)), matter.values(), strict=True)
    ]
    line = typed_fields(list(matter), fields, list(matter.values()), options)
    body = text[start:].strip("\n").rstrip()
    heading = next((each.words for each in islice(headings(body), 1) if (each.start, each.level) == (0, 1)), None)
    line.setdefault("title", heading or unicodedata.normalize("NFC", Path(name).stem) or None)
    aliases = next((value for key, value in matter.items() if plain_name(key) in ("alias", "aliases")), [])
    names = [each for each in (aliases if isinstance(aliases, list) else [aliases]) if isinstance(each, str)]
    return Entry(name or "the note", line | {"content": body or line["title"]}), names


def read_note(file: IO[bytes], name: str, options: ReadOptions) -> Iterator[Item]:
    """A note by itself is known by its text, since many notes share a name."""
    try:
        yield _read("".join(lines_of(file, options)), name, options)[0]
    except ValueError as error:
        yield Fault(name or "the note", str(error))


def is_note(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def _links_in(text: str) -> list[str]:
    prose = "\n".join(text[start:end] for start, end in outside_fences(text))
    return WIKI_LINK.findall(INLINE_CODE.sub("", prose))


def read_notes(folder: Path, files: list[Path], options: ReadOptions) -> Iterator[Item]:
    if others := [path.name for path in files if not is_note(path)]:
        yield Remark(f"Other files and linked folders are left out: {len(others):,}, such as {quoted(others[0])}.")
    notes = []
    for path in filter(is_note, files):
        name = path.relative_to(folder).as_posix()
        try:
            with path.open("rb") as file:
                text = "".join(lines_of(file, options))
            entry, aliases = _read(text, name, options)
            known_as = unicodedata.normalize("NFC", f"{folder.resolve().name}/{name}")
            id = entry.fields.setdefault("id", stable_id("markdown", known_as)).lower()
            yield replace(entry, saved_at=epoch_time(int(path.stat().st_mtime)))
        except (OSError, ValueError) as error:
            yield Fault(name, f"cannot be read: {error.strerror}" if isinstance(error, OSError) else str(error))
        else:
            notes.append(Note(_key(name), id, entry.fields["title"], aliases, _links_in(text)))
    yield from _links(notes)


def _links(notes: list[Note]) -> Iterator[Item]:
    by_path = {note.key: note for note in notes}
    by_name: dict[str, dict[str, Note]] = defaultdict(dict)
    for note in notes:
        parts = note.key.split("/")
        for name in (*("/".join(parts[start:]) for start in range(len(parts))), *map(_key, note.aliases)):
            by_name[name][note.id] = note
    joined, loose = set(), []
    for note in notes:
        for link in filter(None, map(_key, note.links)):
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(note.key), link))
            exact = by_path.get(beside) or by_path.get(link)
            targets = [exact] if exact else list(by_name[link].values())
            if len(targets) != 1:
                loose.append(link)
            elif len(pair := tuple(sorted({note.id, targets[0].id}))) == 2 and pair not in joined:
                joined.add(pair)
                line = {"kind": "relationship", "id": stable_id("link", *pair), "type": "links_to"}
                words = {
                    "memory_ids": [note.id, targets[0].id],
                    "observation": f"{note.title} links to {targets[0].title}",
                }
                yield Entry(f"the link from {note.key} to {link}", line | words)
    if loose:
        yield Remark(f"Links that name no note, or several, stay as text: {len(loose):,}, such as {quoted(loose[0])}.")
