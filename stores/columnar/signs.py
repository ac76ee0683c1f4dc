"""A vector as the sides of fixed hyperplanes on which it lies.

Two vectors differ in a share of these bits that tends to their angle over pi, whatever the model.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.rows import Vector

SIGN_BITS = 1024
MARGIN = round(2 * math.sqrt(SIGN_BITS))  # four standard deviations of the count of differing bits
MIN_KEPT = 4000
WITNESSES, MAX_OUTER_SHARE = 50, 0.12


@cache
def _hyperplanes(dimensions: int) -> Vector:
    """Rows of a Hadamard matrix, with random signs. They are at right angles, so bits repeat each other less."""
    random = np.random.default_rng(0)
    rows = (random.permutation(max(dimensions, SIGN_BITS))[:dimensions] % SIGN_BITS).astype(np.uint16)
    is_odd = np.bitwise_count(rows[:, None] & np.arange(SIGN_BITS, dtype=np.uint16)) & 1
    return 1 - 2 * (is_odd ^ random.integers(2, size=(dimensions, 1), dtype=np.uint8)).astype(np.float32)


def signs_of(codes: NDArray[np.int8]) -> NDArray[np.uint8]:
    # The sums are whole numbers below 2 ** 24, so they are exact, and the same for a row in any company.
    return np.packbits(codes.astype(np.float32) @ _hyperplanes(codes.shape[1]) > 0, axis=1)


def rows_kept(count: int, limit: int) -> int:
    """Their share falls as the rows grow, since the nearest of more rows are nearer."""
    return max(MIN_KEPT, 2 * math.isqrt(count * limit))


class Cuts(NamedTuple):
    """How many bits a row may differ in from the query, to be looked at."""

    safe: int
    """A margin beyond the last of the nearest by bits. It drops little unless those stand out."""
    narrow: int
    """What lets in `rows_kept`."""
    half: int
    """What lets in half as many."""


def cuts_for(differing: Sequence[Vector], limit: int) -> Cuts:
    within = np.sum([np.bincount(each.astype(np.intp), minlength=SIGN_BITS + 1) for each in differing], axis=0).cumsum()
    kept = rows_kept(int(within[-1]), limit)
    last, narrow, half = np.searchsorted(within, [limit, kept, kept / 2]).tolist()
    return Cuts(last + MARGIN, narrow, half)


def is_borne_out(cuts: Cuts, differing: Vector, cosines: Vector, limit: int) -> bool:
    """Of the rows within the narrow cut: if few of the nearest lie in its outer half, still fewer lie beyond it."""
    count = min(max(limit, WITNESSES), len(cosines))
    nearest = cosines >= np.partition(cosines, -count)[-count]
    return bool((differing[nearest] >= cuts.half).mean() <= MAX_OUTER_SHARE)
