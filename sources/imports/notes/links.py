"""A relationship for each pair of notes that a link joins."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from ....model.errors import quoted
from ..entry import Entry, Item, ReadOptions, Remark, stable_id
from .names import IN_WORDS, day_in, notion_id
from .note import Note

ATTACHMENT = re.compile(r"\.(png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|m4a|mov|wav|webm|csv|canvas|base)$")


@dataclass(frozen=True)
class Page:
    name: str
    ids: tuple[str, ...]
    """Its id, then those that it may be stored under."""
    note: Note


def _key(name: str) -> str:
    """Links ignore letter case and the suffix, and macOS spells accents in file names its own way."""
    spaced = " ".join(name[:2048].split())
    return re.sub(r"\.(md|markdown|org)$", "", unicodedata.normalize("NFC", spaced).casefold())


class _Directory:
    """Finds a page by its path, then by its path's end or an alias, then by its title."""

    def __init__(self, pages: list[Page]) -> None:
        self._by_path = {_key(page.name): page for page in pages}
        self._by_name: dict[str, dict[str, Page]] = defaultdict(dict)
        self._by_title: dict[str, dict[str, Page]] = defaultdict(dict)
        for page in pages:
            parts = _key(page.name).split("/")
            for name in (*("/".join(parts[start:]) for start in range(len(parts))), *map(_key, page.note.aliases)):
                self._by_name[name][page.ids[0]] = page
            self._by_title[_key(page.note.fields["title"] or "")][page.ids[0]] = page

    def find(self, link: str, source: Page) -> Page | None:
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(_key(source.name)), link))
        if exact := self._by_path.get(beside) or self._by_path.get(link.lstrip("/")):
            return exact
        if IN_WORDS.fullmatch(link) and link not in self._by_name:  # Logseq links to a journal as `May 14th, 2023`.
            with suppress(ValueError):
                link = (day_in(link, ReadOptions()) or link)[:10]
        found = self._by_name.get(link) or self._by_title.get(link) or {}
        return next(iter(found.values())) if len(found) == 1 else None


def _readings(page: Page) -> Iterator[list[str]]:
    """For each link, the names that it may mean. Obsidian writes `[[note|words]]`, and Dendron `[[words|note]]`."""
    is_dendron = "desc" in page.note.keys or {"id", "created", "updated"} <= page.note.keys
    for link in page.note.wiki_links:
        sides = [re.sub(r"^dendron://[^/]*/", "", side.strip(" \\")) for side in link.split("|")]
        yield [_key(name) for side in (sides[::-1] if is_dendron else sides[:1]) for name in (side.split("#")[0], side)]
    yield from ([_key(path), notion_id(path) or _key(path)] for path in page.note.paths)


def links_between(pages: list[Page]) -> Iterator[Item]:
    directory, joined, loose = _Directory(pages), dict[tuple[str, ...], Page](), dict[str, None]()
    for page in pages:
        for names in filter(all, _readings(page)):
            if not (target := next(filter(None, (directory.find(name, page) for name in names)), None)):
                loose.update({} if ATTACHMENT.search(names[0]) else {names[0]: None})
            elif (pair := tuple(sorted({page.ids[0], target.ids[0]}))) in joined:
                if joined[pair] is not page:
                    yield Remark("Two notes that link to each other get one relationship.")
            elif len(pair) == 2:
                joined[pair] = page
                ids = tuple(stable_id("link", *sorted(each)) for each in product(page.ids, target.ids))
                words = f"{page.note.fields['title']} links to {target.note.fields['title']}"
                line = {"kind": "relationship", "type": "links_to", "memory_ids": [page.ids[0], target.ids[0]]}
                yield Entry(f"the link from {page.name} to {target.name}", line | {"observation": words}, known_by=ids)
    if loose:
        example = quoted(next(iter(loose)))
        yield Remark(f"Links that name no note, or several, stay as text: {len(loose):,}, such as {example}.")
