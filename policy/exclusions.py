"""Tags match exactly, so a misspelt exclusion would hide nothing. This finds what it was meant to hide."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass


@dataclass(frozen=True)
class Doubt:
    """An excluded tag that may not hide what it was meant to."""

    tag: str
    is_used: bool
    lookalikes: list[str]
    """Tags that are not excluded, and differ from it only by case, spacing or a leading #."""


def _loosely(tag: str) -> str:
    folded = unicodedata.normalize("NFKC", tag).casefold()
    return "".join(each for each in folded if each.isprintable() and not each.isspace()).lstrip("#")


def doubts(excluded: Sequence[str], used: Set[str], stored: Iterable[str]) -> list[Doubt]:
    """`used` has the tags of live memories. `stored` also has those of the trash and of relationships."""
    spellings: dict[str, list[str]] = defaultdict(list)
    for tag in sorted(set(stored) - set(excluded)):
        spellings[_loosely(tag)].append(tag)
    found = (Doubt(tag, tag in used, spellings[_loosely(tag)]) for tag in dict.fromkeys(excluded))
    return [each for each in found if each.lookalikes or not each.is_used]


def with_lookalikes(excluded: Sequence[str], doubted: Iterable[Doubt]) -> list[str]:
    """A tag that is in use is taken at its word, so that `Polish` can be hidden while `polish` is shared."""
    return list(dict.fromkeys([*excluded, *(tag for each in doubted if not each.is_used for tag in each.lookalikes)]))
