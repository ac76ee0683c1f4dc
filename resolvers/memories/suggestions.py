"""The memories that one of the caller's own repeats, and those that it may be worth relating to."""

from collections.abc import Sequence

from ...model.filters import Not, all_of, any_value
from ...model.properties import Kind
from ...model.rows import Row
from ...policy.rewrite import scope_by_id, scope_of
from ..access.views import open_view, preferences_of, shown
from ..core.context import Call
from ..query.lookup import relationships_of
from ..search.filters import at_least
from ..search.search import least_trust
from ..search.similar import Similar, similar_hits

# On the embedder's calibrated scale, where unrelated texts get 0.1 and the same in other words 0.85.
DUPLICATE_SIMILARITY = 0.75
RELATED_SIMILARITY = 0.35
CANDIDATES = 10
MOST = 3


async def _neighbours(call: Call, rows: Sequence[Row], least: float) -> list[list[Similar]]:
    # Each row costs a search whatever that finds, so the request is charged first.
    call.count_rows(CANDIDATES * len(rows))
    view, index = await open_view(call), call.services.index
    # Or else storing a guess would read out what ranked search withholds.
    floor = await least_trust(call, view, None)
    tellable = at_least("trust", floor)
    stored = await index.fetch(scope_by_id(view, Kind.MEMORY), (row["id"] for row in rows), vectors=True)
    neighbours = []
    for row in rows:
        found = []
        if (hit := stored.get(row["id"])) and hit.vector is not None:
            scope = scope_of(view, Kind.MEMORY, all_of(tellable, Not(any_value("id", [hit.id]))))
            found = await similar_hits(call, scope, hit.vector, CANDIDATES, least)
        memories = shown(call, view, Kind.MEMORY, [each for each, _ in found])
        neighbours.append([Similar(memory, alike) for memory, (_, alike) in zip(memories, found, strict=True)])
    return neighbours


async def near_duplicates(call: Call, owner: str, rows: Sequence[Row]) -> list[list[Similar] | None]:
    """For each memory, those that say much the same. Only the owner is told."""
    if owner != call.user_id:
        return [None for _ in rows]
    return [found[:MOST] for found in await _neighbours(call, rows, DUPLICATE_SIMILARITY)]


async def relationship_suggestions(call: Call, owner: str, rows: Sequence[Row]) -> list[list[Similar] | None]:
    """For each memory, those on its subject that it has no link to yet. Only the owner is told."""
    if owner != call.user_id:
        return [None for _ in rows]
    if not (await preferences_of(call, owner)).notifications.relationship_suggestions:
        return [[] for _ in rows]
    neighbours = await _neighbours(call, rows, RELATED_SIMILARITY)
    links = await relationships_of(call, owner, [row["id"] for row in rows])
    suggestions: list[list[Similar] | None] = []
    for row, found, relationships in zip(rows, neighbours, links, strict=True):
        linked = {row.get("supersedes"), *(id for each in relationships for id in each["memory_ids"])}
        unlinked = [
            each for each in found if each.memory["id"] not in linked and each.memory.get("supersedes") != row["id"]
        ]
        suggestions.append(unlinked[:MOST])
    return suggestions
