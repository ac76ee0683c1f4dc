"""The arithmetic that every embedder shares."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...model.rows import Vector
from ..calibration import unit


def windows(length: int, maximum: int) -> list[slice]:
    """The fewest parts of at most that size. They are even, so that none is a scrap without context."""
    count = max(1, -(-length // maximum))
    return [slice(*ends) for ends in pairwise(length * part // count for part in range(count + 1))]


def average(vectors: Sequence[Vector]) -> Vector:
    """One vector for a text, from those of its windows."""
    return unit(unit(np.stack(vectors)).mean(axis=0))


def matrix(vectors: Sequence[Vector]) -> Vector:
    return np.stack(vectors) if vectors else np.empty((0, 0), np.float32)
