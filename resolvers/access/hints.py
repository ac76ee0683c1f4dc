"""Hints of the memories that a grantee's search comes near but may not read."""

from ...model.filters import Not, any_value
from ...policy.hints import HINTS_OF_ONE_MEMORY, MAX_HINTS, Hint, hint_for, hintable
from ...policy.view import View
from ...stores import paths
from ...stores.calibration import RELEVANT
from ...stores.records import RecordWrite, retrying, unchanged_since
from ..core.context import RequestContext
from ..core.query_meaning import query_meaning
from .audit import audited
from .views import preferences_of


async def hints_for(ctx: RequestContext, view: View, query: str) -> list[Hint]:
    """Matched by meaning alone. Keywords, filters, scores or an order would each let a caller probe the hidden text."""
    services = ctx.services
    scope = hintable(view, (await preferences_of(ctx, view.tenant)).privacy.enforcement_mode)
    if scope is None or not (meaning := await query_meaning(ctx, query)):
        return []
    vector, relevance = meaning.vector, meaning.relevance
    path = paths.HINTED(view.tenant, view.actor_id)

    async def attempt() -> list[Hint]:
        record = await services.records.get(path)
        counts: dict[str, int] = record.data if record else {}
        spent = any_value("id", (id for id, count in counts.items() if count >= HINTS_OF_ONE_MEMORY))
        unspent = scope.narrowed(Not(spent))
        nearest = await services.index.nearest(unspent, relevance.direction(vector), limit=MAX_HINTS, vectors=True)
        close = [hit for hit in nearest if hit.vector is not None and relevance.between(vector, hit.vector) >= RELEVANT]
        hints = [hint_for(view, hit.row()) for hit in sorted(close, key=lambda hit: hit.id)]
        if hints and not ctx.impersonated_view:
            counted = counts | {hint.id: counts.get(hint.id, 0) + 1 for hint in hints}
            entries = await audited(ctx, view.tenant, "hinted", row_ids=[hint.id for hint in hints])
            await services.records.commit([RecordWrite(path, counted, unchanged_since(record)), *entries])
        return hints

    return await retrying(attempt)
