from pathlib import Path

import click


def embedded_folder() -> Path:
    """A copy of half of the data would pass for a backup, so a deployment with a scaled store is refused."""
    from ..config import load_settings

    settings = load_settings()
    if settings.weaviate_url or settings.firestore_project:
        raise click.ClickException(
            "This command is for the embedded store, and Weaviate or Firestore is configured. Use their own backups, "
            "or `remember migrate` with a data folder; docs/backups.md shows how."
        )
    return settings.data_dir


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Write the whole embedded store to a new FILE. A server may be running."""
    from ...stores.embedded.backups import back_up

    contents = back_up(embedded_folder(), file)
    click.echo(f"Backed up {contents.rows:,} rows and {contents.records:,} records to {file}.", err=True)
