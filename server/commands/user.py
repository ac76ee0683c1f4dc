import click

from . import print_table, with_services


@click.group("user")
def command() -> None:
    """List users, or erase one for good."""


@command.command("list")
def list_all() -> None:
    """List the users. The counts include deleted and expired rows."""
    from ...resolvers.admin.users import list_users

    users = with_services(list_users)
    rows = [[user.id, user.memories, user.relationships, user.keys] for user in users]
    print_table(["user", "memories", "relationships", "keys"], rows)


@command.command()
@click.argument("user")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(user: str, yes: bool) -> None:
    """Remove all of USER's data, their keys, and the grants to and from them. This cannot be undone."""
    from ...model.base import parse_user_id
    from ...resolvers.admin.users import erase_user, find_user

    parse_user_id(user)
    if not (found := with_services(lambda services: find_user(services, user))):
        raise click.ClickException(f"Nothing is stored for {user!r}. `remember user list` shows the users.")
    holdings = found.holdings
    if not yes:
        click.confirm(f"Erase {user!r} ({holdings}) for good?", abort=True, err=True)
    with_services(lambda services: erase_user(services, user))
    click.echo(f"Erased {user!r} ({holdings}). Backups and exports made earlier still hold their data.", err=True)
