"""`Aggregate`."""

from collections.abc import Iterator
from typing import Annotated, Any

from ...model.base import Count, Json, Model
from ...model.collection import TEXT_TYPES, Audience, Collection, DataType, Property
from ...model.json_paths import path_parts
from ...resolvers.core.context import RequestContext
from ...resolvers.query import querying
from ..declare import Argument, Binding, Query, Selected, bind, field_of, for_each_collection
from ..weaviate.arguments import class_arguments
from ..weaviate.inputs import PATH, Texts, make_model
from ..weaviate.queries import aggregate_query

DEFAULT_TOP = 5

COUNT = {"count": (int, "How many values are not null. A list counts its elements.")}
TYPE = {"type": (str, "The data type: text, int or number.")}
ORDER = {
    "minimum": "The least value.",
    "maximum": "The greatest value.",
    "median": "The middle value, or the mean of the middle two.",
    "mode": "The commonest value, and the least of them in a tie.",
}
ARITHMETIC = {"sum": "The total.", "mean": "The total divided by the count."}


class AggregateObjectsObj(Model):
    """The classes whose rows can be counted and summarised."""


@field_of(Query, "Aggregate", returns=AggregateObjectsObj | None)
def aggregate() -> Json:
    """Counts and summarises the rows that the caller may see, as Weaviate does."""
    return {}


def _statistics_type(collection: Collection, property: Property) -> type[Model]:
    prefix, description = f"Aggregate{collection}{property.name}", f"The statistics of `{property.name}`."
    if property.type is DataType.DATE:
        return make_model(
            f"{prefix}Obj", description, **COUNT, **{name: (str | None, text) for name, text in ORDER.items()}
        )
    if property.type not in TEXT_TYPES:
        numbers = {name: (float | None, text) for name, text in (ARITHMETIC | ORDER).items()}
        return make_model(f"{prefix}Obj", description, **COUNT, **TYPE, **numbers)
    return make_model(f"{prefix}Obj", description, **COUNT, **TYPE)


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


@for_each_collection
def _class_fields(collection: Collection) -> Iterator[Binding]:
    statistics = {
        name: _statistics_type(collection, each)
        for name, each in collection.properties.items()
        if each.audience is not Audience.NOBODY and each.type not in (DataType.GEO, DataType.JSON) and name != "id"
    }
    for name, model in statistics.items():
        if collection.properties[name].type in TEXT_TYPES:
            yield _top_occurrences(model)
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
        **{name: (model, f"The statistics of `{name}`.") for name, model in statistics.items()},
    )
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
                **group.statistics,
                "meta": {"count": group.count},
                "groupedBy": query.group_by and {"path": path_parts(query.group_by), "value": group.value},
            }
            for group in await querying.aggregate(ctx, query)
        ]

    yield Binding(
        AggregateObjectsObj, collection.name, list[result] | None, description, arguments, groups, validated=False
    )
