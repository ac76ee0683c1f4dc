"""Weaviate's two ways to join a vector search and a keyword search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...model.query import Fusion, Hybrid
from ..hits import Hit

RANK_OFFSET = 60
MIN_HYBRID_LEG = 100


def leg_depths(search: Hybrid, limit: int) -> tuple[int, int]:
    """How many hits the vector leg and the keyword leg need. One that plays no part needs none."""
    depth = max(MIN_HYBRID_LEG, limit)
    return depth * bool(search.near), depth * bool(search.alpha < 1 and search.keyword.terms)


def leg_distance(search: Hybrid) -> float | None:
    bounds = (search.max_vector_distance, search.near and search.near.max_distance)
    return min((each for each in bounds if each is not None), default=None)


class Leg(NamedTuple):
    """One search's rows, best first, with the distance or the score of each."""

    ids: Sequence[str]
    values: Sequence[float]


@dataclass(slots=True)
class _Explanation:
    """Its text is seldom asked for."""

    fusion: Fusion
    id: str
    legs: dict[str, tuple[dict[str, float], dict[str, float]]]

    def __call__(self) -> str:
        having = [(name, raw[self.id], shares[self.id]) for name, (raw, shares) in self.legs.items() if self.id in raw]
        because = ", ".join(f"{name} score {raw:.6g} adds {share:.6g}" for name, raw, share in having)
        return f"{self.fusion}: {because}"


def _shares(raw: dict[str, float], weight: float, fusion: Fusion) -> dict[str, float]:
    """What a leg adds to the score of each of its rows."""
    if fusion is Fusion.RANKED:
        return {id: weight / rank for rank, id in enumerate(raw, RANK_OFFSET)}
    low = min(raw.values(), default=0.0)
    if span := max(raw.values(), default=0.0) - low:
        return {id: weight * (value - low) / span for id, value in raw.items()}
    return dict.fromkeys(raw, weight)


def fuse_legs(by_meaning: Leg, by_keyword: Leg, search: Hybrid, limit: int) -> list[Hit]:
    """The hits have no rows. Ties go to the raw score of the last leg that holds a row, then to its id."""
    distances, scores = dict(zip(*by_meaning, strict=True)), dict(zip(*by_keyword, strict=True))
    if search.near and search.max_vector_distance is not None:
        scores = {id: score for id, score in scores.items() if id in distances}
    nearness, fusion = {id: 1 - distance for id, distance in distances.items()}, search.fusion
    vector, keyword = _shares(nearness, search.alpha, fusion), _shares(scores, 1 - search.alpha, fusion)
    totals = vector | keyword | {id: keyword[id] + vector[id] for id in vector.keys() & keyword.keys()}
    least = min(sorted(totals.values(), reverse=True)[:limit], default=0.0)
    ranks = [
        (-total, -(scores[id] if id in scores else nearness[id]), id) for id, total in totals.items() if total >= least
    ]
    legs = {"vector": (nearness, vector), "keyword": (scores, keyword)}
    return [
        Hit(id, b"", totals[id], distances.get(id), None, _Explanation(fusion, id, legs))
        for _, _, id in sorted(ranks)[:limit]
    ]


def fuse(by_meaning: list[Hit], by_keyword: list[Hit], search: Hybrid, limit: int) -> list[Hit]:
    """For legs whose hits have their rows."""
    meaning = Leg([hit.id for hit in by_meaning], [hit.distance or 0.0 for hit in by_meaning])
    keyword = Leg([hit.id for hit in by_keyword], [hit.score or 0.0 for hit in by_keyword])
    stored = {hit.id: hit for hit in (*by_keyword, *by_meaning)}
    return [hit.with_row_of(stored[hit.id]) for hit in fuse_legs(meaning, keyword, search, limit)]
