"""What a grantee may learn of a memory that fails the trust clause and no other."""

from enum import IntEnum

from ..model.base import Id, Model
from ..model.built_in import MEMORY
from ..model.filters import Not
from ..model.preferences import EnforcementMode
from ..model.query import DeletedFilter
from ..model.rows import Row
from .clauses import Clause, clauses_of, shareable, trusted
from .matches import matches
from .rewrite import scope_of
from .scope import Scope, sealed
from .view import View

MAX_HINTS = 3
HINTS_OF_ONE_MEMORY = 3
OUTLINE_WITHIN = 0.25
KIND_WITHIN = 0.5


class Disclosure(IntEnum):
    NOTHING = 0
    EXISTENCE = 1
    KIND = 2
    OUTLINE = 3
    WHOLE = 4


GUIDANCE = {
    Disclosure.OUTLINE: "You may mention the title and the summary. Do not guess at anything more.",
    Disclosure.KIND: "You may say what kind of memory it is, and from which month. Do not guess at what it says.",
    Disclosure.EXISTENCE: "You may say that there is something that you cannot share. Do not guess at what it is.",
}


class Hint(Model):
    """A sign of a memory that you are not trusted enough to read. It never has the content."""

    id: Id
    """The memory's id."""
    title: str | None = None
    """Its title, if your level falls short by 0.25 at most."""
    summary: str | None = None
    """Its summary, likewise."""
    type: str | None = None
    """Its type, if your level falls short by 0.5 at most."""
    month: str | None = None
    """The month when it was made, such as 2025-03, likewise."""
    text: str | None = None
    """The hint that its owner wrote for it, if any."""
    guidance: str
    """What an agent may say of it."""


def short_of_trust(view: View) -> Scope:
    """The memories that only the trust clause hides. Nothing from this scope may be shown as a row."""
    trust = trusted(view, "trust")
    others = [clause for clause in clauses_of(view, MEMORY, DeletedFilter.exclude) if clause != trust]
    return sealed(view, MEMORY, [*others, Clause("short", "Above the grant's level.", Not(trust.filter))])


def hintable(view: View, mode: EnforcementMode) -> Scope | None:
    if not view.is_grantee or mode == "query":
        return None
    return short_of_trust(view).narrowed(shareable("trust") if mode == "hybrid" else None)


def _tier(view: View, row: Row) -> Disclosure:
    shortfall = round(row["required_trust"] - view.trust_level, 6)
    if row["trust"] == 0 or shortfall > KIND_WITHIN:
        return Disclosure.EXISTENCE
    return Disclosure.KIND if shortfall > OUTLINE_WITHIN else Disclosure.OUTLINE


def disclosure(view: View, mode: EnforcementMode, row: Row) -> Disclosure:
    """The most that any answer can tell this viewer of a memory."""
    if matches(scope_of(view, MEMORY).filter, row, {}):
        return Disclosure.WHOLE
    scope = hintable(view, mode)
    return _tier(view, row) if scope and matches(scope.filter, row, {}) else Disclosure.NOTHING


def hint_for(view: View, row: Row) -> Hint:
    tier = _tier(view, row)
    hint = Hint(id=row["id"], text=row.get("hint"), guidance=GUIDANCE[tier])
    if tier >= Disclosure.KIND:
        hint.type, hint.month = row["type"], row["created_at"][:7]
    if tier >= Disclosure.OUTLINE:
        hint.title, hint.summary = row.get("title"), row.get("summary")
    return hint
