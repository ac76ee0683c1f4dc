"""What making and changing a row have in common, for memories and relationships alike."""

import uuid

from pydantic import BaseModel

from ...model.base import Json
from ...model.collection import Collection
from ...model.errors import BadInput, Conflict
from ...model.location import Location
from ...model.rows import Row, Vector, embedded_text, make_row, own_fields, to_vector
from ...stores.hits import Hit
from ..core.context import RequestContext
from ..core.embedding import row_vectors
from .change_set import RowChange

DELETION_FIELDS = ("deleted_at", "deleted_by", "deletion_reason")


def new_row_fields(ctx: RequestContext, tenant: str) -> Row:
    # The server makes every id, so that no error about a taken one can reveal a hidden row.
    return {
        "id": str(uuid.uuid4()),
        "user_id": tenant,
        "created_at": ctx.timestamp,
        "updated_at": ctx.timestamp,
    }


def patched(current: Json, patch: BaseModel) -> Json:
    """The new value of each field that the patch names, or None to clear it.

    A nested shape is patched in turn, except a location: half of one place and half of another is nowhere.
    """
    values: Json = {}
    for name in patch.model_fields_set:
        value = getattr(patch, name)
        if isinstance(value, BaseModel) and not isinstance(value, Location):
            inner = current.get(name) or {}
            values[name] = {key: each for key, each in (inner | patched(inner, value)).items() if each is not None}
        else:
            values[name] = patch.model_dump(include={name}, exclude_none=True).get(name)
    return values


def require_patch(patch: BaseModel, *never_null: str) -> None:
    if not patch.model_fields_set:
        raise BadInput("The update names no field. Give at least one to change, or null to clear one.")
    for name in never_null:
        if name in patch.model_fields_set and getattr(patch, name) is None:
            raise BadInput(f"`{name}` cannot be cleared. Leave it out to keep it.")


def require_updatable(collection: Collection, row: Row, expected_version: int | None) -> None:
    if "deleted_at" in row:
        raise BadInput(f"Cannot update deleted {collection.noun} {row['id']}. Restore it first.")
    if expected_version not in (None, row["version"]):
        raise Conflict(
            f"The {collection.noun} is at version {row['version']}, not {expected_version}. Read it again, then retry.",
            current_version=row["version"],
        )


def next_version(ctx: RequestContext, collection: Collection, row: Row, values: Json) -> Row:
    """A field whose value is None is cleared, and so returns to its default if it has one."""
    fields = own_fields(collection, row) | values | {"version": row["version"] + 1, "updated_at": ctx.timestamp}
    return make_row(collection, {name: value for name, value in fields.items() if value is not None}, row["position"])


async def revision(ctx: RequestContext, collection: Collection, hit: Hit, values: Json) -> RowChange:
    """The row with those values, embedded again only if its text has changed or its `vector` is cleared."""
    before = hit.row()
    after = next_version(ctx, collection, before, {name: value for name, value in values.items() if name != "vector"})
    text, vector = embedded_text(collection, after), hit.vector
    text_changed = text != embedded_text(collection, before)
    if "vector" in values or (text_changed and ctx.services.embedder.reads_text):
        brought: Vector | None = None if values.get("vector") is None else to_vector(values["vector"])
        [vector] = await row_vectors(ctx.services, [text], [brought])
    elif text_changed and vector is not None:
        ctx.warn("The text has changed and its vector has not, as this server has no model. Send a new `vector`.")
    return RowChange(collection, before, after, vector)


def deletion_of(ctx: RequestContext, collection: Collection, hit: Hit, reason: str | None = None) -> RowChange:
    """The hit must have been read with its vector."""
    if "deleted_at" in (row := hit.row()):
        raise BadInput(f"{collection} {hit.id} is already deleted.")
    marks = {"deleted_at": ctx.timestamp, "deleted_by": ctx.actor.user_id, "deletion_reason": reason}
    return RowChange(collection, row, next_version(ctx, collection, row, marks), hit.vector)


def restoration_of(ctx: RequestContext, collection: Collection, hit: Hit) -> RowChange:
    """The hit must have been read with its vector."""
    if "deleted_at" not in (row := hit.row()):
        raise BadInput(f"{collection} {hit.id} is not deleted, so there is nothing to restore.")
    return RowChange(collection, row, next_version(ctx, collection, row, dict.fromkeys(DELETION_FIELDS)), hit.vector)
