"""Checks the references that edits add, and gives a class to each beacon that names none."""

from collections.abc import Sequence, Set
from dataclasses import replace

from ...model.classes.beacons import Beacon
from ...model.classes.declared import DeclaredClass
from ...model.errors import BadInput
from ...policy.view import View
from ..core.context import RequestContext
from ..query.references import visible_beacons
from .edits import Edit


def _candidates(declared: DeclaredClass, name: str, beacon: Beacon) -> list[Beacon]:
    names = [beacon.class_name] if beacon.class_name else declared.fields[name].dataType
    return [Beacon(each, beacon.id) for each in names if each in declared.classes]


async def existing_targets(ctx: RequestContext, view: View, declared: DeclaredClass, edits: Sequence[Edit]) -> set[str]:
    beacons = (
        str(candidate)
        for edit in edits
        for name, added in edit.links.items()
        for beacon in added
        for candidate in _candidates(declared, name, beacon)
    )
    return await visible_beacons(ctx, view, declared, beacons)


def with_targets(declared: DeclaredClass, edit: Edit, existing: Set[str]) -> Edit:
    """A target that is hidden is refused in the words for one that is missing."""

    def target(name: str, beacon: Beacon) -> Beacon:
        candidates = _candidates(declared, name, beacon)
        found = next((each for each in candidates if str(each) in existing), None)
        if found or (len(candidates) == 1 and not edit.checks_targets):
            return found or candidates[0]
        raise BadInput(f"invalid cref: {declared}:{declared.label(name)}: no object with id {beacon.id} found")

    return replace(edit, links={name: [target(name, each) for each in added] for name, added in edit.links.items()})
