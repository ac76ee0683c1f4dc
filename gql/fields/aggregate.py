"""`Aggregate`."""

from collections.abc import Iterator
from typing import Annotated, Any

from ...model.base import Count, Json, Model
from ...model.classes.declared import DeclaredClass
from ...model.collection import TEXT_TYPES, Audience, Collection, DataType, Property
from ...resolvers.core.context import RequestContext
from ...resolvers.query import querying
from ..declare import AggregateObjectsObj, Argument, Binding, Query, Selected, bind, field_of, for_each_collection
from ..row_types import stored_field
from ..weaviate.arguments import class_arguments
from ..weaviate.declared import has_statistics, kind_of
from ..weaviate.inputs import PATH, Texts, make_model
from ..weaviate.paths import path_as_written
from ..weaviate.queries import aggregate_query

DEFAULT_TOP = 5

COUNT = {"count": (int, "How many values are not null. A list counts its elements.")}
TYPE = {"type": (str, "The data type, such as text, int or number[].")}
ORDER = {
    "minimum": "The least value.",
    "maximum": "The greatest value.",
    "median": "The middle value, or the mean of the middle two.",
    "mode": "The commonest value, and the least of them in a tie.",
}
TRUTH = {
    "totalTrue": (int, "How many are true."),
    "totalFalse": (int, "How many are false."),
    "percentageTrue": (float | None, "The share that is true, from 0 to 1."),
    "percentageFalse": (float | None, "The share that is false, from 0 to 1."),
}
UNAGGREGATED = ("uuid", "geoCoordinates")
ARITHMETIC = {"sum": "The total.", "mean": "The total divided by the count."}


@field_of(Query, "Aggregate", returns=AggregateObjectsObj | None)
def aggregate() -> Json:
    """Counts and summarises the rows that the caller may see, as Weaviate does."""
    return {}


def _statistics_type(collection: Collection, property: Property) -> type[Model]:
    label = collection.label(property.name)
    prefix, description = f"Aggregate{collection}{label}", f"The statistics of `{label}`."
    if property.type is DataType.BOOLEAN:
        return make_model(f"{prefix}Obj", description, **COUNT, **TYPE, **TRUTH)
    if property.type is DataType.DATE:
        return make_model(
            f"{prefix}Obj", description, **COUNT, **{name: (str | None, text) for name, text in ORDER.items()}
        )
    if property.type not in TEXT_TYPES:
        numbers = {name: (float | None, text) for name, text in (ARITHMETIC | ORDER).items()}
        return make_model(f"{prefix}Obj", description, **COUNT, **TYPE, **numbers)
    return make_model(f"{prefix}Obj", description, **COUNT, **TYPE)


def _typed(property: Property, statistics: Json) -> Json:
    is_list = property.is_list or property.type is DataType.KEYWORD_LIST
    return statistics | {"type": f"{statistics['type']}[]"} if is_list and "type" in statistics else statistics


def _top(parent: Json, limit: Annotated[Count, "How many. The default is 5."] = DEFAULT_TOP) -> list[Json]:
    """The commonest values, commonest first."""
    return parent["topOccurrences"][:limit]


def _top_occurrences(statistics: type[Model]) -> Binding:
    occurrence: Any = make_model(
        f"{statistics.__name__.removesuffix('Obj')}TopOccurrencesObj",
        "A value, and how often it occurs.",
        value=(str, "The whole value."),
        occurs=(int, "How often it occurs."),
    )
    return bind(statistics, _top, "topOccurrences", list[occurrence])


def _is_aggregated(collection: Collection, property: Property) -> bool:
    if collection.is_declared:
        return has_statistics(collection, property.name) and kind_of(collection, property.name) not in UNAGGREGATED
    return (
        property.audience is not Audience.NOBODY
        and property.type not in (DataType.GEO, DataType.JSON)
        and property.name != "id"
    )


def _reference_statistics(declared: DeclaredClass, name: str, result: type[Model]) -> Binding:
    label, known = declared.label(name), {"type": "cref", "pointingTo": declared.fields[name].dataType}
    description = f"What `{label}` refers to."
    fields = {"type": (str, "cref."), "pointingTo": (list[str], "The classes.")}
    return Binding(
        result,
        label,
        make_model(f"Aggregate{declared}{label}Obj", description, **fields),
        description,
        {},
        lambda: known,
    )


@for_each_collection
def _class_fields(collection: Collection) -> Iterator[Binding]:
    grouped_by = make_model(
        f"Aggregate{collection}GroupedByObj",
        "What a group's rows have in common.",
        path=(list[str], "The property."),
        value=(str, "Its value, as text."),
    )
    result: Any = make_model(
        f"Aggregate{collection}",
        f"The statistics of one group of {collection} rows.",
        meta=(
            make_model(f"Aggregate{collection}MetaObject", "The size of a group.", count=(int, "Its rows.")),
            "Its size.",
        ),
        groupedBy=(grouped_by | None, "What its rows have in common, with `groupBy`."),
    )
    for name, property in collection.properties.items():
        if _is_aggregated(collection, property):
            label, statistics = collection.label(name), _statistics_type(collection, property)
            yield stored_field(result, label, name, statistics, f"The statistics of `{label}`.")
            yield from [_top_occurrences(statistics)] if property.type in TEXT_TYPES else []
        elif (
            isinstance(collection, DeclaredClass)
            and name in collection.references
            and collection.label(name) not in result.model_fields
        ):
            yield _reference_statistics(collection, name, result)
    arguments = class_arguments(f"AggregateObjects{collection}") | {
        "groupBy": Argument(Texts, f"{PATH} The largest groups come first, and null makes none."),
        "limit": Argument(int, "The most groups. The default is 100."),
        "objectLimit": Argument(int, "How many hits of the search to aggregate."),
    }
    description = f"Statistics of the {collection} rows that the caller may see."

    async def groups(ctx: RequestContext, arguments: Json, selected: Selected) -> list[Json]:
        query = aggregate_query(collection, arguments, selected, ctx.services.limits)
        return [
            {
                **{name: _typed(collection.properties[name], each) for name, each in group.statistics.items()},
                "meta": {"count": group.count},
                "groupedBy": query.group_by
                and {"path": path_as_written(collection, query.group_by), "value": group.value},
            }
            for group in await querying.aggregate(ctx, query)
        ]

    yield Binding(
        AggregateObjectsObj, collection.class_name, list[result] | None, description, arguments, groups, validated=False
    )
