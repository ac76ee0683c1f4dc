"""Which tenants a search covers, and how a hit says whose it is."""

from collections.abc import Sequence

from ...model.base import is_space_id
from ...model.built_in import MEMORY
from ...model.errors import BadInput, LimitExceeded, quoted
from ...model.query import DeletedFilter
from ...model.rows import Row
from ...policy.view import View
from ...stores.hits import Hit
from ..access.acting import charge_to
from ..access.memberships import joined_spaces, membership
from ..access.views import open_view, redact_and_audit
from ..core.context import RequestContext

MAX_TENANTS = 64


async def _named(ctx: RequestContext, tenants: Sequence[str]) -> list[View]:
    if not (names := list(dict.fromkeys(tenants))):
        raise BadInput("`tenants` is empty. Name at least one, or leave it out for your own memories and your spaces.")
    if len(names) > MAX_TENANTS:
        raise LimitExceeded(f"One search may cover {MAX_TENANTS} tenants.", limit="tenants")
    for name in names if ctx.actor.owns_every_tenant else ():
        charge_to(ctx, name)
    return [await open_view(ctx, name) for name in names]


async def searched_views(
    ctx: RequestContext,
    tenant: str | None = None,
    tenants: Sequence[str] | None = None,
    deleted: DeletedFilter = DeletedFilter.exclude,
) -> list[View]:
    """By default the caller's own and their spaces'. A grantor's must be named, as anyone can give anyone a grant."""
    if tenants is not None:
        if tenant is not None:
            raise BadInput("Give `tenant` or `tenants`, and not both.")
        return await _named(ctx, tenants)
    first = await open_view(ctx, tenant)
    if tenant is not None or ctx.impersonated_view:
        return [first]
    spaces = [await open_view(ctx, each.space_id) for each in await joined_spaces(ctx)]
    return [first, *(view for view in spaces if deleted is DeletedFilter.exclude or view.reaches_trash)]


def redact_each(ctx: RequestContext, found: Sequence[tuple[View, Hit]], views: Sequence[View]) -> list[Row]:
    """`redact_and_audit` for memories of several tenants. Each of `views` was read, even if it gave none."""
    rows = {
        view.tenant: iter(redact_and_audit(ctx, view, MEMORY, [hit for of, hit in found if of.tenant == view.tenant]))
        for view in views
    }
    return [next(rows[view.tenant]) for view, _ in found]


async def whose(ctx: RequestContext, row: Row) -> str | None:
    """Such as `from bob in 'Team'`, or None for one of the caller's own."""
    tenant = row["user_id"]
    if not is_space_id(tenant):
        return None if tenant == ctx.tenant else f"from {tenant}"
    member = await membership(ctx, tenant)
    return f"from {row['created_by']} in {quoted(member.space_name) if member else 'a space'}"
