"""Answering the actions that wait."""

from typing import Annotated

from ...model.base import Line
from ...resolvers import confirm as use_cases
from ...resolvers.commit import confirmations
from ...resolvers.commit.confirmations import Confirmation, Outcome
from ...resolvers.core.context import Call
from ..declare import mutation, query

Token = Annotated[Line, "The token of a `Confirmation`."]


@query()
async def pending_confirmations(call: Call) -> list[Confirmation]:
    """Your actions that wait for a yes or a no, oldest first."""
    return await confirmations.waiting(call)


@mutation()
async def confirm(call: Call, token: Token) -> Outcome:
    """Takes an action that waits. One that would widen someone's access needs a credential that is not an agent's."""
    return await use_cases.confirm(call, token)


@mutation()
async def deny(call: Call, token: Token) -> Outcome:
    """Drops an action that waits."""
    return await use_cases.deny(call, token)
