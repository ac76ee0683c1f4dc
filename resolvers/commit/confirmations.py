"""Actions that wait for a yes, each under a one-time token that is good for one user only."""

import secrets
from datetime import timedelta

from pydantic import Field

from ...model.base import Id, Json, Model, Time, UserId
from ...model.errors import Forbidden
from ...model.times import format_time, parse_time
from ...stores import paths
from ...stores.records import Expect, Record
from ..core.context import RequestContext

TOKEN_LIFE = timedelta(minutes=5)
PREVIEW_CHARACTERS = 200


class Widening(Model):
    """What one user would newly see."""

    accessor_user_id: UserId | None = None
    """Who, or null for anyone who asks."""
    memories: int
    """How many memories they would see that they do not now."""
    relationships: int
    """How many relationships."""
    terms: list[str]
    """How their access would be wider in other ways, such as for memories that are yet to be made."""


class Preview(Model):
    """What a confirmation would do."""

    memory_id: Id | None = None
    """The memory that would be deleted or restored."""
    content: str | None = None
    """The start of its text."""
    content_type: str | None = None
    """Its type."""
    relationships_count: int = 0
    """How many relationships it is a member of."""
    will_orphan: list[Id] = Field(default_factory=list)
    """The relationships that would lose a member."""
    widens: list[Widening] = Field(default_factory=list)
    """Who would see more."""


class Confirmation(Model):
    """An action that has not been taken yet. Pass its token to `confirm` or `deny`."""

    token: str
    """Works once, and only for you."""
    action: str
    """What waits, such as delete_memory, or widen_access for an agent's change."""
    message: str
    """The question for the person."""
    needs_person: bool = False
    """Whether an agent's `confirm` is refused, because the action would widen someone's access."""
    created_at: Time
    """When it was asked for."""
    expires_at: Time
    """When the token stops working."""
    preview: Preview
    """What it would do."""


class Outcome(Model):
    """What came of a `confirm` or a `deny`."""

    success: bool
    """Whether it was done."""
    message: str
    """What happened, or why nothing did."""
    action: str | None = None
    """The action that was waiting."""
    memory_id: Id | None = None
    """The memory that it was about."""


class NeedsApproval(Forbidden):
    """An agent's change was not made, and waits for the person."""

    def __init__(self, confirmation: Confirmation) -> None:
        advice = "Nothing has changed yet: the person must approve it, in the console or with `remember approve`."
        super().__init__(f"{confirmation.message} {advice}", confirmation=confirmation.model_dump())
        self.confirmation = confirmation


async def ask(
    ctx: RequestContext,
    action: str,
    payload: Json,
    message: str,
    preview: Preview,
    life: timedelta = TOKEN_LIFE,
    needs_person: bool = False,
) -> Confirmation:
    """Stores what `confirm` will need."""
    ctx.require_writable()
    confirmation = Confirmation(
        token=secrets.token_hex(16),
        action=action,
        message=message,
        needs_person=needs_person,
        created_at=ctx.timestamp,
        expires_at=format_time(ctx.now + life),
        preview=preview,
    )
    path = paths.CONFIRMATIONS(ctx.actor.user_id, confirmation.token)
    await ctx.services.records.put(path, confirmation.to_json() | {"payload": payload}, Expect.ABSENT)
    return confirmation


def confirmation_in(record: Record) -> Confirmation:
    return Confirmation.model_validate({name: value for name, value in record.data.items() if name != "payload"})


def is_open(ctx: RequestContext, record: Record) -> bool:
    return parse_time(record.data["expires_at"]) > ctx.now


async def waiting(ctx: RequestContext) -> list[Confirmation]:
    """Oldest first."""
    records = await ctx.services.records.children(paths.CONFIRMATIONS(ctx.actor.user_id))
    confirmations = [confirmation_in(record) for record in records if is_open(ctx, record)]
    return sorted(confirmations, key=lambda each: parse_time(each.created_at))
