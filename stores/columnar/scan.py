"""Nearest neighbours by a scan. Each row has codes of its own, so no hidden row can affect a visible one.

The scan reads bytes, a quarter of the memory of the vectors, and keeps every row that could still be among the nearest
given its rounding error. Only those are measured exactly, so the result is exact. Above `EXACT_UP_TO` visible rows, a
search by cosine starts with a pass over bits, which drops most rows, and it allows only for a likely rounding error.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import simsimd
from numpy.typing import NDArray

from ...fairness.checkpoints import checkpoint, require_thread
from ...model.collection import Distance
from ...model.rows import Vector
from ..ranking.geometry import FARTHEST, distances
from .columns import Mask, Slots, joined
from .signs import SIGN_BITS, cuts_for, is_borne_out, signs_of
from .vectors import Vectors, lengths_of, quantised

EXACT_UP_TO = 40_000
FLOAT_SLACK = 1e-5
DEVIATIONS = 6
MAX_SPARE = 20  # So many needless vectors cost less to fetch than a second round does.
CHUNK = 512
MAX_BYTES_ON_LOOP = 12 * 2**20  # A longer search would be given up there when it was nearly done.
BYTES_A_HIT = 2**16  # To fetch and measure a row takes as long as to scan so many.

Fetch = Callable[[Slots], list[bytes | None]]


def _chunks(slots: Slots) -> Iterator[Slots]:
    for start in range(0, len(slots), CHUNK):
        checkpoint()
        yield slots[start : start + CHUNK]


def _compare(query: NDArray[Any], codes: NDArray[Any], metric: Any, dtype: Any) -> Vector:
    return np.asarray(simsimd.cdist(query, codes, metric=metric, dtype=dtype, out_dtype="float32"))[0]


def _compare_some(query: NDArray[Any], codes: NDArray[Any], slots: Slots, metric: Any, dtype: Any) -> Vector:
    checkpoint()
    if len(slots) * 3 > len(codes):  # To gather a row costs more than to scan it, so only a small share is gathered.
        return _compare(query, codes, metric, dtype).take(slots)
    return joined([_compare(query, codes.take(chunk, axis=0), metric, dtype) for chunk in _chunks(slots)])


class _Part(NamedTuple):
    """Those of a segment's rows that are still in the running."""

    start: int
    codes: Vectors
    slots: Slots


def _kept(parts: list[_Part], places: list[Slots]) -> list[_Part]:
    pairs = zip(parts, places, strict=True)
    return [_Part(start, codes, slots.take(some)) for (start, codes, slots), some in pairs if len(some)]


class Scan:
    """One search through a table. Each bound is taken over all segments, so it does not matter where a row lies."""

    def __init__(
        self, parts: Sequence[tuple[int, Vectors]], rows: Mask, metric: Distance, vector: Vector, limit: int
    ) -> None:
        """`parts` has each segment's first slot, and its codes. It looks among `rows`."""
        masks = [(at, each, rows[at : at + len(each)] & each["present"]) for at, each in parts]
        self._count = sum(int(np.count_nonzero(mask)) for *_, mask in masks)
        self._is_exact = metric is not Distance.COSINE or self._count <= EXACT_UP_TO
        scanned = self._count * (len(vector) if self._is_exact else SIGN_BITS // 8)
        if scanned + min(limit, self._count) * BYTES_A_HIT > MAX_BYTES_ON_LOOP:
            require_thread()
        self._parts = [_Part(at, each, slots) for at, each, mask in masks if len(slots := np.flatnonzero(mask))]
        # At worst a rounding error points along the query. In many dimensions it hardly ever does.
        self._error_share = 1.0 if self._is_exact else min(DEVIATIONS / math.sqrt(len(vector)), 1.0)
        self._metric = metric
        self._vector = vector
        self._limit = limit
        self._rounded = quantised(vector[None])
        self._length = lengths_of(vector[None])[0]
        self._unit = vector.astype(np.float64) / (self._length or 1)

    def _last(self, values: list[NDArray[Any]]) -> Any:
        return np.partition(joined(values), self._limit - 1)[self._limit - 1]

    def _bounds(self, codes: Vectors, slots: Slots, cosines: Vector, error: float) -> tuple[NDArray[Any], NDArray[Any]]:
        """The least and the greatest distance that each row may have, given the query's own rounding `error`."""
        share = self._error_share
        doubt = codes["errors"].take(slots) * (share * (1 + error)) + (share * error + FLOAT_SLACK)
        estimates = 1 - cosines
        if self._metric is not Distance.COSINE:
            lengths = codes["lengths"].take(slots)
            estimates, doubt = -cosines * (lengths * self._length), doubt * (lengths * self._length)
            if self._metric is Distance.SQUARED_L2:
                squares = lengths**2 + self._length**2
                estimates, doubt = squares + 2 * estimates, 2 * doubt + FLOAT_SLACK * squares
        return estimates - doubt, estimates + doubt

    def _cosines(self, found: list[_Part]) -> list[Vector]:
        query, scale, _ = self._rounded
        return [
            _compare_some(query, codes["bytes"], slots, "dot", "int8") * codes["scales"].take(slots) * scale
            for _, codes, slots in found
        ]

    def _by_signs(self, found: list[_Part]) -> tuple[list[_Part], list[Vector]]:
        """Those that the bits leave in, with their cosines by bytes."""
        signs = signs_of(self._rounded[0])
        differing = [_compare_some(signs, each.codes["signs"], each.slots, "hamming", "bin8") for each in found]
        cuts = cuts_for(differing, self._limit)
        if cuts.narrow < cuts.safe:
            inside = [np.flatnonzero(each <= cuts.narrow) for each in differing]
            cosines = self._cosines(kept := _kept(found, inside))
            theirs = joined([each.take(places) for each, places in zip(differing, inside, strict=True)])
            if is_borne_out(cuts, theirs, joined(cosines), self._limit):
                return kept, cosines
        kept = _kept(found, [np.flatnonzero(each <= cuts.safe) for each in differing])
        return kept, self._cosines(kept)

    def _within_reach(self, found: list[_Part], cosines: list[Vector]) -> list[_Part]:
        error = float(self._rounded[2][0])
        bounds = [self._bounds(each.codes, each.slots, own, error) for each, own in zip(found, cosines, strict=True)]
        reach = self._last([greatest for _, greatest in bounds])
        return _kept(found, [np.flatnonzero(least <= reach) for least, _ in bounds])

    def _least_distances(self, part: _Part) -> NDArray[Any]:
        """This pass does not round the query, which halves the doubt and so the vectors to fetch."""
        _, codes, slots = part
        products = [codes["bytes"].take(each, axis=0).astype(np.float64) @ self._unit for each in _chunks(slots)]
        return np.minimum(self._bounds(codes, slots, joined(products) * codes["scales"].take(slots), 0)[0], FARTHEST)

    def _contenders(self) -> list[_Part]:
        if self._count <= self._limit:
            return self._parts
        found, cosines = (self._parts, self._cosines(self._parts)) if self._is_exact else self._by_signs(self._parts)
        return self._within_reach(found, cosines)

    def _measured(self, slots: Slots, fetch: Fetch) -> NDArray[np.float32]:
        stored = (np.frombuffer(b"".join(filter(None, fetch(chunk))), "<f4") for chunk in _chunks(slots))
        return joined([distances(self._metric, each.reshape(-1, len(self._vector)), self._vector) for each in stored])

    def nearest(self, max_distance: np.float32, fetch: Fetch) -> tuple[Slots, NDArray[np.float32]]:
        """Rising slots that include the nearest, with their exact distances."""
        found = self._contenders()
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
