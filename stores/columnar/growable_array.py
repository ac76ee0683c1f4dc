"""An array that grows by rows at constant cost."""

import numpy as np
from numpy.typing import DTypeLike, NDArray


class GrowableArray:
    """`values` is the part in use. New rows are zero."""

    def __init__(self, dtype: DTypeLike, *width: int) -> None:
        self._room = np.zeros((0, *width), dtype)
        self.values: NDArray = self._room

    def adopt(self, values: NDArray) -> None:
        """Takes an array as it is, without a copy. It may be read-only."""
        self.values = self._room = values

    def grow_to(self, size: int) -> None:
        if size > len(self._room):
            # In a large array, room that is never written costs address space alone.
            self._room = np.zeros((size + size // 4 + 1, *self._room.shape[1:]), self._room.dtype)
            self._room[: len(self.values)] = self.values
        if size > len(self.values):
            self.values = self._room[:size]

    def put(self, slots: list[int], values: object) -> None:
        self.grow_to(max(slots) + 1)
        self.values[slots] = values
