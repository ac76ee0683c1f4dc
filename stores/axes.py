"""Directions among a model's vectors that say what kind of text one is. They are measured on fixed probes."""

from dataclasses import dataclass

import numpy as np

from ..model.rows import Vector
from .probes import CHANGES, SMALL_TALK, STATES

SHRINKAGE = 1 / 40  # of the probes' whole variance, which is assumed in every direction

_GROUPS = (*zip(*CHANGES, strict=True), *zip(*STATES, strict=True), SMALL_TALK)
AXIS_PROBES = [text for group in _GROUPS for text in group]


@dataclass(frozen=True, slots=True, eq=False)
class Axis:
    origin: Vector
    step: Vector

    @classmethod
    def between(cls, low: Vector, high: Vector) -> "Axis":
        """Fisher's discriminant: from one mean to the other, less the ways in which each group varies anyway."""
        origin, span = low.mean(axis=0), high.mean(axis=0) - low.mean(axis=0)
        spread = np.concatenate([low - origin, high - origin - span])
        gram = spread @ spread.T
        damped = gram + max(SHRINKAGE * float(gram.trace()), 1e-12) * np.eye(len(gram), dtype=np.float32)
        step = span - spread.T @ np.linalg.solve(damped, spread @ span)
        return cls(origin, step / max(float(step @ span), 1e-12))

    def of(self, vectors: Vector) -> Vector:
        """About 0 for a text like the low probes, and about 1 for one like the high probes."""
        return np.dot(vectors - self.origin, self.step)


@dataclass(frozen=True, slots=True)
class Axes:
    change: Axis
    """From a passing remark to the news that something has changed."""
    permanence: Axis
    """From what may change to what cannot, such as a birthplace."""
    substance: Axis
    """From small talk to a statement."""


def measure_axes(vectors: Vector) -> Axes:
    """From the vectors of `AXIS_PROBES`."""
    changes, remarks, passing, lasting, small_talk = np.split(vectors, np.cumsum([*map(len, _GROUPS[:-1])]))
    statements = vectors[: -len(small_talk)]
    return Axes(Axis.between(remarks, changes), Axis.between(passing, lasting), Axis.between(small_talk, statements))
