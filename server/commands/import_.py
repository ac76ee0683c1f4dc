from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from ...sources.imports.choices import DateOrder, Format, TrustScale
from . import as_user, inert, user_option

if TYPE_CHECKING:
    from ...resolvers.transfer.report import ImportReport
    from ...sources.imports.entry import Item, ReadOptions

PREVIEW_LENGTH = 200


def _print_preview(report: "ImportReport") -> None:
    if not report.preview:
        return
    click.echo("\nThe first memories, as they would be stored:")
    for each in report.preview:
        facts = [each.created_at, each.type, f"trust {each.trust:g}", *(["deleted"] if each.deleted_at else [])]
        facts += [f"tags {', '.join(each.tags)}"] if each.tags else []
        text = " ".join(f"{each.title}: {each.content}".split() if each.title else each.content.split())
        click.echo(inert(f"- {text[:PREVIEW_LENGTH]}{'…' * (len(text) > PREVIEW_LENGTH)}"))
        click.echo(inert(f"  {'; '.join(facts)}"))
    click.echo()
    total = sum(each.added + each.updated for each in report.counts if each.kind == "memory")
    for each in report.audience:
        click.echo(inert(f"{each.accessor_user_id or 'Anyone who asks'} would see {each.memories:,} of {total:,}."))
    if not report.audience:
        click.echo("You have no grantees, so only you would see them.")


def _print(report: "ImportReport") -> None:
    for word, remarks in (("Bad", report.problems), ("Kept", report.conflicts)):
        for each in remarks:
            click.echo(inert(f"{word}: {each.place}: {each.message}"), err=True)
    for note in report.notes:
        click.echo(inert(note), err=True)
    for count in report.counts:
        numbers = count.model_dump(exclude={"kind"}, exclude_defaults=True)
        fates = (f"{number:,} {fate.replace('_', ' ')}" for fate, number in numbers.items())
        click.echo(f"{count.kind}: {', '.join(fates)}")
    if report.bad:
        click.echo(f"bad: {report.bad:,} left out")
    elif not report.counts:
        click.echo("The file has nothing to import.")
    if report.dry_run:
        _print_preview(report)
        click.echo("This was a dry run: nothing was stored.")


@contextmanager
def _items(path: Path, options: "ReadOptions") -> Iterator[Iterator["Item"]]:
    import shutil
    import tempfile

    from ...sources.imports.reading import read_file, read_folder

    if str(path) != "-" and path.is_dir():
        yield read_folder(path, options)
        return
    with click.open_file(path, "rb") as file:
        if file.seekable():
            yield read_file(file, "" if str(path) == "-" else path.name, options)
            return
        with tempfile.TemporaryFile() as copy:  # Readers look at the start twice, which a pipe does not allow.
            shutil.copyfileobj(file, copy)
            yield read_file(copy, "", options)


@click.command("import")
@click.argument("file", required=False, type=click.Path(exists=True, allow_dash=True, path_type=Path))
@user_option
@click.option("--dry-run", is_flag=True, help="Show what would happen, and store nothing.")
@click.option("--skip-bad", is_flag=True, help="Store the good lines although some are bad.")
@click.option("--with-grants", is_flag=True, help="Also bring back grants and the privacy preferences.")
@click.option("--overwrite", is_flag=True, help="Let the file replace newer edits and undo deletions.")
@click.option(
    "--format", type=click.Choice(get_args(Format)), help="The format, if it is not told rightly from the content."
)
@click.option("--encoding", help="The text encoding, such as cp1252, if it is not Unicode.")
@click.option("--date-order", type=click.Choice(get_args(DateOrder)), help="How to read a date such as 01/02/2025.")
@click.option("--timezone", default="UTC", help="The zone of the times that name none, in CSV, Markdown and mem0.")
@click.option(
    "--trust-scale", type=click.Choice(get_args(TrustScale)), help="How trust runs in a dump of remember-mcp."
)
@click.option("--content-column", help="The CSV column that has the text.")
@click.option("--date-column", help="The CSV column that has the date.")
@click.option("--trust", type=float, help="The trust of new memories that give none, from 0 (told to nobody) to 1.")
@click.option("--from-weaviate", metavar="URL", help="In place of FILE, copy that Weaviate's classes and objects.")
@click.option("--embed-again", is_flag=True, help="With --from-weaviate, let this server's model make the vectors.")
def command(
    file: Path | None,
    from_weaviate: str | None,
    embed_again: bool,
    user: str,
    dry_run: bool,
    skip_bad: bool,
    with_grants: bool,
    overwrite: bool,
    trust: float | None,
    **reading: Any,
) -> None:
    """Bring in memories from FILE: a file, a folder, a zip, or - for standard input.

    It reads Remember's own JSON Lines, exports of ChatGPT, Claude, mem0 and OpenMemory, the MCP memory server's file,
    notes from Obsidian, Logseq, Dendron and Notion, CSV, and dumps of remember-mcp.

    A bad line stops it before anything is stored, and a second run changes nothing.
    """
    if (file is None) == (from_weaviate is None):
        raise click.UsageError("Give a FILE, or --from-weaviate.")
    if file is None:
        from ..weaviate_import import import_from_weaviate

        if dry_run or trust is not None:
            raise click.UsageError(
                "--dry-run and --trust are for files. Copied objects get their user's default trust."
            )
        import_from_weaviate(from_weaviate or "", user, embed_again)
        return

    from ...resolvers.transfer.importing import import_items
    from ...resolvers.transfer.report import ImportOptions, advice_on
    from ...sources.imports.entry import ReadOptions
    from ..progress import stages

    options = ImportOptions(dry_run, skip_bad, with_grants, overwrite, trust)
    with _items(file, ReadOptions(**reading)) as items, stages() as stage:
        report = as_user(user, lambda call: import_items(call, items, options, stage))
    _print(report)
    if report.bad and not skip_bad:
        good = sum(sum(each.model_dump(exclude={"kind"}).values()) for each in report.counts)
        advice = advice_on(report.problems, report.bad, good)
        raise click.ClickException(f"An import would stop at what is bad. {advice}")
