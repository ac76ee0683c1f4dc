"""Gathers one field's loads for all the rows of a level into one call."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from strawberry.dataloader import DataLoader

from ..model.rows import Row
from ..resolvers.core.context import Call

K = TypeVar("K")
V = TypeVar("V")


def batched(call: Call, load: Callable[[Call, str, Sequence[K]], Awaitable[list[V]]], row: Row, key: K) -> Awaitable[V]:
    """`load` gets the rows' owner and all their keys, and gives a value for each key."""
    name = (load, row["user_id"])
    if name not in call.memo:
        loader: DataLoader[Any, Any] = DataLoader(partial(load, call, row["user_id"]), cache=False)
        call.memo[name] = loader
    return call.memo[name].load(key)
