"""What an import was asked to do, and what it did."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from pydantic import Field

from ...model.base import Id, JsonObject, Model, Time
from ...model.errors import BadInput, quoted
from ...sources.imports.choices import WHAT_IS_READ

Fate = Literal["added", "updated", "unchanged", "kept", "left_out"]
MAX_LISTED = 100
MAX_IN_MESSAGE = 10
MAX_SUBJECTS = 50
AN_OPTION = re.compile(r" --[a-z]")


@dataclass(frozen=True, slots=True)
class ImportOptions:
    dry_run: bool = False
    skip_bad: bool = False
    with_grants: bool = False
    overwrite: bool = False
    trust: float | None = None
    """For new memories that give none."""

    def __post_init__(self) -> None:
        if self.trust is not None and not 0 <= self.trust <= 1:
            raise BadInput("trust: must be a number from 0 to 1")


class ImportCount(Model):
    """What became of the lines of one kind."""

    kind: str
    """The kind of line, such as memory, relationship or grant."""
    added: int = 0
    """How many were new."""
    updated: int = 0
    """How many replaced an older version."""
    unchanged: int = 0
    """How many were stored already."""
    kept: int = 0
    """How many differ from what is stored, which was kept."""
    left_out: int = 0
    """How many would widen access, and were not asked for."""


class ImportRemark(Model):
    """Something about one part of a file."""

    place: str
    """Where it is, such as `line 7`."""
    message: str
    """The cause."""


class ImportPreview(Model):
    """A memory as an import would store it."""

    id: Id
    """Its id."""
    title: str | None = None
    """Its title."""
    content: str
    """Its text."""
    type: str
    """Its type."""
    tags: list[str]
    """Its tags."""
    trust: float
    """Its trust. Lower is more private."""
    structured_content: JsonObject | None = None
    """What the file gives beside a memory's own fields."""
    created_at: Time
    """Its date."""
    deleted_at: Time | None = None
    """When it was deleted, if it comes in deleted."""


class ImportAudience(Model):
    """What an import would show to one grantee."""

    accessor_user_id: str | None
    """The grantee. Null stands for anyone who asks, while you approve requests automatically."""
    memories: int
    """How many of the added and updated memories they would see."""


class ImportReport(Model):
    """What an import did or, in a dry run, would do."""

    dry_run: bool
    """Whether it only looked, and stored nothing."""
    counts: list[ImportCount]
    """The good lines, by kind."""
    bad: int
    """How many lines are bad."""
    problems: list[ImportRemark]
    """What is wrong with the first 100 of them."""
    conflicts: list[ImportRemark]
    """The first 100 lines that differ from what is stored and was kept."""
    notes: list[str]
    """Anything else that you should know."""
    preview: list[ImportPreview] = Field(default_factory=list)
    """In a dry run, the first five memories that would be added or updated."""
    audience: list[ImportAudience] = Field(default_factory=list)
    """In a dry run, how many of those memories each grantee would see."""


def advice_on(problems: list[ImportRemark], bad: int, good: int) -> str:
    """To skip the bad lines is offered only where that is no way to lose the file."""
    if any(AN_OPTION.search(each.message) for each in problems):
        return "Add the option that is named above, or correct the file."
    if bad > good:
        return f"{bad:,} of {bad + good:,} cannot be read. Correct the file. {WHAT_IS_READ}"
    return f"Correct the file, or add --skip-bad to store the other {good:,} without these {bad:,}."


def _sentence(message: str, subjects: dict[str, None]) -> str:
    named = [quoted(each, 200) for each in islice(subjects, MAX_SUBJECTS)]
    more = f", and {len(subjects) - len(named):,} more" if len(subjects) > len(named) else ""
    return f"{message}: {', '.join(named)}{more}." if subjects else message


@dataclass
class Tally:
    fates: Counter[tuple[str, Fate]] = field(default_factory=Counter)
    bad: int = 0
    problems: list[ImportRemark] = field(default_factory=list)
    conflicts: list[ImportRemark] = field(default_factory=list)
    notes: dict[str, dict[str, None]] = field(default_factory=dict)
    """Each with its subjects, in order."""

    def count(self, kind: str, fate: Fate) -> None:
        self.fates[kind, fate] += 1

    def fault(self, place: str, message: str) -> None:
        self.bad += 1
        if len(self.problems) < MAX_LISTED:
            self.problems.append(ImportRemark(place=place, message=message.rstrip(".")))

    def keep(self, kind: str, place: str, message: str) -> None:
        self.count(kind, "kept")
        if len(self.conflicts) < MAX_LISTED:
            self.conflicts.append(ImportRemark(place=place, message=message))

    def note(self, message: str, subject: str | None = None) -> None:
        if message in self.notes or len(self.notes) < MAX_LISTED:
            self.notes.setdefault(message, {}).update({subject: None} if subject else {})

    def refusal(self, good: int) -> BadInput:
        listed = [f"{each.place}: {each.message}" for each in self.problems[:MAX_IN_MESSAGE]]
        more = [f"and {self.bad - len(listed):,} more"] if self.bad > len(listed) else []
        ending = f"Nothing was stored. {advice_on(self.problems, self.bad, good)}"
        problems = [each.model_dump() for each in self.problems]
        return BadInput("\n".join([*listed, *more, ending]), problems=problems)

    def report(self, dry_run: bool) -> ImportReport:
        counts: dict[str, ImportCount] = {}
        for (kind, fate), number in self.fates.items():
            setattr(counts.setdefault(kind, ImportCount(kind=kind)), fate, number)
        return ImportReport(
            dry_run=dry_run,
            counts=list(counts.values()),
            bad=self.bad,
            problems=self.problems,
            conflicts=self.conflicts,
            notes=[_sentence(*each) for each in self.notes.items()],
        )
