import json
import sys
from typing import IO, TYPE_CHECKING, Any

import click

from . import print_table, text_of, with_services

if TYPE_CHECKING:
    from ...model.stored_settings import Setting


def _user(_context: click.Context, _option: click.Parameter, user: str | None) -> str | None:
    from ...model.base import parse_user_id

    return None if user is None else parse_user_id(user)


scope_option = click.option("--user", callback=_user, help="One user's settings, and not the global ones.")


def _value(text: str) -> Any:
    from ..bodies import parse_json

    # Half-quoted JSON is a mistake, and must not be stored as text.
    if text.lstrip().startswith(("{", "[", '"')):
        return parse_json(text, "The value")
    try:
        return json.loads(text.lower())
    except ValueError:
        return text


def _json(setting: "Setting") -> str:
    return json.dumps(setting.value, ensure_ascii=False)


@click.group("settings")
def command() -> None:
    """Read and change the stored settings. A running server follows at once."""


@command.command("list")
@click.argument("prefix", default="")
@scope_option
def list_all(prefix: str, user: str | None) -> None:
    """List the settings whose key starts with PREFIX. Secrets are masked."""
    from ...resolvers.volatile.stored_settings import list_settings

    found = with_services(lambda services: list_settings(services, user, prefix))
    print_table(["key", "value", "scope", "description"], [[s.key, _json(s), s.scope, s.description] for s in found])


@command.command()
@click.argument("key")
@scope_option
def get(key: str, user: str | None) -> None:
    """Print the value of KEY as JSON. Secrets are masked."""
    from ...model.errors import NotFound, quoted
    from ...resolvers.volatile.stored_settings import find_setting

    if not (setting := with_services(lambda services: find_setting(services, user, key))):
        raise NotFound(f"There is no setting {quoted(key)}. `remember settings list` shows them all.")
    click.echo(_json(setting).encode())  # JSON is UTF-8, whatever the terminal is.


@command.command("set")
@click.argument("key")
@click.argument("value")
@scope_option
@click.option("--schema", type=click.File("rb"), help="A file with the JSON Schema that values must fit.")
@click.option("--description", help="What the setting is for.")
@click.option("--secret", is_flag=True, help="Never show any of the value.")
def set_one(
    key: str, value: str, user: str | None, schema: IO[bytes] | None, description: str | None, secret: bool
) -> None:
    """Set KEY to VALUE, which is JSON or plain text. With - for VALUE it is read from standard input."""
    from ...resolvers.volatile.stored_settings import set_as_operator
    from ..bodies import parse_json

    given = _value(text_of(sys.stdin.buffer, "The value").strip() if value == "-" else value)
    rules = parse_json(text_of(schema, "The schema"), "The schema") if schema else None
    setting = with_services(
        lambda services: set_as_operator(
            services, user, key, given, schema=rules, description=description, secret=secret or None
        )
    )
    click.echo(f"{setting.key} is now {_json(setting)} for {user or 'everyone'}.", err=True)


@command.command()
@click.argument("key")
@scope_option
def remove(key: str, user: str | None) -> None:
    """Remove the value of KEY, so that the global or the built-in one holds."""
    from ...resolvers.volatile.stored_settings import remove_as_operator

    with_services(lambda services: remove_as_operator(services, user, key))
    click.echo(f"Removed {key}.", err=True)
