from typing import TYPE_CHECKING

import click

from . import with_services

if TYPE_CHECKING:
    from ...resolvers.core.services import Services


@click.command("reindex")
def command() -> None:
    """Embed every user's rows again, with the model that is now set."""
    from ...resolvers.admin.reindex import count_all_rows, reindex
    from ..progress import progress_bar

    async def work(services: "Services") -> None:
        total = await count_all_rows(services)
        with progress_bar("Embedding", total) as advance:
            await reindex(services, advance)
        click.echo(f"Embedded {total:,} rows with {services.embedder.name}.", err=True)

    with_services(work)
