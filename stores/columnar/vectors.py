"""Nearest neighbours by a scan. Each row has codes of its own, so no hidden row can affect a visible one.

The scan reads bytes, a quarter of the memory of the vectors, and keeps every row that could still be among the nearest
given its rounding error. Only those are measured exactly, so the result is exact. Above `EXACT_UP_TO` visible rows, a
search by cosine starts with a pass over random-hyperplane bits, which drops the rows that are far behind.
"""

import math
from functools import cache
from typing import Any

import numpy as np
import simsimd
from numpy.typing import NDArray

from ...model.collection import Distance
from ...model.rows import Vector
from ..ranking.geometry import distances
from .columns import Mask, Slots
from .growable_array import GrowableArray

EXACT_UP_TO = 40_000
SIGN_BITS = 512
SIGN_MARGIN = 2 * math.sqrt(SIGN_BITS)  # four standard deviations of the count of differing bits
FLOAT_SLACK = 1e-5
CHUNK = 2048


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


def _compare(query: NDArray[Any], codes: NDArray[Any], slots: Slots, metric: Any, dtype: Any) -> NDArray[Any]:
    # To gather a row costs more than to scan it, so only a small share is gathered.
    few = len(slots) * 3 < len(codes)
    rows = codes.take(slots, axis=0) if few else codes
    found = np.asarray(simsimd.cdist(query, rows, metric=metric, dtype=dtype, out_dtype="float32"))[0]
    return found if few else found.take(slots)


class Vectors:
    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions
        self._exact = GrowableArray(np.float32, dimensions)
        self._bytes = GrowableArray(np.int8, dimensions)
        self._signs = GrowableArray(np.uint8, SIGN_BITS // 8)
        self._scales = GrowableArray(np.float32)
        self._errors = GrowableArray(np.float32)
        self._present = GrowableArray(np.bool_)
        self._lengths = GrowableArray(np.float64)
        self._arrays = (self._exact, self._bytes, self._signs, self._scales, self._errors, self._lengths, self._present)

    @property
    def nbytes(self) -> int:
        return sum(each.values.nbytes for each in self._arrays)

    @property
    def is_empty(self) -> bool:
        return not self._present.values.any()

    def grow_to(self, size: int) -> None:
        for each in self._arrays:
            each.grow_to(size)

    def put(self, slots: list[int], blobs: list[bytes | None]) -> None:
        """A vector of another length counts as none."""
        self.grow_to(max(slots) + 1)
        self._present.values[slots] = False
        usable = {
            slot: blob for slot, blob in zip(slots, blobs, strict=True) if blob and len(blob) == 4 * self.dimensions
        }
        if usable:
            vectors = np.frombuffer(b"".join(usable.values()), "<f4").reshape(len(usable), -1)
            codes, scales, errors = _quantised(vectors)
            values = (vectors, codes, _signs(codes), scales, errors, _lengths(vectors), True)
            for each, value in zip(self._arrays, values, strict=True):
                each.put(list(usable), value)

    def of(self, slot: int) -> Vector | None:
        return self._exact.values[slot].copy() if self._present.values[slot] else None

    def _estimates(
        self, metric: Distance, slots: Slots, vector: Vector, cosines: Vector, doubt: Vector
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """From cosines and how far off they may be, the same for distances."""
        if metric is Distance.COSINE:
            return 1 - cosines, doubt
        lengths, length = self._lengths.values.take(slots), _lengths(vector[None])
        products = lengths * length
        if metric is Distance.DOT:
            return -cosines * products, doubt * products
        squares = lengths**2 + length**2
        return squares - 2 * cosines * products, 2 * doubt * products + FLOAT_SLACK * squares

    def candidates(
        self, metric: Distance, rows: Mask, vector: Vector, limit: int, max_distance: np.float32
    ) -> tuple[Slots, NDArray[np.float32]]:
        """Slots that include the nearest `limit`, with their exact distances."""
        slots = np.flatnonzero(rows & self._present.values[: len(rows)])
        codes, scale, error = _quantised(vector[None])
        if metric is Distance.COSINE and len(slots) > max(EXACT_UP_TO, limit):
            differing = _compare(_signs(codes), self._signs.values, slots, "hamming", "bin8")
            last = np.partition(differing, limit - 1)[limit - 1]
            slots = slots[differing <= last + SIGN_MARGIN]
        if len(slots) > limit:
            cosines = (
                _compare(codes, self._bytes.values, slots, "dot", "int8") * self._scales.values.take(slots) * scale
            )
            doubt = self._errors.values.take(slots) * (1 + error) + (error + FLOAT_SLACK)
            estimates, doubt = self._estimates(metric, slots, vector, cosines, doubt)
            assured = np.partition(estimates + doubt, limit - 1)[limit - 1]
            slots = slots[estimates - doubt <= min(assured, max_distance)]
        chunks = (slots[start : start + CHUNK] for start in range(0, len(slots) or 1, CHUNK))
        return slots, np.concatenate([distances(metric, self._exact.values[chunk], vector) for chunk in chunks])
