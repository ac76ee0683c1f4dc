"""Puts any model's cosines on one scale, so that a threshold means the same under all of them.

One model gives unrelated texts 0.05 and another 0.75. Each is measured on fixed probes, and never on a user's data,
which would let hidden rows change visible scores.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..model.rows import Vector

UNRELATED = 0.1
RELEVANT = 0.6
ANSWERS = 0.8
SAME_MEANING = 0.85
DEVIATIONS_BEYOND_CHANCE = 3.25


@dataclass(frozen=True, slots=True, eq=False)
class Relevance:
    """How well documents match queries. With the defaults, a cosine stands as it is.

    A model may put all its queries in one corner and all its documents in another, and a document near the queries'
    corner then seems to answer everything. So a `match` is the cosine of what is left once each centre is taken away.
    """

    query_centre: Vector | float = 0.0
    document_centre: Vector | float = 0.0
    beyond_chance: float = RELEVANT
    answered: float = ANSWERS

    def direction(self, query: Vector) -> Vector:
        """Where to look for a query's best matches."""
        return unit(unit(query) - self.query_centre)

    def matches(self, direction: Vector, documents: Vector) -> Vector:
        """Of vectors of length 1. Each is summed by itself, so that equal ones get equal matches."""
        return np.einsum("ij,j->i", unit(np.subtract(documents, self.document_centre, dtype=np.float32)), direction)

    def of_matches(self, matches: Vector) -> NDArray[np.float64]:
        """0.6 where unrelated texts very seldom reach, 0.8 for a plain answer, and about 0 if unrelated."""
        return np.interp(matches, (0, self.beyond_chance, self.answered, 1), (0, RELEVANT, ANSWERS, 1)).round(5)

    def between(self, query: Vector, document: Vector) -> float:
        return float(self.of_matches(self.matches(self.direction(query), unit(document)[None]))[0])


@dataclass(frozen=True, slots=True)
class Calibration:
    """The cosines of unrelated and of matching documents. With the defaults, a cosine stands as it is."""

    unrelated: float = UNRELATED
    same_meaning: float = SAME_MEANING
    relevance: Relevance = Relevance()

    def similarity(self, cosine: float) -> float:
        """Between two documents: 0.1 if unrelated, 0.85 for the same in other words, and 1 if identical."""
        zero = self.unrelated - UNRELATED * (self.same_meaning - self.unrelated) / (SAME_MEANING - UNRELATED)
        return round(float(np.interp(cosine, (zero, self.same_meaning, 1), (0, SAME_MEANING, 1))), 5)


def unit(vectors: Vector) -> Vector:
    """At length 1. A vector of zeros stays as it is."""
    return vectors / np.maximum(np.sqrt(np.einsum("...j,...j->...", vectors, vectors)), 1e-12)[..., None]


def _apart(cosines: Vector) -> tuple[Vector, Vector]:
    """Those of the unrelated pairs, and those of the matching ones."""
    matching = np.eye(len(cosines), dtype=bool)
    return cosines[~matching], cosines[matching]


def measure_relevance(queries: Vector, answers: Vector) -> Relevance:
    """A model that cannot tell a query's answer from the others is left as it is."""
    query_centre, document_centre = queries.mean(axis=0), answers.mean(axis=0)
    others, own = _apart(unit(queries - query_centre) @ unit(answers - document_centre).T)
    chance, answered = DEVIATIONS_BEYOND_CHANCE * float(others.std()), float(own.mean())
    return Relevance(query_centre, document_centre, chance, answered) if 0 < chance < answered < 1 else Relevance()


def calibrate(statements: Vector, rewordings: Vector, relevance: Relevance) -> Calibration:
    unrelated, same = (float(cosines.mean()) for cosines in _apart(rewordings @ statements.T))
    return Calibration(unrelated, same, relevance) if unrelated < same < 1 else Calibration(relevance=relevance)
