"""The scoped query: the only thing that an engine will read by, and only this package can make one."""

from dataclasses import dataclass, field, replace

from ..model.collection import Collection
from ..model.filters import And, Filter, all_of
from .clauses import Clause
from .view import View

_SEAL = object()


@dataclass(frozen=True, slots=True)
class Scope:
    """Which rows exist for a caller (`visible`), and which of those they ask about (`where`)."""

    view: View
    collection: Collection
    clauses: tuple[Clause, ...]
    where: Filter | None = None
    seal: object = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.seal is not _SEAL:
            raise TypeError("A Scope comes from policy.rewrite, and from nowhere else.")

    @property
    def tenant(self) -> str:
        return self.view.tenant

    @property
    def visible(self) -> Filter:
        """The policy alone. Keyword statistics count these rows, since Weaviate's ignore `where`."""
        return And(tuple(clause.filter for clause in self.clauses))

    @property
    def filter(self) -> Filter:
        """The policy and the caller's filter, joined at the root, where no `Or` or `Not` of theirs can reach."""
        policy = tuple(clause.filter for clause in self.clauses)
        return And(policy if self.where is None else (*policy, self.where))

    def narrowed(self, by: Filter | None) -> "Scope":
        """Adds a filter that the server wrote. One that a caller wrote goes through `rewrite`, which checks it."""
        return self if by is None else replace(self, where=all_of(self.where, by))


def sealed(view: View, collection: Collection, clauses: list[Clause], where: Filter | None = None) -> Scope:
    return Scope(view, collection, tuple(clauses), where, _SEAL)
