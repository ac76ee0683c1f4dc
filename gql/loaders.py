"""Gathers one field's loads for all the rows of a level into one call."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from strawberry.dataloader import DataLoader

from ..model.rows import Row
from ..resolvers.core.context import RequestContext

K = TypeVar("K")
V = TypeVar("V")


class _Loaders(dict[tuple[object, str], DataLoader[Any, Any]]):
    """By function and tenant."""


def batched(
    ctx: RequestContext, load: Callable[[RequestContext, str, Sequence[K]], Awaitable[list[V]]], row: Row, key: K
) -> Awaitable[V]:
    """`load` gets the rows' tenant and all their keys, and gives a value for each key."""
    loaders, name = ctx.cache.of(_Loaders), (load, row["user_id"])
    if name not in loaders:
        loaders[name] = DataLoader(partial(load, ctx, row["user_id"]), cache=False)
    return loaders[name].load(key)
