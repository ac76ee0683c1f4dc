"""A beacon is the address of an object: weaviate://localhost/CLASS/ID. A reference is stored as one."""

import re
from typing import NamedTuple, Self

from ..errors import BadInput, quoted
from .properties import capitalized

PREFIX = "weaviate://localhost/"
_BEACON = re.compile(r"weaviate://[^/]*/(?:([A-Za-z]\w*)/)?([^/]+)", re.ASCII)
_UUID = re.compile("-?".join(f"([0-9a-f]{{{digits}}})" for digits in (8, 4, 4, 4, 12)))


def object_id(given: object) -> str:
    """Weaviate also takes a UUID without its hyphens."""
    if not (found := isinstance(given, str) and _UUID.fullmatch(given.lower())):
        raise BadInput(f"{quoted(given)} is not a UUID; ids look like 3f867e61-7900-4220-b2da-96973ae983e4.")
    return "-".join(found.groups())


class Beacon(NamedTuple):
    """Older clients leave out the class."""

    class_name: str | None
    id: str

    @classmethod
    def parse(cls, text: object) -> Self:
        if not (found := isinstance(text, str) and _BEACON.fullmatch(text)):
            raise BadInput(f"{quoted(text)} is not a beacon; write it like {PREFIX}CLASS/ID.")
        return cls(found[1] and capitalized(found[1]), object_id(found[2]))

    @classmethod
    def stored(cls, text: str) -> Self:
        return cls(*text.removeprefix(PREFIX).split("/"))

    def __str__(self) -> str:
        return f"{PREFIX}{self.class_name}/{self.id}"


def beacons_in(references: object) -> list[Beacon]:
    if not isinstance(references, list) or not all(isinstance(each, dict) for each in references):
        raise BadInput(f'References are a list, like [{{"beacon": "{PREFIX}CLASS/ID"}}].')
    return [Beacon.parse(each.get("beacon")) for each in references]
