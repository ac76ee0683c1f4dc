"""One list of the best from several tenants, each of which the engine ranks by itself."""

import asyncio
import math
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from .pool import Candidate

T = TypeVar("T")

SPARE = 1.5  # Each source is first asked for so many times an even share.
GROWTH = 3
LEAST_WORTH = math.log(2)  # That of a match past a text's opening, as if all the matches had its word.


async def best_of(
    sources: Sequence[Callable[[int], Awaitable[list[T]]]], best_first: Callable[[list[T]], list[T]], limit: int
) -> list[T]:
    """A source gives its best so many. It is asked for more as long as even its last makes the cut."""
    if len(sources) == 1:
        return await sources[0](limit)
    sizes = dict.fromkeys(range(len(sources)), min(limit, math.ceil(SPARE * limit / len(sources))))
    found: dict[int, list[T]] = {}
    while True:
        found |= zip(sizes, await asyncio.gather(*(sources[at](size) for at, size in sizes.items())), strict=True)
        best = best_first([each for part in found.values() for each in part])[:limit]
        kept = set(map(id, best))
        sizes = {
            at: min(limit, GROWTH * size)
            for at, size in sizes.items()
            if len(found[at]) == size < limit and id(found[at][-1]) in kept
        }
        if not sizes:
            return best


def comparable(
    scores: Mapping[str, float], terms: frozenset[str], matches: Sequence[Candidate], depth: int
) -> dict[str, float]:
    """Keyword scores by id, on one scale. An engine judges how rare a word is within one tenant, and in a small one no
    word is rare.

    So each tenant's scores keep their order, and are stretched to what its matches are worth among all the matches.
    """
    shared = [each.terms & terms for each in matches]
    counts, total = Counter(term for each in shared for term in each), max(len(matches), depth)
    rarity = {term: math.log(1 + total / (count + 0.5)) for term, count in counts.items()}
    worth, scored = defaultdict[str, float](float), defaultdict[str, float](float)
    for each, has in zip(matches, shared, strict=True):
        worth[each.suffix] += math.fsum(rarity[term] for term in has) or LEAST_WORTH
        scored[each.suffix] += scores[each.id]
    return {each.id: scores[each.id] * worth[each.suffix] / (scored[each.suffix] or 1) for each in matches}
