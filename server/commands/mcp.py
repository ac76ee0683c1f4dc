import gc
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from . import inert, limit_options, user_option, with_services

if TYPE_CHECKING:
    from ...resolvers.core.services import Services


@click.command("mcp")
@user_option
@click.option("--read-only", is_flag=True, help="Refuse every change.")
@click.option("--tools", default="all", help="core for a few short ones, all, or names with commas between.")
@limit_options
def command(user: str, read_only: bool, tools: str, **limits: object) -> None:
    """Serve MCP over standard input and output, for a client that starts this command."""
    gc.disable()  # A client waits for this at every chat, and what is imported holds no garbage.
    from ...model.actor import Actor
    from ...model.base import parse_user_id
    from ...model.key_limits import KeyLimits, LimitTerms
    from ...resolvers.admin.local_keys import local_actor
    from ...resolvers.core.context import RequestContext
    from ..auth import Authenticator
    from ..config import load_settings
    from ..mcp.local import serve_stdio
    from ..mcp.tool_sets import tool_set

    gc.freeze()
    gc.enable()
    person, offered, terms = Actor(parse_user_id(user)), tool_set(tools), LimitTerms.parse(limits)

    async def serve(services: "Services") -> None:
        ctx = RequestContext(services, person)
        actor = await local_actor(ctx, terms) if KeyLimits.of(terms) else person
        for warning in ctx.warnings:
            click.echo(inert(warning), err=True)
        await serve_stdio(Authenticator(services, load_settings()), replace(actor, read_only=read_only), offered)

    with_services(serve)
