"""The objects of a JSON file, whether it has one a line, an array of them, or arrays under well-known keys."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from pydantic import BaseModel, ValidationError

from ...model.base import describe
from ...model.errors import BadInput, quoted
from .entry import Entry, Fault, Item, ReadOptions, Remark
from .text import lines_of, parse_json

LISTS = ("results", "objects", "memories", "relationships", "entities", "relations", "conversations", "items")
# A line has these, and so does a backup whose lists refer to each other.
NOT_IN_WRAPPERS = {"content", "observation", "export_meta", "memory_categories", "chat_messages"}
LINES_TO_JUDGE_BY = 20
# JavaScript writes half an emoji where it has cut a text short. The first two choices step over what only looks so.
HALF_A_CHARACTER = re.compile(r"(\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..)|\\u[dD][89a-fA-F]..")


class Foreign(BaseModel, extra="allow", defer_build=True):
    """An object of another tool, which may gain fields at any time."""


def _entry(place: str, value: object) -> Entry | Fault:
    return Entry(place, value) if isinstance(value, dict) else Fault(place, "is not a JSON object, {…}")


def _is_wrapper(value: dict[str, Any]) -> bool:
    has_lists = any(isinstance(value.get(key), list) for key in LISTS) or isinstance(value.get("entities"), dict)
    return has_lists and not value.keys() & NOT_IN_WRAPPERS


def _objects_in(place: str, value: object) -> Iterator[Item]:
    if isinstance(value, dict) and _is_wrapper(value):
        for key, inner in value.items():
            if key in LISTS and isinstance(inner, list):
                yield from (_entry(f"{place}, {key} {number}", each) for number, each in enumerate(inner, 1))
            elif key == "entities" and isinstance(inner, dict):  # Some forks of the MCP server keep them by name.
                for name, each in inner.items():
                    yield _entry(f"{place}, {quoted(name)}", {"name": name} | each if isinstance(each, dict) else each)
            elif inner and isinstance(inner, list | dict):
                yield Remark(f"The file's {quoted(key)} are left out.")
            elif inner and key == "next":
                yield Remark("The file is one page of an answer that has more. Import its next page too.")
    else:
        yield _entry(place, value)


def has_an_object_a_line(head: Iterable[str]) -> bool:
    """An array may have one a line as well, but it starts with a bracket on a line of its own."""
    lines = [line.rstrip() for line in head if line.strip()]
    if not lines or lines[0].strip() in ("{", "[") or lines[0].lstrip().startswith("[{"):
        return not lines
    return lines[0].lstrip()[0] + lines[0][-1] == "{}" or any(line[0] + line[-1] == "{}" for line in lines)


def _values_on(line: str) -> list[Any]:
    """The MCP server ends its file without a line break, so joining two leaves two objects on a line."""
    try:
        return [parse_json(line)] if line else []
    except ValueError as error:
        try:
            first, _, rest = line.partition('}{"')
            return [parse_json(first + "}"), parse_json('{"' + rest)]
        except ValueError:
            raise error from None


def json_objects(file: IO[bytes], options: ReadOptions) -> Iterator[Item]:
    lines = lines_of(file, options)
    head = list(islice(lines, LINES_TO_JUDGE_BY))
    if has_an_object_a_line(head):
        for number, line in enumerate(chain(head, lines), 1):
            try:
                for each in _values_on(line.strip()):
                    yield from _objects_in(f"line {number}", each)
            except ValueError as error:
                yield Fault(f"line {number}", str(error))
        return
    text = "".join(chain(head, lines))
    if (mended := HALF_A_CHARACTER.sub(lambda match: match[1] or r"\ufffd", text)) != text:
        yield Remark("The file has halves of characters, which are stored as \N{REPLACEMENT CHARACTER}.")
    try:
        document = parse_json(mended)
    except ValueError as error:
        raise BadInput(f"The file {error}. Nothing was stored.") from None
    if isinstance(document, list):
        for number, each in enumerate(document, 1):
            yield from _objects_in(f"item {number}", each)
    else:
        yield from _objects_in("the file", document)


def converted(items: Iterable[Item], convert: Callable[[Entry], Iterable[Item]]) -> Iterator[Item]:
    """An entry that cannot be converted becomes a fault, whole."""
    for item in items:
        try:
            yield from list(convert(item)) if isinstance(item, Entry) else [item]
        except ValueError as error:
            assert isinstance(item, Entry)
            yield Fault(item.place, describe(error) if isinstance(error, ValidationError) else str(error))
