"""Holds every operation that Strawberry executes to the limits, and gives its errors their codes."""

import asyncio
from collections.abc import AsyncIterator
from functools import partial
from typing import Any

from graphql import GraphQLError, OperationType
from strawberry.extensions import SchemaExtension

from ..model.base import Json
from ..model.errors import LimitExceeded, RememberError
from ..resolvers.access.reauthorize import recheck_if_slow
from ..resolvers.core.context import RequestContext
from .errors import VALIDATION_FAILED, InvalidQuery, field_error, request_error
from .parsing import Request, prepare
from .rules.max_answer_size import size_of

ROWS_MEASURED_ON_LOOP = 2000
PARSED = "parsed"
"""The key in `operation_extensions` of a `ParsedQuery` that has passed the limits already."""


async def count_answer(ctx: RequestContext, answer: object, used_before: int) -> None:
    """Raises `LimitExceeded` if it is too large to be written."""
    measure = partial(size_of, answer, ctx.services.limits.max_answer_bytes - used_before)
    size = await asyncio.to_thread(measure) if ctx.rows_read > ROWS_MEASURED_ON_LOOP else measure()
    ctx.count_bytes(max(used_before + size - ctx.bytes_used, 0))


def notes_of(ctx: RequestContext) -> Json:
    """What goes in an answer's `extensions`."""
    return {name: items for name, items in (("warnings", ctx.warnings), ("waiting", ctx.pending_approvals)) if items}


class LimitsExtension(SchemaExtension):
    _is_answered = False

    async def on_operation(self) -> AsyncIterator[None]:
        ctx: RequestContext = self.execution_context.context
        try:
            operation = await self._prepare(ctx)
        except RememberError as error:
            raise request_error(error) from None
        used = ctx.bytes_used
        yield
        if result := self.execution_context.result:
            result.data, result.errors = await self._checked(ctx, operation, result.data, result.errors or [], used)

    def get_results(self) -> Json:
        return notes_of(self.execution_context.context) if self._is_answered else {}

    async def _prepare(self, ctx: RequestContext) -> OperationType:
        execution: Any = self.execution_context
        request = Request(execution.query or "", execution.variables or {}, execution.operation_name)
        parsed = (execution.operation_extensions or {}).get(PARSED) or await prepare(execution.schema, ctx, request)
        execution.graphql_document, execution.validation_rules = parsed.node, ()
        operation = parsed.operation(request.operation_name).operation
        if operation is OperationType.SUBSCRIPTION and execution.root_value is None:
            raise InvalidQuery(
                VALIDATION_FAILED, GraphQLError("A subscription needs a WebSocket (graphql-transport-ws).")
            )
        if operation is OperationType.MUTATION:
            ctx.require_writable()
        return operation

    async def _checked(
        self, ctx: RequestContext, operation: OperationType, data: Json | None, errors: list[GraphQLError], used: int
    ) -> tuple[Json | None, list[GraphQLError] | None]:
        if is_over := ctx.rows_read > ctx.services.limits.max_rows:
            # Past that limit every remaining hop fails, and one error says it as well as thousands.
            data, errors = None, [each for each in errors if isinstance(each.original_error, LimitExceeded)][:1]
        ordered = sorted(errors, key=lambda error: [str(part).zfill(8) for part in error.path or ()])
        errors = list(map(field_error, ordered))
        try:
            await count_answer(ctx, [data, [each.formatted for each in errors], notes_of(ctx)], used)
            if operation is OperationType.QUERY:  # A change was checked before it was stored: its answer must be given.
                await recheck_if_slow(ctx)
        except RememberError as error:
            return None, [request_error(error)]
        self._is_answered = not is_over
        return data, errors or None
