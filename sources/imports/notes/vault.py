"""A folder of notes: a memory for each, and a relationship for each pair that a link joins."""

import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...markdown import SUFFIXES, front_matter_block
from ..bundles import Bundle, Member, left_out
from ..entry import Entry, Fault, Item, ReadOptions, Remark, stable_id, within
from ..text import is_text, lines_of
from .links import Page, links_between
from .mem0_export import is_mem0_export, read_mem0_export
from .names import notion_id
from .note import App, Note, parse_note

LOGSEQ = re.compile(r"((?:.*/)?)(?:logseq/config\.edn|journals/\d{4}_\d\d_\d\d\.\w+|pages/[^/]*___[^/]*)")
LOGSEQ_BACKUP = re.compile(r"(^|/)logseq/(bak|version-files)/")
PLACEHOLDER = re.compile(r"\{\{ ?(?:date|time|title)[^{}\n]{0,50}\}\}|<%[*_+-]? ?tp\.|<%\*", re.IGNORECASE)
ANY_PLACEHOLDER = re.compile(r"\{\{[^{}\n]{1,100}\}\}|<%")
PROSE = re.compile(r"^(?![ \t]*#).*?[^\W\d_]", re.MULTILINE)


def is_note(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def _is_template(name: str, text: str) -> bool:
    """A placeholder alone is no proof, as a note may have been made from a template that was not filled in."""
    block, end = "", 0
    with suppress(ValueError):
        block, end = front_matter_block(text)
    has_blanks = bool(ANY_PLACEHOLDER.search(block))
    if "templat" in name.lower().rpartition("/")[0]:
        return has_blanks or bool(PLACEHOLDER.search(text))
    is_called_so = "templat" in name.lower() and PLACEHOLDER.search(block)
    return has_blanks and bool(is_called_so or PLACEHOLDER.search(text, end) or not PROSE.search(text, end))


def _by_path(bundle: Bundle, name: str) -> list[str]:
    return [stable_id("markdown", unicodedata.normalize("NFC", f"{folder}/{name}")) for folder in bundle.names]


class _Vault:
    def __init__(self, bundle: Bundle, options: ReadOptions) -> None:
        self.pages: dict[str, Page] = {}
        self._bundle, self._options = bundle, options
        self._is_obsidian = any(name.endswith(".obsidian") for name in bundle.hidden)
        graphs = {match[1] for each in bundle.members if (match := LOGSEQ.fullmatch(each.name))}
        self._logseq_folders = tuple(graph + folder for graph in graphs for folder in ("pages/", "journals/"))

    def app_of(self, name: str) -> App | None:
        return "logseq" if name.startswith(self._logseq_folders) else "obsidian" if self._is_obsidian else None

    def _page(self, name: str, note: Note) -> Page:
        """A note is known by its own id, or by its path if it has none or is a copy that kept another's."""
        by_path, own = _by_path(self._bundle, name), note.fields.get("id")
        if own and own not in self.pages:
            return Page(name, (own, *by_path), note)
        # Every export of Notion's has a folder of another name.
        in_notion = (page_id := notion_id(name)) and stable_id("notion", page_id)
        return Page(name, (in_notion, *by_path) if in_notion and in_notion not in self.pages else tuple(by_path), note)

    def read(self, member: Member) -> Iterator[Item]:
        name, text = member.name, "".join(lines_of(io.BytesIO(member.read()), self._options))
        if not is_text(text + name):  # --encoding would garble the other notes.
            raise ValueError("is not UTF-8 text. Save it as UTF-8")
        if _is_template(name, text):
            yield Remark("Note templates are left out", name)
        elif is_mem0_export(text):
            yield from within(name, read_mem0_export(text, self._options, tuple(_by_path(self._bundle, name))))
        else:
            note = parse_note(text, name, self._options, self.app_of(name))
            page = self._page(name, replace(note, fields={key: note.fields.get(key) for key in ("id", "title")}))
            self.pages[page.ids[0]] = page
            yield from note.remarks
            if note.fields.get("id") not in (None, page.ids[0]):
                yield Remark("Notes that have the id of another get one of their own", name)
            if not note.fields.keys() & {"created_at", "updated_at"}:
                yield Remark("Notes that give no date are dated by when their file was saved.")
            yield Entry(name, note.fields | {"id": page.ids[0]}, member.saved_at, page.ids, is_divisible=True)


def read_vault(bundle: Bundle, options: ReadOptions) -> Iterator[Item]:
    vault = _Vault(bundle, options)
    notes = {
        each.name: each
        for each in bundle.members
        if is_note(each.name) or (each.name.endswith(".org") and vault.app_of(each.name) == "logseq")
    }
    yield from left_out(bundle, notes.keys())
    for name, member in notes.items():
        try:
            yield from [Remark("Logseq's backups are left out.")] if LOGSEQ_BACKUP.search(name) else vault.read(member)
        except OSError as error:
            yield Fault(name, f"cannot be read: {error.strerror}")
        except ValueError as error:
            yield Fault(name, str(error))
    yield from links_between(list(vault.pages.values()))
