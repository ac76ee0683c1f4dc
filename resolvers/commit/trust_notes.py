"""The private record of how far each accessor is trusted, and why. The rating is the grant's level itself."""

from ...model.base import Line, Model, Time, Unit, UserId
from ...model.grant import Grant
from ...model.times import ordered_id
from ...stores import paths
from ...stores.records import RecordWrite
from ..access.records import all_grants
from ..core.context import RequestContext


class TrustChange(Model):
    """One entry of a trust note."""

    accessor_user_id: UserId
    """Who it is about."""
    old_rating: Unit | None = None
    """Their trust level before, or null if they had no access."""
    new_rating: Unit | None = None
    """Their trust level after, or null if they have no access."""
    reason: Line | None = None
    """Why."""
    changed_by: str
    """The user who made it, or `server` after a refusal or an automatic approval."""
    at: Time
    """When."""


class TrustNote(Model):
    """What you and your agents have noted about one accessor. They never see it."""

    accessor_user_id: UserId
    """Who it is about."""
    rating: Unit | None = None
    """The trust level of their grant, or null if they have none in force."""
    reason: str | None = None
    """The latest reason that was given."""
    changes: list[TrustChange]
    """Every entry, newest first."""


def rating(ctx: RequestContext, grant: Grant | None) -> float | None:
    return grant.trust_level if grant and grant.in_force(ctx.now) else None


def trust_change(
    ctx: RequestContext,
    tenant: str,
    accessor: str,
    before: Grant | None,
    after: Grant | None,
    reason: str | None,
    by: str,
) -> RecordWrite:
    ratings = {"old_rating": rating(ctx, before), "new_rating": rating(ctx, after)}
    entry = TrustChange(accessor_user_id=accessor, reason=reason, changed_by=by, at=ctx.timestamp, **ratings)
    return RecordWrite(paths.TRUST_NOTES(tenant, ordered_id()), entry.to_json())


async def trust_notes(ctx: RequestContext, accessor: str | None = None) -> list[TrustNote]:
    grants = await all_grants(ctx.services.records, ctx.tenant)
    changes: dict[str, list[TrustChange]] = {user: [] for user in grants}
    for record in await ctx.services.records.children(paths.TRUST_NOTES(ctx.tenant), descending=True):
        entry = TrustChange.model_validate(record.data)
        changes.setdefault(entry.accessor_user_id, []).append(entry)
    return [
        TrustNote(
            accessor_user_id=user,
            rating=rating(ctx, grants.get(user)),
            reason=next((entry.reason for entry in entries if entry.reason), None),
            changes=entries,
        )
        for user, entries in sorted(changes.items())
        if accessor in (None, user)
    ]
