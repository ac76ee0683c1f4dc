"""What an import was asked to do, and what it did."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from ...model.base import Model
from ...model.errors import BadInput

Fate = Literal["added", "updated", "unchanged", "kept", "left_out"]
MAX_LISTED = 100
MAX_IN_MESSAGE = 10


@dataclass(frozen=True, slots=True)
class ImportOptions:
    dry_run: bool = False
    skip_bad: bool = False
    with_grants: bool = False
    overwrite: bool = False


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


@dataclass
class Tally:
    fates: Counter[tuple[str, Fate]] = field(default_factory=Counter)
    bad: int = 0
    problems: list[ImportRemark] = field(default_factory=list)
    conflicts: list[ImportRemark] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)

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

    def note(self, message: str) -> None:
        if len(self.notes) < MAX_LISTED:
            self.notes[message] = None

    def refusal(self) -> BadInput:
        listed = [f"{each.place}: {each.message}" for each in self.problems[:MAX_IN_MESSAGE]]
        more = [f"and {self.bad - len(listed):,} more"] if self.bad > len(listed) else []
        ending = "Nothing was stored. Correct the file, or leave out what is bad with --skip-bad."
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
            notes=list(self.notes),
        )
