"""Changing, deleting, restoring and purging many memories at once."""

from typing import Annotated, Any

from pydantic import SkipValidation

from ...model.base import Id, Json, Label, Labels, Unit
from ...model.built_in import MEMORY
from ...model.filters import Filter
from ...model.memory import TRUST_SCALE
from ...resolvers.access.acting import within
from ...resolvers.commit.confirmations import Confirmation
from ...resolvers.core.context import RequestContext
from ...resolvers.memories import bulk, purging
from ..arguments import OwnOrSpace, Reason
from ..declare import mutation
from ..weaviate import inputs
from ..weaviate.where import parse_where

Ids = Annotated[list[Id] | None, "The memories, by id. Give this, `where`, or both for those that meet both."]
Where: Any = Annotated[
    inputs.where("GetObjectsMemory") | None, SkipValidation, "The memories, by a filter as in `Get`."
]


def _filter(where: Json | None) -> Filter | None:
    return None if where is None else parse_where(MEMORY, where)


@mutation()
async def update_memories(
    ctx: RequestContext,
    ids: Ids = None,
    where: Where = None,  # pyright: ignore[reportInvalidTypeForm]
    add_tags: Annotated[Labels | None, "Tags to give each."] = None,
    remove_tags: Annotated[Labels | None, "Tags to take from each."] = None,
    trust: Annotated[Unit | None, f"Their new trust. {TRUST_SCALE}"] = None,
    type: Annotated[Label | None, "Their new type."] = None,
    reason: Reason = None,
    tenant: OwnOrSpace = None,
) -> int:
    """Changes all of the memories, or none, and says how many were not that way already."""
    values = {name: value for name, value in {"trust": trust, "type": type}.items() if value is not None}
    async with within(ctx, tenant) as there:
        return await bulk.update_memories(there, ids, _filter(where), values, add_tags or (), remove_tags or (), reason)


@mutation()
async def delete_memories(
    ctx: RequestContext,
    ids: Ids = None,
    where: Where = None,  # pyright: ignore[reportInvalidTypeForm]
    reason: Reason = None,
    tenant: OwnOrSpace = None,
) -> Confirmation:
    """Counts the memories that would go to the trash. Nothing happens until the token is passed to `confirm`."""
    async with within(ctx, tenant) as there:
        return await bulk.ask_to_move(there, bulk.DELETE, ids, _filter(where), reason)


@mutation()
async def restore_memories(
    ctx: RequestContext,
    ids: Ids = None,
    where: Where = None,  # pyright: ignore[reportInvalidTypeForm]
    reason: Reason = None,
    tenant: OwnOrSpace = None,
) -> Confirmation:
    """Counts the deleted memories that would come back. Nothing happens until the token is passed to `confirm`."""
    async with within(ctx, tenant) as there:
        return await bulk.ask_to_move(there, bulk.RESTORE, ids, _filter(where), reason)


@mutation()
async def purge_memories(
    ctx: RequestContext,
    ids: Ids = None,
    where: Where = None,  # pyright: ignore[reportInvalidTypeForm]
    tenant: OwnOrSpace = None,
) -> Confirmation:
    """Counts the memories, live or deleted, that would go for good with their history. Only a person may `confirm`."""
    async with within(ctx, tenant) as there:
        return await purging.ask_to_purge(there, ids, _filter(where))
