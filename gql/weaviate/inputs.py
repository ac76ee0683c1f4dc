"""Weaviate's input types, under Weaviate's names, so that a variable that is declared for it is valid here."""

from enum import StrEnum
from functools import cache
from typing import Any

from pydantic import Field, create_model

from ...model.base import Model
from ...model.filters import Operator
from ...model.query import Fusion, Match
from ..scalars import one_or_many


def make_model(name: str, description: str, /, **fields: tuple[Any, str]) -> type[Model]:
    """A model made at run time. A field is required unless its type allows None."""
    definitions: Any = {
        key: (type, Field(None if _allows_none(type) else ..., description=text))
        for key, (type, text) in fields.items()
    }
    return create_model(name, __base__=Model, __doc__=description, **definitions)


def _allows_none(annotation: Any) -> bool:
    return type(None) in getattr(annotation, "__args__", ())


def _enum(name: str, description: str, values: list[str]) -> Any:
    enum = StrEnum(name, {value: value for value in values})
    enum.__doc__ = description
    return enum


FusionEnum = _enum("FusionEnum", "How a hybrid search joins its legs: by rank, or by normalised score.", list(Fusion))
Texts = list[str | None]
PATH = "A property, or a JSON property such as `structured_content` and then keys inside it."

_BOUNDS = {
    "certainty": (float | None, "The least certainty, which is 1 - distance / 2. Give this or `distance`."),
    "distance": (float | None, "The greatest cosine distance. Give this or `certainty`."),
}


@cache
def where(prefix: str) -> type[Model]:
    operators = _enum(f"{prefix}WhereOperatorEnum", "What a filter tests.", ["And", "Or", "Not", *Operator])
    point = make_model(
        f"{prefix}WhereGeoRangeGeoCoordinatesInpObj",
        "The centre of a circle on the earth.",
        latitude=(float, "Degrees north."),
        longitude=(float, "Degrees east."),
    )
    radius = make_model(f"{prefix}WhereGeoRangeDistanceInpObj", "The radius of a circle.", max=(float, "In metres."))
    circle = make_model(
        f"{prefix}WhereGeoRangeInpObj",
        "A circle on the earth.",
        geoCoordinates=(point, "Its centre."),
        distance=(radius, "Its radius."),
    )
    fields: Any = {
        "operator": (operators | None, "The test, or how `operands` are joined."),
        "path": (Texts | None, f"{PATH} Or `len(property)`, `id`, `_creationTimeUnix` or `_lastUpdateTimeUnix`."),
        "valueText": (one_or_many(f"Text{prefix}", "text", str) | None, "For a text property or an id."),
        "valueString": (one_or_many(f"TextString{prefix}", "text", str) | None, "The same as `valueText`."),
        "valueInt": (
            one_or_many(f"Int{prefix}", "a whole number", int, float) | None,
            "For an int property or a length.",
        ),
        "valueNumber": (one_or_many(f"Float{prefix}", "a number", int, float) | None, "For a number property."),
        "valueBoolean": (one_or_many(f"Boolean{prefix}", "true or false", bool) | None, "For `IsNull`, or JSON."),
        "valueDate": (one_or_many(f"TextDate{prefix}", "an RFC 3339 time", str) | None, "For a date property."),
        "valueGeoRange": (circle | None, "For `WithinGeoRange`."),
    }
    joined = "The filters that `And`, `Or` or `Not` joins."
    name = f"{prefix}WhereOperandsInpObj"
    operand = make_model(name, "A filter inside another.", **fields, operands=(list[f"{name} | None"] | None, joined))  # pyright: ignore
    operand.model_rebuild(_types_namespace={name: operand})
    description = "A filter: one test of a property, or several filters joined."
    return make_model(f"{prefix}WhereInpObj", description, **fields, operands=(list[operand | None] | None, joined))


@cache
def near_vector(prefix: str) -> type[Model]:
    vector = (list[float], "A vector as long as the stored ones.")
    return make_model(f"{prefix}NearVectorInpObj", "A search from a vector.", vector=vector, **_BOUNDS)


_ANCHOR = {
    "id": (str | None, "The id of a row that you may see."),
    "beacon": (str | None, "The same as an address: weaviate://localhost/Memory/ID."),
}


@cache
def near_object(prefix: str) -> type[Model]:
    return make_model(f"{prefix}NearObjectInpObj", "A search from a stored row's vector.", **_ANCHOR, **_BOUNDS)


@cache
def near_text(prefix: str) -> type[Model]:
    anchor = make_model(f"{prefix}MovementObjectsInpObj", "A stored row to move toward or away from.", **_ANCHOR)
    move = make_model(
        f"{prefix}MoveInpObj",
        "A shift of the search's vector.",
        force=(float, "How far, from 0 to 1."),
        concepts=(Texts | None, "Texts that give the direction."),
        objects=(list[anchor | None] | None, "Rows that give the direction."),
    )
    return make_model(
        f"{prefix}NearTextInpObj",
        "A search by meaning.",
        concepts=(Texts, "Texts whose vectors are averaged."),
        moveTo=(move | None, "Shifts the search toward something."),
        moveAwayFrom=(move | None, "Then shifts it away from something."),
        **_BOUNDS,
    )


@cache
def _search_operator(prefix: str) -> type[Model]:
    description = "Or: some of the words. And: all, in one property. AndCross: all, in any properties."
    return make_model(
        f"{prefix}SearchOperatorInpObj",
        "How many of a query's words a row must have.",
        operator=(_enum(f"{prefix}SearchOperatorEnum", description, list(Match)) | None, description),
        minimumOrTokensMatch=(int | None, "With Or, how many words one property must have."),
    )


_KEYWORDS = {
    "query": (str | None, "The text to search for."),
    "properties": (Texts | None, "Where to look for its words, each with an optional boost such as title^2."),
}


def bm25(prefix: str) -> type[Model]:
    operator = (_search_operator(prefix) | None, "How many of the words a row must have.")
    return make_model(f"{prefix}HybridGetBm25InpObj", "A search by keywords.", **_KEYWORDS, searchOperator=operator)


def hybrid(prefix: str) -> type[Model]:
    leg = make_model(
        f"{prefix}SearchesInpObj",
        "The vector leg of a hybrid search.",
        nearText=(near_text(prefix) | None, "A search by meaning."),
        nearVector=(near_vector(prefix) | None, "A search from a vector."),
    )
    return make_model(
        f"{prefix}HybridInpObj",
        "A search by meaning and by keywords, fused.",
        **_KEYWORDS,
        alpha=(float | None, "From 0 (keywords alone) to 1 (meaning alone). The default is 0.75."),
        vector=(list[float] | None, "A vector to use in place of the query's."),
        fusionType=(FusionEnum | None, "The default is relativeScoreFusion."),
        maxVectorDistance=(float | None, "Drops rows that are farther than this, keyword hits included."),
        bm25SearchOperator=(_search_operator(prefix) | None, "How many of the words a keyword hit must have."),
        searches=(list[leg | None] | None, "A vector leg to use in place of the query's. Only the first counts."),
    )


@cache
def sort(prefix: str) -> type[Model]:
    order = _enum(f"{prefix}SortInpObjTypeEnum", "The direction of a sort.", ["asc", "desc"])
    return make_model(
        f"{prefix}SortInpObj",
        "One key of a sort. Null comes first when ascending, and letter case is ignored.",
        path=(Texts | None, PATH),
        order=(order | None, "The default is asc."),
    )


@cache
def consistency_level(class_name: str) -> Any:
    return _enum(f"{class_name}ConsistencyLevelEnum", "How many replicas must answer.", ["ONE", "QUORUM", "ALL"])


def group_by(prefix: str) -> type[Model]:
    return make_model(
        f"{prefix}GroupByInpObj",
        "Groups the hits by a property. Read them under `_additional { group }`.",
        path=(Texts, PATH),
        groups=(int, "The most groups."),
        objectsPerGroup=(int, "The most hits in one."),
    )
