"""What an owner can find out about their own sharing."""

from typing import Annotated

from pydantic import Field

from ...model.base import Id, Json, JsonObject, Labels, Unit, UserId
from ...model.grant import GrantPatch
from ...resolvers.access import audit
from ...resolvers.core.context import RequestContext
from ...resolvers.sharing import disclosure, impersonation
from ..arguments import Accessor, GraphQLText, MemoryId, OperationName, Variables
from ..declare import query
from ..paging import Before


@query(returns=JsonObject)
async def view_as(
    ctx: RequestContext,
    accessor: Accessor,
    query: GraphQLText,
    variables: Variables = None,
    operation_name: OperationName = None,
    trust_level: Annotated[Unit | None, "A level to try in place of theirs. They need have no grant."] = None,
    terms: Annotated[GrantPatch | None, "Terms to try, as saving them would leave their grant or a new one."] = None,
) -> Json:
    """Runs a query on your memories as an accessor would, and gives its `data` and `errors`. It leaves no trace."""
    from ..impersonation import run_as  # It needs the finished schema, of which this field is a part.
    from ..parsing import Request

    return await run_as(ctx, accessor, Request(query, variables or {}, operation_name), trust_level, terms)


@query()
async def check_disclosure(
    ctx: RequestContext, accessor: Accessor, draft: Annotated[disclosure.Draft, "A reply that is meant for them."]
) -> disclosure.DisclosureReport:
    """Which of your memories that are hidden from an accessor a draft would give away. It is an aid, and can miss."""
    return await disclosure.check_disclosure(ctx, accessor, draft)


@query()
async def visibility(ctx: RequestContext, accessor: Accessor, memory_id: MemoryId) -> impersonation.Visibility:
    """Why an accessor does or does not see one of your memories."""
    return await impersonation.visibility(ctx, accessor, memory_id)


@query()
async def audit_trail(
    ctx: RequestContext,
    limit: Annotated[int, Field(ge=1, le=1000), "The most entries, up to 1,000. The default is 100."] = 100,
    before: Before = None,
    accessor: Annotated[UserId | None, "Only what this user did, or what was about them."] = None,
    row_id: Annotated[Id | None, "Only what touched this memory or relationship."] = None,
    events: Annotated[Labels | None, "Only entries whose `event` is one of these."] = None,
) -> list[audit.AuditEntry]:
    """Who read what, and each change to your sharing, newest first."""
    return await audit.audit_trail(ctx, limit, before, accessor, row_id, events)
