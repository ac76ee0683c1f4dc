"""`memories` and `relationships`: lists that are paged as Relay's connections are."""

from ...model.base import Json, Model
from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.collection import Collection
from ...model.errors import BadInput, LimitExceeded
from ...model.query import DeletedFilter, GetQuery
from ...resolvers.core.context import RequestContext
from ...resolvers.query import connections
from ..arguments import INCLUDE_EXPIRED
from ..declare import Argument, Query, Selected, weaviate_field
from ..weaviate import inputs
from ..weaviate.arguments import class_arguments
from ..weaviate.where import parse_sort, parse_where

DEFAULT_FIRST = 50


class PageInfo(Model):
    """Where a page lies in its list."""

    hasNextPage: bool
    """Whether more rows follow."""
    hasPreviousPage: bool
    """Whether the page began after a cursor."""
    startCursor: str | None = None
    """The cursor of its first row, if it has one."""
    endCursor: str | None = None
    """The cursor of its last row, which is the `after` of the next page."""

    @classmethod
    def of(cls, cursors: list[str], has_more: bool, after: str | None) -> "PageInfo":
        first, last = (cursors[0], cursors[-1]) if cursors else (None, None)
        return cls(hasNextPage=has_more, hasPreviousPage=bool(after), startCursor=first, endCursor=last)


def page_size(ctx: RequestContext, first: int | None) -> int:
    maximum = ctx.services.limits.max_results
    if first is None:
        return min(DEFAULT_FIRST, maximum)
    if first < 0:
        raise BadInput("`first` cannot be negative.")
    if first > maximum:
        raise LimitExceeded(f"`first` may be at most {maximum:,}. Page further with `after`.", limit="max_results")
    return first


def _query(ctx: RequestContext, collection: Collection, given: Json) -> GetQuery:
    return GetQuery(
        collection=collection,
        limit=page_size(ctx, given.get("first")),
        tenant=given.get("tenant"),
        deleted=given.get("deleted_filter", DeletedFilter.exclude),
        where=parse_where(collection, given["where"]) if "where" in given else None,
        sort=parse_sort(collection, given.get("sort")),
    )


def _declare(name: str, collection: Collection) -> None:
    edge = inputs.make_model(
        f"{collection}Edge",
        "A row and its place in a list.",
        cursor=(str, "Give it as `after` for the rows that follow. It holds for one user, tenant and sort."),
        node=(collection.model, "The row."),
    )
    connection = inputs.make_model(
        f"{collection}Connection",
        f"One page of {name}.",
        edges=(list[edge], "Its rows, each with a cursor."),
        nodes=(list[collection.model], "Its rows alone."),
        pageInfo=(PageInfo, "Where it lies in the list."),
        totalCount=(int, "How many rows the whole list has."),
    )
    prefix = f"GetObjects{collection}"
    shared = class_arguments(prefix)
    arguments = {
        "where": shared["where"],
        "sort": Argument(list[inputs.sort(prefix) | None], "The order, newest first by default. Ties go by id."),
        "first": Argument(int, f"The most rows. The default is {DEFAULT_FIRST}."),
        "after": Argument(str, "A cursor from an earlier page. Rows that come or go meanwhile do not move it."),
        "tenant": shared["tenant"],
        "deleted_filter": shared["deleted_filter"],
    }
    if collection.policy.expiry:
        arguments["include_expired"] = Argument(bool, INCLUDE_EXPIRED)
    description = f"The {name} that you may see, a page at a time, however many there are."

    @weaviate_field(Query, name, connection, description, arguments)
    async def listed(ctx: RequestContext, arguments: Json, selected: Selected) -> Json:
        query, after = _query(ctx, collection, arguments), arguments.get("after")
        expired = bool(arguments.get("include_expired"))
        page = await connections.page(ctx, query, after, "totalCount" in selected, expired)
        return {
            "edges": [{"cursor": cursor, "node": row} for cursor, row in zip(page.cursors, page.rows, strict=True)],
            "nodes": page.rows,
            "totalCount": page.total,
            "pageInfo": PageInfo.of(page.cursors, page.has_more, after),
        }


_declare("memories", MEMORY)
_declare("relationships", RELATIONSHIP)
