"""`remember import --from-weaviate`."""

import os

import click

from ..model.base import parse_user_id
from ..resolvers.core.services import Services
from ..resolvers.transfer.from_weaviate import Copy, copy_from_weaviate
from ..sources.weaviate_server import WeaviateServer
from ..stores.proxies import transport_for
from .commands import inert, print_table, with_services
from .progress import stages

MAX_PROBLEMS_SHOWN = 50


def import_from_weaviate(url: str, user: str, embed_again: bool) -> None:
    if not url.lower().startswith(("http://", "https://")):
        raise click.BadParameter("it must start with http:// or https://.", param_hint="--from-weaviate")

    async def copy(services: Services) -> Copy:
        source = WeaviateServer(url, os.environ.get("WEAVIATE_API_KEY"), transport_for(url))
        try:
            with stages() as stage:
                return await copy_from_weaviate(services, source, parse_user_id(user), stage, embed_again=embed_again)
        finally:
            await source.close()

    done = with_services(copy)
    for line in [*done.notes, *done.problems[:MAX_PROBLEMS_SHOWN]]:
        click.echo(inert(line), err=True)
    rows = [[each.class_name, each.tenant, f"{each.there:,}", f"{each.here:,}"] for each in done.counts]
    print_table(["class", "tenant", "in Weaviate", "here"], rows)
    if (differing := sum(each.there != each.here for each in done.counts)) or done.problems:
        raise click.ClickException(
            f"The copy is not whole. Counts that differ: {differing:,}. Things not copied: {len(done.problems):,}."
        )
    click.echo("The counts are equal.")
