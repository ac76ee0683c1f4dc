"""Some use cases, such as inviting and joining, wait for the person. Their yes runs the use case again, as them."""

from ...model.base import Json
from ..commit.approval_gate import WAIT, asked_with
from ..commit.confirmations import NeedsApproval, Preview, ask
from ..core.context import RequestContext


async def require_person(
    ctx: RequestContext, action: str, payload: Json, effect: str, preview: Preview | None = None
) -> None:
    """For an agent, stores the request and raises `NeedsApproval`."""
    if not ctx.actor.can_approve:
        message = f"An agent's {action} would {effect}.{asked_with(ctx.actor)}"
        raise NeedsApproval(await ask(ctx, action, payload, message, preview or Preview(), WAIT, needs_person=True))
