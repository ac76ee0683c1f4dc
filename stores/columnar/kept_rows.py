"""The rows of a small segment that is much used are kept in memory, since each read from the store takes time.

A change number always stands for the same row, so what is kept never goes stale. It is only read for live rows.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...fairness.checkpoints import checkpoint, require_thread
from .segment import CHUNK

Rows = dict[int, tuple[bytes, bytes | None]]
Fetch = Callable[[list[int], bool, bool], Rows]
"""Those of the rows with these change numbers that are still stored. The flags ask for their JSON and their vectors."""

MAX_ROWS, MAX_BYTES = 16_384, 48 * 2**20
BYTES_A_ROW = 200  # Python's own objects.


class KeptRows:
    """It reads them all once a quarter as many have been read singly, which a short-lived process seldom reaches."""

    def __init__(self, fetch: Fetch, changes: NDArray[np.int64]) -> None:
        self._fetch, self._changes = fetch, changes
        self._reads_left = len(changes) // 4 if len(changes) <= MAX_ROWS else None
        self._rows: Rows = {}
        self.nbytes = 0

    def _keep_all(self) -> None:
        require_thread()
        rows: Rows = {}
        changes, size = self._changes.tolist(), 0
        for start in range(0, len(changes), CHUNK):
            checkpoint()
            rows |= (found := self._fetch(changes[start : start + CHUNK], True, True))
            size += sum(BYTES_A_ROW + len(document) + len(vector or b"") for document, vector in found.values())
            if size > MAX_BYTES:
                return
        self._rows, self.nbytes = rows, size

    def get(self, changes: list[int], documents: bool, vectors: bool) -> Rows:
        if self._reads_left is not None:
            self._reads_left -= len(changes)
            if self._reads_left < 0:
                self._keep_all()
                self._reads_left = None
        kept = {change: self._rows[change] for change in changes if change in self._rows} if self._rows else {}
        return kept if len(kept) == len(changes) else self._fetch(changes, documents, vectors)
