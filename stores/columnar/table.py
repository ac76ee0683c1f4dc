"""One tenant's rows of one collection: any number of segments that never change, and then the tail.

The table's slots run through them in that order. A row that is written goes to the tail, and dies where it was.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.collection import Collection, Property
from ...model.rows import Vector
from .columns import Mask, Slots, joined
from .mapped import MappedSegment
from .segment import Segment
from .tail import StoredRow, Tail


class Table:
    def __init__(self, mapped: Sequence[MappedSegment] = ()) -> None:
        self.properties: dict[str, Property] = {}
        self.version = 0
        """That of the collection whose properties it has."""
        self.mapped = mapped
        self.tail = Tail()
        self.segments: list[Segment] = [*mapped, self.tail]
        self.starts = [0, *accumulate(map(len, mapped))]
        """The first slot of each segment."""

    def __len__(self) -> int:
        return self.starts[-1] + len(self.tail)

    @property
    def nbytes(self) -> int:
        return sum(segment.nbytes for segment in self.segments)

    @property
    def live(self) -> Mask:
        return self.whole(lambda segment: segment.live)

    def put(self, stored: Sequence[StoredRow]) -> None:
        """Takes in new and changed rows."""
        for segment in self.mapped:
            segment.kill([id for id, _, _ in stored])
        self.tail.put(stored)

    def whole(self, read: Callable[[Segment], NDArray[Any]]) -> NDArray[Any]:
        """One array from those of all segments. It must not be changed."""
        return joined([read(segment) for segment in self.segments])

    def split(self, slots: Slots) -> Iterator[tuple[Segment, Slots]]:
        """Slots in rising order, as each segment numbers them. There is always one part at least."""
        cuts = [*np.searchsorted(slots, self.starts).tolist(), len(slots)]
        for segment, start, first, end in zip(self.segments, self.starts, cuts, cuts[1:], strict=False):
            if first < end or (segment is self.tail and not len(slots)):
                yield segment, slots[first:end] - start if start else slots[first:end]

    def slots_of(self, ids: Sequence[str]) -> Slots:
        """-1 for an id that no live row has."""
        slots = np.full(len(ids), -1, np.intp)
        for segment, start in zip(self.segments, self.starts, strict=True):
            found = segment.slots_of(ids)
            slots = np.where(found >= 0, found + start, slots)
        return slots

    def ids(self, slots: Slots) -> list[str]:
        """Of slots in rising order, as for `vectors`."""
        return [id for segment, some in self.split(slots) for id in segment.ids(some)]

    def vectors(self, slots: Slots) -> list[bytes | None]:
        return [vector for segment, some in self.split(slots) for _, vector in segment.rows(some, False, True)]

    def rows(self, slots: Sequence[int], vectors: bool) -> list[tuple[bytes, Vector | None]]:
        """The JSON and the vector of each, in any order of slots."""
        rising = sorted(slots)
        found = [
            row for segment, some in self.split(np.array(rising, np.intp)) for row in segment.rows(some, True, vectors)
        ]
        return [
            (row_json, np.frombuffer(vector, "<f4") if vectors and vector else None)
            for row_json, vector in map(dict(zip(rising, found, strict=True)).__getitem__, slots)
        ]


class Tables(dict[str, Table]):
    """By the names of their collections. A table takes in rows before it knows their properties."""

    def __missing__(self, name: str) -> Table:
        return self.setdefault(name, Table())

    def of(self, collection: Collection) -> Table:
        table = self[collection.name]
        if collection.version >= table.version:  # A later version has every property of an earlier one.
            table.properties, table.version = collection.properties, collection.version
            for segment in table.segments:
                segment.properties = collection.properties
        return table
