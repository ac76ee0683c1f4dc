"""Gathers one field's loads for all the rows of a level into one call."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from strawberry.dataloader import DataLoader

from ..model.rows import Row
from ..resolvers.core.context import RequestContext

K = TypeVar("K")
V = TypeVar("V")


def batched(
    ctx: RequestContext, load: Callable[[RequestContext, str, Sequence[K]], Awaitable[list[V]]], row: Row, key: K
) -> Awaitable[V]:
    """`load` gets the rows' owner and all their keys, and gives a value for each key."""
    name = (load, row["user_id"])
    if name not in ctx.cache:
        loader: DataLoader[Any, Any] = DataLoader(partial(load, ctx, row["user_id"]), cache=False)
        ctx.cache[name] = loader
    return ctx.cache[name].load(key)
