"""Sharing memories with other users, and reading theirs."""

from typing import Literal

from ....model.base import Count, Id, Json, Line, Model, Time, Unit, UserId
from ....model.built_in import MEMORY
from ....model.errors import quoted
from ....model.grant import Grant, GrantInput, GrantPatch
from ....model.rows import own_fields
from ....resolvers.commit import trust_notes
from ....resolvers.commit.confirmations import Outcome
from ....resolvers.core.context import RequestContext
from ....resolvers.sharing import access_requests, escalation, grants
from ....resolvers.sharing.access_requests import AccessRequest
from ....resolvers.sharing.grants import SharedAccess
from ..declare import tool
from ..models import Reason


class Accessor(Model):
    accessor_user_id: UserId
    """The other user."""


class _Whose(Model):
    expected_version: Count | None = None
    """The grant's version as it was read. If it has changed since, nothing is saved."""
    owner: UserId | None = None
    """The owner of the memories, only when passing on admin access that they gave."""


class GrantArguments(_Whose, GrantInput):
    pass


@tool(idempotent=True)
async def grant_access(ctx: RequestContext, args: GrantArguments) -> Grant:
    """Lets another user read the person's memories, in place of any terms they had. It also answers their request.

    To change some terms and keep the rest, use remember_update_grant. Wider access waits for the person's approval.
    It works only while privacy.allow_cross_user_access is on.
    """
    terms = GrantInput(**args.model_dump(include=set(GrantInput.model_fields)))
    return await grants.grant_access(ctx, terms, args.owner, args.expected_version)


class UpdateGrantArguments(_Whose, GrantPatch, Accessor):
    clear: list[Literal["expires_at", "trust_summary", "trust_reason"]] | None = None
    """The terms to empty."""


@tool(idempotent=True)
async def update_grant(ctx: RequestContext, args: UpdateGrantArguments) -> Grant:
    """Changes some terms of a grant that is in force, and keeps the rest. A list replaces the one before.

    Wider access waits for the person's approval.
    """
    values = dict.fromkeys(args.clear or ()) | args.model_dump(include=set(GrantPatch.model_fields), exclude_none=True)
    patch = GrantPatch.parse(values)
    return await grants.update_grant(ctx, args.accessor_user_id, patch, args.expected_version, args.owner)


class RevokeArguments(Accessor):
    reason: Reason = None
    owner: UserId | None = None
    """The owner of the memories, only when ending access that was passed on as their admin."""


@tool(destructive=True, idempotent=True)
async def revoke_access(ctx: RequestContext, args: RevokeArguments) -> Grant:
    """Ends another user's access at once, with any that they passed on."""
    return await grants.revoke_access(ctx, args.accessor_user_id, args.reason, args.owner)


class ListArguments(Model):
    include_ended: bool = False
    """Whether to list revoked and expired grants too."""


class Sharing(Model):
    grants: list[Grant]
    """Who can see the person's memories."""
    shared_with_me: list[SharedAccess]
    """Whose memories the person can see. Pass one as `owner` to a search tool."""
    access_requests: list[AccessRequest]
    """Who has asked for access and awaits an answer."""


@tool(read_only=True)
async def list_access(ctx: RequestContext, args: ListArguments) -> Sharing:
    """Says who can see the person's memories, whose they can see, and who has asked for access."""
    given = await grants.grants_given(ctx, args.include_ended)
    for grant in given:
        for warning in await grants.warnings_on(ctx, grant):
            ctx.warn(f"For {quoted(grant.accessor_user_id)}: {warning}")
    return Sharing(
        grants=given,
        shared_with_me=await grants.shared_with_me(ctx),
        access_requests=await access_requests.access_requests(ctx),
    )


class RequestArguments(Model):
    owner: UserId
    """Whose memories the person would like to read."""
    message: Line | None = None
    """A note for them."""


@tool(idempotent=True)
async def request_access(ctx: RequestContext, args: RequestArguments) -> Outcome:
    """Asks another user for access to their memories. The answer does not say whether they exist."""
    return await access_requests.request_access(ctx, args.owner, args.message)


@tool(idempotent=True)
async def deny_access_request(ctx: RequestContext, args: Accessor) -> Outcome:
    """Says no to a request for access. To say yes, use remember_grant_access."""
    return await access_requests.deny_access_request(ctx, args.accessor_user_id)


class AccessArguments(Model):
    memory_id: Id
    """The memory."""
    owner: UserId | None = None
    """Whose it is, if not the person's own."""


class Access(Model):
    status: Literal["granted", "insufficient_trust", "blocked", "no_permission", "not_found", "deleted"]
    """The answer."""
    memory: Json | None = None
    """The memory, when granted."""
    access_level: str | None = None
    """owner or trusted, when granted."""
    memory_id: Id | None = None
    """The id that was asked for."""
    required_trust: Unit | None = None
    """The level that the memory needs."""
    actual_trust: Unit | None = None
    """The person's level when they asked."""
    new_trust_level: Unit | None = None
    """Their level now."""
    attempts_remaining: int | None = None
    """How many more refusals there can be; the last of them blocks the memory."""
    blocked_at: Time | None = None
    """When it was blocked."""
    deleted_at: Time | None = None
    """When it was deleted."""
    message: str | None = None
    """The warning or the reason."""


STATUSES: dict[type, str] = {
    escalation.InsufficientTrust: "insufficient_trust",
    escalation.AccessBlocked: "blocked",
    escalation.NoPermission: "no_permission",
    escalation.MemoryNotFound: "not_found",
    escalation.MemoryDeleted: "deleted",
}


@tool()
async def access_memory(ctx: RequestContext, args: AccessArguments) -> Access:
    """Asks outright for one memory by its id.

    Never retry a refusal: each one for trust lowers the person's trust level with that owner by 0.1, and the third
    blocks the memory and tells the owner.
    """
    result = await escalation.access_memory(ctx, args.memory_id, args.owner)
    if isinstance(result, escalation.AccessGranted):
        return Access(
            status="granted", memory=own_fields(MEMORY, dict(result.memory)), access_level=result.access_level
        )
    return Access.parse({"status": STATUSES[type(result)], **result.to_json()})


class ResetArguments(Accessor):
    memory_id: Id
    """The memory that they are blocked from."""
    reason: Reason = None


@tool()
async def reset_block(ctx: RequestContext, args: ResetArguments) -> Grant:
    """Lifts a user's block on one memory, once the person approves. Their trust level stays lowered."""
    return await escalation.reset_block(ctx, args.accessor_user_id, args.memory_id, args.reason)


class NoteArguments(Accessor):
    reason: Line
    """Why they are, or are not, to be trusted."""
    rating: Unit | None = None
    """A new trust level for their grant, from 0 to 1. A higher one waits for the person's approval."""


@tool()
async def note_trust(ctx: RequestContext, args: NoteArguments) -> trust_notes.TrustNote:
    """Adds to the private note on how far another user is trusted. They never see it."""
    await grants.note_trust(ctx, args.accessor_user_id, args.reason, args.rating)
    return (await trust_notes.trust_notes(ctx, args.accessor_user_id))[0]


class NotesArguments(Model):
    accessor_user_id: UserId | None = None
    """Only the note on this user."""


class TrustNotes(Model):
    notes: list[trust_notes.TrustNote]
    """One for each user."""


@tool(read_only=True)
async def get_trust_notes(ctx: RequestContext, args: NotesArguments) -> TrustNotes:
    """Gives the private notes on how far each user is trusted, and why that changed."""
    return TrustNotes(notes=await trust_notes.trust_notes(ctx, args.accessor_user_id))
