"""From the arguments of `Get`, `Aggregate` and `Explore` to a query tree, with Weaviate's defaults."""

from ...model.base import Json, parse_id
from ...model.collection import Collection, DataType
from ...model.errors import BadInput, LimitExceeded
from ...model.filters import Condition, Filter, Operator
from ...model.json_paths import PropertyPath, type_at
from ...model.limits import Limits
from ...model.query import (
    AggregateQuery,
    DeletedFilter,
    ExploreQuery,
    GetQuery,
    GroupBy,
    Hybrid,
    Keyword,
    Near,
    Sort,
)
from ...resolvers.query.querying import DEFAULT_LIMIT
from ..declare import Selected
from .declared import has_statistics, require_cosine
from .paths import parse_value_path
from .searches import NEAR, parse_near, parse_search
from .where import parse_sort, parse_where

DEFAULT_PAGE_LIMIT = 10
DEFAULT_EXPLORE_LIMIT = 20
NOT_WITH_AFTER = ("where", "sort", "bm25", "hybrid", "groupBy", *NEAR)


def _given(arguments: Json) -> Json:
    given = {name: value for name, value in arguments.items() if value is not None}
    for name in ("limit", "offset", "autocut", "objectLimit"):
        if given.get(name, 0) < 0:
            raise BadInput(f"`{name}` cannot be negative.")
    return given


def _require_reachable(end: int, limits: Limits) -> None:
    if end > limits.max_results:
        message = f"offset + limit may be at most {limits.max_results:,}. Page further with `after`, or filter."
        raise LimitExceeded(message, limit="max_results")


def _where(collection: Collection, given: Json) -> Filter | None:
    return parse_where(collection, given["where"]) if "where" in given else None


def _grouping_path(collection: Collection, parts: list[str | None]) -> PropertyPath:
    path = parse_value_path(collection, parts)
    if type_at(collection, path) is DataType.GEO:
        raise BadInput(f"Rows cannot be grouped by a place.{' Try `city`.' * (not collection.is_declared)}")
    return path


def _cursor(given: Json) -> Filter | None:
    if others := [name for name in NOT_WITH_AFTER if name in given] + ["offset"] * bool(given.get("offset")):
        raise BadInput(f"`after` cannot be used with `{others[0]}`. The field `memories` pages a filtered list.")
    if "limit" not in given:
        raise BadInput("`after` needs a `limit`.")
    return Condition("id", Operator.GREATER_THAN, parse_id(given["after"])) if given["after"] else None


def get_query(collection: Collection, arguments: Json, selected: Selected, limits: Limits) -> GetQuery:
    given = _given(arguments)
    search, sort, offset = (
        parse_search(collection, given),
        parse_sort(collection, given.get("sort")),
        given.get("offset", 0),
    )
    if isinstance(search, Near) and "_additional.certainty" in selected:
        require_cosine(collection)
    if sort and isinstance(search, Keyword | Hybrid):
        raise BadInput("A bm25 or hybrid search is ordered by score, so it cannot take `sort`.")
    if "limit" in given and not (isinstance(search, Hybrid) and given["limit"] == 0):
        limit = given["limit"]
    elif isinstance(search, Near) and search.max_distance is not None:
        limit = max(limits.max_results - offset, 1)
    else:
        paged = given.keys() & {"offset", "autocut", "limit"}
        limit = min(DEFAULT_PAGE_LIMIT if paged else DEFAULT_LIMIT, limits.max_results)
    if offset + limit == 0:
        raise BadInput("`limit` must be at least 1.")
    _require_reachable(offset + limit, limits)

    group_by = None
    if grouping := given.get("groupBy"):
        group_by = GroupBy(
            _grouping_path(collection, grouping["path"]), grouping["groups"], grouping["objectsPerGroup"]
        )
        if min(group_by.groups, group_by.objects_per_group) < 1:
            raise BadInput("`groups` and `objectsPerGroup` must be at least 1.")
    return GetQuery(
        collection=collection,
        limit=limit,
        offset=offset,
        tenant=given.get("tenant"),
        deleted=given.get("deleted_filter", DeletedFilter.exclude),
        where=_cursor(given) if "after" in given else _where(collection, given),
        search=search,
        sort=(Sort("id"),) if "after" in given else sort,
        autocut=given.get("autocut", 0),
        group_by=group_by,
        with_vectors=any(path.endswith("_additional.vector") for path in selected),
    )


def aggregate_query(collection: Collection, arguments: Json, selected: Selected, limits: Limits) -> AggregateQuery:
    given = _given(arguments)
    search = parse_search(collection, given)
    assert not isinstance(search, Keyword), "Aggregate has no bm25 argument"
    if "objectLimit" in given and (not search or not given["objectLimit"]):
        raise BadInput("`objectLimit` must be at least 1, and needs a near… or hybrid search.")
    bound = search and (search.max_distance if isinstance(search, Near) else search.max_vector_distance)
    if search and bound is None and "objectLimit" not in given:
        raise BadInput("To aggregate a search, give it `objectLimit`, or a `certainty` or `distance`.")
    _require_reachable(max(given.get("objectLimit", 0), given.get("limit", 0)), limits)
    return AggregateQuery(
        collection=collection,
        tenant=given.get("tenant"),
        deleted=given.get("deleted_filter", DeletedFilter.exclude),
        where=_where(collection, given),
        search=search,
        object_limit=given.get("objectLimit", limits.max_results),
        group_by=_grouping_path(collection, given["groupBy"]) if given.get("groupBy") else None,
        limit=given.get("limit", DEFAULT_LIMIT),
        statistics={
            name: limits.max_results if f"{label}.topOccurrences" in selected else 0
            for name in collection.properties
            if (label := collection.label(name)) in selected and has_statistics(collection, name)
        },
    )


def explore_query(arguments: Json, limits: Limits) -> ExploreQuery:
    given = _given(arguments)
    if not (near := parse_near(given)):
        raise BadInput("Explore needs `nearText`, `nearVector` or `nearObject`.")
    query = ExploreQuery(near, given.get("limit") or DEFAULT_EXPLORE_LIMIT, given.get("offset", 0))
    _require_reachable(query.offset + query.limit, limits)
    return query
