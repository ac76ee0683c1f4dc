"""A collection: a class of rows, as a value. The schema, validation, the policy and the engines are built from it.

Its fields are declared once, in a model. A `DataType` in a field's annotation makes the field a property, which
queries can use, and an `Audience` lets others than the owner read it:

    title: Annotated[Line | None, DataType.TEXT, Audience.GRANTEE] = None
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, TypeVar

from .base import Json, Model

T = TypeVar("T")

# The server keeps these for every row, so every collection's model has them as properties.
SYSTEM_PROPERTIES = ("id", "user_id", "version", "created_at", "updated_at", "deleted_at")


class DataType(Enum):
    TEXT = auto()  # text in Weaviate's `word` tokens, searched by bm25
    KEYWORD = auto()  # text in `field` tokens
    KEYWORD_LIST = auto()
    NUMBER = auto()
    INT = auto()
    DATE = auto()
    GEO = auto()
    JSON = auto()  # an object with any keys, which a query reaches by a `JsonPath`
    TERMS = auto()  # the tokens of ranked search, which `terms.TERMS_OF` derives from the row


TEXT_TYPES = frozenset({DataType.TEXT, DataType.KEYWORD, DataType.KEYWORD_LIST})


class Audience(Enum):
    """Who may read a field, or ask anything by it. A field that names none is the owner's alone."""

    GRANTEE = auto()
    FULLY_TRUSTED = auto()
    OWNER = auto()
    NOBODY = auto()


@dataclass(frozen=True, slots=True)
class Property:
    """What a query can filter, sort, group and aggregate by.

    One that is no field of the model is worked out from the row when that is stored: it shows the nested field at
    `source`, or is what `derive` gives.
    """

    name: str
    type: DataType
    audience: Audience = Audience.GRANTEE
    source: tuple[str, ...] = ()
    derive: Callable[[Json], Any] | None = None


@dataclass(frozen=True, slots=True)
class Members:
    """A property that lists the ids of rows in another collection."""

    path: str
    collection: "Collection"


@dataclass(frozen=True, slots=True)
class PolicyProperties:
    """Which properties the policy reads. A grantee sees a row by its `trust`, or if they see all of its `members`.

    With neither, the rows are the owner's alone. So is a row that lists the `sources` that it was derived from.
    """

    trust: str | None = None
    members: Members | None = None
    type: str | None = None
    tags: str | None = None
    expiry: str | None = None
    sources: str | None = None


def required_trust(trust: float) -> float:
    return round(1 - trust, 6)


def _mark(marks: Sequence[object], kind: type[T]) -> T | None:
    return next((mark for mark in marks if isinstance(mark, kind)), None)


@dataclass(frozen=True, eq=False, repr=False)
class Collection:
    """Raise `version` when you add a property or a default: `MemoryIndex.upgrade` then brings stored rows up to it."""

    name: str
    version: int
    model: type[Model]
    embedded: tuple[str, ...]
    """The fields whose text a row's vector is made from."""
    policy: PolicyProperties = PolicyProperties()
    derived: tuple[Property, ...] = ()
    listed_first: str = ""
    """Names of properties, in the order in which the schema lists them. The others follow."""

    def __post_init__(self) -> None:
        if missing := [name for name in SYSTEM_PROPERTIES if name not in self.properties]:
            raise TypeError(f"The collection {self.name} needs the properties {', '.join(missing)}.")

    def __repr__(self) -> str:
        return self.name

    @property
    def noun(self) -> str:
        return self.name.lower()

    @cached_property
    def properties(self) -> dict[str, Property]:
        found = [
            Property(name, type, _mark(field.metadata, Audience) or Audience.OWNER)
            for name, field in self.model.model_fields.items()
            if (type := _mark(field.metadata, DataType))
        ]
        found += [*self.derived, Property("position", DataType.INT, Audience.NOBODY)]  # the order of insertion
        if trust := self.policy.trust:
            found.append(Property("required_trust", DataType.NUMBER, derive=lambda row: required_trust(row[trust])))
        by_name = {each.name: each for each in found}
        return {name: by_name[name] for name in self.listed_first.split()} | by_name

    @cached_property
    def audiences(self) -> dict[str, Audience]:
        """Of every field and property."""
        fields = self.model.model_fields.items()
        marked = {name: _mark(field.metadata, Audience) or Audience.OWNER for name, field in fields}
        return marked | {name: each.audience for name, each in self.properties.items()}

    @cached_property
    def searchable(self) -> tuple[str, ...]:
        """What `bm25` searches. The first is the main text."""
        return tuple(name for name, each in self.properties.items() if each.type is DataType.TEXT)

    @cached_property
    def flat_views(self) -> dict[str, tuple[str, ...]]:
        return {each.name: each.source for each in self.derived if each.source}

    @cached_property
    def derived_names(self) -> frozenset[str]:
        return frozenset(self.properties.keys() - self.model.model_fields.keys())


@dataclass(frozen=True)
class Catalog:
    """The collections that a server has."""

    collections: tuple[Collection, ...]

    def __iter__(self) -> Iterator[Collection]:
        return iter(self.collections)

    def __getitem__(self, name: str) -> Collection:
        return self.by_name[name]

    @cached_property
    def by_name(self) -> dict[str, Collection]:
        return {each.name: each for each in self.collections}

    def including(self, collection: Collection) -> "Catalog":
        """With one more collection, or with another version of one that it has."""
        return Catalog(tuple((self.by_name | {collection.name: collection}).values()))
