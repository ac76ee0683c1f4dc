"""What a caller wants done to one object, and the fields that it then has."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Self
from uuid import uuid4

from ...model.base import Json
from ...model.classes.beacons import Beacon, object_id
from ...model.classes.declared import DeclaredClass
from ...model.classes.values import fields_from
from ...model.errors import BadInput
from ...model.rows import Row, Vector, to_vector


class Mode(Enum):
    CREATE = auto()
    REPLACE = auto()
    UPSERT = auto()
    MERGE = auto()


@dataclass(frozen=True, slots=True)
class Edit:
    """Properties go by their stored names. A value of None is cleared."""

    mode: Mode
    id: str
    values: Json = field(default_factory=dict)
    vector: Vector | None = None
    links: Mapping[str, Sequence[Beacon]] = field(default_factory=dict)
    """The references to add."""
    unlinks: Mapping[str, Sequence[Beacon] | None] = field(default_factory=dict)
    """Those to remove before that. None stands for all."""
    checks_targets: bool = True
    times: tuple[str, str] | None = None
    """When it was made and last changed, if it is copied from elsewhere."""

    @classmethod
    def of(cls, declared: DeclaredClass, mode: Mode, given: Json) -> Self:
        """From an object as Weaviate's clients send it."""
        if given.get("vectors"):
            raise BadInput("Named vectors (`vectors`) are not supported. Send one `vector`.")
        fields, numbers = fields_from(declared, given.get("properties")), given.get("vector")
        if not isinstance(numbers, list | None) or not set(map(type, numbers or ())) <= {int, float}:
            raise BadInput("A vector is a list of numbers.")
        named = {name: fields[name] for name in declared.references if name in fields}
        cleared = [name for name in declared.references if mode is not Mode.MERGE or named.get(name, ()) is None]
        return cls(
            mode,
            object_id(given["id"]) if given.get("id") else str(uuid4()),
            {name: value for name, value in fields.items() if name not in named},
            to_vector(numbers, may_be_zero=True) if numbers else None,
            {name: beacons for name, beacons in named.items() if beacons is not None},
            dict.fromkeys(cleared),
        )


def _is_among(stored: str, beacons: Sequence[Beacon] | None) -> bool:
    beacon = Beacon.stored(stored)
    return beacons is None or beacon in beacons or Beacon(None, beacon.id) in beacons


def _references(edit: Edit, name: str, stored: list[str] | None, hidden: Set[str]) -> list[str] | None:
    kept = [each for each in stored or () if each in hidden or not _is_among(each, edit.unlinks.get(name, ()))]
    is_gone = stored is None or edit.unlinks.get(name, ()) is None
    return [*kept, *map(str, edit.links.get(name, ()))] if kept or name in edit.links or not is_gone else None


def fields_after(declared: DeclaredClass, edit: Edit, live: Row, hidden: Set[str]) -> Json:
    """Its own properties, and what the policy reads. A write never changes the references that are `hidden`."""
    kept = ("trust", "is_trust_given", "tags", "created_by", *(declared.fields if edit.mode is Mode.MERGE else ()))
    fields = {name: live.get(name) for name in kept} | edit.values
    fields |= {name: _references(edit, name, live.get(name), hidden) for name in declared.references}
    fields |= {"is_trust_given": True} if "trust" in edit.values else {}
    return {name: value for name, value in fields.items() if value is not None}
