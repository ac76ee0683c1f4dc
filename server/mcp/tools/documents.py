"""Documents."""

from typing import Annotated

from pydantic import Field

from ....model.base import Count, Id, Model
from ....model.document import Document, DocumentAddition, DocumentInput
from ....model.query import DeletedFilter
from ....resolvers.commit.confirmations import Confirmation
from ....resolvers.core.context import RequestContext
from ....resolvers.ingest import adding, library
from ..declare import tool
from ..models import Reason


class ListArguments(Model):
    limit: Annotated[int, Field(ge=1, le=1000)] = 50
    """The most to give."""
    offset: Count = 0
    """How many to skip."""
    deleted_filter: DeletedFilter = DeletedFilter.exclude
    """Whether to leave deleted documents out, mix them in, or show them alone."""


class RestoreArguments(Model):
    document_id: Id
    """The document's id."""


class DeleteArguments(RestoreArguments):
    reason: Reason = None


class Documents(Model):
    documents: list[Document]
    """Newest first."""


@tool(idempotent=True, open_world=True)
async def add_document(ctx: RequestContext, args: DocumentInput) -> DocumentAddition:
    """Stores a PDF, Markdown or text document as passages that searches find, each with its title and page.

    Give exactly one of `text`, `base64` and `url`. For a short note, use remember_create_memory.
    """
    return await adding.add_document(ctx, args)


@tool(read_only=True)
async def list_documents(ctx: RequestContext, args: ListArguments) -> Documents:
    """Lists the user's documents. To find what they say, search the memories."""
    found = await library.list_documents(ctx, args.deleted_filter, args.limit, args.offset)
    return Documents(documents=found)


@tool(destructive=True)
async def delete_document(ctx: RequestContext, args: DeleteArguments) -> Confirmation:
    """Deletes a document and its passages, once the person has agreed. It can be restored."""
    return await library.delete_document(ctx, args.document_id, args.reason)


@tool()
async def restore_document(ctx: RequestContext, args: RestoreArguments) -> Confirmation:
    """Restores a deleted document and its passages, once the person has agreed."""
    return await library.restore_document(ctx, args.document_id)
