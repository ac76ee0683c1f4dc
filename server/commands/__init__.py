"""The commands, one to a module. Each imports what it needs when it runs, so that `remember --help` is instant."""

import gc
import re
from collections.abc import Awaitable, Callable, Sequence
from typing import IO, TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from ...resolvers.core.context import RequestContext
    from ...resolvers.core.services import Services

T = TypeVar("T")

# Controls, line breaks, changes of direction, and bytes that are not text. Joiners stay: Persian and emoji need them.
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
DEFAULT_USER = "me"
USUAL_GC_THRESHOLD = gc.get_threshold()
user_option = click.option("--user", default=DEFAULT_USER, help="Whose memories to use.")
LIMIT_OPTIONS = (
    click.option("--min-trust", type=float, help="It sees only memories with at least this trust."),
    click.option(
        "--tag", "allowed_tags", multiple=True, help="It sees only memories with one of these tags. Repeatable."
    ),
    click.option("--exclude-tag", "excluded_tags", multiple=True, help="It sees nothing with this tag. Repeatable."),
    click.option("--class", "allowed_classes", multiple=True, help="It sees only these classes. Repeatable."),
)


def limit_options(command: Callable[..., None]) -> Callable[..., None]:
    """The fields of `LimitTerms`."""
    for option in reversed(LIMIT_OPTIONS):
        command = option(command)
    return command


def with_services(work: Callable[["Services"], Awaitable[T]]) -> T:
    """Opens the configured stores, runs the work and closes them."""
    import asyncio

    from ..config import load_settings
    from ..logs import configure_logs
    from ..wiring import open_services

    gc.freeze()  # What was imported lives as long as the process.
    gc.set_threshold(*USUAL_GC_THRESHOLD)
    settings = load_settings()
    configure_logs(settings.log_level)

    async def run() -> T:
        async with open_services(settings) as services:
            return await work(services)

    return asyncio.run(run())


def as_user(user: str, work: Callable[["RequestContext"], Awaitable[T]]) -> T:
    """Whoever can run the command can read the store, so it acts as the person, with no key."""
    from ...model.actor import Actor
    from ...model.base import parse_user_id
    from ...resolvers.core.context import RequestContext

    actor = Actor(parse_user_id(user), channel="cli")
    return with_services(lambda services: work(RequestContext(services, actor)))


def text_of(file: IO[bytes], name: str) -> str:
    try:
        return file.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise click.ClickException(f"{name} is not UTF-8 text. Save it as UTF-8.") from None


def inert(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def print_table(headers: list[str], rows: Sequence[Sequence[object]]) -> None:
    """Each row goes on one line."""
    from tabulate import tabulate

    cells = [["" if value is None else inert(" ".join(str(value).split())) for value in row] for row in rows]
    click.echo(tabulate(cells, headers, disable_numparse=True))
