"""What notes and documents both need of Markdown: its front matter and its headings.

A full parser would build an object for every line, which for a hostile file of 16 MiB takes gigabytes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from ..model.base import Json

SUFFIXES = (".md", ".markdown")
MAX_FRONT_MATTER_LENGTH = 64_000

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_A_KEY = re.compile(r"[\w -]+:(\s|$)")
_FENCE = re.compile(r"^ {0,3}(`{3,}+(?!.*`)|~{3,})(.*)", re.MULTILINE)
_HEADING = re.compile(r"^ {0,3}(?:(?P<hashes>#{1,6})[ \t](?P<words>.*)|(?P<underlined>\w.*)\n=+[ \t]*)$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Heading:
    start: int
    end: int
    level: int
    words: str


class _TextLoader(yaml.BaseLoader):
    """Every value stays text, so that `no` is not false and `010` is not eight."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):  # A few of them can stand for gigabytes.
            raise _Unsuitable("its front matter has an alias, *name. Write the value out")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise _Unsuitable("its front matter has a key twice. Remove one")
        return mapping

    def construct_scalar(self, node: Any) -> Any:
        return "" if node.style is None and node.value in ("~", "null") else super().construct_scalar(node)


class _Unsuitable(ValueError):
    pass


class NotYaml(ValueError):
    pass


def front_matter_block(text: str) -> tuple[str, int]:
    """What stands between its two lines of dashes, and where the body starts."""
    if not (opening := _OPENING.match(text)):
        return "", 0
    if not (closing := _CLOSING.search(text, opening.end(), opening.end() + MAX_FRONT_MATTER_LENGTH)):
        if _A_KEY.match(text, opening.end()):
            raise ValueError(
                f"its front matter has no closing line of --- within {MAX_FRONT_MATTER_LENGTH:,} characters"
            )
        return "", 0
    return text[opening.end() : closing.start()], closing.end()


def yaml_values(block: str) -> Any:
    try:
        return yaml.load(block, _TextLoader) if block.strip() else {}
    except _Unsuitable:
        raise
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):  # The last two are for "\UFFFFFFFF".
        raise NotYaml("its front matter is not YAML") from None


def front_matter(text: str) -> tuple[Json, int]:
    """Its values, and where the body starts. A text may also begin with a rule, which is no front matter."""
    block, end = front_matter_block(text)
    return (values, end) if isinstance(values := yaml_values(block), dict) else ({}, 0)


def _outside_fences(text: str, start: int = 0) -> Iterator[tuple[int, int]]:
    """Where each stretch between blocks of code starts and ends."""
    opened = None
    for fence in _FENCE.finditer(text, start):
        if not opened:
            yield start, fence.start()
            opened = fence[1]
        elif fence[1].startswith(opened) and not fence[2].strip():
            start, opened = fence.end(), None
    if not opened:
        yield start, len(text)


def headings(text: str, start: int = 0) -> Iterator[Heading]:
    for stretch in _outside_fences(text, start):
        for match in _HEADING.finditer(text, *stretch):
            words = match["underlined"] or re.sub(r"\s#+\s*$", "", match["words"][:2000])
            yield Heading(*match.span(), len(match["hashes"] or "#"), words.strip())
