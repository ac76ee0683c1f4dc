"""Runs an operation that may have many answers."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress

from graphql import GraphQLError, OperationDefinitionNode, OperationType
from graphql.execution import get_argument_values, get_variable_values

from ..fairness.in_flight import start_next_answer
from ..model.base import Json
from ..model.errors import BadInput, LimitExceeded
from ..resolvers.core.context import RequestContext
from ..resolvers.core.locks import concurrency_limit
from ..resolvers.subscriptions.watch import Watch
from .class_schemas import schema_of
from .errors import MAX_ERRORS, InvalidQuery
from .execution import execute, run
from .parsing import ParsedQuery, Request, prepare
from .selections import fields_in

POLL_SECONDS = 0.5


async def _watch(ctx: RequestContext, parsed: ParsedQuery, operation: OperationDefinitionNode, given: Json) -> Watch:
    variables = get_variable_values(
        parsed.schema.core, operation.variable_definitions or (), given, max_errors=MAX_ERRORS, hide_suggestions=True
    )
    if isinstance(variables, list):
        raise InvalidQuery(BadInput.code, *variables)
    node = next(fields_in(operation.selection_set, parsed.fragments, variables.coerced))
    assert parsed.schema.core.subscription_type
    try:
        arguments = get_argument_values(parsed.schema.core.subscription_type.fields[node.name.value], node, variables)
    except GraphQLError as error:
        raise InvalidQuery(BadInput.code, error) from None
    return await parsed.schema.bindings["Subscription", node.name.value].run(ctx, None, {}, arguments)


async def answers(
    ctx: RequestContext, request: Request, admitted_again: Callable[[], Awaitable[RequestContext]], stop: asyncio.Event
) -> AsyncGenerator[Json]:
    """The answer to a query or a mutation, or a subscription's answers until `stop`. It raises as `prepare` does.

    graphql-core's own `subscribe` has one context for all events, and each of ours needs the policy of its own moment.
    """
    parsed = await prepare(await schema_of(ctx, request.query), ctx, request)
    operation = parsed.operation(request.operation_name)
    if operation.operation is not OperationType.SUBSCRIPTION:
        yield await run(ctx, request)
        return
    maximum = ctx.services.limits.max_subscriptions
    too_many = LimitExceeded(f"A user may have {maximum:,} subscriptions at once. End one.", limit="max_subscriptions")
    with concurrency_limit(ctx, maximum, "subscriptions", too_many):
        watch = await _watch(ctx, parsed, operation, request.variables)
        while not stop.is_set():
            with ctx.services.records.polling():
                news = await watch.news(RequestContext(ctx.services, ctx.actor))
            for id in news:
                if stop.is_set():
                    return
                ctx = await admitted_again()
                if (event := await watch.event(ctx, id)) is not None:
                    yield await execute(ctx, parsed, request, event)
                start_next_answer()
                await asyncio.sleep(0)
            start_next_answer()
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), POLL_SECONDS)
