"""Runs a valid document field by field, with graphql-core."""

import asyncio
from inspect import isawaitable
from typing import Any

from graphql import DocumentNode, ExecutionResult

from ..model.base import Json
from ..resolvers.core.context import RequestContext
from .chunking import ChunkingExecutor
from .errors import MAX_ERRORS
from .schema import GRAPHQL_SCHEMA


async def execute(
    ctx: RequestContext,
    document: DocumentNode,
    variables: Json,
    name: str | None,
    *,
    root: object = None,
    large: bool = False,
) -> ExecutionResult:
    """The variables of a `large` request are coerced in a thread."""

    def build() -> Any:
        given = (GRAPHQL_SCHEMA, document, root, ctx, variables, name)
        try:
            return ChunkingExecutor.build(*given, max_coercion_errors=MAX_ERRORS, hide_suggestions=large)
        except IndexError:  # Its "Did you mean" fails on a name that grows in lower case, as İ does.
            return ChunkingExecutor.build(*given, max_coercion_errors=MAX_ERRORS, hide_suggestions=True)

    executor = await asyncio.to_thread(build) if large else build()
    if isinstance(executor, list):
        return ExecutionResult(None, executor)
    result = executor.execute_operation()
    return await result if isawaitable(result) else result
