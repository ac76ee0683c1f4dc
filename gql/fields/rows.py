"""Rows by id, their derived fields, and the hops between them."""

from collections.abc import Iterator

from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.collection import Collection, DataType
from ...model.location import Coordinates
from ...model.memory import Memory
from ...model.query import DeletedFilter
from ...model.relationship import Relationship
from ...model.rows import Row
from ...resolvers.core.context import RequestContext
from ...resolvers.query import lookup
from ..arguments import Deleted, MemoryId, RelationshipId, Tenant
from ..declare import Binding, bind, field_of, for_each_collection, query
from ..loaders import batched
from ..row_types import stored_field

VALUE_TYPES = {
    DataType.TEXT: str,
    DataType.KEYWORD: str,
    DataType.KEYWORD_LIST: list[str],
    DataType.NUMBER: float,
    DataType.INT: int,
    DataType.DATE: str,
    DataType.GEO: Coordinates,
}


@query(returns=Memory | None)
async def memory(
    ctx: RequestContext, id: MemoryId, tenant: Tenant = None, deleted_filter: Deleted = DeletedFilter.exclude
) -> Row | None:
    """One memory, or null if there is none that you may see. Its owner gets it even when it has expired."""
    return await lookup.row_by_id(ctx, MEMORY, id, tenant, deleted_filter)


@query(returns=Relationship | None)
async def relationship(
    ctx: RequestContext, id: RelationshipId, tenant: Tenant = None, deleted_filter: Deleted = DeletedFilter.exclude
) -> Row | None:
    """One relationship, or null if there is none that you may see."""
    return await lookup.row_by_id(ctx, RELATIONSHIP, id, tenant, deleted_filter)


@field_of(Memory, returns=list[Relationship])
async def relationships(ctx: RequestContext, parent: Row) -> list[Row]:
    """The relationships that it is a member of and that you may see, oldest first."""
    rows = await batched(ctx, lookup.relationships_of, parent, parent["id"])
    ctx.count_rows(len(rows))
    return rows


@field_of(Relationship, returns=list[Memory])
async def memories(ctx: RequestContext, parent: Row) -> list[Row]:
    """Its members, less those that are deleted or expired."""
    rows = await batched(ctx, lookup.members_of, parent, parent["memory_ids"])
    ctx.count_rows(len(rows))
    return rows


@field_of(Relationship)
async def orphaned(ctx: RequestContext, parent: Row) -> bool | None:
    """Whether one of its members is deleted. Only the owner is told."""
    return await batched(ctx, lookup.are_orphaned, parent, parent["memory_ids"])


def _required_trust(parent: Row) -> float:
    """The trust level that a grant needs to show it: 1 minus `trust`, in which lower is more private."""
    return parent["required_trust"]


@for_each_collection
def _trust_fields(collection: Collection) -> Iterator[Binding]:
    if collection.policy.trust and not collection.is_declared:
        yield bind(collection.model, _required_trust, "required_trust")


@field_of(Memory)
def base_weight(parent: Row) -> float | None:
    """The same as `weight`, for its owner."""
    return parent["weight"] if "access_count" in parent else None


@for_each_collection
def _flat_views(collection: Collection) -> Iterator[Binding]:
    for name, path in collection.flat_views.items():
        returns = VALUE_TYPES[collection.properties[name].type] | None
        yield stored_field(collection.model, name, name, returns, f"A flat view of `{'.'.join(path)}`.")
