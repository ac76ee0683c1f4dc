"""Moves objects to the trash, or purges them."""

from dataclasses import dataclass

from ...model.classes.declared import DeclaredClass
from ...model.filters import Filter
from ...model.query import DeletedFilter
from ...policy.rewrite import scope_of
from ...stores.records import retrying
from ..commit.apply import ChangeSet, apply
from ..commit.revisions import deletion_of
from ..core.context import RequestContext
from ..memories.purge_dependents import purge_in
from ..memories.purge_steps import carry_out
from ..query.references import resolved
from .dropping import require_still_declared
from .finding import require_person
from .writing import writable_view


@dataclass(frozen=True, slots=True)
class Deletion:
    ids: list[str]
    matches: int
    """More than `ids` if the filter matched more objects than one request deletes."""


async def delete_objects(
    ctx: RequestContext,
    declared: DeclaredClass,
    tenant: str | None,
    where: Filter,
    *,
    purge: bool = False,
    dry_run: bool = False,
) -> Deletion:
    """A purge also takes those that are in the trash already, and their history."""
    if purge:
        require_person(ctx)
    index, limits, view = ctx.services.index, ctx.services.limits, await writable_view(ctx, declared, tenant)
    deleted = DeletedFilter.include if purge else DeletedFilter.exclude
    scope = scope_of(view, declared, await resolved(ctx, view, declared, where, deleted), deleted)
    ids = [hit.id for hit in await index.select(scope, limit=limits.max_results)]
    deletion = Deletion(ids, len(ids) if len(ids) < limits.max_results else await index.count(scope))

    async def remove(part: list[str]) -> None:
        hits = (await index.fetch(scope, part, vectors=not purge)).values()
        if hits and purge:
            await carry_out(ctx, await purge_in(ctx, declared, "purge_objects", [hit.row() for hit in hits]))
        elif hits:
            await apply(
                ctx, ChangeSet(view.tenant, "delete_objects", [deletion_of(ctx, declared, hit) for hit in hits])
            )
            await require_still_declared(ctx, declared)

    for start in range(0, 0 if dry_run else len(ids), limits.max_batch):
        await retrying(lambda part=ids[start : start + limits.max_batch]: remove(part))
    return deletion
