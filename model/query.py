"""The query tree: a checked request, free of GraphQL, that has not yet passed the policy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from .collection import Collection
from .filters import Filter
from .json_paths import PropertyPath
from .rows import Vector


class DeletedFilter(StrEnum):
    """Whether deleted rows are left out, mixed in, or shown alone. Only the owner may ask for them."""

    exclude = "exclude"
    include = "include"
    only = "only"


class Fusion(StrEnum):
    RANKED = "rankedFusion"
    RELATIVE_SCORE = "relativeScoreFusion"


class Match(StrEnum):
    """Which rows a keyword search keeps."""

    OR = "Or"  # those with at least `minimum` of the terms in one property
    AND = "And"  # those with every term in one property
    AND_CROSS = "AndCross"  # those with every term in some property


@dataclass(frozen=True, slots=True)
class Sort:
    path: PropertyPath
    descending: bool = False


@dataclass(frozen=True, slots=True)
class Anchor:
    """A stored row whose vector a search starts from. `class_name` is that of the collection searched, by default."""

    id: str
    class_name: str | None = None


@dataclass(frozen=True, slots=True)
class Move:
    force: float
    concepts: tuple[str, ...] = ()
    anchors: tuple[Anchor, ...] = ()


@dataclass(frozen=True, slots=True)
class Concepts:
    texts: tuple[str, ...]
    move_to: Move | None = None
    move_away: Move | None = None


@dataclass(frozen=True, slots=True)
class Near:
    target: Vector | Anchor | Concepts
    max_distance: float | None = None


@dataclass(frozen=True, slots=True)
class Keyword:
    """A BM25 search. `terms` maps each token to its weight, which for `bm25` is how often the query has it."""

    terms: Mapping[str, float]
    boosts: Mapping[str, float]
    match: Match = Match.OR
    minimum: int = 1
    terms_by_property: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """Where properties differ in their tokenization, those of `terms` that each is searched for."""
    may_be_rough: bool = False
    """For a search whose scores nobody sees. An engine may then count the owner's deleted rows, if the owner asks."""

    def terms_in(self, name: str) -> Mapping[str, float]:
        return self.terms_by_property.get(name, self.terms)


@dataclass(frozen=True, slots=True)
class Hybrid:
    """`near` is absent when alpha is 0, and the keyword leg is skipped when alpha is 1."""

    keyword: Keyword
    near: Near | None
    alpha: float = 0.75
    fusion: Fusion = Fusion.RELATIVE_SCORE
    max_vector_distance: float | None = None


Search = Near | Keyword | Hybrid


@dataclass(frozen=True, slots=True)
class GroupBy:
    path: PropertyPath
    groups: int
    objects_per_group: int


@dataclass(frozen=True, slots=True)
class GetQuery:
    collection: Collection
    limit: int
    offset: int = 0
    tenant: str | None = None
    deleted: DeletedFilter = DeletedFilter.exclude
    where: Filter | None = None
    search: Search | None = None
    sort: tuple[Sort, ...] = ()
    autocut: int = 0
    group_by: GroupBy | None = None
    with_vectors: bool = False


@dataclass(frozen=True, slots=True)
class AggregateQuery:
    """`statistics` maps each property that is asked for to how many top occurrences it needs."""

    collection: Collection
    tenant: str | None = None
    deleted: DeletedFilter = DeletedFilter.exclude
    where: Filter | None = None
    search: Near | Hybrid | None = None
    object_limit: int = 0
    group_by: PropertyPath | None = None
    limit: int = 100
    statistics: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ExploreQuery:
    near: Near
    limit: int = 20
    offset: int = 0


Query = GetQuery | AggregateQuery
