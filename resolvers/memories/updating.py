"""Changing a memory, and taking changes back."""

import orjson

from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.errors import BadInput
from ...model.memory import AUTHORSHIP, MemoryPatch
from ...model.rows import Row
from ...model.times import parse_time
from ...policy.editing import TEXT_FIELDS, require_editable
from ...stores.hits import Hit
from ...stores.records import retrying
from ..access.acting import within
from ..access.location import apply_location_privacy
from ..access.views import open_view, preferences_of, redact_and_audit
from ..commit.apply import ChangeSet, apply
from ..commit.history import steps_back
from ..commit.revisions import DELETION_FIELDS, patched, require_patch, require_updatable, revision
from ..core.context import RequestContext
from ..query.lookup import own_memories, stored_hit
from ..query.succession import MAX_SUCCESSION_LENGTH
from ..templates.validation import template_values
from .creating import require_texts_fit, require_undeleted

# An imported history may name any field, and another id or owner would put this row in the place of another.
NEVER_REVERTED = ("id", "user_id", *AUTHORSHIP, *DELETION_FIELDS)


def _has_passed(ctx: RequestContext, time: str | None) -> bool:
    return time is not None and parse_time(time) <= ctx.now


async def _require_no_circle(ctx: RequestContext, id: str, older: str | None) -> None:
    for _ in range(MAX_SUCCESSION_LENGTH):
        if older is None:
            return
        if older == id:
            raise BadInput("A memory cannot supersede itself, or one that supersedes it. Clear that link first.")
        older = (await own_memories(ctx, [older])).get(older, {}).get("supersedes")


async def _owners_values(ctx: RequestContext, row: Row, patch: MemoryPatch) -> Json:
    whereabouts = (await preferences_of(ctx, ctx.actor.user_id)).location
    # The patch is blurred, not the row: a place that the patch does not name stays as it is.
    allowed = apply_location_privacy(ctx, patch.model_dump(exclude_unset=True), whereabouts)
    values = patched(row, MemoryPatch.model_validate(allowed))
    if "trust" in values and values["trust"] is None:
        default = (await preferences_of(ctx, ctx.tenant)).privacy.default_trust_level
        values["trust"] = min(default, row["trust"])
        if default > row["trust"]:
            ctx.warn(f"`trust` stays {row['trust']:g}: the default, {default:g}, is less private. Set it outright.")
    if _has_passed(ctx, patch.expires_at) and patch.expires_at != row.get("expires_at"):
        raise BadInput("`expires_at` has passed. Give a time to come, or delete the memory.")
    if patch.supersedes and patch.supersedes != row.get("supersedes"):
        await require_undeleted(ctx, [patch.supersedes], "supersede")
        await _require_no_circle(ctx, row["id"], patch.supersedes)
    return values


async def update_memory(
    ctx: RequestContext,
    id: str,
    patch: MemoryPatch,
    expected_version: int | None = None,
    tenant: str | None = None,
    reason: str | None = None,
) -> Row:
    """Gives the new version, as the caller may see it."""
    ctx.require_writable()
    require_patch(patch, "content")
    require_texts_fit(ctx, dict(patch))

    async def attempt() -> Row:
        view = await open_view(ctx, tenant)
        require_editable(view, sorted(patch.model_fields_set))
        hit = await stored_hit(ctx, view, MEMORY, id)
        require_updatable(MEMORY, row := hit.row(), expected_version)
        if view.is_grantee:
            values = patched(row, patch)
        else:
            async with within(ctx, view.tenant if view.is_member else None) as there:
                values = await _owners_values(there, row, patch)
        templated = await template_values(ctx, values, row)
        values |= {name: value for name, value in templated.items() if not view.is_grantee or name in TEXT_FIELDS}
        change = await revision(ctx, MEMORY, hit, values)
        await apply(ctx, ChangeSet(view.tenant, "update_memory", [change], reason=reason))
        return redact_and_audit(ctx, view, MEMORY, [Hit(id, orjson.dumps(change.after))])[0]

    return await retrying(attempt)


async def _values_at(ctx: RequestContext, row: Row, version: int) -> Json:
    known = []
    async for earlier, values in steps_back(ctx, MEMORY, row):
        known.append(earlier)
        if earlier == version:
            return {name: value for name, value in values.items() if name not in NEVER_REVERTED}
    if not known:
        raise BadInput(f"The memory is at version {row['version']}, and its history has no earlier one.")
    raise BadInput(f"The memory's history has no version {version}. It has versions from {min(known)} to {max(known)}.")


async def revert_memory(
    ctx: RequestContext, id: str, version: int, expected_version: int | None = None, reason: str | None = None
) -> Row:
    """Makes a new version with the values of an earlier one, so a revert can be reverted too."""
    ctx.require_writable()

    async def attempt() -> Row:
        hit = await stored_hit(ctx, await open_view(ctx), MEMORY, id)
        require_updatable(MEMORY, row := hit.row(), expected_version)
        values = apply_location_privacy(
            ctx, await _values_at(ctx, row, version), (await preferences_of(ctx, ctx.actor.user_id)).location
        )
        if _has_passed(ctx, values.get("expires_at")):
            del values["expires_at"]
            ctx.warn(f"The expiry of version {version} has passed, so the memory keeps the one that it has.")
        await _require_no_circle(ctx, id, values.get("supersedes"))
        change = await revision(ctx, MEMORY, hit, values)
        await apply(ctx, ChangeSet(ctx.tenant, "revert_memory", [change], reason=reason))
        return change.after

    return await retrying(attempt)
