"""What one of the caller's own memories repeats, may replace, or may be worth relating to."""

from collections.abc import Sequence

from ...model.built_in import MEMORY
from ...model.filters import Not, all_of, any_value
from ...model.rows import Row, embedded_text
from ...model.times import parse_time
from ...policy.rewrite import scope_by_id, scope_of
from ..access.views import open_view, preferences_of, redact_and_audit
from ..core.context import RequestContext
from ..query.lookup import relationships_of
from ..query.succession import current_of
from ..search.filters import at_least
from ..search.search import min_trust_of
from ..search.similar import Similar, similar_hits

# On the embedder's calibrated scale, where unrelated texts get 0.1 and the same in other words 0.85.
DUPLICATE_SIMILARITY = 0.75
RELATED_SIMILARITY = 0.35
CANDIDATES = 10
MAX_SUGGESTIONS = 3


async def _neighbours(ctx: RequestContext, rows: Sequence[Row], minimum: float) -> list[list[Similar]]:
    # Each row costs a search whatever that finds, so the request is charged first.
    ctx.count_rows(CANDIDATES * len(rows))
    view, index = await open_view(ctx), ctx.services.index
    # Or else storing a guess would read out what ranked search withholds.
    floor = await min_trust_of(ctx, view, None)
    shareable = at_least("trust", floor)
    stored = await index.fetch(scope_by_id(view, MEMORY), (row["id"] for row in rows), vectors=True)
    neighbours = []
    for row in rows:
        found = []
        if (hit := stored.get(row["id"])) and hit.vector is not None:
            scope = scope_of(view, MEMORY, all_of(shareable, Not(any_value("id", [hit.id]))))
            found = await similar_hits(ctx, scope, embedded_text(MEMORY, row), hit.vector, CANDIDATES, minimum)
        memories = redact_and_audit(ctx, view, MEMORY, [each for each, _ in found])
        neighbours.append([Similar(memory, alike) for memory, (_, alike) in zip(memories, found, strict=True)])
    return neighbours


async def near_duplicates(ctx: RequestContext, tenant: str, rows: Sequence[Row]) -> list[list[Similar] | None]:
    """For each memory, those that say much the same. Only the owner is told."""
    if not ctx.owns(tenant):
        return [None for _ in rows]
    return [found[:MAX_SUGGESTIONS] for found in await _neighbours(ctx, rows, DUPLICATE_SIMILARITY)]


async def relationship_suggestions(ctx: RequestContext, tenant: str, rows: Sequence[Row]) -> list[list[Similar] | None]:
    """For each memory, those on its subject that it has no link to yet. Only the owner is told."""
    if not ctx.owns(tenant):
        return [None for _ in rows]
    if not (await preferences_of(ctx, tenant)).notifications.relationship_suggestions:
        return [[] for _ in rows]
    neighbours = await _neighbours(ctx, rows, RELATED_SIMILARITY)
    links = await relationships_of(ctx, tenant, [row["id"] for row in rows])
    suggestions: list[list[Similar] | None] = []
    for row, found, relationships in zip(rows, neighbours, links, strict=True):
        linked = {row.get("supersedes"), *(id for each in relationships for id in each["memory_ids"])}
        unlinked = [
            each for each in found if each.memory["id"] not in linked and each.memory.get("supersedes") != row["id"]
        ]
        suggestions.append(unlinked[:MAX_SUGGESTIONS])
    return suggestions


async def may_replace(ctx: RequestContext, tenant: str, rows: Sequence[Row]) -> list[list[Similar] | None]:
    """For each memory, older ones on its subject that are still current. Only the owner is told."""
    if not ctx.owns(tenant):
        return [None for _ in rows]
    neighbours = await _neighbours(ctx, rows, RELATED_SIMILARITY)
    found = [each.memory for near in neighbours for each in near]
    replaced = await current_of(ctx, await open_view(ctx), found, ctx.now)

    def is_open_to(row: Row, other: Row) -> bool:
        is_older = parse_time(other["valid_from"]) <= parse_time(row["valid_from"])
        return is_older and other["id"] not in replaced and "document_id" not in other

    pairs = zip(rows, neighbours, strict=True)
    return [[each for each in near if is_open_to(row, each.memory)][:MAX_SUGGESTIONS] for row, near in pairs]
