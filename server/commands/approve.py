from typing import TYPE_CHECKING

import click

from . import as_user, inert, print_table, user_option

if TYPE_CHECKING:
    from ...resolvers.core.context import RequestContext


@click.command("approve")
@click.argument("token", required=False)
@click.option("--deny", is_flag=True, help="Answer no.")
@user_option
def command(token: str | None, deny: bool, user: str) -> None:
    """List what waits for your yes, or answer the one with TOKEN."""
    from ...resolvers import confirm
    from ...resolvers.commit.confirmations import waiting

    async def show(ctx: "RequestContext") -> None:
        if not (confirmations := await waiting(ctx)):
            click.echo("Nothing is waiting.", err=True)
            return
        rows = [[each.token, each.expires_at[:16], each.message, each.preview.content] for each in confirmations]
        print_table(["token", "until (UTC)", "what", "memory"], rows)
        click.echo("\nAnswer with `remember approve TOKEN`, or add --deny.", err=True)

    if token is None:
        if deny:
            raise click.UsageError("--deny needs the TOKEN of what to deny.")
        as_user(user, show)
        return
    outcome = as_user(user, lambda ctx: (confirm.deny if deny else confirm.confirm)(ctx, token))
    if not outcome.success:
        raise click.ClickException(outcome.message)
    click.echo(inert(outcome.message))
