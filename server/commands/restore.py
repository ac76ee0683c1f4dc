from pathlib import Path

import click

from . import with_services
from .backup import embedded_folder


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yes", is_flag=True, help="Do not ask first.")
def command(file: Path, yes: bool) -> None:
    """Replace the whole embedded store with the backup in FILE."""
    from ...stores.embedded.backups import restore
    from ...stores.embedded.database import FILE_NAME

    folder = embedded_folder()
    if (folder / FILE_NAME).exists() and not yes:
        loss = "All that was stored since is lost, and keys and grants that were revoked since work again."
        click.confirm(f"{loss}\nReplace the store in {folder} with {file}?", abort=True, err=True)
    contents, damaged = restore(folder, file)
    with_services(lambda services: services.index.check())  # Opening upgrades an earlier release's backup.
    click.echo(f"Restored {contents.rows:,} rows and {contents.records:,} records to {folder}.", err=True)
    if damaged:
        click.echo(f"The damaged store is now in {damaged}. Restart any server, then delete that folder.", err=True)
