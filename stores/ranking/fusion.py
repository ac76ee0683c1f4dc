"""Weaviate's two ways to join a vector search and a keyword search."""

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


def _leg(hits: list[Hit], raw: list[float], weight: float, fusion: Fusion) -> dict[str, tuple[float, float, Hit]]:
    """By id, what each hit adds to its row's score, its raw score, and the hit."""
    low, high = min(raw, default=0.0), max(raw, default=0.0)
    if fusion is Fusion.RANKED:
        shares = [weight / (RANK_OFFSET + rank) for rank in range(len(raw))]
    else:
        shares = [weight * (value - low) / (high - low) if high > low else weight for value in raw]
    return dict(zip([hit.id for hit in hits], zip(shares, raw, hits, strict=True), strict=True))


def fuse(by_meaning: list[Hit], by_keyword: list[Hit], search: Hybrid, limit: int) -> list[Hit]:
    """Ties go to the raw score of the last leg that holds a row, then to its id."""
    alpha, fusion = search.alpha, search.fusion
    if search.near and search.max_vector_distance is not None:
        close = {hit.id for hit in by_meaning}
        by_keyword = [hit for hit in by_keyword if hit.id in close]
    vector = _leg(by_meaning, [1 - (hit.distance or 0.0) for hit in by_meaning], alpha, fusion)
    keyword = _leg(by_keyword, [hit.score or 0.0 for hit in by_keyword], 1 - alpha, fusion)
    ranks = [(-share, -raw, id) for id, (share, raw, _) in vector.items() if id not in keyword]
    ranks += [(-share - (vector[id][0] if id in vector else 0), -raw, id) for id, (share, raw, _) in keyword.items()]
    fused = []
    for negated, _, id in sorted(ranks)[:limit]:
        parts = [(name, *leg[id]) for name, leg in (("vector", vector), ("keyword", keyword)) if id in leg]
        because = ", ".join([f"{name} score {raw:.6g} adds {share:.6g}" for name, share, raw, _ in parts])
        hit = parts[0][-1]
        fused.append(Hit(id, hit.row_json, abs(negated), hit.distance, hit.vector, f"{fusion}: {because}"))
    return fused
