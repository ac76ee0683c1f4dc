"""What changed in a row, and what was done by whom. Both are stored along with the change, and never edited."""

from collections.abc import AsyncIterator, Iterator
from functools import partial

from pydantic import Field

from ...model.base import Count, Id, Json, Time, is_space_id
from ...model.built_in import BUILT_IN
from ...model.collection import Collection
from ...model.precision import precision_of, with_precision
from ...model.preferences import Precision
from ...model.rows import ACCESS_KEYS, Row, own_fields
from ...model.times import ordered_id
from ...policy.editing import require_admin
from ...policy.matches import matches
from ...policy.rewrite import everything_in
from ...stores import paths
from ...stores.records import Expect, RecordWrite
from ..access.attribution import Attribution
from ..access.changes import FieldChange, differences
from ..access.views import open_view, preferences_of, visible_rows
from ..core.context import RequestContext
from ..core.log_pagination import newest, newest_first
from .change_set import ChangeSet

UNRECORDED = frozenset({"version", "updated_at", "is_trust_given", *ACCESS_KEYS})
IDS_AN_ACTION = 1000


class _AuditFields(Attribution):
    id: str
    """Its id. Later ones sort higher."""
    action: str
    """What was done, such as update_memory or delete_relationship."""
    channel: str
    """How it came: api, mcp_tool, ui or cli."""
    reason: str | None = None
    """Why, if that was said."""
    at: Time
    """When."""


class HistoryEntry(_AuditFields):
    """One change to a memory or a relationship."""

    version: Count
    """The version that the change made."""
    previous_version: Count | None = None
    """The version that it replaced. That is one less, unless an import made the change."""
    changes: list[FieldChange]
    """The fields that differ from the version before."""


class Action(_AuditFields):
    """Something that a person or an agent did to your memories, relationships, grants or preferences."""

    memory_ids: list[Id] = Field(default_factory=list)
    """The memories that it made or changed."""
    relationship_ids: list[Id] = Field(default_factory=list)
    """The relationships that it made or changed."""
    objects: list[str] = Field(default_factory=list)
    """The objects of declared classes that it made or changed, each as CLASS/ID."""


def row_differences(collection: Collection, before: Row, after: Row, precision: Precision) -> list[Json]:
    old, new = with_precision(before, precision), with_precision(after, precision)
    names = (each["field"] for each in differences(own_fields(collection, before), own_fields(collection, after)))
    return [
        {"field": collection.label(name), "old_value": old.get(name), "new_value": new.get(name)}
        for name in names
        if name not in UNRECORDED
    ]


def _id_lists(change: ChangeSet) -> Iterator[Json]:
    rows = [(each.collection, each.after["id"]) for each in change.rows]
    rows += [(each.collection, each.row["id"]) for each in change.purged]
    for start in range(0, len(rows) or 1, IDS_AN_ACTION):
        part = rows[start : start + IDS_AN_ACTION]
        ids = {f"{collection.noun}_ids": [id for each, id in part if each is collection] for collection in BUILT_IN}
        objects = [f"{each}/{id}" for each, id in part if each.is_declared]
        yield ids | {"objects": objects} if objects else ids


async def entries_for(ctx: RequestContext, change: ChangeSet, by: Attribution, channel: str) -> list[RecordWrite]:
    """The action's record, and a history entry for each changed row. A new row needs none."""
    audit_fields = by.to_json() | {
        "action": change.action,
        "channel": channel,
        "reason": change.reason,
        "at": ctx.timestamp,
    }
    entries = [(paths.ACTIONS(change.tenant), audit_fields | ids) for ids in _id_lists(change)]
    # An import may bring the entry for a version along with it.
    brought = {(write.path[:-1], write.data.get("version")) for write in change.records if write.data}
    for each in change.rows:
        parent, version = paths.history_kind(each.collection)(change.tenant, each.after["id"]), each.after["version"]
        if each.before and (parent, version) not in brought:
            precision = precision_of((await preferences_of(ctx, change.tenant)).location)
            entry = {
                "version": version,
                "changes": row_differences(each.collection, each.before, each.after, precision),
            }
            entries.append((parent, audit_fields | entry | {"previous_version": each.before["version"]}))
    return [RecordWrite((*parent, ordered_id()), data, Expect.ABSENT) for parent, data in entries]


def _version_before(entry: Json) -> int:
    return entry.get("previous_version") or entry["version"] - 1


async def _was_visible(ctx: RequestContext, collection: Collection, earlier: Row) -> bool:
    if ctx.actor.limits is None:
        return True
    listed = collection.policy.members
    members = await visible_rows(ctx, listed.collection, earlier.get(listed.path) or []) if listed else {}
    row = {name: value for name, value in earlier.items() if value is not None}
    return matches(everything_in(await open_view(ctx, earlier["user_id"]), collection).filter, row, members)


async def history_of(
    ctx: RequestContext, collection: Collection, row: Row, limit: int = 50, before: str | None = None
) -> list[HistoryEntry] | None:
    """Newest first. A grantee is not told: an old value may be one that they were never meant to see."""
    if not (ctx.owns(row["user_id"]) or (is_space_id(row["user_id"]) and await open_view(ctx, row["user_id"]))):
        return None
    known = {version async for version, _ in steps_back(ctx, collection, row)} if ctx.actor.limits else None

    async def shown(entry: Json) -> Json | None:
        return entry if known is None or _version_before(entry) in known else None

    found = await newest(ctx, paths.history_kind(collection)(row["user_id"], row["id"]), limit, before, shown=shown)
    return [HistoryEntry.model_validate(data) for data in found]


async def steps_back(ctx: RequestContext, collection: Collection, row: Row) -> AsyncIterator[tuple[int, Json]]:
    """Each earlier version of one of the caller's rows that its history leads to, with the values that it had then.

    For a limited key, a row's past ends at the latest version that it would not have seen.
    """
    version, undone = row["version"], {}
    async for record in newest_first(ctx, paths.history_kind(collection)(row["user_id"], row["id"])):
        if record.data["version"] == version:
            version = _version_before(record.data)
            undone = undone | {each["field"]: each["old_value"] for each in record.data["changes"]}
            if not await _was_visible(ctx, collection, row | undone):
                return
            yield version, undone


async def _action_shown(ctx: RequestContext, action: Json) -> Json | None:
    """A limited key is told what was done to the rows that it sees, and why only if it gave the reason."""
    if ctx.actor.limits is None:
        return action
    ids = {}
    for collection in BUILT_IN:
        named = action.get(name := f"{collection.noun}_ids", [])
        visible = await visible_rows(ctx, collection, named) if named else {}
        ids[name] = [id for id in named if id in visible]
    reason = action.get("reason") if action.get("key_id") == ctx.actor.key_id else None
    return action | ids | {"reason": reason, "objects": []} if any(ids.values()) else None


async def actions(
    ctx: RequestContext,
    limit: int = 50,
    before: str | None = None,
    action: str | None = None,
    by_agent: bool | None = None,
    memory_id: str | None = None,
) -> list[Action]:
    def wanted(data: Json) -> bool:
        about = memory_id is None or memory_id in data["memory_ids"]
        return about and action in (None, data["action"]) and by_agent in (None, data["by_agent"])

    if ctx.space:
        require_admin(await open_view(ctx), "read its log of actions")
    found = await newest(ctx, paths.ACTIONS(ctx.tenant), limit, before, wanted, partial(_action_shown, ctx))
    return [Action.model_validate(data) for data in found]
