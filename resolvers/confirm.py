"""`confirm` and `deny`. A token is consumed in the same write as its action, so it works exactly once."""

from collections.abc import Awaitable, Callable

from ..model.base import Json
from ..model.errors import Forbidden
from ..stores import paths
from ..stores.records import Record, RecordWrite, retrying
from .access.acting import within
from .access.waiting import request_entries
from .admin import backends
from .commit import approval_gate
from .commit.confirmations import Confirmation, Outcome, may_answer
from .commit.trash_timer import sets_or_shortens_timer
from .core.context import RequestContext
from .ingest import library as documents
from .memories import bulk, deletion, purging
from .sharing import approvals
from .spaces import deleting as space_deletion
from .spaces import members, publishing
from .templates import deleting

Action = Callable[[RequestContext, Json, RecordWrite], Awaitable[Outcome]]
"""Carries out a payload, and stores the write that consumes the token along with it."""

ACTIONS: dict[str, Action] = {
    "delete_memory": deletion.confirm_deletion,
    "restore_memory": deletion.confirm_restoration,
    bulk.DELETE: bulk.confirm_move,
    bulk.RESTORE: bulk.confirm_move,
    purging.PURGE: purging.confirm_purge,
    documents.DELETE: documents.confirm_document_change,
    documents.RESTORE: documents.confirm_document_change,
    deleting.ACTION: deleting.confirm_template_deletion,
    approval_gate.HELD_ACTION: approvals.approve,
    backends.ERASE: backends.confirm_erasure,
    members.INVITE: members.confirm_invitation,
    members.JOIN: members.confirm_joining,
    publishing.PUBLISH: publishing.confirm_publication,
    publishing.RETRACT: publishing.confirm_retraction,
    space_deletion.DELETE: space_deletion.confirm_deletion,
}

FOR_GOOD = (purging.PURGE, backends.ERASE, space_deletion.DELETE, publishing.RETRACT)
UNKNOWN = Outcome(success=False, message="That token is unknown, used or expired. Ask for the action again.")


def removes_for_good(confirmation: Confirmation) -> bool:
    """Whether a yes removes data for good, or schedules that."""
    return confirmation.action in FOR_GOOD or sets_or_shortens_timer(confirmation.preview.changes)


async def _open_request(ctx: RequestContext, token: str) -> Record | None:
    ctx.require_writable()
    record = await ctx.services.records.get(paths.CONFIRMATIONS(ctx.actor.user_id, token))
    return record if record and may_answer(ctx, record) else None


async def confirm(ctx: RequestContext, token: str) -> Outcome:
    async def attempt() -> Outcome:
        if not (record := await _open_request(ctx, token)):
            return UNKNOWN
        if record.data["needs_person"] and not ctx.actor.can_approve:
            entries = await request_entries(ctx.services, ctx.actor.user_id, record.data, "self_approval_refused")
            await ctx.services.records.commit(entries)
            who = "An agent" if ctx.actor.is_agent else "A limited key"
            raise Forbidden(f"{who} cannot approve this. Ask the person to, in the console or with `remember approve`.")
        action = ACTIONS[record.data["action"]]
        async with within(ctx, record.data.get("space")) as where_asked:
            return await action(where_asked, record.data["payload"], RecordWrite(record.path, None, record.revision))

    return await retrying(attempt)


async def deny(ctx: RequestContext, token: str) -> Outcome:
    async def attempt() -> Outcome:
        if not (record := await _open_request(ctx, token)):
            return UNKNOWN
        event = "denied" if ctx.actor.can_approve else "withdrawn"
        entries = await request_entries(ctx.services, ctx.actor.user_id, record.data, event)
        await ctx.services.records.commit([RecordWrite(record.path, None, record.revision), *entries])
        about = record.data["preview"].get("memory_id")
        return Outcome(success=True, message="Nothing was changed.", action=record.data["action"], memory_id=about)

    return await retrying(attempt)
