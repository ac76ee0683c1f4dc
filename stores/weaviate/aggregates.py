"""Counts are Weaviate's. Statistics are worked out here, where their rounding and their ties are ours to decide."""

import asyncio
from collections.abc import Mapping, Sequence

from ...fairness.checkpoints import within_deadline
from ...model.collection import TEXT_TYPES, DataType
from ...model.filters import Condition, Operator, Or, is_null
from ...model.json_paths import JsonPath, PropertyPath, property_name
from ..hits import Group
from ..ranking.statistics import group_label
from .fetched import reader_of
from .fetching import Fetcher
from .layout import class_name
from .selection import Selection, past_ties


async def aggregate(
    fetcher: Fetcher, statistics: Mapping[str, int], group_by: PropertyPath | None, limit: int
) -> list[Group]:
    scope, rows = fetcher.scope, fetcher.rows
    if group_by is None and not statistics:
        return [Group(None, (await rows.totals())[0])]
    # A group shows a value, so a grantee's are made from rows that can be checked again.
    if isinstance(group_by, str) and not statistics and scope.view.sees_every_row:
        groups = await _counted_groups(rows, group_by, limit) if limit else []
        if groups is not None:
            return groups
    if isinstance(group_by, JsonPath):  # Only the rows that have a value there are in a group.
        rows = await rows.matching(Or((is_null(group_by, False), Condition(group_by, Operator.EQUAL, ""))))
    hits = await fetcher.fetch(await rows.ids(), only={"id", "user_id", *statistics, property_name(group_by or "id")})
    return await asyncio.to_thread(
        within_deadline, lambda: reader_of(scope, [*hits.values()]).aggregate(statistics, group_by, limit)
    )


async def _counted_groups(rows: Selection, name: str, limit: int) -> list[Group] | None:
    """None if Weaviate does not hold the whole values, or has too many groups of one size."""
    type = (property := rows.collection.properties[name]).type
    if type is DataType.TEXT or property.is_list or name == "id":
        return None

    async def ask(depth: int) -> Sequence[tuple[int, str | float]]:
        if type not in TEXT_TYPES:
            by = {"collection": class_name(rows.collection), "property": name}
            reply = await rows.aggregate(objects_count=True, group_by=by, limit=depth)
            return sorted((-each.objects_count, each.grouped_by.number) for each in reply.grouped_results.groups)
        # To count occurrences Weaviate reads each row once, and to group them twice.
        top = {"top_occurences": True, "top_occurences_limit": depth}
        reply = await rows.aggregate(aggregations=[{"property": name, "text": top}])
        found = reply.single_result.aggregations.aggregations
        return sorted((-item.occurs, item.value) for each in found for item in each.text.top_occurences.items)

    found = await past_ties(ask, limit, lambda one, other: one[0] == other[0], spare=100)
    return None if found is None else [Group(group_label(type, value), -size) for size, value in found[:limit]]
