"""Weaviate's two ways to join a vector search and a keyword search."""

from ...model.query import Fusion
from ..hits import Hit

RANK_OFFSET = 60


def _leg(hits: list[Hit], raw: list[float], weight: float, fusion: Fusion) -> dict[str, tuple[float, float, Hit]]:
    """By id, what each hit adds to its row's score, its raw score, and the hit."""
    low, high = min(raw, default=0.0), max(raw, default=0.0)
    if fusion is Fusion.RANKED:
        shares = [weight / (RANK_OFFSET + rank) for rank in range(len(raw))]
    else:
        shares = [weight * (value - low) / (high - low) if high > low else weight for value in raw]
    return dict(zip([hit.id for hit in hits], zip(shares, raw, hits, strict=True), strict=True))


def fuse(by_meaning: list[Hit], by_keyword: list[Hit], alpha: float, fusion: Fusion, limit: int) -> list[Hit]:
    """Ties go to the raw score of the last leg that holds a row, then to its id."""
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
