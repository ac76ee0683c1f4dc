"""Runs an owner's query as one of their accessors."""

from ..model.base import Json
from ..model.grant import GrantPatch
from ..resolvers.core.context import RequestContext
from ..resolvers.sharing.impersonation import impersonate
from .execution import run
from .parsing import Request


async def run_as(
    ctx: RequestContext,
    accessor: str,
    request: Request,
    trust_level: float | None = None,
    terms: GrantPatch | None = None,
) -> Json:
    stand_in = await impersonate(ctx, accessor, trust_level, terms)
    stand_in.take_over_usage(ctx)
    rows, size = ctx.rows_read, ctx.bytes_used
    answer = await run(stand_in, request, queries_only=True)
    ctx.count_rows(stand_in.rows_read - rows)
    ctx.count_bytes(stand_in.bytes_used - size)
    return answer
