"""The server for one user's own process, which has no credential to check."""

import asyncio
import json
import os
from contextlib import nullcontext
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from ...model.actor import Caller
from ...model.errors import LimitExceeded
from ...resolvers.jobs.scheduler import running_scheduler
from ..auth import Gate
from .server import Context, Visit, build_server


def local_server(gate: Gate, caller: Caller) -> Server[Any]:
    def admit(context: Context) -> Visit:
        gate.charge(caller)
        most = gate.services.limits.max_body_bytes
        if len(json.dumps(context.params, ensure_ascii=False).encode(errors="replace")) > most:
            raise LimitExceeded(f"A call may have {most:,} bytes. Split it.", limit="max_body_bytes")
        return Visit(gate.services, caller)

    return build_server(admit)


async def _serve(gate: Gate, caller: Caller) -> None:
    server = local_server(gate, caller)
    # For someone who runs no other server, this is the only process that can send reminders and sweep.
    scheduler = nullcontext() if caller.read_only else running_scheduler(gate.services)
    try:
        async with scheduler, stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
    except* BrokenPipeError:
        pass  # The client has gone.


async def serve_stdio(gate: Gate, caller: Caller) -> None:
    """Until standard input ends, or a signal comes."""
    try:
        await asyncio.shield(_serve(gate, caller))
    except asyncio.CancelledError:
        # The SDK reads in a thread that nothing can interrupt, so an orderly exit would wait for the next line.
        await gate.services.flush()
        os._exit(0)
