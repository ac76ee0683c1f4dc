"""One Markdown note as a memory."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, starmap
from pathlib import PurePosixPath
from typing import Literal

from ....model.base import Json
from ....model.times import parse_time, utc_now
from ...markdown import front_matter, headings
from ..entry import Entry, Fault, Item, ReadOptions, Remark
from ..text import NOT_TEXT, is_text
from ..typed import AmbiguousDate, field_names, plain_name, typed_fields
from .fields import ONE_TEXT, Property, distinct_tags, field_of, note_fields, texts_in
from .markup import MAX_PARSED, WIKI_LINK, markup_of
from .mem0_export import is_mem0_export, read_mem0_export
from .names import day_in, notion_id, title_of
from .properties import notion_properties, page_properties, read_front_matter

App = Literal["obsidian", "logseq"]
# Notion links to a page by its id, and Logseq to a block by the block's.
NOTION_LINK = re.compile(r"([0-9a-f]{32})\.md|notion\.so/[^\s)]{0,300}?([0-9a-f]{32})\b")
BLOCK_ID = re.compile(r"\bid:: ([0-9a-f-]{36})$", re.MULTILINE)
BLOCK_LINK = re.compile(r"\(\(([0-9a-f-]{36})\)\)")


@dataclass(frozen=True)
class Note:
    fields: Json
    remarks: list[Remark]
    keys: set[str]
    """The names of its properties."""
    aliases: list[str]
    """What else a link may call it."""
    wiki_links: list[str]
    paths: list[str]


def _heading(body: str) -> str | None:
    return next((each.words for each in islice(headings(body), 1) if (each.start, each.level) == (0, 1)), None)


def _dated(fields: Json, name: str, options: ReadOptions) -> tuple[Json, list[Remark]]:
    if "created_at" in fields:
        return fields, []
    try:
        day = day_in(name.removesuffix(PurePosixPath(name).suffix), options)
    except AmbiguousDate:
        return fields, [
            Remark("Names that may have the day or the month first give no date without --date-order", name)
        ]
    # A day to come is what the note is about, not when it was written.
    return fields | ({"created_at": day} if day and (parse_time(day) - utc_now()).days < 1 else {}), []


def _split_at_spaces(key: str, value: object) -> Property:
    """Obsidian's tags have no spaces, so there `tags: a b` gives two."""
    is_plain_tags = field_of(key) == "tags" and isinstance(value, str) and "[" not in value
    return key, ",".join(str(value).split()) if is_plain_tags else value


def parse_note(text: str, name: str, options: ReadOptions, app: App | None = None, is_strict: bool = False) -> Note:
    """A strict reading refuses what has two meanings. In a folder, one such note must not hold up the rest."""
    if not is_text(text + name):
        raise ValueError(NOT_TEXT)
    place, matter, in_logseq = name or "the note", read_front_matter(text, is_strict), app == "logseq"
    body = text[matter.end :].strip("\n").rstrip()
    on_top, start = page_properties(body)
    is_outline = in_logseq or (body[start:].lstrip().startswith("- ") and bool(on_top or re.search("___|%3F", name)))
    page_id = notion_id(name)
    given = starmap(_split_at_spaces, matter.properties) if app == "obsidian" else matter.properties
    properties = [*given, *on_top, *(notion_properties(body) if page_id else ())]
    fields, remarks = note_fields(properties, place, options, is_strict)
    fields, more = _dated(fields, name, options)
    if not matter.is_yaml:
        more.append(Remark("Front matter that is not YAML is read as plain text", place))
    if not body:
        more.append(Remark("Notes that have no text get their title as text."))
    if len(body) > MAX_PARSED:
        more.append(Remark(f"Tags and links are read from the first {MAX_PARSED:,} characters only", place))
    markup = markup_of(body[start:], is_outline)
    if tags := distinct_tags([*fields.get("tags", []), *markup.tags]):
        fields["tags"] = tags
    fields.setdefault("title", (not in_logseq and _heading(body)) or title_of(name, is_outline) or None)
    fields["content"] = (body[start:].lstrip("\n") if in_logseq else body) or body or fields["title"]

    aliases = [each for key, value in properties if plain_name(key) in ("alias", "aliases") for each in texts_in(value)]
    links = [*WIKI_LINK.findall(text[: matter.end] + body[:start]), *markup.wiki_links]
    if page_id:
        aliases, links = [*aliases, page_id], [*links, *map("".join, NOTION_LINK.findall(body, 0, MAX_PARSED))]
    if in_logseq:
        aliases, links = [*aliases, *BLOCK_ID.findall(body)], [*links, *BLOCK_LINK.findall(body)]
    return Note(fields, remarks + more, {key for key, _ in properties}, aliases, links, markup.paths)


def _identity(text: str, name: str, options: ReadOptions) -> Json:
    """The fields that make a lone note's id. To read more into them would store again what 0.1.0 imported."""
    try:
        matter, start = front_matter(text)
        fields = [
            None if field == "content" or (field in ONE_TEXT and not isinstance(value, str)) else field
            for field, value in zip(field_names(list(matter)), matter.values(), strict=True)
        ]
        line = typed_fields(list(matter), fields, list(matter.values()), options)
    except ValueError:
        line, start = {}, 0
    body = text[start:].strip("\n").rstrip()
    line.setdefault("title", _heading(body) or unicodedata.normalize("NFC", PurePosixPath(name).stem) or None)
    return line | {"content": body or line["title"]}


def read_note(text: str, name: str, options: ReadOptions) -> Iterator[Item]:
    """A note by itself is known by its text, since many notes share a name."""
    place = name or "the note"
    if not is_text(text + name):
        yield Fault(place, NOT_TEXT)
    elif is_mem0_export(text):
        yield from read_mem0_export(text, options, (_identity(text, name, options),))
    else:
        try:
            note = parse_note(text, name, options, is_strict=True)
        except ValueError as error:
            yield Fault(place, str(error))
        else:
            yield from note.remarks
            yield Entry(place, note.fields, known_by=(_identity(text, name, options),))
