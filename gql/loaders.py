"""Gathers one field's loads for all the rows of a level into one call."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from strawberry.dataloader import DataLoader

from ..model.rows import Row
from ..resolvers.access.acting import as_owner_of
from ..resolvers.core.context import RequestContext

K = TypeVar("K")
V = TypeVar("V")
Load = Callable[[RequestContext, str, Sequence[K]], Awaitable[list[V]]]


class _Loaders(dict[tuple[object, str], DataLoader[Any, Any]]):
    """By function and tenant."""


async def _loaded(ctx: RequestContext, load: Load[K, V], tenant: str, keys: Sequence[K]) -> list[V]:
    if not ctx.actor.owns_every_tenant:
        return await load(ctx, tenant, keys)
    async with as_owner_of(ctx, tenant) as owner:
        return await load(owner, tenant, keys)


def batched(ctx: RequestContext, load: Load[K, V], row: Row, key: K) -> Awaitable[V]:
    """`load` gets the rows' tenant and all their keys, and gives a value for each key."""
    loaders, name = ctx.cache.of(_Loaders), (load, row["user_id"])
    if name not in loaders:
        loaders[name] = DataLoader(partial(_loaded, ctx, load, row["user_id"]), cache=False)
    return loaders[name].load(key)
