"""Import and export."""

from base64 import b64decode
from io import BytesIO
from typing import Annotated

from pydantic import Field

from ...model.base import Label, Unit
from ...model.errors import BadInput
from ...resolvers.access.acting import within
from ...resolvers.core.context import RequestContext
from ...resolvers.transfer import exporting, importing
from ...resolvers.transfer.exporting import ExportPage
from ...resolvers.transfer.report import ImportOptions, ImportReport
from ...sources.imports.choices import DateOrder, Format, TrustScale
from ...sources.imports.entry import ReadOptions
from ..arguments import OwnOrSpace
from ..declare import mutation, query


def _bytes_of(text: str | None, base64: str | None) -> bytes:
    if (text is None) == (base64 is None):
        raise BadInput("Give exactly one of `text` and `base64`.")
    try:
        if text is not None:
            return text.encode(errors="surrogatepass")
        return b64decode("".join((base64 or "").split()), validate=True)
    except ValueError:
        raise BadInput("`base64` is not Base64. Give the file's bytes in it, or its text in `text`.") from None


@mutation()
async def import_memories(
    ctx: RequestContext,
    text: Annotated[str | None, "All the text of one file. Give this or `base64`."] = None,
    base64: Annotated[str | None, "The bytes of one file, such as a zip of notes, in Base64."] = None,
    file_name: Annotated[Label | None, "Its name, which helps to tell the format, and titles a Markdown note."] = None,
    format: Annotated[
        Format | None,
        "jsonl, mem0, openmemory, mcp-memory, chatgpt, claude, markdown, csv or remember-mcp. By default it is found.",
    ] = None,
    dry_run: Annotated[bool, "Whether to report what would happen, bad lines included, and store nothing."] = False,
    skip_bad: Annotated[bool, "Whether to store the good lines although some are bad."] = False,
    with_grants: Annotated[bool, "Whether to bring back grants and the privacy preferences too."] = False,
    overwrite: Annotated[bool, "Whether the file may replace newer edits and undo deletions."] = False,
    date_order: Annotated[DateOrder | None, "dmy or mdy: how to read a date such as 01/02/2025."] = None,
    timezone: Annotated[
        Label, "The IANA zone of times that name none, in CSV, Markdown and mem0. UTC by default."
    ] = "UTC",
    trust_scale: Annotated[
        TrustScale | None, "How trust runs in a dump of remember-mcp: lower-is-private, higher-is-private or levels."
    ] = None,
    content_column: Annotated[Label | None, "The CSV column that has the text."] = None,
    date_column: Annotated[Label | None, "The CSV column that has the date."] = None,
    trust: Annotated[Unit | None, "The trust of new memories that give none, from 0 to 1."] = None,
) -> ImportReport:
    """Brings a file into your own memories. A bad line stops it before anything is stored. An agent cannot import."""
    encoding = None if text is None else "utf-8"
    reading = ReadOptions(format, encoding, date_order, timezone, trust_scale, content_column, date_column)
    options = ImportOptions(dry_run, skip_bad, with_grants, overwrite, trust)
    return await importing.import_upload(ctx, BytesIO(_bytes_of(text, base64)), file_name or "", reading, options)


@query()
async def export_memories(
    ctx: RequestContext,
    limit: Annotated[int, Field(ge=1, le=10_000), "The most lines, from 1 to 10,000. The default is 1,000."] = 1000,
    after: Annotated[str | None, "The `next` of the part before."] = None,
    vectors: Annotated[bool, "Whether to include the vectors, which are most of the size. The default is true."] = True,
    tenant: OwnOrSpace = None,
) -> ExportPage:
    """Your own memories, relationships, history, preferences, templates and grants as JSON Lines, a part at a time."""
    async with within(ctx, tenant) as there:
        return await exporting.export_page(there, limit, vectors, after)
