"""The compact codes of vectors, which a search scans in their place."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.rows import Vector
from .columns import Arrays
from .growable_array import GrowableArray
from .signs import SIGN_BITS, signs_of


def lengths_of(vectors: Vector) -> NDArray[np.float64]:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))


def quantised(vectors: Vector) -> tuple[NDArray[np.int8], Vector, Vector]:
    """Unit vectors as bytes, with the scale of each and the length of its rounding error."""
    lengths = lengths_of(vectors)[:, None]
    units = (vectors / np.where(lengths, lengths, 1)).astype(np.float32)
    scales = np.maximum(np.abs(units).max(axis=1), 1e-6) / 127
    codes = np.rint(units / scales[:, None])
    return codes.astype(np.int8), scales, np.linalg.norm(units - codes * scales[:, None], axis=1)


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
            codes, scales, errors = quantised(vectors)
            values = (codes, signs_of(codes), scales, errors, lengths_of(vectors), True)
            for each, value in zip(self._arrays.values(), values, strict=True):
                each.put(list(usable), value)
