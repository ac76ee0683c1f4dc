"""A collection: a class of rows, as a value. The schema, validation, the policy and the engines are built from it.

Its fields are declared once, in a model. A `DataType` in a field's annotation makes the field a property, which
queries can use, and an `Audience` lets others than the owner read it:

    title: Annotated[Line | None, DataType.TEXT, Audience.GRANTEE] = None
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from .base import Json, Model

T = TypeVar("T")

# The server keeps these for every row, so every collection's model has them as properties.
SYSTEM_PROPERTIES = ("id", "user_id", "version", "created_at", "updated_at", "deleted_at")

_ENGLISH = """a an and are as at be but by for if in into is it no not of on or such that the their then there these
they this to was will with"""
STOPWORDS = frozenset(_ENGLISH.split())


class DataType(Enum):
    TEXT = auto()  # text in the tokens of its `Tokenization`, searched by bm25
    KEYWORD = auto()  # text in `field` tokens
    KEYWORD_LIST = auto()
    NUMBER = auto()
    INT = auto()
    BOOLEAN = auto()
    DATE = auto()
    GEO = auto()
    JSON = auto()  # an object with any keys, which a query reaches by a `JsonPath`
    TERMS = auto()  # the tokens of ranked search, which `terms.TERMS_OF` derives from the row


TEXT_TYPES = frozenset({DataType.TEXT, DataType.KEYWORD, DataType.KEYWORD_LIST})


class Tokenization(StrEnum):
    WORD = "word"
    LOWERCASE = "lowercase"
    WHITESPACE = "whitespace"
    FIELD = "field"
    TRIGRAM = "trigram"


class Distance(StrEnum):
    COSINE = "cosine"
    DOT = "dot"
    SQUARED_L2 = "l2-squared"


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
    is_list: bool = False
    tokenization: Tokenization = Tokenization.WORD
    stopwords: frozenset[str] = STOPWORDS
    is_declared: bool = False
    """Whether it is a declared class's own. Such a one is added without a rewrite of the stored rows."""

    @property
    def has_tokens(self) -> bool:
        """Whether filters compare its tokens. A list of numbers, dates or booleans has one for each element."""
        return self.is_list or self.type in TEXT_TYPES


@dataclass(frozen=True, slots=True)
class Members:
    """A property that lists the ids of rows in another collection."""

    path: str
    collection: "Collection"


@dataclass(frozen=True, slots=True)
class PolicyProperties:
    """Which properties the policy reads. A grantee sees a row by its `trust`, or if they see all of its `members`.

    With neither, the rows are the owner's alone. So is a row that lists the `sources` that it was derived from.
    In a space, a writer changes the rows that name them as `author`; without that, only an admin changes any.
    """

    trust: str | None = None
    members: Members | None = None
    type: str | None = None
    tags: str | None = None
    expiry: str | None = None
    sources: str | None = None
    author: str | None = None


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
    distance: Distance = Distance.COSINE
    bm25_k1: float = 1.2
    bm25_b: float = 0.75

    is_declared: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if missing := [name for name in SYSTEM_PROPERTIES if name not in self.properties]:
            raise TypeError(f"The collection {self.name} needs the properties {', '.join(missing)}.")

    def __repr__(self) -> str:
        return self.class_name

    @property
    def class_name(self) -> str:
        """What callers know it by. `name` is what the stores know it by."""
        return self.name

    def label(self, name: str) -> str:
        """What callers know one of its fields by."""
        return name

    @property
    def has_vectorizer(self) -> bool:
        """Whether its vectors are those of the server's model."""
        return True

    @property
    def noun(self) -> str:
        return self.name.lower()

    @cached_property
    def properties(self) -> dict[str, Property]:
        return self._model_properties()

    def _model_properties(self) -> dict[str, Property]:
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
        return self._model_audiences()

    def _model_audiences(self) -> dict[str, Audience]:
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
    revision: str | None = None
    """Tells which declared classes it has: see `stores/classes.py`."""

    def __iter__(self) -> Iterator[Collection]:
        return iter(self.collections)

    def __getitem__(self, name: str) -> Collection:
        return self.by_name[name]

    @cached_property
    def by_name(self) -> dict[str, Collection]:
        return {each.name: each for each in self.collections}

    @cached_property
    def by_class_name(self) -> dict[str, Collection]:
        return {each.class_name: each for each in self.collections}

    @cached_property
    def built_in(self) -> "Catalog":
        return Catalog(tuple(each for each in self.collections if not each.is_declared))

    def including(self, collection: Collection) -> "Catalog":
        """With one more collection, or with another version of one that it has."""
        return Catalog(tuple((self.by_name | {collection.name: collection}).values()), self.revision)
