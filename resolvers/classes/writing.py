"""Stores edits of one class's objects in the caller's tenant. One that is refused does not hold up the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import orjson

from ...fairness.scheduling import give_way
from ...model.classes.declared import DeclaredClass, StoredObject
from ...model.errors import BadInput, Forbidden, LimitExceeded, NotFound, RememberError
from ...model.rows import Row, Vector, embedded_text, make_row
from ...policy.clauses import classes_allowed
from ...policy.editing import require_own, require_writer
from ...policy.limited_keys import with_key_tag
from ...policy.matches import matches
from ...policy.rewrite import everything_in, everything_of
from ...policy.view import View
from ...stores.records import retrying
from ..access.class_tenants import require_active
from ..access.views import open_view, preferences_of
from ..commit.apply import ChangeSet, RowChange, apply
from ..core.class_vectors import expected_length, require_length_of, uses_model, vectors_to_store
from ..core.context import RequestContext
from ..query.references import visible_beacons
from .dropping import require_still_declared
from .edits import Edit, Mode, fields_after
from .linking import existing_targets, with_targets

ACTIONS = {Mode.CREATE: "create_object", Mode.UPSERT: "put_objects"}


@dataclass(frozen=True, slots=True)
class Stored:
    row: Row
    vector: Vector | None


def no_object(declared: object, id: str) -> NotFound:
    return NotFound(f"There is no {declared} object with id {id}.")


def require_object_fits(ctx: RequestContext, row: Row) -> None:
    own = {name: value for name, value in row.items() if name not in StoredObject.model_fields}
    if (size := len(orjson.dumps(own))) > (maximum := ctx.services.limits.max_object_bytes):
        raise LimitExceeded(f"The object has {size:,} bytes, and may have {maximum:,}.", limit="max_object_bytes")


async def writable_view(ctx: RequestContext, declared: DeclaredClass, tenant: str | None, adds: bool = False) -> View:
    ctx.require_writable()
    view = await open_view(ctx, tenant)
    require_writer(view)
    if view.is_grantee:
        raise Forbidden("Only their owner may change objects. A grant shows them.")
    if view.limits and declared.class_name not in classes_allowed(view.limits.allowed_classes):
        raise Forbidden(f"This key's `allowed_classes` do not name {declared}.")
    await require_active(ctx, declared, view.tenant, is_named=tenant is not None, to_write=adds)
    return view


def _same(one: Vector | None, other: Vector | None) -> bool:
    return one is other or (one is not None and other is not None and np.array_equal(one, other))


class _Batch:
    """The objects that some edits name, as they are stored and as the edits so far leave them."""

    def __init__(self, ctx: RequestContext, view: View, declared: DeclaredClass) -> None:
        self._ctx, self._view, self._declared = ctx, view, declared
        self._visible = everything_in(view, declared).filter
        self._stored: dict[str, Stored] = {}
        self._hidden: set[str] = set()
        self.changed: dict[str, Stored] = {}

    async def read(self, edits: Sequence[Edit]) -> None:
        ctx, view, declared = self._ctx, self._view, self._declared
        everything = everything_of(view.tenant, declared, ctx.now)  # A hidden object's id is taken too.
        hits = await ctx.services.index.fetch(everything, (each.id for each in edits), vectors=True)
        self._stored = {id: Stored(hit.row(), hit.vector) for id, hit in hits.items()}
        self._targets = await existing_targets(ctx, view, declared, edits)
        if not view.sees_every_row:
            rows = (each.row for each in self._stored.values())
            beacons = {beacon for row in rows for name in declared.references for beacon in row.get(name, ())}
            self._hidden = beacons - await visible_beacons(ctx, view, declared, beacons)
        self._trust = (await preferences_of(ctx, view.tenant)).privacy.default_trust_level
        brings_vectors = any(each.vector is not None for each in edits)
        self._length = await expected_length(ctx.services, declared) if brings_vectors else None

    def current(self, id: str) -> Stored | None:
        return self.changed.get(id) or self._stored.get(id)

    def _live(self, edit: Edit) -> Stored | None:
        found = self.current(edit.id)
        is_hidden = found and not self._view.sees_every_row and not matches(self._visible, found.row, {})
        live = found if found and not is_hidden and "deleted_at" not in found.row else None
        if not live and edit.mode in (Mode.REPLACE, Mode.MERGE):
            raise no_object(self._declared, edit.id)
        if is_hidden or (live and edit.mode is Mode.CREATE):
            raise BadInput(f"id '{edit.id}' already exists")
        if found and self._view.is_member:
            require_own(self._view, self._declared, found.row, "change")
        return live

    def _vector(self, edit: Edit, live: Stored | None, row: Row) -> Vector | None:
        """With the server's model, None stands for one that is yet to be made."""
        if edit.vector is not None:
            require_length_of(self._ctx.services, self._declared, edit.vector, self._length)
            return edit.vector
        if not live or not uses_model(self._ctx.services, self._declared):
            return live.vector if live and edit.mode is Mode.MERGE else None
        return live.vector if embedded_text(self._declared, live.row) == embedded_text(self._declared, row) else None

    def edit(self, edit: Edit) -> None:
        ctx, declared, live = self._ctx, self._declared, self._live(edit)
        fields = fields_after(
            declared, with_targets(declared, edit, self._targets), live.row if live else {}, self._hidden
        )
        if not live:
            fields = with_key_tag(ctx.actor, {"trust": self._trust} | fields)
            fields |= {"created_by": self._view.actor_id} if self._view.is_member else {}
        version = self._stored[edit.id].row["version"] + 1 if edit.id in self._stored else 1
        times = {"created_at": live.row["created_at"] if live else ctx.timestamp, "updated_at": ctx.timestamp}
        times |= dict(zip(times, edit.times or (), strict=False))
        row = make_row(declared, fields | times | {"id": edit.id, "user_id": self._view.tenant, "version": version})
        require_object_fits(ctx, row)
        vector = self._vector(edit, live, row)
        self._length = self._length or (None if vector is None else len(vector))
        places = (name for name, each in declared.fields.items() if each.kind == "geoCoordinates")
        if live and _same(vector, live.vector) and all(row.get(name) == live.row.get(name) for name in places):
            row["position"] = live.row["position"]  # As in Weaviate, a new vector or place moves an object last.
        self.changed[edit.id] = Stored(row, vector)

    async def changes(self) -> list[RowChange]:
        declared, rows = self._declared, list(self.changed.values())
        texts = [embedded_text(declared, each.row) if each.vector is None else "" for each in rows]
        vectors = await vectors_to_store(self._ctx.services, declared, texts, [each.vector for each in rows])
        return [
            RowChange(declared, (before := self._stored.get(each.row["id"])) and before.row, each.row, vector)
            for each, vector in zip(rows, vectors, strict=True)
        ]


async def _edited(batch: _Batch, edits: Sequence[Edit]) -> list[RememberError | None]:
    await batch.read(edits)
    faults: list[RememberError | None] = []
    for edit in edits:
        await give_way()
        try:
            batch.edit(edit)
            faults.append(None)
        except (BadInput, Forbidden, NotFound, LimitExceeded) as fault:
            faults.append(fault)
    return faults


async def write_objects(
    ctx: RequestContext, declared: DeclaredClass, tenant: str | None, edits: Sequence[Edit]
) -> list[Stored | RememberError]:
    """For each edit, the object as it is now, or why it was refused. All that are not refused are stored together."""
    view = await writable_view(ctx, declared, tenant, adds=edits[0].mode in ACTIONS)

    async def attempt() -> list[Stored | RememberError]:
        faults = await _edited(batch := _Batch(ctx, view, declared), edits)
        if batch.changed:
            change = ChangeSet(view.tenant, ACTIONS.get(edits[0].mode, "update_object"), await batch.changes())
            rows = (await apply(ctx, change)).rows
            await require_still_declared(ctx, declared)
            batch.changed = {each.after["id"]: Stored(each.after, each.vector) for each in rows}
        return [fault or batch.changed[edit.id] for edit, fault in zip(edits, faults, strict=True)]

    return await retrying(attempt)


async def write_object(ctx: RequestContext, declared: DeclaredClass, tenant: str | None, edit: Edit) -> Stored:
    [outcome] = await write_objects(ctx, declared, tenant, [edit])
    if isinstance(outcome, RememberError):
        raise outcome
    return outcome


async def validate_object(ctx: RequestContext, declared: DeclaredClass, tenant: str | None, edit: Edit) -> None:
    batch = _Batch(ctx, await writable_view(ctx, declared, tenant), declared)
    [fault] = await _edited(batch, [replace(edit, mode=Mode.UPSERT)])
    if fault:
        raise fault
