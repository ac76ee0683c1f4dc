"""Documents."""

from typing import Annotated

from ...model.base import Count, Id
from ...model.document import Document, DocumentAddition, DocumentInput
from ...model.memory import Memory
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...resolvers.commit.confirmations import Confirmation
from ...resolvers.core.context import RequestContext
from ...resolvers.ingest import adding, library
from ..arguments import Deleted, Reason
from ..declare import field_of, mutation, query
from ..paging import Most

DocumentId = Annotated[Id, "The document's id."]
Offset = Annotated[Count, "How many to skip."]


@query()
async def documents(
    ctx: RequestContext, limit: Most = 100, offset: Offset = 0, deleted_filter: Deleted = DeletedFilter.exclude
) -> list[Document]:
    """Your documents, newest first."""
    return await library.list_documents(ctx, deleted_filter, limit, offset)


@query()
async def document(ctx: RequestContext, id: DocumentId) -> Document | None:
    """One of your documents, even a deleted one, or null."""
    return await library.find_document(ctx, id)


@field_of(Document, returns=list[Memory])
async def passages(ctx: RequestContext, parent: Document, limit: Most = 100, offset: Offset = 0) -> list[Row]:
    """Its passages, in order, less those that are deleted."""
    return await library.passages_of(ctx, parent.id, limit, offset)


@mutation()
async def add_document(ctx: RequestContext, input: Annotated[DocumentInput, "The document."]) -> DocumentAddition:
    """Splits a document into passages, and stores each as a memory. To add the same text again changes nothing."""
    return await adding.add_document(ctx, input)


@mutation()
async def delete_document(ctx: RequestContext, id: DocumentId, reason: Reason = None) -> Confirmation:
    """Asks to delete a document and its passages. Nothing changes until `confirm`."""
    return await library.delete_document(ctx, id, reason)


@mutation()
async def restore_document(ctx: RequestContext, id: DocumentId) -> Confirmation:
    """Asks to restore a document and the passages that were deleted with it. Nothing changes until `confirm`."""
    return await library.restore_document(ctx, id)
