from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import as_user, inert, print_table, user_option

if TYPE_CHECKING:
    from ...model.document import DocumentAddition, DocumentOptions
    from ...resolvers.core.context import RequestContext


@click.group("document")
def command() -> None:
    """Add, list, delete and restore PDF, Markdown and text documents."""


def _is_url(place: str) -> bool:
    return place.lower().startswith(("http://", "https://"))


def _expanded(places: tuple[str, ...]) -> Iterator[str]:
    """A folder stands for the documents in and below it, less the hidden ones."""
    from ...sources.documents.reading import SUFFIXES
    from ...sources.folders import visible_files

    for place in places:
        if _is_url(place) or not Path(place).is_dir():
            yield place
            continue
        for path in visible_files(Path(place)):
            if path.suffix.lower() in SUFFIXES and path.is_file():
                yield str(path)


async def _add(ctx: "RequestContext", place: str, options: "DocumentOptions", restore: bool) -> "DocumentAddition":
    import asyncio

    from ...model.document import DocumentInput
    from ...model.errors import BadInput
    from ...resolvers.ingest.adding import File, add_document, add_file

    if _is_url(place):
        return await add_document(ctx, DocumentInput.parse(dict(options) | {"url": place}))

    def read(path: Path) -> File:
        with path.open("rb") as file:
            return File(file.read(ctx.services.limits.max_body_bytes + 1), source=inert(str(path.resolve())))

    try:
        file = await asyncio.to_thread(read, Path(place))
    except OSError as error:
        raise BadInput(f"It cannot be read: {error.strerror}.") from None
    named = options.model_copy(update={"filename": inert(Path(place).name)})
    return await add_file(ctx, file, named, restore=restore)


@command.command()
@click.argument("places", metavar="FILE|FOLDER|URL...", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option("--title", help="The title, for a single document.")
@click.option("--tag", "tags", multiple=True, help="A label for each passage. Repeat it for more.")
@click.option("--trust", type=float, help="From 0 (told to nobody) to 1. The default is your preference.")
@click.option("--encoding", help="Of text that is neither UTF-8 nor UTF-16, such as cp1252.")
@user_option
def add(places: tuple[str, ...], user: str, **given: Any) -> None:
    """Add documents, and print the id of each. One that cannot be read does not stop the others."""
    from ...model.document import DocumentOptions
    from ...model.errors import BadInput, Forbidden, LimitExceeded, Unavailable
    from ...resolvers.core.context import RequestContext

    options, found = DocumentOptions.parse(given | {"tags": given["tags"] or None}), list(_expanded(places))
    if not found:
        raise click.ClickException("There is no PDF, Markdown or text file there.")
    if options.title and len(found) > 1:
        raise click.UsageError(f"--title is for one document, and there are {len(found)}.")

    async def work(first: RequestContext) -> int:
        failures = 0
        for place in found:
            ctx = RequestContext(first.services, first.actor)
            try:
                # To add a folder again must not bring back what was deleted from it.
                addition = await _add(ctx, place, options, restore=place in places)
            except (BadInput, Forbidden, LimitExceeded, Unavailable) as error:
                failures += 1
                click.echo(inert(f"{place}: {error.message}"), err=True)
            else:
                click.echo(inert(" ".join([f"{place}:", addition.message, *ctx.warnings])), err=True)
                click.echo(addition.document.id)
        return failures

    if failures := as_user(user, work):
        raise click.ClickException(f"{failures} of {len(found)} could not be added.")


@command.command("list")
@click.option("--deleted", is_flag=True, help="List the deleted ones instead.")
@user_option
def list_all(deleted: bool, user: str) -> None:
    """List your documents, newest first."""
    from ...model.query import DeletedFilter
    from ...resolvers.ingest.library import list_documents

    found = as_user(user, lambda ctx: list_documents(ctx, DeletedFilter.only if deleted else DeletedFilter.exclude))
    rows = [
        [each.id, each.title, each.page_count, each.passage_count, each.created_at[:10], each.source] for each in found
    ]
    print_table(["id", "title", "pages", "passages", "added", "source"], rows)


def _change(user: str, id: str, deleting: bool, yes: bool) -> None:
    from ...model.base import parse_id
    from ...resolvers import confirm
    from ...resolvers.ingest.library import delete_document, restore_document

    asked = as_user(user, lambda ctx: (delete_document if deleting else restore_document)(ctx, parse_id(id)))
    agreed = yes or click.confirm(inert(asked.message), err=True)
    outcome = as_user(user, lambda ctx: (confirm.confirm if agreed else confirm.deny)(ctx, asked.token))
    if not outcome.success:
        raise click.ClickException(outcome.message)
    click.echo(inert(outcome.message))


@command.command()
@click.argument("id")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@user_option
def delete(id: str, yes: bool, user: str) -> None:
    """Delete the document with ID, and its passages. It can be restored."""
    _change(user, id, True, yes)


@command.command()
@click.argument("id")
@user_option
def restore(id: str, user: str) -> None:
    """Restore the document with ID, and the passages that were deleted with it."""
    _change(user, id, False, yes=True)
