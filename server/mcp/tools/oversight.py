"""What the person can find out about their own sharing."""

from typing import Annotated

from pydantic import Field

from ....model.base import Id, Json, Model, QueryVariables, Text, Unit, UserId
from ....resolvers.access import audit
from ....resolvers.commit import inbox
from ....resolvers.core.context import RequestContext
from ....resolvers.core.notifications import Notification
from ....resolvers.sharing import disclosure, impersonation
from ..declare import tool

Few = Annotated[int, Field(ge=1, le=100)]
IDS_SHOWN = 20


class ViewArguments(Model):
    accessor: UserId
    """The other user."""
    graphql: Text
    """A GraphQL query, as for remember_query_memory."""
    variables: QueryVariables = Field(default_factory=dict)
    """The values of its variables."""
    trust_level: Unit | None = None
    """A level to try in place of theirs."""


class ViewAsResult(Model):
    data: Json | None = None
    """What they would get."""
    errors: list[Json] | None = None
    """The errors that they would get."""


@tool(read_only=True)
async def view_as(ctx: RequestContext, args: ViewArguments) -> ViewAsResult:
    """Runs a query on the person's memories as another user would see them. Use it to answer that user safely."""
    from ....gql.impersonation import run_as
    from ....gql.parsing import Request

    request = Request(args.graphql, args.variables)
    answer = await run_as(ctx, args.accessor, request, args.trust_level)
    return ViewAsResult(data=answer.get("data"), errors=answer.get("errors"))


class VisibilityArguments(Model):
    accessor: UserId
    """The other user."""
    memory_id: Id
    """One of the person's memories."""


@tool(read_only=True)
async def explain_visibility(ctx: RequestContext, args: VisibilityArguments) -> impersonation.Visibility:
    """Says why another user does or does not see a memory."""
    return await impersonation.visibility(ctx, args.accessor, args.memory_id)


class DraftArguments(Model):
    accessor: UserId
    """Who the reply is for."""
    draft: disclosure.Draft
    """The reply."""


@tool(read_only=True)
async def check_disclosure(ctx: RequestContext, args: DraftArguments) -> disclosure.DisclosureReport:
    """Call this before replying to another user. It names the hidden memories that a draft would give away.

    `safe` means only that nothing was found. Hints, inferences and loose rewordings get through, so judge for yourself.
    """
    return await disclosure.check_disclosure(ctx, args.accessor, args.draft)


class TrailArguments(Model):
    accessor: UserId | None = None
    """Only what this user did, or what was about them."""
    row_id: Id | None = None
    """Only what touched this memory or relationship."""
    limit: Few = 20
    """The most entries."""
    before: str | None = None
    """The id of the last entry of the page before."""


class Trail(Model):
    entries: list[audit.AuditEntry]
    """Newest first, each with at most 20 of its ids."""


@tool(read_only=True)
async def get_audit_trail(ctx: RequestContext, args: TrailArguments) -> Trail:
    """Says who has read which of the person's memories, and how their sharing has changed."""
    entries = await audit.audit_trail(ctx, args.limit, args.before, args.accessor, args.row_id)
    return Trail(entries=[each.model_copy(update={"row_ids": each.row_ids[:IDS_SHOWN]}) for each in entries])


class NoticeArguments(Model):
    unread_only: bool = True
    """Whether to leave out those that the person has marked as read."""
    limit: Few = 20
    """The most notifications."""


class Notifications(Model):
    notifications: list[Notification]
    """Newest first."""


@tool(read_only=True)
async def get_notifications(ctx: RequestContext, args: NoticeArguments) -> Notifications:
    """Gives what the person should be told: requests for access, blocks and reminders."""
    return Notifications(notifications=await inbox.notifications(ctx, args.unread_only, args.limit))
