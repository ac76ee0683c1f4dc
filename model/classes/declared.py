"""A declared class as a collection.

The stores never see a name that a caller chose. A class is stored under a name that the server made, so one that is
deleted and declared again starts empty. Its properties are stored as p0, p1 and so on, beside the server's own fields.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

from pydantic import ConfigDict, Field

from ..base import Count, Id, Label, Labels, Line, Model, TenantId, Time, Unit, UserId
from ..collection import (
    STOPWORDS,
    Audience,
    Catalog,
    Collection,
    DataType,
    PolicyProperties,
    Property,
    Tokenization,
)
from .definition import ClassDefinition
from .properties import PropertyDefinition

POLICY = PolicyProperties(trust="trust", tags="tags", author="created_by")
SYSTEM_LABELS = {
    "trust": "_trust",
    "tags": "_tags",
    "created_at": "_creationTimeUnix",
    "updated_at": "_lastUpdateTimeUnix",
    "deleted_at": "_deleted_at",
    "user_id": "_user_id",
}
TYPES = {
    "text": DataType.TEXT,
    "int": DataType.INT,
    "number": DataType.NUMBER,
    "boolean": DataType.BOOLEAN,
    "date": DataType.DATE,
    "geoCoordinates": DataType.GEO,
    "uuid": DataType.KEYWORD,
    "cref": DataType.KEYWORD,
}


class StoredObject(Model):
    """The class's own properties are beside these, and `values.py` has checked them."""

    model_config = ConfigDict(extra="allow")

    id: Annotated[Id, DataType.KEYWORD, Audience.GRANTEE]
    user_id: Annotated[TenantId, DataType.KEYWORD, Audience.GRANTEE]
    created_by: Annotated[UserId | None, DataType.KEYWORD] = None
    trust: Annotated[Unit, DataType.NUMBER, Audience.GRANTEE]
    is_trust_given: Annotated[bool | None, Audience.GRANTEE] = None
    tags: Annotated[Labels, DataType.KEYWORD_LIST, Audience.GRANTEE] = Field(default_factory=list)
    version: Annotated[Count, DataType.INT, Audience.GRANTEE] = 1
    created_at: Annotated[Time, DataType.DATE, Audience.GRANTEE]
    updated_at: Annotated[Time, DataType.DATE, Audience.GRANTEE]
    deleted_at: Annotated[Time | None, DataType.DATE, Audience.GRANTEE] = None
    deleted_by: Label | None = None
    deletion_reason: Line | None = None


def _audience(definition: PropertyDefinition) -> Audience:
    return Audience.FULLY_TRUSTED if definition.holds("blob", "geoCoordinates") else Audience.GRANTEE


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DeclaredClass(Collection):
    definition: ClassDefinition
    classes: Mapping[str, "DeclaredClass"] = field(default_factory=dict)
    """All that were declared at the same moment, by `class_name`. A reference leads to one of them."""

    is_declared = True

    def __post_init__(self) -> None:
        """Its properties are worked out on first use, so that many classes do not slow the start."""

    @property
    def class_name(self) -> str:
        return self.definition.name

    @property
    def noun(self) -> str:
        return "object"

    @property
    def has_vectorizer(self) -> bool:
        return self.definition.vectorizer != "none"

    @cached_property
    def fields(self) -> dict[str, PropertyDefinition]:
        """By the names that they are stored under."""
        return {f"p{number}": each for number, each in enumerate(self.definition.properties)}

    @cached_property
    def stored_names(self) -> dict[str, str]:
        return {each.name: name for name, each in self.fields.items()}

    @cached_property
    def references(self) -> tuple[str, ...]:
        return tuple(name for name, each in self.fields.items() if each.is_reference)

    def targets(self, name: str) -> list["DeclaredClass"]:
        """The classes that a reference property may lead to, less those that were deleted."""
        return [self.classes[each] for each in dict.fromkeys(self.fields[name].dataType) if each in self.classes]

    def label(self, name: str) -> str:
        return self.fields[name].name if name in self.fields else SYSTEM_LABELS.get(name, name)

    @cached_property
    def _stopwords(self) -> frozenset[str]:
        given = self.definition.invertedIndexConfig.stopwords
        preset = STOPWORDS if given.preset == "en" else frozenset[str]()
        return preset.union(given.additions or ()).difference(given.removals or ())

    def _property(self, name: str, definition: PropertyDefinition) -> Property:
        type = TYPES[definition.kind]
        return Property(
            name,
            DataType.KEYWORD_LIST if type is DataType.KEYWORD and definition.is_list else type,
            _audience(definition),
            is_list=definition.is_list,
            tokenization=definition.tokenization or Tokenization.WORD,
            stopwords=self._stopwords,
            is_declared=True,
        )

    @cached_property
    def properties(self) -> dict[str, Property]:
        own = {name: self._property(name, each) for name, each in self.fields.items() if each.kind in TYPES}
        return own | self._model_properties()

    @cached_property
    def audiences(self) -> dict[str, Audience]:
        return self._model_audiences() | {name: _audience(each) for name, each in self.fields.items()}

    @cached_property
    def searchable(self) -> tuple[str, ...]:
        return tuple(name for name, each in self.fields.items() if each.indexSearchable)

    @cached_property
    def derived_names(self) -> frozenset[str]:
        return frozenset(("position", "required_trust"))


def _is_embedded(definition: PropertyDefinition, vectorizer: str) -> bool:
    settings = (definition.moduleConfig or {}).get(vectorizer)
    return definition.kind == "text" and not (isinstance(settings, dict) and settings.get("skip"))


def _embedded(definition: ClassDefinition) -> tuple[str, ...]:
    settings = (definition.moduleConfig or {}).get(definition.vectorizer)
    only = settings.get("properties") if isinstance(settings, dict) else None
    return tuple(
        f"p{number}"
        for number, each in enumerate(definition.properties)
        if _is_embedded(each, definition.vectorizer) and not (isinstance(only, list) and each.name not in only)
    )


def with_classes(
    catalog: Catalog, stored: Iterable[tuple[str, int, ClassDefinition]], revision: str | None = None
) -> Catalog:
    """With these in place of its declared classes. Each is its name in the stores, its version and its definition."""
    classes: dict[str, DeclaredClass] = {}
    for name, version, definition in stored:
        bm25 = definition.invertedIndexConfig.bm25
        classes[definition.name] = DeclaredClass(
            name,
            version,
            StoredObject,
            _embedded(definition),
            POLICY,
            distance=definition.vectorIndexConfig.distance,
            bm25_k1=bm25.k1,
            bm25_b=bm25.b,
            definition=definition,
            classes=classes,
        )
    return Catalog((*catalog.built_in, *classes.values()), revision)


def declared_in(catalog: Catalog) -> list[DeclaredClass]:
    return [each for each in catalog if isinstance(each, DeclaredClass)]
