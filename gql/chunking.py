"""Completes a large answer a slice at a time, so that other requests are served in between."""

import asyncio
from collections.abc import Callable, Sequence
from inspect import isawaitable, signature
from typing import Any, TypeVar

from graphql import ExecutionResult, Executor, GraphQLFloat, get_nullable_type, is_leaf_type

from ..fairness.scheduling import give_way, slice_is_over
from .errors import MAX_ERRORS
from .strawberry_internals import StrawberryExecutor

T = TypeVar("T")
R = TypeVar("R")

BUILD_PARAMETERS = tuple(signature(Executor.build).parameters)
SLICE = 100
IS_LARGE = "is_large"
"""The key in `operation_extensions` that says whether the request has many variables."""


async def in_slices(convert: Callable[[Sequence[T]], list[R]], items: Sequence[T]) -> list[R]:
    converted = convert(items[:SLICE])
    for start in range(SLICE, len(items), SLICE):
        await give_way()
        converted += convert(items[start : start + SLICE])
    return converted


def are_floats(values: Any) -> bool:
    """A vector needs no work for each of its numbers."""
    return values.__class__ is list and set(map(type, values)) == {float}


class _Shifted:
    """Stands for a list's path, so that an error in a later slice has its true index."""

    def __init__(self, path: Any, start: int) -> None:
        self._path, self._start = path, start

    def add_key(self, index: int, type_name: str | None) -> Any:
        return self._path.add_key(self._start + index, type_name)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._path, name)


class _BuiltInThread:
    """Stands for an executor whose variables would take too long to coerce on the event loop."""

    def __init__(self, build: Callable[[], Any]) -> None:
        self._build = build

    async def execute_operation(self, *arguments: Any, **options: Any) -> Any:
        if isinstance(executor := await asyncio.to_thread(self._build), list):
            return ExecutionResult(None, executor)
        result = executor.execute_operation(*arguments, **options)
        return await result if isawaitable(result) else result


class ChunkingExecutor(StrawberryExecutor):
    """graphql-core completes lists of lists in one step. Here each list is a place to give way."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # No field uses these helpers, and they point back here, which would keep a request's data after its end.
        self.async_helpers: Any = None

    @classmethod
    def build(cls, *arguments: Any, **options: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        is_large, build_plainly = (options.get("operation_extensions") or {}).get(IS_LARGE, False), super().build

        given: Any = dict(zip(BUILD_PARAMETERS, arguments, strict=False)) | options
        given["max_coercion_errors"] = MAX_ERRORS

        def build() -> Any:
            try:
                return build_plainly(**given | {"hide_suggestions": is_large})
            except IndexError:  # Its "Did you mean" fails on a name that grows in lower case, as İ does.
                return build_plainly(**given | {"hide_suggestions": True})

        return _BuiltInThread(build) if is_large else build()

    def complete_iterable_value(
        self, item_type: Any, field_details_list: Any, info: Any, path: Any, items: Any, position_context: Any
    ) -> Any:
        complete_plainly = super().complete_iterable_value

        def complete(part: Any, at: Any) -> Any:
            return complete_plainly(item_type, field_details_list, info, at, part, position_context)

        if is_leaf_type(nullable := get_nullable_type(item_type)):
            return items if nullable is GraphQLFloat and are_floats(items) else complete(items, path)
        items = list(items)
        if len(items) <= SLICE and not slice_is_over():
            return complete(items, path)

        async def complete_in_slices() -> list[Any]:
            completed = []
            for start in range(0, len(items), SLICE):
                await give_way()
                result = complete(items[start : start + SLICE], _Shifted(path, start))
                completed += await result if self.is_awaitable(result) else result
            return completed

        return complete_in_slices()
