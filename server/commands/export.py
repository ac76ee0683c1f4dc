from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from . import as_user, user_option

if TYPE_CHECKING:
    from ...resolvers.core.context import RequestContext


async def _write(ctx: "RequestContext", file: IO[bytes], vectors: bool) -> int:
    from ...resolvers.transfer.exporting import count_rows, export_lines
    from ..progress import stages

    written = 0
    with stages() as stage:
        progress = stage("Exporting", await count_rows(ctx))
        async for line in export_lines(ctx, vectors):
            file.write(line.text)
            progress(1)
            written += 1
    file.flush()
    return written


def _to_file(path: Path, user: str, vectors: bool) -> int:
    """The file is its owner's alone from the start, and replaces an earlier export only once it is whole."""
    import os
    import tempfile

    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".remember-export-") as folder:
        draft = Path(folder, "export")
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            written = as_user(user, lambda ctx: _write(ctx, file, vectors))
            os.fsync(file.fileno())
        if written:  # A mistyped user must not cost the last good export.
            draft.replace(path)
    return written


@click.command("export")
@user_option
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    default="-",
    help="The file to write, readable by you alone; - is standard output.",
)
@click.option("--vectors/--no-vectors", default=True, help="Whether to write the vectors, which are most of the size.")
def command(user: str, output: Path, vectors: bool) -> None:
    """Write all of a user's memories, history, preferences, templates and grants as JSON Lines."""
    try:
        if str(output) == "-" or (output.exists() and not output.is_file()):
            with click.open_file(output, "wb") as file:
                written = as_user(user, lambda ctx: _write(ctx, file, vectors))
        else:
            written = _to_file(output.resolve(), user, vectors)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise click.ClickException(f"The export cannot be written to {output}: {error.strerror}.") from None
    click.echo(f"Exported {written:,} lines." if written else f"The user {user} has nothing to export.", err=True)
