"""An erased member's edits to others' rows stay, as those are others' notes. The reasons that they gave do not."""

from functools import partial

from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.rows import Row
from ...stores import paths
from ...stores.records import Record
from ..core.context import RequestContext
from ..core.log_pagination import newest_first

DELETION_REASON = "deletion_reason"


def _without_reasons(user_id: str, given: set[str], entry: Json | None) -> Json | None:
    """`given` has the user's reasons for this row. Whoever restored it has one of them as an old value."""
    if not entry:
        return None
    changes = [
        each | {side: None for side in ("old_value", "new_value") if each[side] in given}
        if each["field"] == DELETION_REASON
        else each
        for each in entry["changes"]
    ]
    return entry | {"changes": changes} | ({"reason": None} if entry["actor_id"] == user_id else {})


async def _forget_in_history(ctx: RequestContext, user_id: str, id: str, entries: list[Record]) -> None:
    theirs = (each for entry in entries if entry.data["actor_id"] == user_id for each in entry.data["changes"])
    given = {each["new_value"] for each in theirs if each["field"] == DELETION_REASON and each["new_value"]}

    def cleared(row: Row) -> Row:
        return {name: value for name, value in row.items() if name != DELETION_REASON or value not in given}

    if given:
        await ctx.services.index.amend(ctx.tenant, MEMORY, [id], cleared)
    # Theirs go last, since they say what to look for.
    for entry in sorted(entries, key=lambda each: each.data["actor_id"] == user_id):
        if _without_reasons(user_id, given, entry.data) != entry.data:
            await ctx.services.records.update(entry.path, partial(_without_reasons, user_id, given))


async def forget_reasons(ctx: RequestContext, user_id: str) -> None:
    """Each step can be repeated. Only a change to a memory has a reason in its author's words."""
    records, history = ctx.services.records, paths.history_kind(MEMORY)
    async for action in newest_first(ctx, paths.ACTIONS(ctx.tenant)):
        if action.data["actor_id"] == user_id and action.data.get("reason") and action.data["memory_ids"]:
            for id in action.data["memory_ids"]:
                await _forget_in_history(ctx, user_id, id, await records.children(history(ctx.tenant, id)))
            await records.update(action.path, lambda data: data and data | {"reason": None})
