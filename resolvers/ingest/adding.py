"""Adding documents. A document is a record, and its passages are memories, stored in one write."""

import asyncio
import base64
import hashlib
import uuid
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.document import Document, DocumentAddition, DocumentInput, DocumentOptions
from ...model.errors import BadInput, LimitExceeded, quoted
from ...model.rows import Row, embedded_text, make_row
from ...policy.limited_keys import with_key_tag
from ...sources.documents.passages import ParsedDocument, one_line
from ...sources.documents.reading import read_document
from ...stores import paths
from ...stores.embedder import Progress
from ...stores.records import Expect, Record, RecordWrite, retrying
from ..access.views import preferences_of
from ..commit.apply import ChangeSet, RowChange, apply
from ..commit.revisions import new_row_fields
from ..core.context import RequestContext
from ..core.embedding import row_vectors
from ..core.locks import reader_slot
from ..memories.creating import warn_if_hidden
from ..volatile.downloads import fetch_public
from .library import document_record, restoration


@dataclass(frozen=True, slots=True)
class File:
    """`source` is its path or address, if that says more than its name."""

    data: bytes
    content_type: str = ""
    source: str | None = None


async def _read(ctx: RequestContext, file: File, options: DocumentOptions) -> ParsedDocument:
    limits = ctx.services.limits
    if len(file.data) > limits.max_body_bytes:
        message = f"A document may have {limits.max_body_bytes:,} bytes. Split it into smaller files."
        raise LimitExceeded(message, limit="max_body_bytes")
    async with reader_slot(ctx, "documents"):
        bounds = {"max_passages": limits.max_passages, "seconds": limits.max_document_seconds}
        return await read_document(file.data, options.filename or "", file.content_type, options.encoding, **bounds)


def _document(ctx: RequestContext, reading: ParsedDocument, file: File, options: DocumentOptions) -> Document:
    """Its id comes from its words alone, so it is the same under any name, encoding or line ending."""
    digest = hashlib.sha256(ctx.tenant.encode())
    for passage in reading.known_by or reading.passages:
        digest.update("".join(passage.text.split()).encode())
    name = PurePosixPath((options.filename or "").replace("\\", "/")).stem
    first_line = reading.passages[0].text.partition("\n")[0].lstrip("# ")[:80]
    return Document(
        id=str(uuid.UUID(bytes=digest.digest()[:16], version=4)),
        title=options.title or reading.title or one_line(name) or one_line(first_line) or "Untitled",
        format=reading.format,
        source=file.source or options.filename,
        page_count=reading.page_count,
        passage_count=len(reading.passages),
        created_at=ctx.timestamp,
    )


def _passage_rows(ctx: RequestContext, reading: ParsedDocument, common: Json) -> list[Row]:
    own = ({"content": each.text, "page": each.page, "summary": each.heading} for each in reading.passages)
    return [make_row(MEMORY, common | each | new_row_fields(ctx, ctx.tenant)) for each in own]


async def _store(
    ctx: RequestContext,
    document: Document,
    reading: ParsedDocument,
    options: DocumentOptions,
    progress: Progress | None,
) -> None:
    default = (await preferences_of(ctx, ctx.tenant)).privacy.default_trust_level
    common = {"type": "document", "document_id": document.id, "title": document.title, "tags": options.tags or []}
    common["trust"] = default if options.trust is None else options.trust
    rows = await asyncio.to_thread(_passage_rows, ctx, reading, with_key_tag(ctx.actor, common))
    texts = [embedded_text(MEMORY, row) for row in rows]
    vectors = await row_vectors(ctx.services, texts, [None] * len(rows), progress)
    passages = [RowChange(MEMORY, None, row, vector) for row, vector in zip(rows, vectors, strict=True)]
    record = RecordWrite(paths.DOCUMENTS(ctx.tenant, document.id), document.to_json(), Expect.ABSENT)
    await warn_if_hidden(ctx, await apply(ctx, ChangeSet(ctx.tenant, "add_document", passages, [record])))


async def _known_as(ctx: RequestContext, document: Document) -> tuple[Document, Record | None]:
    """The document under the id that it would be stored by, and its record if the caller has it already.

    A limited key's own get other ids, or to add a text would tell whether a hidden document has it.
    """
    record = await document_record(ctx, document.id)
    if record or ctx.actor.limits is None:
        return document, record
    id = str(uuid.uuid5(uuid.UUID(document.id), ctx.actor.own_name("")))
    record = await document_record(ctx, id)
    if not record and await ctx.services.records.get(paths.DOCUMENTS(ctx.tenant, id)):
        id = str(uuid.uuid4())  # It made that one itself, and it has been hidden since.
    return document.model_copy(update={"id": id}), record


async def add_file(
    ctx: RequestContext, file: File, options: DocumentOptions, *, restore: bool = True, progress: Progress | None = None
) -> DocumentAddition:
    """`restore` says whether to bring the document back if the user has deleted it."""
    ctx.require_writable()
    reading = await _read(ctx, file, options)
    given = await asyncio.to_thread(_document, ctx, reading, file, options)

    async def attempt() -> DocumentAddition:
        new, record = await _known_as(ctx, given)
        if not record:
            await _store(ctx, new, reading, options, progress)
            for warning in reading.warnings:
                ctx.warn(warning)
            count = f"{new.passage_count:,} passage{'s' * (new.passage_count > 1)}"
            return DocumentAddition(document=new, added=True, message=f"Added {quoted(new.title)} as {count}.")
        old = Document.model_validate(record.data)
        if old.deleted_at and restore:
            await apply(
                ctx,
                await restoration(
                    ctx,
                    record,
                    with_key_tag(ctx.actor, _filing(options)) if options.tags is not None else _filing(options),
                ),
            )
            message = f"Restored {quoted(old.title)}, which had been deleted."
            return DocumentAddition(document=old.model_copy(update={"deleted_at": None}), added=True, message=message)
        if _filing(options) and not old.deleted_at:
            ctx.warn("The passages keep their trust and tags. To set those, delete the document and add it again.")
        message = f"You {'have deleted' if old.deleted_at else 'already have'} this document, as {quoted(old.title)}."
        return DocumentAddition(document=old, added=False, message=message)

    return await retrying(attempt)


def _filing(options: DocumentOptions) -> Json:
    return options.model_dump(include={"trust", "tags"}, exclude_none=True)


async def _add_download(ctx: RequestContext, url: str, options: DocumentOptions, restore: bool) -> DocumentAddition:
    ctx.require_writable()
    download = await fetch_public(ctx, url)
    name = options.filename or unquote(urlsplit(download.url).path).rpartition("/")[2]
    file = File(download.body, download.content_type, download.url)
    return await add_file(ctx, file, options.model_copy(update={"filename": name}), restore=restore)


async def add_document_from_url(ctx: RequestContext, url: str, title: str | None = None) -> DocumentAddition:
    """For what is added without being asked for, so a document that the user has deleted stays deleted."""
    return await _add_download(ctx, url, DocumentOptions(title=one_line(title or "")), restore=False)


async def add_document(ctx: RequestContext, given: DocumentInput) -> DocumentAddition:
    if [given.text, given.base64, given.url].count(None) != 2:
        raise BadInput("Give exactly one of `text`, `base64` and `url`.")
    if given.url is not None:
        return await _add_download(ctx, given.url, given, restore=True)
    if given.text is not None:
        # Text that was taken out of a PDF may still come under that file's name.
        is_plain = (given.filename or "").lower().endswith((".txt", ".text"))
        file = File(given.text.encode(errors="replace"), "text/plain" if is_plain else "text/markdown")
        return await add_file(ctx, file, given.model_copy(update={"encoding": "utf-8"}))
    try:
        data = base64.b64decode("".join((given.base64 or "").split()), validate=True)
    except ValueError:
        raise BadInput("`base64` is not Base64. Give the file's bytes in it, or plain text in `text`.") from None
    return await add_file(ctx, File(data), given)
