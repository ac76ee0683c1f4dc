"""A property as Weaviate's schema declares it, checked, and with Weaviate's defaults filled in."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from ..base import JsonObject, JsonValue, Line, Model
from ..collection import Tokenization
from ..errors import quoted

CLASS_NAME = re.compile(r"[A-Z][_0-9A-Za-z]{0,254}")
PROPERTY_NAME = re.compile(r"(?!__)[_A-Za-z][_0-9A-Za-z]{0,230}")  # GraphQL keeps names that start with two.
RESERVED = ("id", "_id", "_additional", "_trust", "_tags", "_creationTimeUnix", "_lastUpdateTimeUnix")
WITH_ARRAYS = ("text", "int", "number", "boolean", "date", "uuid", "object")
DATA_TYPES = (*WITH_ARRAYS, *(f"{each}[]" for each in WITH_ARRAYS), "geoCoordinates", "blob")
MAX_PROPERTIES = 250
MAX_NESTING = 5
MAX_TARGETS = 20


class Settings(Model):
    """What it does not declare is given back as it came, and has no effect."""

    model_config = ConfigDict(extra="allow", strict=True)
    __pydantic_extra__: dict[str, JsonValue] = Field(init=False)  # pyright: ignore[reportIncompatibleVariableOverride]

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value is not None} if isinstance(given, dict) else given


def capitalized(name: str) -> str:
    """Weaviate takes `article` for `Article`."""
    return name[:1].upper() + name[1:]


def uncapitalized(name: str) -> str:
    return name[:1].lower() + name[1:]


def _tokenization(name: Any) -> Tokenization:
    if name not in list(Tokenization):
        raise ValueError(f"the tokenization {quoted(name)} is not supported; use {', '.join(Tokenization)}")
    return Tokenization(name)


class PropertyDefinition(Settings):
    name: str
    dataType: Annotated[list[str], Field(min_length=1, max_length=MAX_TARGETS)]
    description: Line | None = None
    tokenization: Annotated[Tokenization, BeforeValidator(_tokenization)] | None = None
    indexInverted: bool | None = None
    indexFilterable: bool | None = None
    indexSearchable: bool | None = None
    indexRangeFilters: bool = False
    moduleConfig: JsonObject | None = None
    nestedProperties: list["PropertyDefinition"] | None = None

    @property
    def is_reference(self) -> bool:
        return self.dataType[0][:1].isupper()

    @property
    def kind(self) -> str:
        """The data type of one value, or `cref` for a reference."""
        return "cref" if self.is_reference else self.dataType[0].removesuffix("[]")

    @property
    def is_list(self) -> bool:
        return self.is_reference or self.dataType[0].endswith("[]")

    @property
    def nested(self) -> list["PropertyDefinition"]:
        return self.nestedProperties or []

    @property
    def size(self) -> int:
        return 1 + sum(each.size for each in self.nested)

    @property
    def depth(self) -> int:
        return 1 + max((each.depth for each in self.nested), default=0)

    def holds(self, *kinds: str) -> bool:
        return self.kind in kinds or any(each.holds(*kinds) for each in self.nested)

    @model_validator(mode="after")
    def _checked(self) -> Self:
        if not PROPERTY_NAME.fullmatch(self.name):
            raise ValueError(f"{quoted(self.name)} is not a valid property name; use letters, digits and _")
        if (self.model_extra or {}).get("textAnalyzer"):
            raise ValueError(f"property '{self.name}': textAnalyzer is not supported")
        self._settle_type()
        self._settle_indexes()
        self._check_nested()
        return self

    def _settle_type(self) -> None:
        first = self.dataType[0]
        if first in ("string", "string[]"):  # It was split at spaces alone.
            if self.tokenization not in (None, Tokenization.WORD, Tokenization.FIELD):
                raise ValueError(f"property '{self.name}': the data type {first} takes the tokenization word or field")
            self.dataType[0] = first = first.replace("string", "text")
            self.tokenization = Tokenization.FIELD if self.tokenization == "field" else Tokenization.WHITESPACE
        if not (all(map(CLASS_NAME.fullmatch, self.dataType)) or (len(self.dataType) == 1 and first in DATA_TYPES)):
            raise ValueError(
                f"property '{self.name}': the dataType {quoted(self.dataType)} is not supported; "
                f"give names of classes, or one of {', '.join(DATA_TYPES)}"
            )
        if self.kind == "text":
            self.tokenization = self.tokenization or Tokenization.WORD
        elif self.tokenization:
            raise ValueError(f"property '{self.name}': tokenization is allowed only for text")

    def _settle_indexes(self) -> None:
        is_text = self.kind == "text"
        if self.indexInverted is not None:
            if self.indexFilterable is not None or self.indexSearchable is not None:
                raise ValueError(f"property '{self.name}': give indexInverted, or indexFilterable and indexSearchable")
            self.indexFilterable, self.indexSearchable = self.indexInverted, self.indexInverted and is_text
            self.indexInverted = None
        if self.indexSearchable and not is_text:
            raise ValueError(f"property '{self.name}': indexSearchable is allowed only for text")
        if self.indexRangeFilters and self.dataType[0] not in ("int", "number", "date"):
            raise ValueError(f"property '{self.name}': indexRangeFilters is allowed only for int, number and date")
        self.indexFilterable = self.indexFilterable is not False
        self.indexSearchable = is_text and self.indexSearchable is not False

    def _check_nested(self) -> None:
        if (self.kind == "object") != bool(self.nested):
            raise ValueError(f"property '{self.name}': an object needs nestedProperties, and no other type has them")
        if any(each.holds("cref", "geoCoordinates") for each in self.nested):
            raise ValueError(f"property '{self.name}': a reference or a place cannot be nested")
        if self.depth > MAX_NESTING + 1:
            raise ValueError(f"property '{self.name}': objects may nest {MAX_NESTING} deep")
        require_distinct(self.nested)


def require_distinct(properties: Iterable[PropertyDefinition]) -> None:
    seen: set[str] = set()
    for each in properties:
        if each.name.lower() in seen:
            raise ValueError(f"conflict for property '{each.name}': already in use or provided multiple times")
        seen.add(each.name.lower())
