"""Runs an owner's query as one of their accessors."""

from ..model.base import Json
from ..resolvers.core.context import Call
from ..resolvers.sharing.impersonation import rehearsal
from .execution import Request, run


async def run_as(call: Call, accessor: str, request: Request, trust_level: float | None = None) -> Json:
    stand_in = await rehearsal(call, accessor, trust_level)
    stand_in.take_over_usage(call)
    rows, size = call.rows_read, call.bytes_used
    answer = await run(stand_in, request, queries_only=True)
    call.count_rows(stand_in.rows_read - rows)
    call.count_bytes(stand_in.bytes_used - size)
    return answer
