"""The Markdown file of mem0's editor plugin: one memory after another, each with front matter of its own."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..entry import Entry, Fault, Identity, Item, ReadOptions
from ..mem0 import SOURCE, mem0_id
from .fields import note_fields
from .properties import read_front_matter

START = re.compile(r"^---[ \t]*\nid:(.*)\ncreated_at:", re.MULTILINE | re.IGNORECASE)
OWN_KEYS = re.compile(r"\nbranch:.*\nfiles:.*\ncategories:")


def is_mem0_export(text: str) -> bool:
    text = text.lstrip()
    return bool((first := START.match(text)) and (START.search(text, first.end()) or OWN_KEYS.search(text[:2000])))


def read_mem0_export(text: str, options: ReadOptions, whole: tuple[Identity, ...]) -> Iterator[Item]:
    """0.1.0 stored the file as one note, known by `whole`. The first memory takes that note's place."""
    starts = [each.start() for each in START.finditer(text)]
    for number, (start, end) in enumerate(pairwise([*starts, len(text)]), 1):
        place, block = f"memory {number}", text[start:end]
        try:
            matter = read_front_matter(block, is_strict=True)
            given = [("tags" if key == "categories" else key, value) for key, value in matter.properties]
            fields, remarks = note_fields([each for each in given if each[0] != "id"], place, options, is_strict=True)
        except ValueError as error:
            yield Fault(place, str(error))
            continue
        id = str(dict(given).get("id", ""))
        line = fields | {"id": mem0_id(id), "content": block[matter.end :].strip(), "context": SOURCE}
        yield from remarks
        yield Entry(place, line, known_by=(line, *whole) if number == 1 else ())
