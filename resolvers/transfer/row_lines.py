"""From a memory's or a relationship's line to a valid row."""

from collections.abc import Sequence
from dataclasses import dataclass

import orjson

from ...model.base import Json
from ...model.built_in import BUILT_IN, MEMORY
from ...model.collection import Collection, required_trust
from ...model.errors import BadInput
from ...model.memory import AUTHORSHIP
from ...model.rows import Row, Vector, make_row
from ...sources.imports.entry import Entry
from ..classes.writing import require_object_fits
from ..commit.apply import require_text_fits
from ..core.context import RequestContext

ROW_COLLECTIONS = {collection.noun: collection for collection in BUILT_IN}
# Fields of the schema that are worked out when a row is read, and so may stand in a saved answer.
READ_ONLY = ("relationships", "memories", "orphaned", "computed_weight", "superseded_by", "valid_to", "__typename")
NUMBERS = ("trust", "weight", "confidence", "strength", "version", "access_count")
# A line may leave these out. What is filled in for them says nothing of the file, so it is never compared.
FILLED_IN = ("created_at", "updated_at", "version", "trust")


@dataclass(slots=True)
class Incoming:
    place: str
    collection: Collection
    row: Row
    vector: Vector | None
    absent: tuple[str, ...]
    """Those of `FILLED_IN` that the line left out."""
    known_ids: Sequence[str] = ()
    """Those under which an earlier import may have stored it."""


def _nested(fields: Json, path: tuple[str, ...], value: object) -> Json:
    """The fields with a value at a path, unless they have one there."""
    name, below = path[0], path[1:]
    inner = fields.get(name)
    if below and isinstance(inner, dict | None):
        return fields | {name: _nested(inner or {}, below, value)}
    return fields | {name: value} if inner is None else fields


def _without_derived(line: Json) -> Json:
    fields = {name: value for name, value in line.items() if name not in (*READ_ONLY, *AUTHORSHIP)}
    for name in fields.keys() & MEMORY.flat_views.keys():
        value = fields.pop(name)
        fields = _nested(fields, MEMORY.flat_views[name], value)
    if (begins := fields.pop("valid_from", None)) not in (None, fields.get("created_at")):
        fields = _nested(fields, ("context", "timestamp"), begins)
    if isinstance(fields.get("required_trust"), int | float):
        fields.setdefault("trust", required_trust(fields.pop("required_trust")))
    return fields


def incoming(
    ctx: RequestContext, entry: Entry, collection: Collection, fields: Json, vector: Vector | None, trust: float
) -> Incoming:
    """`trust` is for a memory whose line has none."""
    fields = _without_derived(fields)
    for name in NUMBERS:
        if isinstance(fields.get(name), bool):
            raise BadInput(f"{name}: must be a number, not true or false")
    absent = tuple(name for name in FILLED_IN if name not in fields)
    created = fields.get("created_at") or fields.get("updated_at") or entry.saved_at or ctx.timestamp
    defaults = {"created_at": created, "updated_at": created} | ({"trust": trust} if collection.policy.trust else {})
    row = make_row(collection, defaults | fields | {"user_id": ctx.tenant})
    if collection.is_declared:
        require_object_fits(ctx, row)
    else:
        require_text_fits(ctx, text := collection.searchable[0], row[text])
    if "structured_content" in row:
        require_text_fits(ctx, "structured_content", orjson.dumps(row["structured_content"]))
    return Incoming(entry.place, collection, row, vector, absent)
