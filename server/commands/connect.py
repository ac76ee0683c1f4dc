from urllib.parse import urlencode

import click

from . import user_option

CLIENT_NAMES = ["claude-desktop", "claude-code", "cursor", "vscode", "codex"]


@click.command("connect")
@click.argument("client", type=click.Choice(CLIENT_NAMES, case_sensitive=False))
@user_option
@click.option("--tools", default="core", help="core, all, or the names of tools with commas between.")
@click.option("--read-only", is_flag=True, help="Let the assistant change nothing.")
@click.option("--url", help="A running server to sign in to. Without it, the client starts its own.")
def command(client: str, user: str, tools: str, read_only: bool, url: str | None) -> None:
    """Print the configuration that connects an assistant."""
    from ...model.base import parse_user_id
    from .. import invocation
    from ..config import load_settings
    from ..mcp.clients import CLIENTS, configuration
    from ..mcp.tool_sets import tool_set

    tool_set(tools)
    known = CLIENTS[client]
    if url:
        if not url.lower().startswith(("http://", "https://")):
            raise click.BadParameter("it must start with http:// or https://.", param_hint="--url")
        if read_only:
            raise click.UsageError("With --url, you choose read-only on the page where you let the assistant in.")
        server = {"url": f"{url.rstrip('/').removesuffix('/mcp')}/mcp?{urlencode({'tools': tools}, safe=',')}"}
        if not known.connects_to_urls:
            click.echo(server["url"])
            click.echo(f"In {known.title}, add that as a custom connector. It must be public, with https.", err=True)
            return
    else:
        program, *before = invocation.command()
        flags = ["--user", parse_user_id(user), "--tools", tools, *["--read-only"] * read_only]
        server = {"command": program, "args": [*before, "mcp", *flags], "env": invocation.environment(load_settings())}
    click.echo(configuration(known, server))
    click.echo(f"Add that to {known.place}, and restart {known.title}.", err=True)
    if not url and (secrets := invocation.secret_variables()):
        click.echo(f"Secrets are not printed: add {', '.join(secrets)} to its `env` yourself.", err=True)
