"""Where notes keep their properties: in front matter, in Logseq's `key:: value` lines, or under Notion's title."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from ...markdown import NotYaml, front_matter, front_matter_block, yaml_values
from ..typed import plain_name
from .fields import Property, field_of

MAX_PROPERTIES = 200
KEY = re.compile(r"^(\w[\w .-]{0,200}):(?!//)", re.MULTILINE)
TRUST = re.compile(r"^[^\w\n]*+trust[^\w\n:]*+:", re.MULTILINE | re.IGNORECASE)
# To YAML, `tags: #a #b` is a key and a comment.
HASHED_TAGS = re.compile(r"^tags?:(.*(?:\n[ \t]*- .*)*)", re.MULTILINE | re.IGNORECASE)
PAGE_PROPERTY = re.compile(r"(?:([\w.-]{1,200}):: ?|#\+(\w{1,200}): )(.*)")
NOTION_PROPERTY = re.compile(r"([^:#>\[\n]{1,100}): (.*)")
NOTION_FIELDS = ("tags", "created_at", "updated_at")


@dataclass(frozen=True)
class FrontMatter:
    properties: list[Property]
    end: int
    is_yaml: bool = True


def _value(key: str, text: str) -> Any:
    with suppress(ValueError):
        if (
            isinstance(values := yaml_values(f"key: {text}".replace("\xa0", " ").expandtabs(2)), dict)
            and len(values) == 1
        ):
            return values["key"]
    if TRUST.search(text):
        raise ValueError(f"its front matter is not YAML, and has `trust` inside `{key}`. Start the line with `trust:`")
    return text.strip()


def _key_by_key(text: str) -> FrontMatter:
    """Editors let people type front matter that is not YAML. A value that cannot be parsed is then plain text."""
    block, end = "", 0
    with suppress(ValueError):
        block, end = front_matter_block(text)
    above, *parts = KEY.split(block)
    if parts and not above.strip():
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return FrontMatter([(key.strip(), _value(key, value)) for key, value in pairs], end, False)
    if TRUST.search(block or text):
        raise ValueError("its front matter cannot be read, and gives a trust. Write `key: value` between lines of ---")
    return FrontMatter([], 0, False)


def _first_block(text: str, is_strict: bool) -> FrontMatter:
    try:
        values, end = front_matter(text)
    except ValueError as error:
        if is_strict and not isinstance(error, NotYaml):
            raise
        return _key_by_key(text)
    if not end and KEY.match(front_matter_block(text)[0]):  # To YAML, `trust:0` is one word.
        return _key_by_key(text)
    return FrontMatter(list(values.items()), end)


def read_front_matter(text: str, is_strict: bool = False) -> FrontMatter:
    """A tool that adds front matter may put its own above the note's, so two in a row are read as one."""
    first = _first_block(text, is_strict)
    properties, end = first.properties, first.end
    second = _first_block(text[end:], is_strict=False) if end else first
    is_prose = not second.is_yaml and "\n\n" in text[end : end + second.end].strip()  # Between two rules.
    if end and not is_prose and any(field_of(key) for key, _ in second.properties):
        properties, end = [*properties, *second.properties], end + second.end
    hashed = [tag for listed in HASHED_TAGS.findall(text[:end]) for tag in re.findall(r"\s#([^\s#,\]\"']+)", listed)]
    return FrontMatter([*properties, *([("tags", hashed)] if hashed else [])], end, first.is_yaml)


def page_properties(body: str) -> tuple[list[Property], int]:
    """Those that Logseq puts at the top of a page, and where they end."""
    properties, end = [], 0
    while len(properties) < MAX_PROPERTIES and (match := PAGE_PROPERTY.match(body, end)):
        key, value = match[1] or match[2].lower(), match[3].strip()
        if key in ("type", "category"):
            value = re.sub(r"^\[\[([^\[\]]+)\]\]$", r"\1", value)
        is_a_list = plain_name(key) in ("tags", "alias")
        properties.append((key, re.findall(r"\[\[[^\[\]]+\]\]|[^\s,#][^,#\[]*", value) if is_a_list else value))
        end = match.end() + 1
    return properties, end


def notion_properties(body: str) -> Iterator[Property]:
    """A row of a database has them under its title. They look like any other text, so they stay in it too."""
    lines = body.split("\n", MAX_PROPERTIES)[2:MAX_PROPERTIES] if body.startswith("# ") else []
    for match in filter(None, map(NOTION_PROPERTY.fullmatch, takewhile(str.strip, lines))):
        if (field := field_of(match[1])) in NOTION_FIELDS:
            start = re.sub(r"[@()]", "", match[2].partition("→")[0])  # As in `@May 1, 2024 9:00 (GMT+2) → 10:00`.
            yield match[1], match[2] if field == "tags" else start
