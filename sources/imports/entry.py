"""What every reader gives and takes."""

import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from ...model.base import Json
from ...model.errors import BadInput, quoted
from .choices import DateOrder, Format, TrustScale

# Changing this would give every file new ids, and so duplicate it on its next import.
ID_NAMESPACE = uuid.UUID("6f1d4c0e-52b7-4f0a-9d43-8a7be0c5d911")

Identity = str | Json
"""An id, or the fields that one is made from."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of Remember's own format, and where in the file it came from, such as `line 7`."""

    place: str
    fields: Json
    saved_at: str | None = None
    """When its file was saved. That dates a new row, but copying a file changes it, so it never proves an edit."""
    known_by: tuple[Identity, ...] = ()
    """The first gives its id if `fields` has none. A row that is stored under any of them is this line's row."""
    is_divisible: bool = False
    """Whether its text becomes several memories if it is too long for one. It then needs an `id`."""


@dataclass(frozen=True, slots=True)
class Fault:
    """A part of the file that could not be read."""

    place: str
    message: str


@dataclass(frozen=True, slots=True)
class Remark:
    """Something that a reader left out or decided, which the user should hear of once."""

    message: str
    subject: str | None = None
    """What it is about, such as a file. The report lists the subjects of one message after it."""


Item = Entry | Fault | Remark


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """What a file cannot say about itself."""

    format: Format | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None
    timezone: str = "UTC"
    trust_scale: TrustScale | None = None
    content_column: str | None = None
    date_column: str | None = None
    max_unpacked_bytes: int | None = None
    """How much may be read from an archive. By default that follows from its size."""

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            raise BadInput(f"{quoted(self.timezone)} is not an IANA time zone, such as Europe/Amsterdam.") from None


def within(name: str, items: Iterable[Item]) -> Iterator[Item]:
    """The items of one file among several."""
    try:
        for item in items:
            yield item if isinstance(item, Remark) else replace(item, place=f"{name}, {item.place}")
    except BadInput as error:
        raise BadInput(f"{name}: {error.message}") from None


def stable_id(*names: str) -> str:
    """The same id for the same names, so that a second import finds what the first one stored."""
    return str(uuid.uuid5(ID_NAMESPACE, "\0".join(names)))
