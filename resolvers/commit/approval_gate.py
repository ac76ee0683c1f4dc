"""An agent cannot widen access: such a change is stored as a request, and waits for the person."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta

from ...model.errors import Conflict, quoted
from ...policy.widening import decides_who_sees
from ...stores.records import RecordWrite
from ..access.records import changes_standing
from ..access.views import preferences_of
from ..core.context import Call
from ..core.locks import line_for, turn_to_write
from .access_diff import new_above_default, shown_above_default, shows_no_more, widenings
from .change_set import Change, RowChange, change_to_json
from .confirmations import (
    PREVIEW_CHARACTERS,
    Confirmation,
    NeedsApproval,
    Preview,
    Widening,
    ask,
    confirmation_in,
    requests_path,
)

HELD_ACTION = "widen_access"
WAIT = timedelta(days=7)
NAMED = 5
STORED_AT_DEFAULT = "Stored at the default trust. The higher trust waits for the person to approve it."
"""The warning that goes with `call.held`. It no longer holds once the person has answered."""


def _in_words(widening: Widening) -> str:
    who = "anyone who asks" if widening.accessor_user_id is None else quoted(widening.accessor_user_id)
    counts = ((widening.memories, "memory", "memories"), (widening.relationships, "relationship", "relationships"))
    gains = [f"{count:,} more {one if count == 1 else many}" for count, one, many in counts if count]
    return f"{who} would get {', '.join([*gains, *widening.terms])}"


def effects(widens: list[Widening]) -> str:
    others = [f"and so would {len(widens) - NAMED} more users"] if len(widens) > NAMED else []
    return "; ".join([*map(_in_words, widens[:NAMED]), *others])


async def with_its_effects(call: Call, change: Change, question: str, preview: Preview) -> tuple[str, Preview]:
    """For a question whose yes may be the person's own, after which nothing more is asked."""
    widens = await widenings(call, change)
    return f"{question} Then {effects(widens)}." if widens else question, preview.model_copy(update={"widens": widens})


async def hold(call: Call, change: Change, widens: list[Widening]) -> Confirmation:
    message = f"An agent's {change.action} would widen access: {effects(widens)}."
    preview = Preview(widens=widens)
    if len(change.rows) == 1 and "content" in (row := change.rows[0].after):
        preview = Preview(
            widens=widens, memory_id=row["id"], content=row["content"][:PREVIEW_CHARACTERS], content_type=row["type"]
        )
    default = (await preferences_of(call, change.owner)).privacy.default_trust_level
    shown = {"widens": [each.to_json() for each in widens], "at": call.timestamp, "default_trust": default}
    payload = change_to_json(change) | {"shown": shown, "model": call.services.embedder.name}
    return await ask(call, HELD_ACTION, payload, message, preview, WAIT, needs_person=True)


async def sharing_turn(call: Call, owner: str) -> RecordWrite:
    """Read before a change is judged, and stored with it: of two such changes at once, one is then judged again."""
    return await turn_to_write(call.services.records, ("users", owner), "sharing")


async def _needs_turn(call: Call, change: Change) -> bool:
    """Whether an approval that is under way could show more because of this change, or the other way round."""
    return (
        any(each.before and decides_who_sees(each.before, each.after) for each in change.rows)
        or changes_standing(change.owner, change.records)
        or bool(await new_above_default(call, change))
    )


@asynccontextmanager
async def agents_turn(call: Call, change: Change) -> AsyncIterator[list[RecordWrite]]:
    """The turn to store with an agent's change, if it needs one. Within a process, changes queue for it."""
    if not await _needs_turn(call, change):
        yield []
        return
    async with line_for(call, "sharing", change.owner):
        turn = await sharing_turn(call, change.owner)
        call.memo.clear()
        yield [turn]


def _spent_tokens(call: Call, change: Change) -> list[RecordWrite]:
    return [write for write in change.records if write.path[:-1] == requests_path(call.user_id)]


async def require_as_previewed(call: Call, change: Change) -> None:
    """The person's yes to a restore is for what `with_its_effects` said. An agent may have changed rows since."""
    if not any(each.before and "deleted_at" in each.before for each in change.rows):
        return
    for write in _spent_tokens(call, change):
        record = await call.services.records.get(write.path)
        if record and (asked := confirmation_in(record)).action != HELD_ACTION:
            widens = await widenings(call, change)
            if not shows_no_more(widens, asked.preview.widens):
                raise Conflict(f"Nothing was done, as it would now show more: {effects(widens)}. Ask for it again.")


async def hold_if_wider(call: Call, change: Change) -> None:
    """Raises `NeedsApproval` in place of a change that would show anyone more."""
    if widens := await widenings(call, change):
        # A token that the agent answered is spent now, and the person gets a new one.
        if spent := _spent_tokens(call, change):
            await call.services.records.commit(spent)
        rest = replace(change, records=[write for write in change.records if write not in spent])
        raise NeedsApproval(await hold(call, rest, widens))


async def lower_to_default(call: Call, change: Change) -> Change:
    """Lowers, in place, each new memory that someone more would see. Gives the change that raises them again."""
    raised = []
    for each, lowered in await shown_above_default(call, change):
        raised.append(RowChange(each.kind, lowered, each.after | {"version": lowered["version"] + 1}, each.vector))
        each.after.update(lowered)
    return Change(change.owner, "update_memory", raised, reason="The trust that it was created with was approved.")


async def hold_raise(call: Call, change: Change) -> None:
    if change.rows:
        confirmation = await hold(call, change, await widenings(call, change))
        call.held.append(confirmation.model_dump())
        call.warn(STORED_AT_DEFAULT)
