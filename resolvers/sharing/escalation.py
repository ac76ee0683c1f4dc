"""Asking outright for one memory, what a refusal costs, and the owner's reset."""

from pydantic import SkipValidation

from ...model.base import Id, Json, Model, Time, Unit, UserId
from ...model.built_in import MEMORY
from ...model.errors import NotFound
from ...model.grant import Grant
from ...model.memory import Memory
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...policy.escalation import REFUSALS_TO_BLOCK, penalised, warning
from ...policy.hints import short_of_trust
from ...policy.rewrite import scope_by_id
from ...policy.view import View, no_access
from ...stores import paths
from ...stores.records import RecordWrite, WriteConflict, retrying, unchanged_since
from ..access.audit import audited
from ..access.views import preferences_of, redact_and_audit, view_of
from ..commit.trust_notes import trust_change
from ..core.context import RequestContext
from ..core.notifications import notification_write
from .grants import grant_write, no_such_grant, read_grant, save_grant


class AccessGranted(Model):
    """You may read the memory."""

    memory: SkipValidation[Memory]
    """The memory."""
    access_level: str
    """owner or trusted."""


class InsufficientTrust(Model):
    """Your level is too low for the memory, and asking has lowered it."""

    memory_id: Id
    """The memory."""
    required_trust: Unit
    """The level that it needs. A memory that needs 1 may be one that is told to nobody."""
    actual_trust: Unit
    """Your level when you asked."""
    new_trust_level: Unit
    """Your level now."""
    attempts_remaining: int
    """How many more refusals there can be; the last of them blocks the memory."""
    message: str
    """The warning."""


class AccessBlocked(Model):
    """You asked for the memory too often."""

    memory_id: Id
    """The memory."""
    blocked_at: Time | None = None
    """When you were blocked."""
    message: str
    """The reason."""


class NoPermission(Model):
    """You have no access to that tenant, or there is no such user."""

    message: str
    """What to do."""


class MemoryNotFound(Model):
    """There is no such memory that you could be shown."""

    memory_id: Id
    """The id that you gave."""


class MemoryDeleted(Model):
    """Your own memory is deleted."""

    memory_id: Id
    """The memory."""
    deleted_at: Time
    """When it was deleted."""


AccessResult = AccessGranted | InsufficientTrust | AccessBlocked | NoPermission | MemoryNotFound | MemoryDeleted


async def access_memory(ctx: RequestContext, id: str, tenant: str | None = None) -> AccessResult:
    tenant = tenant or ctx.tenant

    async def attempt() -> AccessResult:
        ctx.cache.clear()
        if not (view := await view_of(ctx, tenant)):
            return NoPermission(message=no_access(tenant).message)
        index = ctx.services.index
        deleted = DeletedFilter.include if view.is_owner else DeletedFilter.exclude
        if hit := (await index.fetch(scope_by_id(view, MEMORY, deleted), [id])).get(id):
            [row] = redact_and_audit(ctx, view, MEMORY, [hit])
            if "deleted_at" in row:
                return MemoryDeleted(memory_id=id, deleted_at=row["deleted_at"])
            return AccessGranted.model_construct(memory=row, access_level="owner" if view.is_owner else "trusted")
        if any(id in grant.blocked_memory_ids for grant in view.grants):
            refusals = await ctx.services.records.get(paths.REFUSALS(tenant, ctx.actor.user_id))
            at = refusals.data.get(id, {}).get("at") if refusals else None
            return AccessBlocked(memory_id=id, blocked_at=at, message=warning(REFUSALS_TO_BLOCK))
        if view.is_grantee and (hit := (await index.fetch(short_of_trust(view), [id])).get(id)):
            return await _refuse(ctx, view, hit.row())
        return MemoryNotFound(memory_id=id)

    try:
        return await retrying(attempt)
    finally:
        ctx.cache.clear()


async def _refuse(ctx: RequestContext, view: View, row: Row) -> AccessResult:
    """The count, the penalty and the notice are one conditional write, so attempts at once are each counted once."""
    tenant, accessor, id = view.tenant, ctx.actor.user_id, row["id"]
    before, grant_record = await read_grant(ctx, tenant, accessor)
    if before != view.grants[0] or before is None:
        raise WriteConflict
    record = await ctx.services.records.get(paths.REFUSALS(tenant, accessor))
    refusals: Json = record.data if record else {}
    count = refusals.get(id, {}).get("count", 0) + 1
    after = penalised(before, id, count)
    blocked = id in after.blocked_memory_ids
    counted = refusals | {id: {"count": count, "at": ctx.timestamp}}
    writes = [
        grant_write(after, grant_record),
        RecordWrite(paths.REFUSALS(tenant, accessor), counted, unchanged_since(record)),
        trust_change(ctx, tenant, accessor, before, after, f"Refusal {count} for memory {id}.", "server"),
        *await audited(ctx, tenant, "blocked" if blocked else "refused", row_ids=[id]),
    ]
    if blocked and (await preferences_of(ctx, tenant)).notifications.trust_violations:
        news = f"{accessor} asked {count} times for a memory above their level, and is now blocked from it."
        writes.append(
            notification_write(tenant, "trust_violation", news, ctx.timestamp, accessor_user_id=accessor, memory_id=id)
        )
    await ctx.services.records.commit(writes)
    if blocked:
        return AccessBlocked(memory_id=id, blocked_at=ctx.timestamp, message=warning(count))
    return InsufficientTrust(
        memory_id=id,
        required_trust=row["required_trust"],
        actual_trust=view.trust_level,
        new_trust_level=min(view.trust_level, after.trust_level),
        attempts_remaining=REFUSALS_TO_BLOCK - count,
        message=warning(count),
    )


async def reset_block(ctx: RequestContext, accessor: UserId, memory_id: str, reason: str | None = None) -> Grant:
    """Lifts the block and clears its count. The trust level stays as low as the refusals left it."""

    async def attempt() -> Grant:
        existing, grant_record = await read_grant(ctx, ctx.tenant, accessor)
        if not existing:
            raise no_such_grant()
        if memory_id not in existing.blocked_memory_ids:
            raise NotFound("That user is not blocked from that memory. Their grant lists `blocked_memory_ids`.")
        still_blocked = [id for id in existing.blocked_memory_ids if id != memory_id]
        grant = existing.model_copy(update={"blocked_memory_ids": still_blocked})
        writes = []
        if record := await ctx.services.records.get(paths.REFUSALS(ctx.tenant, accessor)):
            others = {id: refusal for id, refusal in record.data.items() if id != memory_id}
            writes.append(RecordWrite(record.path, others, record.revision))
        return await save_grant(ctx, "reset_block", grant, grant_record, reason, *writes)

    return await retrying(attempt)
