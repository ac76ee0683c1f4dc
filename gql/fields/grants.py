"""Grants, requests for them, and what is noted of each accessor."""

from typing import Annotated

from ...model.base import Count, Line, Unit, UserId
from ...model.grant import Grant, GrantInput, GrantPatch
from ...resolvers.access.views import granted_view
from ...resolvers.commit import trust_notes as notes
from ...resolvers.commit.confirmations import Outcome
from ...resolvers.core.context import RequestContext
from ...resolvers.sharing import access_requests as requests
from ...resolvers.sharing import grants as use_cases
from ...resolvers.sharing import passed_on
from ..arguments import Accessor, Reason
from ..declare import field_of, mutation, query

AdminOf = Annotated[UserId | None, "The owner, when you act as an admin of their memories."]
VersionRead = Annotated[Count | None, "The grant's `version` as you read it, or 0 for none. Any other is a CONFLICT."]


@query()
async def grants(
    ctx: RequestContext, include_ended: Annotated[bool, "Whether to list revoked and expired grants too."] = False
) -> list[Grant]:
    """Who can see your memories."""
    return await use_cases.grants_given(ctx, include_ended)


@field_of(Grant)
async def sources(ctx: RequestContext, parent: Grant) -> list[Grant]:
    """The grants that it was passed on from, the nearest first. Their limits apply too. Only the owner gets any."""
    return await passed_on.sources_of(ctx, parent)


@field_of(Grant)
async def has_ended(ctx: RequestContext, parent: Grant) -> bool:
    """Whether it was revoked or has expired, or can no longer rest on the access that it was passed on from."""
    return await passed_on.has_ended(ctx, parent)


@field_of(use_cases.SharedAccess, "passed_on")
async def passed_on_grants(ctx: RequestContext, parent: use_cases.SharedAccess) -> list[Grant]:
    """The grants in force that you have passed on from it, as its admin."""
    return await passed_on.passed_on_by_caller(ctx, parent.owner_user_id)


@query()
async def shared_with_me(ctx: RequestContext) -> list[use_cases.SharedAccess]:
    """Whose memories you can see."""
    return await use_cases.shared_with_me(ctx)


@field_of(Grant)
async def can_access(ctx: RequestContext, parent: Grant) -> bool:
    """Whether it gives access now: it is in force, and sharing is on."""
    return await granted_view(ctx, parent.owner_user_id, parent.accessor_user_id) is not None


@field_of(Grant)
async def warnings(ctx: RequestContext, parent: Grant) -> list[str]:
    """Which tags are not excluded although they are spelt almost as an excluded one is."""
    return await use_cases.warnings_on(ctx, parent)


@mutation()
async def grant_access(
    ctx: RequestContext,
    input: Annotated[GrantInput, "The terms."],
    tenant: AdminOf = None,
    expected_version: VersionRead = None,
) -> Grant:
    """Lets another user read your memories, once `privacy.allow_cross_user_access` is on."""
    return await use_cases.grant_access(ctx, input, tenant, expected_version)


@mutation()
async def update_grant(
    ctx: RequestContext,
    accessor_user_id: Accessor,
    input: Annotated[GrantPatch, "The terms to change."],
    expected_version: VersionRead = None,
    tenant: AdminOf = None,
) -> Grant:
    """Changes some terms of a grant that is in force. It never brings back one that has ended."""
    return await use_cases.update_grant(ctx, accessor_user_id, input, expected_version, tenant)


@mutation()
async def revoke_access(
    ctx: RequestContext, accessor_user_id: Accessor, reason: Reason = None, tenant: AdminOf = None
) -> Grant:
    """Ends a user's access, and any that they passed on, from the next request."""
    return await use_cases.revoke_access(ctx, accessor_user_id, reason, tenant)


@query()
async def access_requests(ctx: RequestContext) -> list[requests.AccessRequest]:
    """The requests for access that wait for your answer, oldest first."""
    return await requests.access_requests(ctx)


@mutation()
async def request_access(
    ctx: RequestContext,
    owner_user_id: Annotated[UserId, "Whose memories you would like to read."],
    message: Annotated[Line | None, "A note for them."] = None,
) -> Outcome:
    """Asks a user for a grant. The answer is the same whether or not they exist."""
    return await requests.request_access(ctx, owner_user_id, message)


@mutation()
async def deny_access_request(ctx: RequestContext, accessor_user_id: Accessor) -> Outcome:
    """Drops a request for access."""
    return await requests.deny_access_request(ctx, accessor_user_id)


@query()
async def trust_notes(
    ctx: RequestContext, accessor_user_id: Annotated[UserId | None, "Only the note on this user."] = None
) -> list[notes.TrustNote]:
    """Your private notes on how far each accessor is trusted, and why."""
    return await notes.trust_notes(ctx, accessor_user_id)


@mutation()
async def note_trust(
    ctx: RequestContext,
    accessor_user_id: Accessor,
    reason: Annotated[Line, "Why they are, or are not, trusted."],
    rating: Annotated[Unit | None, "A new trust level for their grant."] = None,
) -> notes.TrustNote:
    """Adds to your note on a user."""
    await use_cases.note_trust(ctx, accessor_user_id, reason, rating)
    return (await notes.trust_notes(ctx, accessor_user_id))[0]
