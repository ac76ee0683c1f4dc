"""Giving, withdrawing and listing access."""

from ...model.base import Json, Model, Time, Unit, UserId
from ...model.errors import NotFound, quoted, quoted_list
from ...model.grant import AccessLevel, Grant, GrantInput, GrantPatch
from ...policy.granting import (
    as_seen_by,
    carried_over,
    new_grant,
    patched_grant,
    rated,
    require_in_charge,
    require_version,
)
from ...policy.widening import lifted_exclusions, only_takes_away, wider_grant
from ...stores import paths
from ...stores.records import Record, RecordWrite, retrying, unchanged_since
from ..access.exclusions import exclusion_warnings, fail_safe_exclusions
from ..access.records import all_grants
from ..access.views import open_view, stored_chain, view_of
from ..commit.apply import ChangeSet, apply
from ..commit.revisions import patched, require_patch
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
    """Every write of a grant is made here, so that each raises its version."""
    before = read and Grant.model_validate(read.data)
    data = grant.to_json() | {"version": before.version + 1 if before else 1}
    path = paths.GRANTS(grant.owner_user_id, grant.accessor_user_id)
    return RecordWrite(path, data, unchanged_since(read), is_urgent=bool(before and only_takes_away(before, grant)))


async def save_grant(
    ctx: RequestContext, action: str, grant: Grant, read: Record | None, reason: str | None, *along: RecordWrite
) -> Grant:
    write = grant_write(grant, read)
    await apply(ctx, ChangeSet(grant.owner_user_id, action, [], [write, *along], reason))
    return Grant.model_validate(write.data)


def no_such_grant() -> NotFound:
    return NotFound("You have given that user no grant.")


async def _with_uses(ctx: RequestContext, grants: list[Grant]) -> list[Grant]:
    await ctx.services.flush(ctx.tenant)
    uses = await ctx.services.records.get_many([paths.GRANT_USES(ctx.tenant, each.accessor_user_id) for each in grants])
    return [grant.model_copy(update=record and record.data) for grant, record in zip(grants, uses, strict=True)]


async def _reported(ctx: RequestContext, grant: Grant) -> Grant:
    view = await open_view(ctx, grant.owner_user_id)
    return (await _with_uses(ctx, [grant]))[0] if view.is_owner else as_seen_by(view, grant)


def _warn_of_replacing(ctx: RequestContext, existing: Grant, grant: Grant, terms: GrantInput, kept: Json) -> None:
    for name, values in kept.items():
        ctx.warn(f"The grant keeps a limit of their earlier access: `{name}` has {quoted_list(values)}.")
    if terms.excluded_tags is None and (lifted := lifted_exclusions(existing, grant)):
        ctx.warn(f"The new terms leave out `excluded_tags`, and so no longer exclude {quoted_list(lifted)}.")
    if existing.granted_by != grant.granted_by:
        ctx.warn(f"That access was passed on by {quoted(existing.granted_by)}. This grant does not end with theirs.")


async def grant_access(
    ctx: RequestContext, terms: GrantInput, tenant: str | None = None, expected_version: int | None = None
) -> Grant:
    async def attempt() -> Grant:
        view = await open_view(ctx, tenant)
        existing, record = await read_grant(ctx, view.tenant, terms.accessor_user_id)
        chain = [existing, *await stored_chain(ctx, view.tenant, existing.granted_by)] if existing else []
        grant = new_grant(view, terms, chain)
        require_version(existing, expected_version)
        request = paths.ACCESS_REQUESTS(view.tenant, terms.accessor_user_id)
        kept = carried_over(view, terms, chain, view.is_owner and bool(await ctx.services.records.get(request)))
        excluded = await fail_safe_exclusions(ctx, view, kept.get("excluded_tags", grant.excluded_tags))
        grant = Grant.parse(grant.to_json() | kept | {"excluded_tags": excluded})
        if existing:
            _warn_of_replacing(ctx, existing, grant, terms, kept)
        answered = [RecordWrite(request, None)] * view.is_owner
        return await save_grant(
            ctx, "grant_access", grant, record, terms.trust_reason or terms.trust_summary, *answered
        )

    return await _reported(ctx, await retrying(attempt))


async def update_grant(
    ctx: RequestContext,
    accessor: str,
    patch: GrantPatch,
    expected_version: int | None = None,
    tenant: str | None = None,
) -> Grant:
    require_patch(patch, "trust_level", "access_level")

    async def attempt() -> Grant:
        view = await open_view(ctx, tenant)
        existing, record = await read_grant(ctx, view.tenant, accessor)
        require_in_charge(view, existing)
        if not existing:
            raise no_such_grant()
        require_version(existing, expected_version)
        values = patched({}, patch)
        if patch.excluded_tags:
            values["excluded_tags"] = await fail_safe_exclusions(ctx, view, patch.excluded_tags)
        grant = patched_grant(view, existing, values)
        if grant.edited_by_owner and any(wider_grant(existing, grant)):
            ctx.warn(f"That access was passed on by {quoted(grant.granted_by)}, and is never wider than theirs.")
        # A new level answers their request for more.
        answered = [RecordWrite(paths.ACCESS_REQUESTS(view.tenant, accessor), None)]
        along = answered if view.is_owner and "trust_level" in values else []
        return await save_grant(ctx, "update_grant", grant, record, patch.trust_reason or patch.trust_summary, *along)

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
        return await save_grant(ctx, "revoke_access", grant, record, reason)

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


async def warnings_on(ctx: RequestContext, grant: Grant) -> list[str]:
    return await exclusion_warnings(ctx, await open_view(ctx, grant.owner_user_id), grant.excluded_tags)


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
