"""Import and export."""

from typing import Annotated

from pydantic import Field

from ...model.base import Label
from ...resolvers.core.context import RequestContext
from ...resolvers.transfer import exporting, importing
from ...resolvers.transfer.exporting import ExportPage
from ...resolvers.transfer.report import ImportOptions, ImportReport
from ...sources.imports.choices import DateOrder, Format, TrustScale
from ...sources.imports.entry import ReadOptions
from ..declare import mutation, query


@mutation()
async def import_memories(
    ctx: RequestContext,
    text: Annotated[str, "All the text of one file."],
    file_name: Annotated[Label | None, "Its name, which helps to tell the format, and titles a Markdown note."] = None,
    format: Annotated[
        Format | None, "jsonl, mem0, mcp-memory, chatgpt, markdown, csv or remember-mcp. By default the text tells."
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
) -> ImportReport:
    """Brings a file into your own memories. A bad line stops it before anything is stored. An agent cannot import."""
    reading = ReadOptions(format, None, date_order, timezone, trust_scale, content_column)
    options = ImportOptions(dry_run, skip_bad, with_grants, overwrite)
    return await importing.import_text(ctx, text, file_name or "", reading, options)


@query()
async def export_memories(
    ctx: RequestContext,
    limit: Annotated[int, Field(ge=1, le=10_000), "The most lines, from 1 to 10,000. The default is 1,000."] = 1000,
    after: Annotated[str | None, "The `next` of the part before."] = None,
    vectors: Annotated[bool, "Whether to include the vectors, which are most of the size. The default is true."] = True,
) -> ExportPage:
    """Your own memories, relationships, history, preferences, templates and grants as JSON Lines, a part at a time."""
    return await exporting.export_page(ctx, limit, vectors, after)
