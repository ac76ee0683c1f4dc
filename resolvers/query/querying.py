"""Weaviate's three queries: `Get`, `Aggregate` and `Explore`."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ...model.classes.declared import DeclaredClass
from ...model.collection import Collection, DataType
from ...model.errors import BadInput
from ...model.filters import any_value
from ...model.json_paths import json_groups, type_at, value_at
from ...model.query import (
    AggregateQuery,
    Concepts,
    DeletedFilter,
    ExploreQuery,
    GetQuery,
    GroupBy,
    Hybrid,
    Keyword,
    Near,
    Query,
    Search,
    Sort,
)
from ...model.rows import Row
from ...policy.rewrite import rewrite, scope_of
from ...policy.scope import Scope
from ...policy.view import View
from ...stores.hits import Group, Hit
from ...stores.ranking.autocut import autocut
from ...stores.ranking.ordering import sorted_hits
from ...stores.ranking.statistics import group_label
from ..access.audit import audit_read
from ..access.class_tenants import TenantRefused, require_active
from ..access.views import open_view, redact_and_audit
from ..core.class_vectors import uses_model
from ..core.context import RequestContext
from .near import QueryVectorResolver
from .references import resolved, visible_beacons, with_visible_references

Found = tuple[Row, Hit]

DEFAULT_LIMIT = 100
BYTES_A_NUMBER = 10  # In an answer's JSON.


@dataclass(frozen=True, slots=True)
class FoundGroup:
    value: str
    members: list[Found]


async def scoped(ctx: RequestContext, query: Query) -> Scope:
    view = await open_view(ctx, query.tenant)
    if query.collection.is_declared:
        await require_active(ctx, query.collection, view.tenant, is_named=query.tenant is not None)
        if query.where:
            query = replace(query, where=await resolved(ctx, view, query.collection, query.where, query.deleted))
    return rewrite(view, query)


def count_vectors(ctx: RequestContext, hits: Iterable[Hit]) -> None:
    ctx.count_bytes(BYTES_A_NUMBER * sum(len(hit.vector) for hit in hits if hit.vector is not None))


async def _search(
    ctx: RequestContext, scope: Scope, query: Query, search: Search, limit: int, vectors: bool
) -> list[Hit]:
    index = ctx.services.index
    if isinstance(search, Keyword):
        return await index.keyword(scope, search, limit=limit, vectors=vectors) if search.terms else []
    resolver = QueryVectorResolver(ctx, scope.view, [scope.collection], query.deleted)
    if isinstance(search, Hybrid):
        vector = await resolver.vector(search.near) if search.near else None
        return await index.hybrid(scope, search, vector, limit=limit, vectors=vectors)
    vector = await resolver.vector(search)
    return await index.nearest(scope, vector, limit=limit, max_distance=search.max_distance, vectors=vectors)


async def _page(ctx: RequestContext, scope: Scope, query: GetQuery) -> list[Hit]:
    if query.search is None:
        # Weaviate lists a whole class by id, and a filtered one in the order of insertion.
        sort = query.sort or ([Sort("id")] if query.where is None else [])
        return await ctx.services.index.select(
            scope, limit=query.limit, offset=query.offset, sort=sort, vectors=query.with_vectors
        )
    hits = await _search(ctx, scope, query, query.search, query.offset + query.limit, query.with_vectors)
    if query.autocut:
        ranks = [(hit.distance if isinstance(query.search, Near) else hit.score) or 0.0 for hit in hits]
        hits = hits[: autocut(ranks, query.autocut)]
    return (sorted_hits(query.collection, hits, query.sort) if query.sort else hits)[query.offset :]


async def get(ctx: RequestContext, query: GetQuery) -> list[Found]:
    """Each redacted row, with the hit that says how it ranked."""
    scope = await scoped(ctx, query)
    hits = await _page(ctx, scope, query) if query.offset + query.limit else []
    if query.with_vectors:
        count_vectors(ctx, hits)
    rows = redact_and_audit(ctx, scope.view, query.collection, hits)
    return list(zip(await with_visible_references(ctx, scope.view, query.collection, rows), hits, strict=True))


def _labels(type: DataType, value: Any) -> dict[Any, str]:
    """Of the groups that a row with this value is in, by what tells them apart."""
    if type is DataType.JSON:
        return json_groups(value)
    values = value if isinstance(value, list) else [] if value is None else [value]
    return {each: group_label(type, each) for each in values}


async def get_groups(ctx: RequestContext, query: GetQuery, by: GroupBy) -> list[FoundGroup]:
    """Fills the groups from the page, in rank order."""
    type = type_at(query.collection, by.path)
    groups: dict[Any, FoundGroup] = {}
    for found in await get(ctx, query):
        for key, label in _labels(type, value_at(found[0], by.path)).items():
            if key not in groups and len(groups) >= by.groups:
                break
            if len(members := groups.setdefault(key, FoundGroup(label, [])).members) < by.objects_per_group:
                members.append(found)
    ctx.count_rows(sum(len(group.members) - 1 for group in groups.values()))
    return list(groups.values())


async def _groups(ctx: RequestContext, scope: Scope, query: AggregateQuery) -> list[Group]:
    collection, by = query.collection, query.group_by
    ask = partial(ctx.services.index.aggregate, scope, statistics=query.statistics, group_by=by)
    if scope.view.sees_every_row or not isinstance(collection, DeclaredClass) or by not in collection.references:
        return await ask(limit=query.limit)
    groups = await ask(limit=sys.maxsize)  # Those of hidden targets must take no place.
    visible = await visible_beacons(ctx, scope.view, collection, (group.value or "" for group in groups))
    return [group for group in groups if group.value in visible][: query.limit]


async def aggregate(ctx: RequestContext, query: AggregateQuery) -> list[Group]:
    scope = await scoped(ctx, query)
    if query.search:
        # Weaviate's own Aggregate drops the filter from a hybrid's keyword leg, so the search is always run first.
        hits = await _search(ctx, scope, query, query.search, query.object_limit, vectors=False)
        scope = scope.narrowed(any_value("id", (hit.id for hit in hits)))
    groups = await _groups(ctx, scope, query)
    ctx.count_rows(len(groups))
    audit_read(ctx, scope.view, [])
    return groups


async def _explored(ctx: RequestContext, view: View, near: Near) -> list[Collection]:
    found = []
    for collection in await ctx.services.current_catalog():
        with suppress(TenantRefused):
            await require_active(ctx, collection, view.tenant, is_named=False)
            if not isinstance(near.target, Concepts) or uses_model(ctx.services, collection):
                found.append(collection)
    return found


async def explore(ctx: RequestContext, query: ExploreQuery) -> list[tuple[Collection, Hit]]:
    """The caller's own rows of every collection that has such vectors, nearest first."""
    view = await open_view(ctx)
    collections = await _explored(ctx, view, query.near)
    vector = await QueryVectorResolver(ctx, view, collections, DeletedFilter.exclude).vector(query.near)
    end, bound = query.offset + query.limit, query.near.max_distance
    found = [
        (collection, hit)
        for collection in collections
        for hit in await ctx.services.index.nearest(scope_of(view, collection), vector, limit=end, max_distance=bound)
    ]
    if len({collection.distance for collection, _ in found}) > 1:
        raise BadInput("Explore cannot rank classes that have different distances together. Search each with Get.")
    page = sorted(found, key=lambda pair: (pair[1].distance, pair[1].id))[query.offset : end]
    ctx.count_rows(len(page))
    return page
