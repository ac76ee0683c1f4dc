"""The inverted index of one property: for each token, the rows that have it and how often."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...model.collection import DataType, Property
from ...model.rows import Row
from ...model.tokens import row_tokens
from .columns import Mask
from .growable_array import GrowableArray

BYTES_A_TOKEN = 200


class Postings:
    def __init__(self, property: Property) -> None:
        self.source = None if property.type is DataType.TERMS else property.name
        self._property = property
        # Slot and count alternate. An `array` appends in place, so a write never rebuilds anything.
        self.of_token: dict[str, array[int]] = {}
        self._lengths = GrowableArray(np.int32)
        self._entries = 0

    @property
    def lengths(self) -> NDArray[np.int32]:
        """How many tokens each row has."""
        return self._lengths.values

    @property
    def nbytes(self) -> int:
        return self.lengths.nbytes + 9 * self._entries + BYTES_A_TOKEN * len(self.of_token)

    def put(self, slots: list[int], rows: Sequence[Row], before: Sequence[Row | None]) -> None:
        self._remove(slots, before)
        of_token, lengths = self.of_token, []
        for slot, row in zip(slots, rows, strict=True):
            tokens = row_tokens(self._property, row)
            lengths.append(len(tokens))
            for token, count in Counter(tokens).items():
                if (entries := of_token.get(token)) is None:
                    entries = of_token[token] = array("i")
                entries.append(slot)
                entries.append(count)
                self._entries += 1
        self._lengths.put(slots, lengths)

    def _remove(self, slots: list[int], before: Sequence[Row | None]) -> None:
        leaving: dict[str, list[int]] = {}
        for slot, row in zip(slots, before, strict=True):
            for token in set(row_tokens(self._property, row)) if row else ():
                leaving.setdefault(token, []).append(slot)
        for token, gone in leaving.items():
            pairs = self._pairs(token)
            kept = pairs.compress(~np.isin(pairs[:, 0], gone), axis=0)
            self._entries -= len(gone)
            if len(kept):
                self.of_token[token] = array("i", kept.tobytes())
            else:
                del self.of_token[token]

    def _pairs(self, token: str) -> NDArray[np.int32]:
        # A copy, since an `array` that numpy still points into cannot grow.
        return np.array(self.of_token[token], np.int32).reshape(-1, 2)

    def among(self, token: str, rows: Mask) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """The slots among `rows` that have a known token, and its count in each."""
        pairs = self._pairs(token)
        kept = pairs.compress(rows.take(pairs[:, 0]), axis=0)
        return kept[:, 0].astype(np.intp), kept[:, 1]

    def having(self, tokens: Iterable[str]) -> Mask:
        """The rows that have any of the tokens."""
        mask = np.zeros(len(self.lengths), np.bool_)
        entries = b"".join(self.of_token[token] for token in tokens if token in self.of_token)
        mask[np.frombuffer(entries, np.int32)[::2]] = True
        return mask
