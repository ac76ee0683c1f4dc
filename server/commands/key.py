from typing import TYPE_CHECKING

import click

from . import DEFAULT_USER, as_user, inert, limit_options, print_table, with_services

if TYPE_CHECKING:
    from ...resolvers.access.keys import ApiKey
    from ...resolvers.core.context import RequestContext


@click.group("key")
def command() -> None:
    """Make, list and revoke API keys."""


@command.command()
@click.argument("user", default=DEFAULT_USER)
@click.option("--read-only", is_flag=True, help="The key can change nothing.")
@click.option("--agent", is_flag=True, help="The key cannot widen anyone's access without the person.")
@click.option("--service", is_flag=True, help="The key is a backend's, and acts for any user.")
@click.option("--label", help="What the key is for.")
@limit_options
def create(user: str, read_only: bool, agent: bool, service: bool, label: str | None, **limits: object) -> None:
    """Print a new key for USER. It is stored hashed, so this is the only time that it is shown."""
    from ...model.key_limits import LimitTerms
    from ...resolvers.access.keys import create_key
    from ...resolvers.access.reauthorize import require_user_not_erased
    from ...resolvers.admin.own_keys import limits_to_store

    async def make(ctx: "RequestContext") -> str:
        await require_user_not_erased(ctx)
        terms = {"read_only": read_only, "agent": agent, "service": service, "label": label}
        secret, _ = await create_key(
            ctx.services, user, **terms, **await limits_to_store(ctx, LimitTerms.parse(limits))
        )
        for warning in ctx.warnings:
            click.echo(inert(warning), err=True)
        return secret

    click.echo(as_user(user, make))


def _limits(key: "ApiKey") -> str:
    lists = {"tag": key.allowed_tags, "not tag": key.excluded_tags, "class": key.allowed_classes}
    words = ["service"] * key.service + ["read-only"] * key.read_only + ["agent"] * key.agent + ["OAuth"] * key.oauth
    words += [] if key.min_trust is None else [f"trust from {key.min_trust:g}"]
    return ", ".join(words + [f"{name} {each}" for name, values in lists.items() for each in values or ()])


@command.command("list")
@click.argument("user", required=False)
def list_all(user: str | None) -> None:
    """List the keys of USER, or of everyone."""
    from ...resolvers.access.keys import list_keys

    keys = with_services(lambda services: list_keys(services, user))
    rows = [[key.id, key.user_id, _limits(key), key.created_at, key.label] for key in keys]
    print_table(["id", "user", "limits", "created", "label"], rows)


@command.command()
@click.argument("key")
def revoke(key: str) -> None:
    """End KEY, given as its id or as the key itself."""
    from ...resolvers.access.keys import revoke_key

    revoked = with_services(lambda services: revoke_key(services, key))
    click.echo(f"Revoked key {revoked.id} of {revoked.user_id}.", err=True)
