"""Nearest neighbours by a scan. Each row has codes of its own, so no hidden row can affect a visible one.

The scan reads bytes, a quarter of the memory of the vectors, and keeps every row that could still be among the nearest
given its rounding error. Only those are measured exactly, so the result is exact. Above `EXACT_UP_TO` visible rows, a
search by cosine starts with a pass over random-hyperplane bits, which drops the rows that are far behind.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import simsimd
from numpy.typing import NDArray

from ...fairness.checkpoints import checkpoint, require_thread
from ...model.collection import Distance
from ...model.rows import Vector
from ..ranking.geometry import FARTHEST, distances
from .columns import Arrays, Mask, Slots, joined
from .growable_array import GrowableArray

EXACT_UP_TO = 40_000
SIGN_BITS = 512
SIGN_MARGIN = 2 * math.sqrt(SIGN_BITS)  # four standard deviations of the count of differing bits
MAX_LIMIT_BY_SIGNS = 50  # The end of a longer list is among unrelated rows, which bits cannot tell apart.
FLOAT_SLACK = 1e-5
MAX_SPARE = 20  # So many needless vectors cost less to fetch than a second round does.
CHUNK, GROUP = 512, 16
MAX_BYTES_ON_LOOP = 12 * 2**20  # A longer scan would be given up there after it had been made.

Fetch = Callable[[Slots], list[bytes | None]]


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


def _compare(query: NDArray[Any], codes: NDArray[Any], metric: Any, dtype: Any) -> Vector:
    return np.asarray(simsimd.cdist(query, codes, metric=metric, dtype=dtype, out_dtype="float32"))[0]


def _compare_some(query: NDArray[Any], codes: NDArray[Any], slots: Slots, metric: Any, dtype: Any) -> Vector:
    require_thread() if len(slots) * codes.shape[1] > MAX_BYTES_ON_LOOP else checkpoint()
    if len(slots) * 3 > len(codes):  # To gather a row costs more than to scan it, so only a small share is gathered.
        return _compare(query, codes, metric, dtype).take(slots)
    return joined([_compare(query, codes.take(chunk, axis=0), metric, dtype) for chunk in _chunks(slots)])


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

    def __len__(self) -> int:
        return len(self["present"])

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


class _Part(NamedTuple):
    """Those of a segment's rows that are still in the running."""

    start: int
    codes: Vectors
    slots: Slots


def _kept(parts: list[_Part], masks: list[Mask]) -> list[_Part]:
    kept = (each._replace(slots=each.slots.compress(mask)) for each, mask in zip(parts, masks, strict=True))
    return [each for each in kept if len(each.slots)]


def _minima(values: NDArray[Any], count: int) -> NDArray[Any]:
    """Those of small groups, where there are many. The lowest `count` of them are nearly the lowest of all."""
    groups = len(values) // GROUP
    return values if groups < 8 * count else values[: groups * GROUP].reshape(GROUP, -1).min(axis=0)


class Scan:
    """One search through a table. Each bound is taken over all segments, so it does not matter where a row lies."""

    def __init__(self, parts: Sequence[tuple[int, Vectors]], metric: Distance, vector: Vector, limit: int) -> None:
        """`parts` has each segment's first slot, and its codes."""
        self._parts = parts
        self._metric = metric
        self._vector = vector
        self._limit = limit
        self._length = _lengths(vector[None])[0]
        self._unit = vector.astype(np.float64) / (self._length or 1)

    def _last(self, values: list[NDArray[Any]]) -> Any:
        return np.partition(joined(values), self._limit - 1)[self._limit - 1]

    def _bounds(self, codes: Vectors, slots: Slots, cosines: Vector, error: float) -> tuple[NDArray[Any], NDArray[Any]]:
        """The least and the greatest distance that each row may have, given the query's own rounding `error`."""
        doubt = codes["errors"].take(slots) * (1 + error) + (error + FLOAT_SLACK)
        estimates = 1 - cosines
        if self._metric is not Distance.COSINE:
            lengths = codes["lengths"].take(slots)
            estimates, doubt = -cosines * (lengths * self._length), doubt * (lengths * self._length)
            if self._metric is Distance.SQUARED_L2:
                squares = lengths**2 + self._length**2
                estimates, doubt = squares + 2 * estimates, 2 * doubt + FLOAT_SLACK * squares
        return estimates - doubt, estimates + doubt

    def _by_signs(self, found: list[_Part], query: NDArray[np.int8]) -> list[_Part]:
        signs = _signs(query)
        differing = [_compare_some(signs, each.codes["signs"], each.slots, "hamming", "bin8") for each in found]
        reach = self._last(differing) + SIGN_MARGIN
        return _kept(found, [each <= reach for each in differing])

    def _by_bytes(self, found: list[_Part], query: NDArray[np.int8], scale: float, error: float) -> list[_Part]:
        least, greatest = [], []
        for _, codes, slots in found:
            cosines = _compare_some(query, codes["bytes"], slots, "dot", "int8") * codes["scales"].take(slots) * scale
            low, high = self._bounds(codes, slots, cosines, error)
            least.append(low)
            greatest.append(_minima(high, self._limit))
        reach = self._last(greatest)
        return _kept(found, [each <= reach for each in least])

    def _least_distances(self, part: _Part) -> NDArray[Any]:
        """This pass does not round the query, which halves the doubt and so the vectors to fetch."""
        _, codes, slots = part
        products = [codes["bytes"].take(each, axis=0).astype(np.float64) @ self._unit for each in _chunks(slots)]
        return np.minimum(self._bounds(codes, slots, joined(products) * codes["scales"].take(slots), 0)[0], FARTHEST)

    def _contenders(self, rows: Mask) -> list[_Part]:
        parts = [
            _Part(at, each, np.flatnonzero(rows[at : at + len(each)] & each["present"])) for at, each in self._parts
        ]
        found = [each for each in parts if len(each.slots)]
        if (count := sum(len(each.slots) for each in found)) <= self._limit:
            return found
        query, [scale], [error] = _quantised(self._vector[None])
        if self._metric is Distance.COSINE and count > EXACT_UP_TO and self._limit <= MAX_LIMIT_BY_SIGNS:
            found = self._by_signs(found, query)
        return self._by_bytes(found, query, float(scale), float(error))

    def _measured(self, slots: Slots, fetch: Fetch) -> NDArray[np.float32]:
        stored = (np.frombuffer(b"".join(filter(None, fetch(chunk))), "<f4") for chunk in _chunks(slots))
        return joined([distances(self._metric, each.reshape(-1, len(self._vector)), self._vector) for each in stored])

    def nearest(self, rows: Mask, max_distance: np.float32, fetch: Fetch) -> tuple[Slots, NDArray[np.float32]]:
        """Rising slots among `rows` that include the nearest, with their exact distances."""
        found = self._contenders(rows)
        slots = joined([each.slots + each.start for each in found] or [np.zeros(0, np.intp)])
        least = joined([self._least_distances(each) for each in found] or [np.zeros(0)])
        exact, waiting = np.full(len(slots), np.inf, np.float32), least <= max_distance
        # The likeliest are measured first, since the farthest of those rules out most of the others.
        likeliest = waiting & (least <= self._last([least])) if len(slots) > self._limit + MAX_SPARE else waiting
        while likeliest.any():
            exact[likeliest] = self._measured(slots[likeliest], fetch)
            waiting = waiting & ~likeliest
            likeliest = waiting & (least <= self._last([exact])) if waiting.any() else waiting
        close = exact <= max_distance
        return slots[close], exact[close]
