"""Answering the actions that wait."""

from typing import Annotated

from ...model.base import Line
from ...resolvers import confirm as use_cases
from ...resolvers.commit import confirmations
from ...resolvers.commit.confirmations import Confirmation, Outcome
from ...resolvers.core.context import RequestContext
from ..declare import mutation, query

Token = Annotated[Line, "The token of a `Confirmation`."]


@query()
async def pending_confirmations(ctx: RequestContext) -> list[Confirmation]:
    """Your actions that wait for a yes or a no, oldest first."""
    return await confirmations.waiting(ctx)


@mutation()
async def confirm(ctx: RequestContext, token: Token) -> Outcome:
    """Takes an action that waits. One that would widen someone's access needs a credential that is not an agent's."""
    return await use_cases.confirm(ctx, token)


@mutation()
async def deny(ctx: RequestContext, token: Token) -> Outcome:
    """Drops an action that waits."""
    return await use_cases.deny(ctx, token)
