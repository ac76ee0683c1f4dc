"""Runs one GraphQL request. HTTP, MCP and the command line all come through here."""

from contextlib import suppress
from functools import partial

from graphql import OperationType

from ..model.base import Json
from ..model.errors import Forbidden, RememberError, error_json
from ..resolvers.access.reauthorize import recheck_if_slow
from ..resolvers.access.slots import request_slot
from ..resolvers.core.context import RequestContext
from .chunking import IS_LARGE
from .class_schemas import schema_of
from .errors import InvalidQuery
from .limits_extension import PARSED, count_answer, notes_of
from .parsing import MAX_LENGTH_ON_LOOP, ParsedQuery, Request, parse_query, prepare
from .plans import Outcomes, Unplannable
from .plans.parameterize import parameterize
from .plans.plan import Plan, Plans
from .schema import schema_for
from .selections import fields_in

MAX_PLANNED_BYTES = 65_536
ROWS_NOT_MEASURED = 200
REVOCATIONS = {"revokeApiKey", "revokeAccess"}


class MutationNotAllowed(Forbidden):
    """A mutation came by a way that may only read."""


async def execute(ctx: RequestContext, parsed: ParsedQuery, request: Request, root: object = None) -> Json:
    """Strawberry's answer to a request that has been prepared. It has `errors` only if there are some."""
    known = {PARSED: parsed, IS_LARGE: request.size > MAX_PLANNED_BYTES}
    result = await parsed.schema.execute(
        request.query, request.variables, ctx, root, request.operation_name, operation_extensions=known
    )
    errors = result.errors or []
    began = any(error.path for error in errors) and ctx.rows_read <= ctx.services.limits.max_rows
    answer: Json = {"data": result.data} if began or result.data is not None else {}
    parts = {"errors": [error.formatted for error in errors], "extensions": result.extensions}
    return answer | {name: part for name, part in parts.items() if part}


async def run_interpreted(ctx: RequestContext, request: Request, queries_only: bool = False) -> Json:
    """Runs a request field by field."""
    try:
        parsed = await prepare(await schema_of(ctx, request.query), ctx, request)
        operation = parsed.operation(request.operation_name).operation
    except InvalidQuery as refusal:
        return {"errors": refusal.errors}
    except RememberError as error:
        return {"errors": [error_json(error)]}
    if queries_only and operation is OperationType.MUTATION:
        raise MutationNotAllowed("Only a query can be run this way. Send a mutation by POST to /graphql.")
    return await execute(ctx, parsed, request)


async def run_planned(ctx: RequestContext, request: Request) -> Json:
    """Runs a query by the plan for its fingerprint, or raises `Unplannable`."""
    limits = ctx.services.limits
    if max(len(request.query), request.size) > min(MAX_PLANNED_BYTES, limits.max_content_bytes):
        raise Unplannable
    parameterized, plans = parameterize(request.query), ctx.services.state.of(Plans)
    try:
        schema = await schema_of(ctx, parameterized.shape)
    except RememberError as error:
        raise Unplannable from error
    if len(schema.extensions) > 1:  # A plan does the work of `LimitsExtension`, and of no other.
        raise Unplannable
    key = (schema, parameterized.fingerprint, request.operation_name)
    passed, plan, _ = plans.get(key, (None, None, 0))
    if passed is not limits:
        try:
            parsed = await prepare(schema, ctx, request)
            operation = parsed.operation(request.operation_name)
        except (InvalidQuery, RememberError) as error:
            raise Unplannable from error
        plans[key] = (limits, None, len(request.query))  # This stays if there can be no plan.
        plans[key] = (limits, plan := Plan(parsed, operation, parameterized), len(request.query))
    if plan is None:
        raise Unplannable
    used = ctx.bytes_used
    answer: Json = {"data": await plan.answer(ctx, parameterized, request.variables)}
    if notes := notes_of(ctx):
        answer["extensions"] = notes
    try:
        # A plan has no hops, so a few rows without aliases are no larger than what was read.
        if plan.aliases or ctx.rows_read > ROWS_NOT_MEASURED:
            await count_answer(ctx, answer, used)
        await recheck_if_slow(ctx)
    except RememberError as error:
        return {"errors": [error_json(error)]}
    return answer


def _only_revokes(ctx: RequestContext, request: Request) -> bool:
    """A revocation must not wait behind the requests that it is meant to stop."""
    if len(request.query) > MAX_LENGTH_ON_LOOP or "revoke" not in request.query:
        return False
    try:
        parsed = parse_query(schema_for(ctx.services.catalog.built_in), request, ctx.services.limits)
        roots = fields_in(parsed.operation(request.operation_name).selection_set, parsed.fragments, {})
    except (InvalidQuery, RememberError):
        return False
    return {root.name.value for root in roots} <= REVOCATIONS


async def run(ctx: RequestContext, request: Request, queries_only: bool = False) -> Json:
    """The answer to a request. With `queries_only`, a mutation raises `MutationNotAllowed`."""
    async with request_slot(ctx, partial(_only_revokes, ctx, request)):
        with suppress(Unplannable):
            return await run_planned(ctx, request)
        try:
            return await run_interpreted(ctx, request, queries_only)
        finally:
            ctx.cache.of(Outcomes).clear()
