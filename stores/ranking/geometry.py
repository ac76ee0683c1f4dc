"""Distances between vectors, and on the earth."""

import numpy as np
from numpy.typing import NDArray

from ...model.collection import Distance
from ...model.filters import GeoRange
from ...model.rows import Vector

EARTH_RADIUS_METRES = 6_371_000
DISTANCE_SLACK = 1e-6
FARTHEST = float(np.finfo(np.float32).max)


def distances(metric: Distance, rows: Vector, vector: Vector) -> NDArray[np.float32]:
    """Each row is summed by itself. A BLAS product may round a row by where it lies, and so by the rows around it."""
    wide, target = rows.astype(np.float64), vector.astype(np.float64)
    if metric is Distance.SQUARED_L2:
        wide -= target
        return np.minimum(np.einsum("ij,ij->i", wide, wide), FARTHEST).astype(np.float32)
    products = np.einsum("ij,j->i", wide, target)
    if metric is Distance.DOT:
        return (0.0 - products).astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", wide, wide) * (target @ target))
    return np.maximum(1 - products / np.where(lengths, lengths, 1), 0).astype(np.float32)


def distance_bound(max_distance: float | None) -> np.float32:
    """The greatest distance that passes a caller's threshold."""
    bound = FARTHEST if max_distance is None else max_distance + DISTANCE_SLACK
    return np.float32(min(max(bound, -FARTHEST), FARTHEST))


def within(circle: GeoRange, latitudes: NDArray[np.float64], longitudes: NDArray[np.float64]) -> NDArray[np.bool_]:
    """By the haversine formula. A point that is NaN is outside."""
    north, centre = np.radians(latitudes), np.radians(circle.latitude)
    east = np.radians(longitudes - circle.longitude)
    chord = np.sin((north - centre) / 2) ** 2 + np.cos(north) * np.cos(centre) * np.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_METRES * np.arcsin(np.sqrt(np.minimum(chord, 1))) <= circle.metres
