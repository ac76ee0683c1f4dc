"""Changing a memory, and taking changes back."""

import orjson

from ...model.base import Json
from ...model.errors import BadInput
from ...model.memory import MemoryPatch
from ...model.properties import Kind
from ...model.rows import Row
from ...model.times import parse_time
from ...policy.editing import TEXT_FIELDS, require_editable
from ...stores.hits import Hit
from ...stores.records import retrying
from ..access.location import storable
from ..access.views import open_view, preferences_of, shown
from ..commit.apply import Change, apply
from ..commit.history import steps_back
from ..commit.revisions import DELETION_FIELDS, patched, require_patch, require_updatable, revision
from ..core.context import Call
from ..query.lookup import own_memories, stored_hit
from ..templates.validation import template_values
from .creating import require_texts_fit, require_undeleted

LONGEST_SUCCESSION = 100
# An imported history may name any field, and another id or owner would put this row in the place of another.
NEVER_REVERTED = ("id", "user_id", *DELETION_FIELDS)


def _has_passed(call: Call, time: str | None) -> bool:
    return time is not None and parse_time(time) <= call.now


async def _require_no_circle(call: Call, id: str, older: str | None) -> None:
    for _ in range(LONGEST_SUCCESSION):
        if older is None:
            return
        if older == id:
            raise BadInput("A memory cannot supersede itself, or one that supersedes it. Clear that link first.")
        older = (await own_memories(call, [older])).get(older, {}).get("supersedes")


async def _owners_values(call: Call, row: Row, patch: MemoryPatch) -> Json:
    preferences = await preferences_of(call, call.user_id)
    # The patch is blurred, not the row: a place that the patch does not name stays as it is.
    allowed = storable(call, patch.model_dump(exclude_unset=True), preferences.location)
    values = patched(row, MemoryPatch.model_validate(allowed))
    if "trust" in values and values["trust"] is None:
        default = preferences.privacy.default_trust_level
        values["trust"] = min(default, row["trust"])
        if default > row["trust"]:
            call.warn(f"`trust` stays {row['trust']:g}: the default, {default:g}, is less private. Set it outright.")
    if _has_passed(call, patch.expires_at) and patch.expires_at != row.get("expires_at"):
        raise BadInput("`expires_at` has passed. Give a time to come, or delete the memory.")
    if patch.supersedes and patch.supersedes != row.get("supersedes"):
        await require_undeleted(call, [patch.supersedes], "supersede")
        await _require_no_circle(call, row["id"], patch.supersedes)
    return values


async def update_memory(
    call: Call,
    id: str,
    patch: MemoryPatch,
    expected_version: int | None = None,
    tenant: str | None = None,
    reason: str | None = None,
) -> Row:
    """Gives the new version, as the caller may see it."""
    call.require_writable()
    require_patch(patch, "content")
    require_texts_fit(call, dict(patch))

    async def attempt() -> Row:
        view = await open_view(call, tenant)
        require_editable(view, sorted(patch.model_fields_set))
        hit = await stored_hit(call, view, Kind.MEMORY, id)
        require_updatable(Kind.MEMORY, row := hit.row(), expected_version)
        values = await _owners_values(call, row, patch) if view.is_owner else patched(row, patch)
        templated = await template_values(call, values, row)
        values |= {name: value for name, value in templated.items() if view.is_owner or name in TEXT_FIELDS}
        change = await revision(call, Kind.MEMORY, hit, values)
        await apply(call, Change(view.owner, "update_memory", [change], reason=reason))
        return shown(call, view, Kind.MEMORY, [Hit(id, orjson.dumps(change.after))])[0]

    return await retrying(attempt)


async def _values_at(call: Call, row: Row, version: int) -> Json:
    known = []
    async for earlier, values in steps_back(call, Kind.MEMORY, row):
        known.append(earlier)
        if earlier == version:
            return {name: value for name, value in values.items() if name not in NEVER_REVERTED}
    if not known:
        raise BadInput(f"The memory is at version {row['version']}, and its history has no earlier one.")
    raise BadInput(f"The memory's history has no version {version}. It has versions from {min(known)} to {max(known)}.")


async def revert_memory(
    call: Call, id: str, version: int, expected_version: int | None = None, reason: str | None = None
) -> Row:
    """Makes a new version with the values of an earlier one, so a revert can be reverted too."""
    call.require_writable()

    async def attempt() -> Row:
        hit = await stored_hit(call, await open_view(call), Kind.MEMORY, id)
        require_updatable(Kind.MEMORY, row := hit.row(), expected_version)
        values = storable(
            call, await _values_at(call, row, version), (await preferences_of(call, call.user_id)).location
        )
        if _has_passed(call, values.get("expires_at")):
            del values["expires_at"]
            call.warn(f"The expiry of version {version} has passed, so the memory keeps the one that it has.")
        await _require_no_circle(call, id, values.get("supersedes"))
        change = await revision(call, Kind.MEMORY, hit, values)
        await apply(call, Change(call.user_id, "revert_memory", [change], reason=reason))
        return change.after

    return await retrying(attempt)
