"""Giving, withdrawing and listing access."""

from ...model.base import Model, Time, Unit, UserId
from ...model.errors import NotFound
from ...model.grant import AccessLevel, Grant, GrantInput
from ...policy.granting import as_seen_by, new_grant, rated, require_in_charge
from ...stores import paths
from ...stores.records import Record, RecordWrite, retrying, unchanged_since
from ..access.records import all_grants
from ..access.views import open_view, stored_chain, view_of
from ..commit.apply import ChangeSet, apply
from ..commit.trust_notes import trust_change
from ..core.context import RequestContext


class SharedAccess(Model):
    """Your access to another user's memories."""

    owner_user_id: UserId
    """Whose they are. Pass it as `tenant`."""
    trust_level: Unit
    """How far they trust you, from 0 to 1."""
    access_level: AccessLevel
    """read, read_write or admin."""
    expires_at: Time | None = None
    """When your access ends by itself."""


async def read_grant(ctx: RequestContext, tenant: str, accessor: str) -> tuple[Grant | None, Record | None]:
    record = await ctx.services.records.get(paths.GRANTS(tenant, accessor))
    return record and Grant.model_validate(record.data), record


def grant_write(grant: Grant, read: Record | None) -> RecordWrite:
    path = paths.GRANTS(grant.owner_user_id, grant.accessor_user_id)
    return RecordWrite(path, grant.to_json(), unchanged_since(read))


def no_such_grant() -> NotFound:
    return NotFound("You have given that user no grant.")


async def _with_uses(ctx: RequestContext, grants: list[Grant]) -> list[Grant]:
    await ctx.services.flush(ctx.tenant)
    uses = await ctx.services.records.get_many([paths.GRANT_USES(ctx.tenant, each.accessor_user_id) for each in grants])
    return [grant.model_copy(update=record and record.data) for grant, record in zip(grants, uses, strict=True)]


async def _reported(ctx: RequestContext, grant: Grant) -> Grant:
    view = await open_view(ctx, grant.owner_user_id)
    return (await _with_uses(ctx, [grant]))[0] if view.is_owner else as_seen_by(view, grant)


async def grant_access(ctx: RequestContext, terms: GrantInput, tenant: str | None = None) -> Grant:
    async def attempt() -> Grant:
        view = await open_view(ctx, tenant)
        existing, record = await read_grant(ctx, view.tenant, terms.accessor_user_id)
        sources = await stored_chain(ctx, view.tenant, existing.granted_by) if existing else []
        grant = new_grant(view, terms, [existing, *sources] if existing else [])
        answered = [RecordWrite(paths.ACCESS_REQUESTS(view.tenant, terms.accessor_user_id), None)] * view.is_owner
        reason = terms.trust_reason or terms.trust_summary
        await apply(ctx, ChangeSet(view.tenant, "grant_access", [], [grant_write(grant, record), *answered], reason))
        return grant

    return await _reported(ctx, await retrying(attempt))


async def revoke_access(
    ctx: RequestContext, accessor: str, reason: str | None = None, tenant: str | None = None
) -> Grant:
    async def attempt() -> Grant:
        view = await open_view(ctx, tenant)
        existing, record = await read_grant(ctx, view.tenant, accessor)
        require_in_charge(view, existing)
        if not existing:
            raise no_such_grant()
        ending = {
            "revoked": True,
            "revoked_at": ctx.timestamp,
            "revoked_by": ctx.actor.user_id,
            "revoked_reason": reason,
        }
        grant = existing.model_copy(update=ending)
        await apply(ctx, ChangeSet(view.tenant, "revoke_access", [], [grant_write(grant, record)], reason))
        return grant

    return await _reported(ctx, await retrying(attempt))


async def note_trust(ctx: RequestContext, accessor: str, reason: str, rating: float | None = None) -> None:
    """A rating becomes the grant's level, so that the two never differ."""

    async def attempt() -> None:
        existing, record = await read_grant(ctx, ctx.tenant, accessor)
        if rating is None:
            write = trust_change(ctx, ctx.tenant, accessor, existing, existing, reason, ctx.actor.user_id)
        elif existing and existing.in_force(ctx.now):
            write = grant_write(rated(existing, rating, reason), record)
        else:
            raise NotFound("That user has no grant in force to rate. Leave out the rating, or grant them access.")
        await apply(ctx, ChangeSet(ctx.tenant, "note_trust", [], [write], reason))

    await retrying(attempt)


async def grants_given(ctx: RequestContext, include_ended: bool = False) -> list[Grant]:
    grants = (await all_grants(ctx.services.records, ctx.tenant)).values()
    return await _with_uses(ctx, [grant for grant in grants if include_ended or grant.in_force(ctx.now)])


async def shared_with_me(ctx: RequestContext) -> list[SharedAccess]:
    records = await ctx.services.records.find(paths.GRANTS.name, "accessor_user_id", "==", ctx.actor.user_id)
    tenants = sorted(record.path[1] for record in records)
    return [
        SharedAccess(
            owner_user_id=tenant,
            trust_level=view.trust_level,
            access_level=view.access_level,
            expires_at=view.expires_at,
        )
        for tenant in tenants
        if (view := await view_of(ctx, tenant))
    ]
