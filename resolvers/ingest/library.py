"""Listing, deleting and restoring documents. A document's passages go with it, and come back with it."""

import asyncio

from ...model.base import Json
from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.document import Document
from ...model.errors import BadInput, NotFound, quoted
from ...model.filters import any_value
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...model.times import parse_time
from ...policy.rewrite import everything_in, scope_by_id, scope_of
from ...stores import paths
from ...stores.hits import Hit
from ...stores.index import PAGE
from ...stores.records import Record, RecordWrite
from ..access.views import open_view, redact_and_audit
from ..commit.apply import ChangeSet, RowChange, apply
from ..commit.approval_gate import with_its_effects
from ..commit.confirmations import Confirmation, Outcome, Preview, ask
from ..commit.revisions import DELETION_FIELDS, deletion_of, next_version
from ..core.context import RequestContext

DELETE, RESTORE = "delete_document", "restore_document"


async def is_visible(ctx: RequestContext, record: Record) -> bool:
    """A document's record tells of all its passages, so a limited key must see them all."""
    if ctx.actor.limits is None:
        return True
    passages = everything_in(await open_view(ctx), MEMORY).narrowed(any_value("document_id", [record.id]))
    return await ctx.services.index.count(passages) >= max(record.data["passage_count"], 1)


async def document_record(ctx: RequestContext, id: str) -> Record | None:
    record = await ctx.services.records.get(paths.DOCUMENTS(ctx.tenant, id))
    return record if record and await is_visible(ctx, record) else None


async def list_documents(
    ctx: RequestContext, deleted: DeletedFilter = DeletedFilter.exclude, limit: int | None = None, offset: int = 0
) -> list[Document]:
    """Newest first."""
    records = await ctx.services.records.children(paths.DOCUMENTS(ctx.tenant))
    found = [Document.model_validate(each.data) for each in records if await is_visible(ctx, each)]
    if deleted is not DeletedFilter.include:
        found = [each for each in found if bool(each.deleted_at) == (deleted is DeletedFilter.only)]
    return sorted(found, key=lambda each: parse_time(each.created_at), reverse=True)[offset:][:limit]


async def find_document(ctx: RequestContext, id: str) -> Document | None:
    record = await document_record(ctx, id)
    return Document.model_validate(record.data) if record else None


async def passages_of(ctx: RequestContext, id: str, limit: int, offset: int = 0) -> list[Row]:
    """In the document's order."""
    view = await open_view(ctx)
    scope = scope_of(view, MEMORY, any_value("document_id", [id]))
    if offset + limit > (maximum := ctx.services.limits.max_results):
        raise BadInput(f"`offset` and `limit` may add up to {maximum:,}.")
    return redact_and_audit(ctx, view, MEMORY, await ctx.services.index.select(scope, limit=limit, offset=offset))


async def _record(ctx: RequestContext, id: str) -> Record:
    if record := await document_record(ctx, id):
        return record
    raise NotFound(f"There is no document {id}. List the documents to get their ids.")


async def _moving(ctx: RequestContext, record: Record, vectors: bool = True) -> list[Hit]:
    """The passages that would be deleted or restored with it. One that was deleted by itself stays deleted."""
    deleted_at = record.data.get("deleted_at")
    scope = scope_by_id(await open_view(ctx), MEMORY, DeletedFilter.only if deleted_at else DeletedFilter.exclude)
    hits = ctx.services.index.scan(scope.narrowed(any_value("document_id", [record.id])), vectors=vectors)
    return [hit async for hit in hits if hit.row().get("deleted_at") == deleted_at]


async def _deletion(ctx: RequestContext, record: Record, reason: str | None) -> ChangeSet:
    hits = await _moving(ctx, record)
    rows = await asyncio.to_thread(lambda: [deletion_of(ctx, MEMORY, hit, reason) for hit in hits])
    marked = RecordWrite(record.path, record.data | {"deleted_at": ctx.timestamp}, record.revision)
    return ChangeSet(ctx.tenant, DELETE, rows, [marked], reason)


async def restoration(ctx: RequestContext, record: Record, values: Json | None = None) -> ChangeSet:
    """`values` are set on each passage in the same write."""
    hits, values = await _moving(ctx, record), dict.fromkeys(DELETION_FIELDS) | (values or {})

    def restored(hit: Hit) -> RowChange:
        return RowChange(MEMORY, hit.row(), next_version(ctx, MEMORY, hit.row(), values), hit.vector)

    rows = await asyncio.to_thread(lambda: [restored(hit) for hit in hits])
    unmarked = {name: value for name, value in record.data.items() if name != "deleted_at"}
    return ChangeSet(ctx.tenant, RESTORE, rows, [RecordWrite(record.path, unmarked, record.revision)])


async def _ask(ctx: RequestContext, action: str, id: str, reason: str | None = None) -> Confirmation:
    record, deleting = await _record(ctx, id), action == DELETE
    if deleting == ("deleted_at" in record.data):
        raise BadInput(f"Document {id} is {'already deleted' if deleting else 'not deleted'}.")
    ids, view, related = [hit.id for hit in await _moving(ctx, record, False)], await open_view(ctx), set[str]()
    for start in range(0, len(ids), PAGE):
        scope = scope_of(view, RELATIONSHIP, any_value("memory_ids", ids[start : start + PAGE]))
        related |= {hit.id async for hit in ctx.services.index.scan(scope)}
    preview = Preview(relationships_count=len(related), will_orphan=sorted(related) if deleting else [])
    what = f"the document {quoted(record.data['title'])} and its {len(ids):,} passage{'s' * (len(ids) != 1)}"
    question = f"Delete {what}? It can be restored."
    if not deleting:
        question, preview = await with_its_effects(ctx, await restoration(ctx, record), f"Restore {what}?", preview)
    return await ask(ctx, action, {"action": action, "document_id": id, "reason": reason}, question, preview)


async def delete_document(ctx: RequestContext, id: str, reason: str | None = None) -> Confirmation:
    """Only asks. `confirm` deletes."""
    return await _ask(ctx, DELETE, id, reason)


async def restore_document(ctx: RequestContext, id: str) -> Confirmation:
    """Only asks. `confirm` restores."""
    return await _ask(ctx, RESTORE, id)


async def confirm_document_change(ctx: RequestContext, payload: Json, consume: RecordWrite) -> Outcome:
    record, action = await _record(ctx, payload["document_id"]), payload["action"]
    name, state = quoted(record.data["title"]), "deleted" if action == DELETE else "restored"
    if (action == DELETE) == ("deleted_at" in record.data):
        await ctx.services.records.commit([consume])
        return Outcome(success=False, message=f"The document {name} is already {state}.", action=action)
    change = await (_deletion(ctx, record, payload["reason"]) if action == DELETE else restoration(ctx, record))
    change.records.append(consume)
    await apply(ctx, change)
    return Outcome(success=True, message=f"The document {name} is {state}, with its passages.", action=action)
