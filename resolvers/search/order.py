"""A candidate with its score, and how one is put above another."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .pool import Candidate

JUST_ABOVE = 1e-4


class Ranked(NamedTuple):
    candidate: Candidate
    score: float
    why: Mapping[str, float]
    """The parts of the score."""
    is_match: bool = False
    reach: float | None = None
    """What `min_relevance` is held against: its own relevance, or that of a memory whose place it takes."""
    is_replaced: bool = False

    @property
    def id(self) -> str:
        return self.candidate.id

    def plus(self, signal: str, gain: float) -> "Ranked":
        return self._replace(score=self.score + gain, why={**self.why, signal: self.why.get(signal, 0.0) + gain})


def best_first(ranking: Iterable[Ranked]) -> list[Ranked]:
    return sorted(ranking, key=lambda each: (-each.score, each.candidate.id))


def lifted(ranking: list[Ranked], pairs: Iterable[tuple[Candidate, str]], signal: str) -> list[Ranked]:
    """With each winner, which may be new to the list, above the loser with that id. It answers what the loser did."""
    if not (pairs := list(pairs)):
        return ranking
    by_id = {each.id: each for each in ranking}
    for winner, loser_id in pairs:
        loser, own = by_id[loser_id], by_id.get(winner.id) or Ranked(winner, 0.0, {}, reach=winner.relevance)
        reach = None if own.reach is None or loser.reach is None else max(own.reach, loser.reach)
        own = own._replace(is_match=own.is_match or loser.is_match, reach=reach)
        behind = loser.score + JUST_ABOVE - own.score
        by_id[winner.id] = own.plus(signal, behind) if behind > 0 or winner.id not in by_id else own
    return best_first(by_id.values())
