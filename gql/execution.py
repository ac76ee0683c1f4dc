"""Runs one GraphQL request. HTTP, MCP and the command line all come through here."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from cachetools import LRUCache
from graphql import ExecutionResult, GraphQLError, OperationDefinitionNode, OperationType

from ..model.base import Json
from ..model.errors import Forbidden, LimitExceeded, RememberError
from ..model.limits import Limits
from ..resolvers.access.reauthorize import recheck_if_slow
from ..resolvers.core.context import RequestContext
from .concurrency import request_slot
from .errors import VALIDATION_FAILED, InvalidQuery, error_json, field_error_json
from .executor import execute
from .parsing import ParsedQuery, read_document
from .plans import Unplannable
from .plans.parameterize import parameterize
from .plans.plan import Plan
from .rules.max_answer_size import size_of
from .schema import OUTCOMES
from .selections import fields_in

CACHED_CHARACTERS = 500_000
MAX_LENGTH_ON_LOOP = 4000
MAX_PLANNED_BYTES = 65_536
ROWS_MEASURED_ON_LOOP = 2000
ROWS_NOT_MEASURED = 200
REVOCATIONS = {"revokeApiKey", "revokeAccess"}


@dataclass(frozen=True, slots=True)
class Request:
    """`size` is how many bytes the request had, if that is known."""

    query: str
    variables: Json = field(default_factory=dict)
    operation_name: str | None = None
    size: int = 0


class MutationNotAllowed(Forbidden):
    """A mutation came by a way that may only read."""


class Caches:
    """What has passed one set of limits. Neither holds anything that depends on who asked."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.documents: LRUCache[str, ParsedQuery] = LRUCache(CACHED_CHARACTERS, lambda each: len(each.text) + 200)
        self.plans: LRUCache[object, tuple[Plan | None, int]] = LRUCache(CACHED_CHARACTERS, lambda each: each[1] + 200)


def _caches(ctx: RequestContext) -> Caches:
    caches = ctx.services.shared.get("graphql")
    if caches is None or caches.limits is not ctx.services.limits:
        caches = ctx.services.shared["graphql"] = Caches(ctx.services.limits)
    return caches


async def prepare(ctx: RequestContext, request: Request) -> tuple[ParsedQuery, OperationDefinitionNode]:
    """Applies the limits and validates. Raises `InvalidQuery` or a `RememberError`."""
    limits, text, documents = ctx.services.limits, request.query, _caches(ctx).documents
    if document := documents.get(text):
        document.require_arguments_fit(document.operation(request.operation_name), request.variables, limits)
    else:
        read = partial(read_document, text, request.variables, request.operation_name, limits)
        document = await asyncio.to_thread(read) if len(text) > MAX_LENGTH_ON_LOOP else read()
        if len(text) < CACHED_CHARACTERS / 20:
            documents[text] = document
    return document, document.operation(request.operation_name)


async def _measured(ctx: RequestContext, response: Json, used_before: int) -> Json:
    """The response, unless it is too large to be written."""
    measure = partial(size_of, response, ctx.services.limits.max_answer_bytes - used_before)
    size = await asyncio.to_thread(measure) if ctx.rows_read > ROWS_MEASURED_ON_LOOP else measure()
    try:
        ctx.count_bytes(max(used_before + size - ctx.bytes_used, 0))
    except LimitExceeded as error:
        return {"errors": [error_json(error)]}
    return response


async def _if_still_allowed(ctx: RequestContext, response: Json) -> Json:
    try:
        await recheck_if_slow(ctx)
    except RememberError as error:
        return {"errors": [error_json(error)]}
    return response


async def executed(ctx: RequestContext, document: ParsedQuery, request: Request, root: object = None) -> Json:
    """The response to a request that has been prepared."""
    used, large = ctx.bytes_used, request.size > MAX_PLANNED_BYTES
    result = await execute(ctx, document.node, request.variables, request.operation_name, root=root, large=large)
    return await _measured(ctx, _response_of(ctx, result), used)


def _response_of(ctx: RequestContext, result: ExecutionResult) -> Json:
    errors = result.errors or []
    if ctx.rows_read > ctx.services.limits.max_rows:
        # Past that limit every remaining hop fails, and one error says it as well as thousands.
        errors = [error for error in errors if isinstance(error.original_error, LimitExceeded)][:1]
        return {"errors": [field_error_json(error) for error in errors]}
    began = result.data is not None or any(error.path for error in errors)
    response: Json = {"data": result.data} if began else {}
    if errors:
        ordered = sorted(errors, key=lambda error: [str(part).zfill(8) for part in error.path or ()])
        response["errors"] = [field_error_json(error) for error in ordered]
    return with_extensions(ctx, response)


def with_extensions(ctx: RequestContext, response: Json) -> Json:
    extensions = {
        name: items for name, items in (("warnings", ctx.warnings), ("waiting", ctx.pending_approvals)) if items
    }
    return response | {"extensions": extensions} if extensions else response


async def run_interpreted(ctx: RequestContext, request: Request, queries_only: bool = False) -> Json:
    """Runs a request field by field. The answer has `errors` only if there are some."""
    try:
        document, operation = await prepare(ctx, request)
        if operation.operation is OperationType.SUBSCRIPTION:
            raise InvalidQuery(
                VALIDATION_FAILED, GraphQLError("A subscription needs a WebSocket (graphql-transport-ws).")
            )
        if operation.operation is OperationType.MUTATION:
            if queries_only:
                raise MutationNotAllowed("Only a query can be run this way. Send a mutation by POST to /graphql.")
            ctx.require_writable()
    except InvalidQuery as refusal:
        return {"errors": refusal.errors}
    except MutationNotAllowed:
        raise
    except RememberError as error:
        return {"errors": [error_json(error)]}
    response = await executed(ctx, document, request)
    # A change was checked before it was stored, and its answer must not be withheld.
    return response if operation.operation is OperationType.MUTATION else await _if_still_allowed(ctx, response)


async def run_planned(ctx: RequestContext, request: Request) -> Json:
    """Runs a query by the plan for its shape, or raises `Unplannable`."""
    if max(len(request.query), request.size) > min(MAX_PLANNED_BYTES, ctx.services.limits.max_content_bytes):
        raise Unplannable
    parameterized, plans = parameterize(request.query), _caches(ctx).plans
    key = (parameterized.fingerprint, request.operation_name)
    if (known := plans.get(key)) is None:
        try:
            document, operation = await prepare(ctx, request)
        except (InvalidQuery, RememberError) as error:
            raise Unplannable from error
        plans[key] = (None, len(request.query))  # This stays if the shape cannot be planned.
        known = plans[key] = (Plan(document, operation, parameterized), len(request.query))
    if known[0] is None:
        raise Unplannable
    used = ctx.bytes_used
    response = with_extensions(ctx, {"data": await known[0].answer(ctx, parameterized, request.variables)})
    # A plan has no hops, so a few rows without aliases are no larger than what was read.
    if known[0].aliases or ctx.rows_read > ROWS_NOT_MEASURED:
        response = await _measured(ctx, response, used)
    return await _if_still_allowed(ctx, response)


def _only_revokes(request: Request, limits: Limits) -> bool:
    """A revocation must not wait behind the requests that it is meant to stop."""
    if len(request.query) > MAX_LENGTH_ON_LOOP or "revoke" not in request.query:
        return False
    try:
        document = read_document(request.query, request.variables, request.operation_name, limits)
        roots = fields_in(document.operation(request.operation_name).selection_set, document.fragments, {})
    except (InvalidQuery, RememberError):
        return False
    return {root.name.value for root in roots} <= REVOCATIONS


async def run(ctx: RequestContext, request: Request, queries_only: bool = False) -> Json:
    """The answer to a request. With `queries_only`, a mutation raises `MutationNotAllowed`."""
    async with request_slot(ctx, partial(_only_revokes, request, ctx.services.limits)):
        with suppress(Unplannable):
            return await run_planned(ctx, request)
        try:
            return await run_interpreted(ctx, request, queries_only)
        finally:
            ctx.cache.pop(OUTCOMES, None)
