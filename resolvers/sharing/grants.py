"""Giving, withdrawing and listing access."""

from ...model.base import Model, Time, Unit, UserId
from ...model.errors import NotFound
from ...model.grant import AccessLevel, Grant, GrantInput
from ...policy.granting import as_seen_by, new_grant, rated, require_in_charge
from ...stores.records import Path, Record, RecordWrite, retrying, unchanged_since
from ..access.audit import grant_uses_path
from ..access.records import all_grants, grants_path
from ..access.views import open_view, stored_chain, view_of
from ..commit.apply import Change, apply
from ..commit.trust_notes import trust_change
from ..core.context import Call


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


def access_requests_path(owner: str) -> Path:
    return ("users", owner, "access_requests")


async def read_grant(call: Call, owner: str, accessor: str) -> tuple[Grant | None, Record | None]:
    record = await call.services.records.get((*grants_path(owner), accessor))
    return record and Grant.model_validate(record.data), record


def grant_write(grant: Grant, read: Record | None) -> RecordWrite:
    path = (*grants_path(grant.owner_user_id), grant.accessor_user_id)
    return RecordWrite(path, grant.to_json(), unchanged_since(read))


def no_such_grant() -> NotFound:
    return NotFound("You have given that user no grant.")


async def _with_uses(call: Call, grants: list[Grant]) -> list[Grant]:
    await call.services.flush(call.user_id)
    uses = await call.services.records.get_many(
        [grant_uses_path(call.user_id, each.accessor_user_id) for each in grants]
    )
    return [grant.model_copy(update=record and record.data) for grant, record in zip(grants, uses, strict=True)]


async def _reported(call: Call, grant: Grant) -> Grant:
    view = await open_view(call, grant.owner_user_id)
    return (await _with_uses(call, [grant]))[0] if view.is_owner else as_seen_by(view, grant)


async def grant_access(call: Call, terms: GrantInput, tenant: str | None = None) -> Grant:
    async def attempt() -> Grant:
        view = await open_view(call, tenant)
        existing, record = await read_grant(call, view.owner, terms.accessor_user_id)
        sources = await stored_chain(call, view.owner, existing.granted_by) if existing else []
        grant = new_grant(view, terms, [existing, *sources] if existing else [])
        answered = [RecordWrite((*access_requests_path(view.owner), terms.accessor_user_id), None)] * view.is_owner
        reason = terms.trust_reason or terms.trust_summary
        await apply(call, Change(view.owner, "grant_access", [], [grant_write(grant, record), *answered], reason))
        return grant

    return await _reported(call, await retrying(attempt))


async def revoke_access(call: Call, accessor: str, reason: str | None = None, tenant: str | None = None) -> Grant:
    async def attempt() -> Grant:
        view = await open_view(call, tenant)
        existing, record = await read_grant(call, view.owner, accessor)
        require_in_charge(view, existing)
        if not existing:
            raise no_such_grant()
        ending = {"revoked": True, "revoked_at": call.timestamp, "revoked_by": call.user_id, "revoked_reason": reason}
        grant = existing.model_copy(update=ending)
        await apply(call, Change(view.owner, "revoke_access", [], [grant_write(grant, record)], reason))
        return grant

    return await _reported(call, await retrying(attempt))


async def note_trust(call: Call, accessor: str, reason: str, rating: float | None = None) -> None:
    """A rating becomes the grant's level, so that the two never differ."""

    async def attempt() -> None:
        existing, record = await read_grant(call, call.user_id, accessor)
        if rating is None:
            write = trust_change(call, call.user_id, accessor, existing, existing, reason, call.user_id)
        elif existing and existing.in_force(call.now):
            write = grant_write(rated(existing, rating, reason), record)
        else:
            raise NotFound("That user has no grant in force to rate. Leave out the rating, or grant them access.")
        await apply(call, Change(call.user_id, "note_trust", [], [write], reason))

    await retrying(attempt)


async def grants_given(call: Call, include_ended: bool = False) -> list[Grant]:
    grants = (await all_grants(call.services.records, call.user_id)).values()
    return await _with_uses(call, [grant for grant in grants if include_ended or grant.in_force(call.now)])


async def shared_with_me(call: Call) -> list[SharedAccess]:
    records = await call.services.records.find("allowed_accessors", "accessor_user_id", "==", call.user_id)
    owners = sorted(record.path[1] for record in records)
    return [
        SharedAccess(
            owner_user_id=owner,
            trust_level=view.trust_level,
            access_level=view.access_level,
            expires_at=view.expires_at,
        )
        for owner in owners
        if (view := await view_of(call, owner, call.user_id))
    ]
