"""`Aggregate`."""

from typing import Annotated, Any

from ...model.base import Count, Json, Model
from ...model.properties import PROPERTIES, TEXT_TYPES, Audience, DataType, Kind, Property
from ...resolvers.core.context import Call
from ...resolvers.query import querying
from ..declare import Argument, Query, Selected, field_of, weaviate_field
from ..weaviate.arguments import class_arguments
from ..weaviate.inputs import Texts, shape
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


def _statistics_type(kind: Kind, property: Property) -> type[Model]:
    prefix, description = f"Aggregate{kind}{property.name}", f"The statistics of `{property.name}`."
    if property.type is DataType.DATE:
        return shape(f"{prefix}Obj", description, **COUNT, **{name: (str | None, text) for name, text in ORDER.items()})
    if property.type not in TEXT_TYPES:
        numbers = {name: (float | None, text) for name, text in (ARITHMETIC | ORDER).items()}
        return shape(f"{prefix}Obj", description, **COUNT, **TYPE, **numbers)
    texts = shape(f"{prefix}Obj", description, **COUNT, **TYPE)
    occurrence: Any = shape(
        f"{prefix}TopOccurrencesObj",
        "A value, and how often it occurs.",
        value=(str, "The whole value."),
        occurs=(int, "How often it occurs."),
    )

    @field_of(texts, "topOccurrences", returns=list[occurrence])
    def top(parent: Json, limit: Annotated[Count, "How many. The default is 5."] = DEFAULT_TOP) -> list[Json]:
        """The commonest values, commonest first."""
        return parent["topOccurrences"][:limit]

    return texts


def _declare_class(kind: Kind) -> None:
    grouped_by = shape(
        f"Aggregate{kind}GroupedByObj",
        "What a group's rows have in common.",
        path=(list[str], "The property."),
        value=(str, "Its value, as text."),
    )
    result: Any = shape(
        f"Aggregate{kind}",
        f"The statistics of one group of {kind} rows.",
        meta=(shape(f"Aggregate{kind}MetaObject", "The size of a group.", count=(int, "Its rows.")), "Its size."),
        groupedBy=(grouped_by | None, "What its rows have in common, with `groupBy`."),
        **{
            name: (_statistics_type(kind, each), f"The statistics of `{name}`.")
            for name, each in PROPERTIES[kind].items()
            if each.audience is not Audience.NOBODY and each.type is not DataType.GEO and name != "id"
        },
    )
    arguments = class_arguments(f"AggregateObjects{kind}") | {
        "groupBy": Argument(Texts, "The property to group by. The largest groups come first, and null makes none."),
        "limit": Argument(int, "The most groups. The default is 100."),
        "objectLimit": Argument(int, "How many hits of the search to aggregate."),
    }
    description = f"Statistics of the {kind} rows that the caller may see."

    @weaviate_field(AggregateObjectsObj, kind, list[result] | None, description, arguments)
    async def groups(call: Call, arguments: Json, selected: Selected) -> list[Json]:
        query = aggregate_query(kind, arguments, selected, call.services.limits)
        return [
            {
                **group.statistics,
                "meta": {"count": group.count},
                "groupedBy": query.group_by and {"path": [query.group_by], "value": group.value},
            }
            for group in await querying.aggregate(call, query)
        ]


for each in Kind:
    _declare_class(each)
