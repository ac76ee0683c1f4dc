"""The inverted index of one property: for each token, the rows that have it and how often."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...model.collection import DataType, Property
from ...model.rows import Row
from ...model.tokens import row_tokens
from .columns import Mask
from .growable_array import GrowableArray

BYTES_A_TOKEN = 200


class Entries(NamedTuple):
    """All of a property's postings, token after token."""

    tokens: list[bytes]
    sizes: NDArray[Any]
    slots: NDArray[Any]
    counts: NDArray[Any]


def token_bytes(token: str) -> bytes:
    return token.encode(errors="surrogatepass")


class Postings:
    def __init__(self, property: Property) -> None:
        self.source = None if property.type is DataType.TERMS else property.name
        self._property = property
        # Slot and count alternate. An `array` appends in place, so a write never rebuilds anything.
        self._of_token: dict[str, array[int]] = {}
        self._lengths = GrowableArray(np.int32)
        self._entries = 0

    @property
    def lengths(self) -> NDArray[Any]:
        """How many tokens each row has."""
        return self._lengths.values

    @property
    def nbytes(self) -> int:
        return self.lengths.nbytes + 9 * self._entries + BYTES_A_TOKEN * len(self._of_token)

    def put(self, slots: list[int], rows: Sequence[Row], before: Sequence[Row | None]) -> None:
        self._remove(slots, before)
        of_token, lengths = self._of_token, []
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
                self._of_token[token] = array("i", kept.tobytes())
            else:
                del self._of_token[token]

    def _pairs(self, token: str) -> NDArray[np.int32]:
        # A copy, since an `array` that numpy still points into cannot grow.
        return np.array(self._of_token[token], np.int32).reshape(-1, 2)

    def _of(self, token: str) -> tuple[NDArray[Any], NDArray[Any]] | None:
        if token not in self._of_token:
            return None
        pairs = self._pairs(token)
        return pairs[:, 0], pairs[:, 1]

    def among(self, token: str, rows: Mask) -> tuple[NDArray[np.intp], NDArray[Any]] | None:
        """The slots among `rows` that have the token, and its count in each. None if there are none."""
        if (found := self._of(token)) is None:
            return None
        slots, counts = found[0].astype(np.intp), found[1]
        kept = np.flatnonzero(rows.take(slots))
        return (slots.take(kept), counts.take(kept)) if len(kept) else None

    def having(self, tokens: Iterable[str]) -> Mask:
        """The rows that have any of the tokens."""
        mask = np.zeros(len(self.lengths), np.bool_)
        entries = b"".join(self._of_token[token] for token in tokens if token in self._of_token)
        mask[np.frombuffer(entries, np.int32)[::2]] = True
        return mask

    def passing(self, test: Callable[[str], object], holding: str) -> Mask:
        """Only the tokens `holding` that text need be tested."""
        return self.having([token for token in self._of_token if holding in token and test(token)])

    def entries(self) -> Entries:
        tokens = sorted(self._of_token)
        pairs = np.frombuffer(b"".join(map(self._of_token.__getitem__, tokens)), np.int32)
        sizes = np.array([len(self._of_token[token]) // 2 for token in tokens], np.intp)
        return Entries(list(map(token_bytes, tokens)), sizes, pairs[::2], pairs[1::2])
