"""`Get`, and the `_additional` of its rows."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ...model.base import Json, Model
from ...model.collection import Collection
from ...model.query import GetQuery, GroupBy, Near
from ...model.rows import Row, vector_values
from ...model.times import parse_time, to_micros
from ...resolvers.commit.history import HistoryEntry, history_of
from ...resolvers.core.context import RequestContext
from ...resolvers.query import querying
from ..chunking import in_slices
from ..declare import Argument, Binding, GetObjectsObj, Query, Selected, bind, field_of, for_each_collection
from ..model_fields import model_fields, with_model_results
from ..paging import Before, Most
from ..row_types import row_type
from ..weaviate import inputs
from ..weaviate.arguments import class_arguments
from ..weaviate.numbers import all_shortest, certainty
from ..weaviate.paths import path_as_written
from ..weaviate.queries import get_query


@field_of(Query, "Get", returns=GetObjectsObj | None)
def get() -> Json:
    """Lists and searches rows exactly as Weaviate does. No search preference or access count touches it."""
    return {}


def _ranked(query: GetQuery, found: Sequence[querying.Found]) -> list[Row]:
    """`_additional` reads the row itself, so what the search knows of a row is put beside its fields."""
    rows = [row | {"vector": vector_values(hit.vector)} if hit.vector is not None else row for row, hit in found]
    if query.search is None:
        return rows
    if isinstance(query.search, Near):
        distances = all_shortest([hit.distance or 0.0 for _, hit in found])
        return [row | {"distance": distance} for row, distance in zip(rows, distances, strict=True)]
    scores = all_shortest([hit.score or 0.0 for _, hit in found])
    return [
        row | {"score": repr(score).removesuffix(".0"), "explain": hit.explanation}
        for row, score, (_, hit) in zip(rows, scores, found, strict=True)
    ]


def _group_row(query: GetQuery, by: GroupBy, number: int, group: querying.FoundGroup) -> Row:
    hits = _ranked(query, group.members)
    distances = [hit.get("distance", 0.0) for hit in hits]
    summary = {"id": number, "count": len(hits), "minDistance": min(distances), "maxDistance": max(distances)}
    return hits[0] | {
        "group": summary
        | {"groupedBy": {"path": path_as_written(query.collection, by.path), "value": group.value}, "hits": hits}
    }


def _class_field(collection: Collection) -> Binding:
    prefix = f"GetObjects{collection}"
    arguments = class_arguments(prefix) | {
        "bm25": Argument(inputs.bm25(prefix), "Searches by keywords."),
        "sort": Argument(list[inputs.sort(prefix) | None], "Orders the rows, or the hits of a near… search."),
        "limit": Argument(int, "The most rows. The default is 100, or 10 beside `offset` or `autocut`."),
        "offset": Argument(int, "How many rows to skip."),
        "after": Argument(str, "Lists the rows whose id comes after this one. It needs `limit`, and nothing else."),
        "autocut": Argument(int, "Ends a search's hits at this many jumps in their scores."),
        "groupBy": Argument(inputs.group_by(prefix), "Groups the hits by a property."),
    }
    if collection.is_declared:
        level = inputs.consistency_level(collection.class_name)
        arguments["consistencyLevel"] = Argument(level, "It changes nothing, since every read sees every write.")
    description = f"The {collection} rows that the caller may see."
    returns: Any = list[row_type(collection)] | None

    async def rows(ctx: RequestContext, arguments: Json, selected: Selected) -> list[Row]:
        query = get_query(collection, arguments, selected, ctx.services.limits)
        if by := query.group_by:
            groups = await querying.get_groups(ctx, query, by)
            page = [_group_row(query, by, number, group) for number, group in enumerate(groups)]
        else:
            hits = await querying.get(ctx, query)
            page = await in_slices(partial(_ranked, query), hits)
        return await with_model_results(ctx, query, page, arguments, selected)

    return Binding(GetObjectsObj, collection.class_name, returns, description, arguments, rows, validated=False)


def _additional_fields(collection: Collection) -> list[Binding]:
    grouped_by = inputs.make_model(
        f"{collection}AdditionalGroupGroupedBy",
        "What a group's hits have in common.",
        path=(list[str], "The property."),
        value=(str, "Its value."),
    )
    group = inputs.make_model(
        f"{collection}AdditionalGroup",
        "One group of a `groupBy`.",
        id=(int, "Its rank, from 0."),
        count=(int, "How many hits it has."),
        minDistance=(float, "The distance of its nearest hit."),
        maxDistance=(float, "The distance of its farthest hit."),
        groupedBy=(grouped_by, "What its hits have in common."),
        hits=(list[row_type(collection)], "Its hits, best first."),
    )
    additional = inputs.make_model(
        f"{collection}Additional",
        "What is known of a row beside its fields.",
        id=(str, "The row's id."),
        distance=(float | None, "The distance, in a near… search."),
        vector=(list[float] | None, "The row's vector, in `Get`."),
        group=(group | None, "The group that this row leads, with `groupBy`."),
    )

    return [
        bind(row_type(collection), _itself, "_additional", additional),
        bind(additional, _score, "score"),
        bind(additional, _explained, "explainScore"),
        bind(additional, _from_distance, "certainty"),
        bind(additional, _created, "creationTimeUnix"),
        bind(additional, _updated, "lastUpdateTimeUnix"),
        *model_fields(additional),
        *(_of_objects(collection, additional) if collection.is_declared else []),
    ]


def _of_objects(collection: Collection, additional: type[Model]) -> list[Binding]:
    async def history(
        ctx: RequestContext, parent: Row, limit: Most = 50, before: Before = None
    ) -> list[HistoryEntry] | None:
        """Each change since it was made, newest first. Only an owner whose key has no limits is told."""
        return None if ctx.actor.limits else await history_of(ctx, collection, parent, limit, before)

    return [bind(additional, _is_consistent, "isConsistent"), bind(additional, history)]


def _itself(parent: Row) -> Row:
    """The row's id, and how it ranked."""
    return parent


def _is_consistent() -> bool:
    """Always true, since every read sees every write."""
    return True


def _score(parent: Row) -> str:
    """The score in a bm25 or hybrid search, and otherwise 0. It is text, as in Weaviate."""
    return parent.get("score", "0")


def _explained(parent: Row) -> str | None:
    """How the score came about, in a bm25 or hybrid search."""
    if explain := parent.get("explain"):
        return explain()
    return f"BM25 score {parent['score']}, over the rows that you may see" if "score" in parent else None


def _from_distance(parent: Row) -> float | None:
    """1 - distance / 2, in a near… search."""
    return certainty(parent["distance"]) if "distance" in parent else None


def _created(parent: Row) -> str:
    """`created_at`, in milliseconds since 1970."""
    return _milliseconds(parent["created_at"])


def _updated(parent: Row) -> str:
    """`updated_at`, in milliseconds since 1970."""
    return _milliseconds(parent["updated_at"])


def _milliseconds(time: str) -> str:
    return str(to_micros(parse_time(time)) // 1000)


for_each_collection(lambda collection: [_class_field(collection), *_additional_fields(collection)])
