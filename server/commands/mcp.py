import gc

import click

from . import user_option, with_services


@click.command("mcp")
@user_option
@click.option("--read-only", is_flag=True, help="Refuse every change.")
@click.option("--tools", default="all", help="core for a few short ones, all, or names with commas between.")
def command(user: str, read_only: bool, tools: str) -> None:
    """Serve MCP over standard input and output, for a client that starts this command."""
    gc.disable()  # A client waits for this at every chat, and what is imported holds no garbage.
    from ...model.actor import Actor
    from ...model.base import parse_user_id
    from ..auth import Authenticator
    from ..config import load_settings
    from ..mcp.local import serve_stdio
    from ..mcp.tool_sets import tool_set

    gc.freeze()
    gc.enable()
    actor, offered = Actor(parse_user_id(user), read_only=read_only), tool_set(tools)
    with_services(lambda services: serve_stdio(Authenticator(services, load_settings()), actor, offered))
