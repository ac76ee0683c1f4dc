"""Scores and distances as Weaviate prints them: the shortest decimal of a 32-bit float."""

from collections.abc import Sequence

import numpy as np

from ...model.rows import vector_values


def all_shortest(values: Sequence[float]) -> list[float]:
    return vector_values(np.array(values, np.float32))


def shortest(value: float) -> float:
    return all_shortest([value])[0]


def certainty(distance: float) -> float:
    return shortest(1 - distance / 2)
