import click

from . import DEFAULT_USER, print_table, with_services


@click.group("key")
def command() -> None:
    """Make, list and revoke API keys."""


@command.command()
@click.argument("user", default=DEFAULT_USER)
@click.option("--read-only", is_flag=True, help="The key can change nothing.")
@click.option("--agent", is_flag=True, help="The key cannot widen anyone's access without the person.")
@click.option("--service", is_flag=True, help="The key is a backend's, and acts for any user.")
@click.option("--label", help="What the key is for.")
def create(user: str, read_only: bool, agent: bool, service: bool, label: str | None) -> None:
    """Print a new key for USER. It is stored hashed, so this is the only time that it is shown."""
    from ...resolvers.access.keys import create_key

    secret, _ = with_services(
        lambda services: create_key(services, user, read_only=read_only, agent=agent, service=service, label=label)
    )
    click.echo(secret)


@command.command("list")
@click.argument("user", required=False)
def list_all(user: str | None) -> None:
    """List the keys of USER, or of everyone."""
    from ...resolvers.access.keys import list_keys

    rows = []
    for key in with_services(lambda services: list_keys(services, user)):
        limits = ", ".join(["service"] * key.service + ["read-only"] * key.read_only + ["agent"] * key.agent)
        rows.append([key.id, key.user_id, limits, key.created_at, key.label])
    print_table(["id", "user", "limits", "created", "label"], rows)


@command.command()
@click.argument("key")
def revoke(key: str) -> None:
    """End KEY, given as its id or as the key itself."""
    from ...resolvers.access.keys import revoke_key

    revoked = with_services(lambda services: revoke_key(services, key))
    click.echo(f"Revoked key {revoked.id} of {revoked.user_id}.", err=True)
