from typing import TYPE_CHECKING
from urllib.parse import urlencode

import click

from . import limit_options, user_option

if TYPE_CHECKING:
    from ...model.key_limits import LimitTerms

CLIENT_NAMES = ["claude-desktop", "claude-code", "cursor", "vscode", "codex"]


def _flags_for(terms: "LimitTerms") -> list[str]:
    lists = {"--tag": terms.allowed_tags, "--exclude-tag": terms.excluded_tags, "--class": terms.allowed_classes}
    least = [] if terms.min_trust is None else [f"--min-trust={terms.min_trust}"]
    return least + [f"{flag}={each}" for flag, values in lists.items() for each in values or ()]


@click.command("connect")
@click.argument("client", type=click.Choice(CLIENT_NAMES, case_sensitive=False))
@user_option
@click.option("--tools", default="core", help="core, all, or the names of tools with commas between.")
@click.option("--read-only", is_flag=True, help="Let the assistant change nothing.")
@click.option("--url", help="A running server to sign in to. Without it, the client starts its own.")
@limit_options
def command(client: str, user: str, tools: str, read_only: bool, url: str | None, **limits: object) -> None:
    """Print the configuration that connects an assistant."""
    from ...model.base import parse_user_id
    from ...model.key_limits import LimitTerms
    from .. import invocation
    from ..config import load_settings
    from ..mcp.clients import CLIENTS, configuration
    from ..mcp.tool_sets import tool_set

    tool_set(tools)
    known, narrowing = CLIENTS[client], [*["--read-only"] * read_only, *_flags_for(LimitTerms.parse(limits))]
    if url:
        if not url.lower().startswith(("http://", "https://")):
            raise click.BadParameter("it must start with http:// or https://.", param_hint="--url")
        if narrowing:
            raise click.UsageError(
                "With --url, you choose limits and read-only on the page where you let the assistant in."
            )
        server = {"url": f"{url.rstrip('/').removesuffix('/mcp')}/mcp?{urlencode({'tools': tools}, safe=',')}"}
        if not known.connects_to_urls:
            click.echo(server["url"])
            click.echo(f"In {known.title}, add that as a custom connector. It must be public, with https.", err=True)
            return
    else:
        program, *before = invocation.command()
        flags = ["--user", parse_user_id(user), "--tools", tools, *narrowing]
        server = {"command": program, "args": [*before, "mcp", *flags], "env": invocation.environment(load_settings())}
    click.echo(configuration(known, server))
    click.echo(f"Add that to {known.place}, and restart {known.title}.", err=True)
    if not url and (secrets := invocation.secret_variables()):
        click.echo(f"Secrets are not printed: add {', '.join(secrets)} to its `env` yourself.", err=True)
