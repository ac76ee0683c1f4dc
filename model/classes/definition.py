"""A class as Weaviate's schema declares it, checked, and with Weaviate's defaults filled in."""

from typing import Annotated, Any, Literal, Self

import orjson
from pydantic import BeforeValidator, Field, model_validator

from ..base import Json, JsonObject, Label, Line
from ..collection import Distance
from ..errors import quoted
from .properties import (
    CLASS_NAME,
    MAX_PROPERTIES,
    RESERVED,
    PropertyDefinition,
    Settings,
    capitalized,
    require_distinct,
    uncapitalized,
)

OWN_VECTORIZER = "text2vec-remember"
MAX_DEFINITION_BYTES = 256 * 2**10
SCALAR_NAMES = ("String", "Int", "Float", "Boolean", "ID")
# Those that embed text are served by the server's model, and the two others by its own endpoint and reranker.
KNOWN_MODULES = ("text2vec-", "generative-", "reranker-")
Words = Annotated[list[Label], Field(max_length=2000)]


def _distance(name: Any) -> Distance:
    if name not in list(Distance):
        raise ValueError(f"the distance {quoted(name)} is not supported; use {', '.join(Distance)}")
    return Distance(name)


class Bm25(Settings):
    """As in Weaviate, one that is left out beside the other is 0."""

    k1: Annotated[float, Field(ge=0, le=1000)] = 0
    b: Annotated[float, Field(ge=0, le=1)] = 0


class Stopwords(Settings):
    preset: Literal["en", "none"] = "en"
    additions: Words | None = None
    removals: Words | None = None

    @model_validator(mode="after")
    def _checked(self) -> Self:
        if both := set(self.additions or ()).intersection(self.removals or ()):
            raise ValueError(f"found {quoted(min(both))} in both additions and removals")
        return self


class InvertedIndexConfig(Settings):
    bm25: Bm25 = Field(default_factory=lambda: Bm25(k1=1.2, b=0.75))
    stopwords: Stopwords = Field(default_factory=Stopwords)
    cleanupIntervalSeconds: int = 60
    indexNullState: bool | None = None
    indexPropertyLength: bool | None = None
    indexTimestamps: bool | None = None


class VectorIndexConfig(Settings):
    distance: Annotated[Distance, BeforeValidator(_distance)] = Distance.COSINE


class MultiTenancyConfig(Settings):
    enabled: bool = False
    autoTenantCreation: bool = False
    autoTenantActivation: bool = False


class ReplicationConfig(Settings):
    factor: Annotated[int, Field(ge=0)] = 1


class ClassDefinition(Settings):
    name: str = Field(alias="class")
    description: Line | None = None
    properties: list[PropertyDefinition] = Field(default_factory=list)
    vectorizer: str = OWN_VECTORIZER
    vectorIndexType: Literal["hnsw", "flat", "dynamic", "hfresh"] = "hnsw"
    vectorIndexConfig: VectorIndexConfig = Field(default_factory=VectorIndexConfig)
    invertedIndexConfig: InvertedIndexConfig = Field(default_factory=InvertedIndexConfig)
    multiTenancyConfig: MultiTenancyConfig = Field(default_factory=MultiTenancyConfig)
    replicationConfig: ReplicationConfig = Field(default_factory=ReplicationConfig)
    shardingConfig: JsonObject = Field(default_factory=dict)
    moduleConfig: JsonObject | None = None

    @model_validator(mode="after")
    def _checked(self) -> Self:
        self.name, self.vectorizer = capitalized(self.name), self.vectorizer or OWN_VECTORIZER
        if not CLASS_NAME.fullmatch(self.name) or self.name in SCALAR_NAMES:
            raise ValueError(f"{quoted(self.name)} is not a valid class name; use letters, digits and _")
        for each in self.properties:
            each.name = uncapitalized(each.name)
            if each.name in RESERVED:
                raise ValueError(f"'{each.name}' is a reserved property name")
        require_distinct(self.properties)
        if sum(each.size for each in self.properties) > MAX_PROPERTIES:
            raise ValueError(f"a class may have {MAX_PROPERTIES} properties, nested ones included")
        self._refuse_what_is_not_here()
        if len(orjson.dumps(self.to_json())) > MAX_DEFINITION_BYTES:
            raise ValueError(f"the definition of a class may have {MAX_DEFINITION_BYTES:,} bytes")
        return self

    def _refuse_what_is_not_here(self) -> None:
        others = self.model_extra or {}
        if others.get("vectorConfig"):
            raise ValueError("named vectors (vectorConfig) are not supported; give the class one vector")
        if (others.get("objectTtlConfig") or {}) not in ({}, {"enabled": False}):
            raise ValueError("objectTtlConfig is not supported")
        for module in self.moduleConfig or ():
            if module != self.vectorizer and not module.startswith(KNOWN_MODULES):
                raise ValueError(f"the module {quoted(module)} is not supported")
        tenancy = self.multiTenancyConfig
        if tenancy.enabled and self.shardingConfig.get("desiredCount"):
            raise ValueError("cannot have both shardingConfig and multiTenancyConfig")
        if not tenancy.enabled and (tenancy.autoTenantCreation or tenancy.autoTenantActivation):
            raise ValueError("autoTenantCreation and autoTenantActivation need multiTenancyConfig.enabled")

    def to_json(self) -> Json:
        return self.model_dump(mode="json", exclude_none=True, by_alias=True)
