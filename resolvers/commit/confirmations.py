"""Actions that wait for a yes, each under a one-time token that is good for one user only."""

import secrets
from dataclasses import replace
from datetime import timedelta

from pydantic import Field

from ...model.actor import Actor, Channel
from ...model.base import Id, Json, Model, Time, UserId
from ...model.errors import Forbidden, Unauthenticated
from ...model.times import format_time, parse_time
from ...stores import paths
from ...stores.records import Expect, Record, RecordWrite
from ..access.changes import Change
from ..access.keys import require_key_still_works
from ..access.waiting import request_entries
from ..core.context import RequestContext

TOKEN_LIFE = timedelta(minutes=5)
PREVIEW_CHARACTERS = 200
MEMORIES_SHOWN = 50


class Widening(Model):
    """What one user would newly see."""

    accessor_user_id: UserId | None = None
    """Who, or null for anyone who asks."""
    key_id: str | None = None
    """The key, if it is one of the owner's limited keys that would see more."""
    key_label: str | None = None
    """What that key is called."""
    memories: int
    """How many memories they would see that they do not now."""
    memory_ids: list[Id] = Field(default_factory=list)
    """Which: up to 50, the most recently changed first. Only their owner is told."""
    relationships: int
    """How many relationships."""
    terms: list[str]
    """How their access would be wider in other ways, such as for memories that are yet to be made."""


class MemoryExcerpt(Model):
    """Enough of a memory to know it by."""

    id: Id
    """Its id."""
    title: str | None = None
    """Its title."""
    content: str
    """The start of its text."""


class Preview(Model):
    """What a confirmation would do."""

    count: int | None = None
    """How many memories would be deleted, restored or purged."""
    memory_id: Id | None = None
    """The memory that would be, if it is only one."""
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
    changes: list[Change] = Field(default_factory=list)
    """For an agent's change that is held: every value that would change, old and new."""
    memories: list[MemoryExcerpt] = Field(default_factory=list)
    """Up to 50 of the memories that it would show to someone, or change."""
    reason: str | None = None
    """Why, in the agent's own words."""
    warnings: list[str] = Field(default_factory=list)
    """What the agent was warned of, such as an excluded tag that is on no memory."""


class Confirmation(Model):
    """An action that has not been taken yet. Pass its token to `confirm` or `deny`."""

    token: str
    """Works once, and only for you."""
    action: str
    """What waits, such as delete_memory, or widen_access for an agent's change."""
    message: str
    """The question for the person."""
    needs_person: bool = False
    """Whether an agent's `confirm` is refused, because the action would widen access or cannot be undone."""
    by_agent: bool = False
    """Whether an agent asked for it."""
    key_id: str | None = None
    """The key that asked for it, if one did."""
    key_label: str | None = None
    """What that key is called."""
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
    asker: Actor | None = None,
) -> Confirmation:
    """Stores what `confirm` will need. `asker` is for a request that is put again, in the name of who first made it."""
    ctx.require_writable()
    asker = asker or ctx.actor
    confirmation = Confirmation(
        token=secrets.token_hex(16),
        action=action,
        message=message,
        needs_person=needs_person,
        by_agent=asker.is_agent,
        key_id=asker.key_id,
        key_label=asker.key_label,
        created_at=ctx.timestamp,
        expires_at=format_time(ctx.now + life),
        preview=preview,
    )
    path = paths.CONFIRMATIONS(ctx.actor.user_id, confirmation.token)
    data = confirmation.to_json() | {"payload": payload, "channel": asker.channel, "is_service": asker.is_service}
    data |= {"space": ctx.space} if ctx.space else {}
    data |= {"of_backend": True} if asker.owns_every_tenant else {}
    entries = await request_entries(ctx.services, ctx.actor.user_id, data, "held")
    await ctx.services.records.commit([RecordWrite(path, data, Expect.ABSENT), *entries])
    try:
        await require_key_still_works(ctx.services, ctx.actor)
    except Unauthenticated:
        await ctx.services.records.put(path, None)  # The revocation came too early to find it.
        raise
    return _as_told_to(ctx.actor, confirmation)


def _as_told_to(actor: Actor, confirmation: Confirmation) -> Confirmation:
    """The person's preview counts rows, and names users and keys, that a limited key may not know of."""
    if not (actor.limits and confirmation.preview.widens):
        return confirmation
    preview = confirmation.preview.model_copy(update={"widens": [], "memories": []})
    return confirmation.model_copy(update={"message": "This change would show someone more.", "preview": preview})


def may_answer(ctx: RequestContext, record: Record) -> bool:
    """For a limited key, only what it asked for itself exists.

    A backend's requests are kept with the user of its name, and may quote any space. They are for the operator.
    """
    actor = ctx.actor
    if record.data.get("of_backend") and not (actor.owns_every_tenant or actor.channel == "cli"):
        return False
    return is_open(ctx, record) and (actor.limits is None or record.data.get("key_id") == actor.key_id)


def confirmation_in(record: Record) -> Confirmation:
    public = {name: value for name, value in record.data.items() if name in Confirmation.model_fields}
    return Confirmation.model_validate({"by_agent": record.data["needs_person"]} | public)  # 0.1.0 did not store it.


def asker_of(ctx: RequestContext, record: Record) -> Actor:
    """Who asked for a confirmation that the actor is answering. Both are the same user."""
    asked = confirmation_in(record)
    channel: Channel = record.data.get("channel", "api")
    key = {"key_id": asked.key_id, "key_label": asked.key_label, "is_service": record.data.get("is_service", False)}
    reach = record.data.get("of_backend", False)
    return replace(ctx.actor, is_agent=asked.by_agent, channel=channel, owns_every_tenant=reach, **key)


def spent_tokens(ctx: RequestContext, writes: list[RecordWrite]) -> list[RecordWrite]:
    return [write for write in writes if write.path[:-1] == paths.CONFIRMATIONS(ctx.actor.user_id)]


def _was_held(record: Record) -> bool:
    return bool(
        record.data["needs_person"] and (record.data["preview"].get("widens") or "shown" in record.data["payload"])
    )


async def author_of(ctx: RequestContext, writes: list[RecordWrite]) -> tuple[Actor, str | None]:
    """Whose change some writes are, and who approved it. What a person confirms for an agent is still the agent's."""
    for write in spent_tokens(ctx, writes):
        record = await ctx.services.records.get(write.path)
        if record and not ctx.actor.is_agent and ((asker := asker_of(ctx, record)).is_agent or _was_held(record)):
            return asker, ctx.actor.user_id
    return ctx.actor, None


def is_open(ctx: RequestContext, record: Record) -> bool:
    return parse_time(record.data["expires_at"]) > ctx.now


async def waiting(ctx: RequestContext) -> list[Confirmation]:
    """Oldest first."""
    records = await ctx.services.records.children(paths.CONFIRMATIONS(ctx.actor.user_id))
    confirmations = [_as_told_to(ctx.actor, confirmation_in(each)) for each in records if may_answer(ctx, each)]
    return sorted(confirmations, key=lambda each: parse_time(each.created_at))
