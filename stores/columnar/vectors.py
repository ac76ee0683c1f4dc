"""Nearest neighbours by a scan. Each row has codes of its own, so no hidden row can affect a visible one.

The scan reads bytes, a quarter of the memory of the vectors, and keeps every row that could still be among the nearest
given its rounding error. Only those are measured exactly, so the result is exact. Above `EXACT_UP_TO` visible rows, a
search by cosine starts with a pass over random-hyperplane bits, which drops the rows that are far behind.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import simsimd
from numpy.typing import NDArray

from ...fairness.checkpoints import checkpoint
from ...model.collection import Distance
from ...model.rows import Vector
from ..ranking.geometry import distances
from .columns import Arrays, Mask, Slots
from .growable_array import GrowableArray

EXACT_UP_TO = 40_000
SIGN_BITS = 512
SIGN_MARGIN = 2 * math.sqrt(SIGN_BITS)  # four standard deviations of the count of differing bits
FLOAT_SLACK = 1e-5
CHUNK = 512


def _lengths(vectors: Vector) -> NDArray[np.float64]:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))


def _quantised(vectors: Vector) -> tuple[NDArray[np.int8], Vector, Vector]:
    """Unit vectors as bytes, with the scale of each and the length of its rounding error."""
    lengths = _lengths(vectors)[:, None]
    units = (vectors / np.where(lengths, lengths, 1)).astype(np.float32)
    scales = np.maximum(np.abs(units).max(axis=1), 1e-6) / 127
    codes = np.rint(units / scales[:, None])
    return codes.astype(np.int8), scales, np.linalg.norm(units - codes * scales[:, None], axis=1)


@cache
def _hyperplanes(dimensions: int) -> Vector:
    return np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (dimensions, SIGN_BITS))


def _signs(codes: NDArray[np.int8]) -> NDArray[np.uint8]:
    """Two vectors differ in a share of these bits that tends to their angle over pi, whatever the model."""
    # The sums are whole numbers below 2 ** 24, so they are exact, and the same for a row in any company.
    return np.packbits(codes.astype(np.float32) @ _hyperplanes(codes.shape[1]) > 0, axis=1)


def _chunks(slots: Slots) -> Iterator[Slots]:
    for start in range(0, len(slots), CHUNK):
        checkpoint()
        yield slots[start : start + CHUNK]


def _compare(query: NDArray[Any], codes: NDArray[Any], slots: Slots, metric: Any, dtype: Any) -> NDArray[Any]:
    def against(rows: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(simsimd.cdist(query, rows, metric=metric, dtype=dtype, out_dtype="float32"))[0]

    if len(slots) * 3 < len(codes):  # To gather a row costs more than to scan it, so only a small share is gathered.
        return np.concatenate([against(codes.take(chunk, axis=0)) for chunk in _chunks(slots)])
    return against(codes).take(slots)


class Vectors:
    """The codes of a segment's vectors of one length. The vectors themselves stay with the rows."""

    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions
        self._arrays = {
            "bytes": GrowableArray(np.int8, dimensions),
            "signs": GrowableArray(np.uint8, SIGN_BITS // 8),
            "scales": GrowableArray(np.float32),
            "errors": GrowableArray(np.float32),
            "lengths": GrowableArray(np.float64),
            "present": GrowableArray(np.bool_),
        }

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name].values

    @property
    def arrays(self) -> Arrays:
        return {name: each.values for name, each in self._arrays.items()}

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in self.arrays.values())

    def adopt(self, arrays: Arrays) -> None:
        for name, each in self._arrays.items():
            each.adopt(arrays[name])

    def grow_to(self, size: int) -> None:
        for each in self._arrays.values():
            each.grow_to(size)

    def put(self, slots: list[int], blobs: Sequence[bytes | None]) -> None:
        """A vector of another length counts as none."""
        self.grow_to(max(slots) + 1)
        self["present"][slots] = False
        usable = {
            slot: blob for slot, blob in zip(slots, blobs, strict=True) if blob and len(blob) == 4 * self.dimensions
        }
        if usable:
            vectors = np.frombuffer(b"".join(usable.values()), "<f4").reshape(len(usable), -1)
            codes, scales, errors = _quantised(vectors)
            values = (codes, _signs(codes), scales, errors, _lengths(vectors), True)
            for each, value in zip(self._arrays.values(), values, strict=True):
                each.put(list(usable), value)


class Scan:
    """One search through a table. Each bound is taken over all segments, so it does not matter where a row lies."""

    def __init__(self, parts: Sequence[tuple[int, Vectors]], metric: Distance, vector: Vector, limit: int) -> None:
        """`parts` has each segment's first slot, and its codes."""
        self._parts = parts
        self._metric = metric
        self._vector = vector
        self._limit = limit

    def _each(self, slots: list[Slots], read: Callable[[Vectors, Slots], NDArray[Any]]) -> list[NDArray[Any]]:
        checkpoint()
        return [
            read(codes, some) if len(some) else np.zeros(0, np.float32)
            for (_, codes), some in zip(self._parts, slots, strict=True)
        ]

    def _last(self, values: list[NDArray[Any]]) -> Any:
        return np.partition(np.concatenate(values), self._limit - 1)[self._limit - 1]

    def _bounds(self, codes: Vectors, slots: Slots, products: Vector, error: Any) -> NDArray[Any]:
        """The least and the greatest distance that each row may have, given the query's own rounding `error`."""
        cosines = products * codes["scales"].take(slots)
        doubt = codes["errors"].take(slots) * (1 + error) + (error + FLOAT_SLACK)
        estimates = 1 - cosines
        if self._metric is not Distance.COSINE:
            lengths, length = codes["lengths"].take(slots), _lengths(self._vector[None])
            estimates, doubt = -cosines * (lengths * length), doubt * (lengths * length)
            if self._metric is Distance.SQUARED_L2:
                squares = lengths**2 + length**2
                estimates, doubt = squares + 2 * estimates, 2 * doubt + FLOAT_SLACK * squares
        return np.stack([estimates - doubt, estimates + doubt])

    def _within_reach(
        self, slots: list[Slots], bounds: Callable[[Vectors, Slots], NDArray[Any]], max_distance: np.float32
    ) -> list[Slots]:
        if sum(map(len, slots)) <= self._limit:
            return slots
        found = [each.reshape(2, -1) for each in self._each(slots, bounds)]
        reach = min(self._last([each[1] for each in found]), max_distance)
        return [some.compress(each[0] <= reach) for some, each in zip(slots, found, strict=True)]

    def candidates(self, rows: Mask, max_distance: np.float32) -> Slots:
        """Slots among `rows` that include the nearest."""
        slots = [np.flatnonzero(rows[at : at + len(each["present"])] & each["present"]) for at, each in self._parts]
        query, scale, error = _quantised(self._vector[None])
        unit = (self._vector / (_lengths(self._vector[None])[0] or 1)).astype(np.float32)

        def by_bytes(codes: Vectors, some: Slots) -> NDArray[Any]:
            return self._bounds(codes, some, _compare(query, codes["bytes"], some, "dot", "int8") * scale, error)

        def by_floats(codes: Vectors, some: Slots) -> NDArray[Any]:
            products = [np.einsum("ij,j->i", codes["bytes"][each], unit, dtype=np.float64) for each in _chunks(some)]
            return self._bounds(codes, some, np.concatenate(products), 0)

        if self._metric is Distance.COSINE and sum(map(len, slots)) > max(EXACT_UP_TO, self._limit):
            signs = _signs(query)
            differing = self._each(slots, lambda codes, some: _compare(signs, codes["signs"], some, "hamming", "bin8"))
            reach = self._last(differing) + SIGN_MARGIN
            slots = [some.compress(each <= reach) for some, each in zip(slots, differing, strict=True)]
        # The second pass does not round the query, which halves the doubt and so the vectors to fetch.
        for bounds in (by_bytes, by_floats):
            slots = self._within_reach(slots, bounds, max_distance)
        return np.concatenate([some + at for (at, _), some in zip(self._parts, slots, strict=True)])

    def distances(self, slots: Slots, fetch: Callable[[Slots], list[bytes | None]]) -> NDArray[np.float32]:
        """The exact ones, from the stored vectors."""
        found = [np.zeros(0, np.float32)]
        for chunk in _chunks(slots):
            stored = np.frombuffer(b"".join(filter(None, fetch(chunk))), "<f4").reshape(len(chunk), -1)
            found.append(distances(self._metric, stored, self._vector))
        return np.concatenate(found)
