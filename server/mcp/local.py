"""The server for one user's own process, whose requests carry no credential."""

import asyncio
import json
import os
from contextlib import nullcontext
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from ...model.actor import Actor
from ...model.errors import LimitExceeded
from ...resolvers.jobs.scheduler import running_scheduler
from ..auth import Authenticator
from .kept_listings import with_kept_listings
from .server import Context, TransportContext, build_server
from .tool_sets import ToolSet


def local_server(authenticator: Authenticator, actor: Actor, tools: ToolSet) -> Server[Any]:
    def admit(context: Context) -> TransportContext:
        authenticator.charge(actor)
        maximum = authenticator.services.limits.max_body_bytes
        if len(json.dumps(context.params, ensure_ascii=False).encode(errors="replace")) > maximum:
            raise LimitExceeded(f"A call may have {maximum:,} bytes. Split it.", limit="max_body_bytes")
        return TransportContext(authenticator.services, actor, tools, is_authenticated=False)

    return build_server(admit)


async def _serve(authenticator: Authenticator, actor: Actor, tools: ToolSet) -> None:
    server = local_server(authenticator, actor, with_kept_listings(tools))
    # For someone who runs no other server, this is the only process that can send reminders and sweep.
    scheduler = nullcontext() if actor.read_only else running_scheduler(authenticator.services)
    try:
        async with scheduler, stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
    except* BrokenPipeError:
        pass  # The client has gone.


async def serve_stdio(authenticator: Authenticator, actor: Actor, tools: ToolSet) -> None:
    """Until standard input ends, or a signal comes."""
    try:
        await asyncio.shield(_serve(authenticator, actor, tools))
    except asyncio.CancelledError:
        # The SDK reads in a thread that nothing can interrupt, so an orderly exit would wait for the next line.
        await authenticator.services.flush()
        os._exit(0)
