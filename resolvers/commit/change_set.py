"""A change to one owner's rows and records, as a value that can be looked at, held back and stored."""

from dataclasses import dataclass, field

from ...model.base import Json
from ...model.collection import Catalog, Collection
from ...model.rows import Row, Vector, to_vector, upgraded, vector_values
from ...stores.records import Expect, RecordWrite


@dataclass(frozen=True, slots=True)
class RowChange:
    """`before` is the row as it was read, or None for a new one. If that is no longer so, nothing is stored."""

    collection: Collection
    before: Row | None
    after: Row
    vector: Vector | None


@dataclass(frozen=True, slots=True)
class PurgedRow:
    """A row that goes for good, as it was read."""

    collection: Collection
    row: Row


@dataclass(frozen=True, slots=True)
class ChangeSet:
    """`action` names the use case, such as update_memory. The rows and records are stored together or not at all."""

    tenant: str
    action: str
    rows: list[RowChange] = field(default_factory=list)
    records: list[RecordWrite] = field(default_factory=list)
    reason: str | None = None
    purged: list[PurgedRow] = field(default_factory=list)
    """Store such a change by `memories/purge_steps.py`, which clears the copies of their text. It is never held."""


def change_to_json(change: ChangeSet) -> Json:
    rows = [
        [each.collection.name, each.before, each.after, None if each.vector is None else vector_values(each.vector)]
        for each in change.rows
    ]
    records = [
        [list(each.path), each.data, {"rule": each.expect.name} if isinstance(each.expect, Expect) else each.expect]
        for each in change.records
    ]
    return {"owner": change.tenant, "action": change.action, "reason": change.reason, "rows": rows, "records": records}


def change_from_json(catalog: Catalog, data: Json) -> ChangeSet:
    """An earlier release may have stored it."""
    rows = [
        RowChange(
            catalog[name],
            before and upgraded(catalog[name], before),
            upgraded(catalog[name], after),
            None if vector is None else to_vector(vector, may_be_zero=True),
        )
        for name, before, after, vector in data["rows"]
    ]
    records = [
        RecordWrite(tuple(path), stored, Expect[expect["rule"]] if isinstance(expect, dict) else expect)
        for path, stored, expect in data["records"]
    ]
    return ChangeSet(data["owner"], data["action"], rows, records, data["reason"])
