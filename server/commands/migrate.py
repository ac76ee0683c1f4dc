from typing import TYPE_CHECKING

import click

from . import with_services

if TYPE_CHECKING:
    from ...resolvers.core.services import Services
    from ...resolvers.transfer.migration import Migration


@click.command("migrate")
@click.option("--to", required=True, type=click.Choice(["scaled", "embedded"]), help="Which stores are written to.")
@click.option("--replace", is_flag=True, help="Overwrite or remove whatever differs in those stores.")
def command(to: str, replace: bool) -> None:
    """Copy everything between the data folder and the configured Weaviate and Firestore.

    Stop the servers first. The source keeps its data. If the copy is cut short, run it again to continue.
    """
    from ...model.built_in import MEMORY, RELATIONSHIP
    from ...resolvers.transfer.migration import RECORD, Stores, migrate
    from ..config import load_settings
    from ..progress import progress_bar
    from ..wiring import open_services

    settings = load_settings()
    if not settings.weaviate_url and not settings.firestore_project:
        raise click.ClickException("Name the scaled stores with REMEMBER_WEAVIATE_URL and REMEMBER_FIRESTORE_PROJECT.")
    local_settings = settings.model_copy(update={"weaviate_url": None, "firestore_project": None})

    async def work(scaled: "Services") -> "Migration":
        async with open_services(local_settings) as embedded:
            ends = (embedded, scaled) if to == "scaled" else (scaled, embedded)
            source, target = (Stores(end.index, end.records) for end in ends)
            return await migrate(source, target, progress_bar, replace=replace)

    done = with_services(work)
    objects = f" They also hold the same {count:,} objects." if (count := done.verified["object"]) else ""
    click.echo(
        f"Copied {done.copied:,} items and removed {done.removed:,}. Both now hold the same "
        f"{done.verified[MEMORY.name]:,} memories, {done.verified[RELATIONSHIP.name]:,} relationships "
        f"and {done.verified[RECORD]:,} records.{objects}",
        err=True,
    )
