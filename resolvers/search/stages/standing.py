"""What the owner has said of a memory: how much it matters, and what it is related to."""

from collections import Counter

import numpy as np

from ....model.preferences import SearchPreferences
from ..pool import Pool, Signals
from ..weights import effective_weight
from .match import own_match

RELATED_SHARE = 0.25
WEIGHT_SWING = 0.3  # From weight 0 to 1, as a share of the match.
USUAL_WEIGHT = 0.5
USE_WORTH = 0.01


def _related(pool: Pool, match: dict[str, float]) -> dict[str, float]:
    """A share of the way up to the best member of a relationship, and so never past it."""
    lifts: dict[str, float] = {}
    for relationship in pool.relationships:
        members = [id for id in relationship["memory_ids"] if id in match]
        best = max((match[id] for id in members), default=0.0)
        for id in members:
            lifts[id] = max(lifts.get(id, 0.0), RELATED_SHARE * relationship["strength"] * (best - match[id]))
    return lifts


def standing(pool: Pool, preferences: SearchPreferences) -> Signals:
    """In the units of `own_match`. Weight scales the match, so it cannot lift what does not match at all.

    Use only breaks ties: or else what was found once would be found for ever.
    """
    match = np.maximum(own_match(pool), 0)
    lifts = _related(pool, {each.id: score for each, score in zip(pool.candidates, match.tolist(), strict=True)})
    most_used = max(each.row.get("access_count", 0) for each in pool.candidates)
    links = Counter(id for each in pool.relationships for id in each["memory_ids"])
    given = pool.each(each.row["weight"] for each in pool.candidates)
    computed = pool.each(
        effective_weight(each.row, pool.question.at, preferences, most_used, links[each.id]) for each in pool.candidates
    )
    return {
        "related": pool.each(lifts.get(each.id, 0.0) for each in pool.candidates),
        "weight": WEIGHT_SWING * (given - USUAL_WEIGHT) * match + USE_WORTH * computed,
    }
