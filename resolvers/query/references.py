"""References between the objects of one tenant. A target that is hidden is absent: from a row, a filter and a count."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...model.classes.beacons import Beacon
from ...model.classes.declared import DeclaredClass
from ...model.collection import Collection
from ...model.filters import COMPARE, And, Condition, Filter, Not, Operator, Or, Refers, any_value, is_null
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...policy.rewrite import scope_of
from ...policy.scope import Scope
from ...policy.view import View
from ...stores.hits import Hit
from ..access.views import open_view, redact_and_audit
from ..core.context import RequestContext

Target = tuple[DeclaredClass, Row, Hit]


async def _fetched(
    ctx: RequestContext, view: View, declared: DeclaredClass, beacons: Iterable[str], vectors: bool = False
) -> dict[DeclaredClass, dict[str, Hit]]:
    ids: dict[str | None, list[str]] = defaultdict(list)
    for beacon in map(Beacon.stored, set(beacons)):
        ids[beacon.class_name].append(beacon.id)
    return {
        target: await ctx.services.index.fetch(scope_of(view, target), wanted, vectors=vectors)
        for name, wanted in ids.items()
        if (target := declared.classes.get(name or ""))
    }


async def visible_beacons(ctx: RequestContext, view: View, declared: DeclaredClass, beacons: Iterable[str]) -> set[str]:
    """Those that lead to a live object in the view."""
    found = await _fetched(ctx, view, declared, beacons)
    return {str(Beacon(target.class_name, id)) for target, hits in found.items() for id in hits}


async def with_visible_references(
    ctx: RequestContext, view: View, collection: Collection, rows: list[Row]
) -> list[Row]:
    """As in Weaviate, a reference outlasts its target. To anyone who may have rows hidden, the two must look alike."""
    if view.sees_every_row or not isinstance(collection, DeclaredClass) or not (names := collection.references):
        return rows
    beacons = (beacon for row in rows for name in names for beacon in row.get(name, ()))
    visible = await visible_beacons(ctx, view, collection, beacons)
    return [
        {name: value for name, value in row.items() if name not in names}
        | {name: kept for name in names if (kept := [each for each in row.get(name, ()) if each in visible])}
        for row in rows
    ]


async def targets_of(
    declared: DeclaredClass, vectors: bool, ctx: RequestContext, tenant: str, lists: Sequence[Sequence[str]]
) -> list[list[Target]]:
    """For each list of beacons, the objects that the caller may see."""
    view, found = await open_view(ctx, tenant), {}
    beacons = (beacon for each in lists for beacon in each)
    for target, hits in (await _fetched(ctx, view, declared, beacons, vectors)).items():
        for row, hit in zip(redact_and_audit(ctx, view, target, [*hits.values()]), hits.values(), strict=True):
            found[str(Beacon(target.class_name, hit.id))] = (target, row, hit)
    return [[found[beacon] for beacon in each if beacon in found] for each in lists]


async def _all_in(ctx: RequestContext, scope: Scope) -> list[Hit]:
    hits = await ctx.services.index.select(scope, limit=ctx.services.limits.max_rows + 1)
    ctx.count_rows(len(hits))
    return hits


async def _by_visible_count(
    ctx: RequestContext, view: View, declared: DeclaredClass, condition: Condition, deleted: DeletedFilter
) -> Filter:
    name = str(condition.path)

    def passes(count: int) -> bool:
        if condition.operator is Operator.IS_NULL:
            return (count == 0) == condition.value
        if condition.operator is Operator.NOT_EQUAL:
            return count != condition.value
        return COMPARE[condition.operator](count, condition.value)

    # Rows with hidden references alone are among these, so how many they are may decide nothing.
    referring = scope_of(view, declared, is_null(name, False), deleted)
    rows = [{"id": hit.id, name: hit.row()[name]} async for hit in ctx.services.index.scan(referring)]
    rows = await with_visible_references(ctx, view, declared, rows)
    unlike_none = any_value("id", (row["id"] for row in rows if passes(len(row.get(name, ()))) != passes(0)))
    return Not(unlike_none) if passes(0) else unlike_none


async def resolved(
    ctx: RequestContext,
    view: View,
    collection: Collection,
    tree: Filter,
    deleted: DeletedFilter = DeletedFilter.exclude,
) -> Filter:
    """The filter with each step through a reference looked up under the policy, so that an engine can test it."""
    if not isinstance(collection, DeclaredClass) or not collection.references:
        return tree
    match tree:
        case And(operands) | Or(operands):
            return replace(
                tree, operands=tuple([await resolved(ctx, view, collection, each, deleted) for each in operands])
            )
        case Not(operand):
            return Not(await resolved(ctx, view, collection, operand, deleted))
        case Refers(path, target, inner):
            hits = await _all_in(ctx, scope_of(view, target, await resolved(ctx, view, target, inner)))
            return any_value(path, (str(Beacon(target.class_name, hit.id)) for hit in hits))
        case Condition(path) if path in collection.references and not view.sees_every_row:
            return await _by_visible_count(ctx, view, collection, tree, deleted)
    return tree
