"""Runs an operation that may have many answers."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress

from graphql import GraphQLError, OperationDefinitionNode, OperationType
from graphql.execution import get_argument_values, get_variable_values

from ..model.base import Json
from ..model.errors import BadInput, LimitExceeded
from ..resolvers.core.context import Call
from ..resolvers.core.locks import at_most
from ..resolvers.subscriptions.watch import Watch
from .errors import MOST_ERRORS, Refused
from .execution import Request, executed, prepare, run
from .parsing import Document
from .schema import BOUND, GRAPHQL_SCHEMA
from .selections import fields_in

POLL_SECONDS = 0.5


async def _watch(call: Call, document: Document, operation: OperationDefinitionNode, given: Json) -> Watch:
    variables = get_variable_values(
        GRAPHQL_SCHEMA, operation.variable_definitions or (), given, max_errors=MOST_ERRORS, hide_suggestions=True
    )
    if isinstance(variables, list):
        raise Refused(BadInput.code, *variables)
    node = next(fields_in(operation.selection_set, document.fragments, variables.coerced))
    assert GRAPHQL_SCHEMA.subscription_type
    try:
        arguments = get_argument_values(GRAPHQL_SCHEMA.subscription_type.fields[node.name.value], node, variables)
    except GraphQLError as error:
        raise Refused(BadInput.code, error) from None
    return await BOUND["Subscription", node.name.value].run(call, None, frozenset(), arguments)


async def answers(
    call: Call, request: Request, admitted_again: Callable[[], Awaitable[Call]], stop: asyncio.Event
) -> AsyncGenerator[Json]:
    """The one answer of a query or a mutation, or a subscription's until `stop`. Raises `Refused` or a `RememberError`.

    graphql-core's own `subscribe` has one context for all events, and each of ours needs the policy of its own moment.
    """
    document, operation = await prepare(call, request)
    if operation.operation is not OperationType.SUBSCRIPTION:
        yield await run(call, request)
        return
    most = call.services.limits.max_subscriptions
    too_many = LimitExceeded(f"A user may have {most:,} subscriptions at once. End one.", limit="max_subscriptions")
    with at_most(call, most, "subscriptions", too_many):
        watch = await _watch(call, document, operation, request.variables)
        while not stop.is_set():
            for id in await watch.news(Call(call.services, call.caller)):
                if stop.is_set():
                    return
                call = await admitted_again()
                if (event := await watch.event(call, id)) is not None:
                    yield await executed(call, document, request, event)
                await asyncio.sleep(0)
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), POLL_SECONDS)
