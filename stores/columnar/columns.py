"""One property of every row, in arrays indexed by slot."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...model.collection import DataType, Property
from ...model.rows import Row
from ...model.times import parse_time, to_micros
from ..ranking.ordering import sort_key
from .growable_array import GrowableArray

Mask = NDArray[np.bool_]
Slots = NDArray[np.intp]
Keys = NDArray[Any]
Arrays = Mapping[str, NDArray[Any]]
"""One column as a file has it."""

NULL_KEY = np.iinfo(np.int64).min + 1


def joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


class Scalars:
    """Numbers, dates in microseconds, lengths or ids. `read` gives a row's value, or None."""

    def __init__(self, source: str, dtype: DTypeLike, read: Callable[[Row], Any]) -> None:
        self.source = source
        self._read = read
        self._values = GrowableArray(dtype)
        self._present = GrowableArray(np.bool_)

    @property
    def values(self) -> NDArray[Any]:
        return self._values.values

    @property
    def present(self) -> Mask:
        return self._present.values

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + self.present.nbytes

    def put(self, slots: list[int], rows: Sequence[Row], before: Sequence[Row | None]) -> None:
        values = [self._read(row) for row in rows]
        self._present.put(slots, [value is not None for value in values])
        self._values.put(slots, [value or 0 for value in values])

    def adopt(self, arrays: Arrays) -> None:
        self._values.adopt(arrays["values"])
        self._present.adopt(arrays["present"])

    def rough_keys(self, slots: Slots) -> Keys:
        """Numbers that never contradict the sort order, though they may tie where it does not."""
        values = self.values[slots]
        if values.dtype.kind == "S":
            return values.astype("S8").view(">i8").astype(np.int64)
        return np.where(self.present[slots], values, NULL_KEY)


class DictionaryColumn:
    """Whole texts, or whole lists. Each distinct value has a code, and code 0 is null."""

    def __init__(self, property: Property) -> None:
        self.source = property.name
        self._type = property.type
        self._distinct: list[Any] = [None]
        self._code_of: dict[Any, int] = {None: 0}
        self._codes = GrowableArray(np.int32)
        self._prefixes = GrowableArray(np.int64)
        self._prefixes.put([0], NULL_KEY)
        self._text_bytes = 0

    @property
    def codes(self) -> NDArray[np.int32]:
        return self._codes.values

    @property
    def prefixes(self) -> NDArray[np.int64]:
        """For each code, the start of its value as a number."""
        return self._prefixes.values

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self._text_bytes

    def value_of(self, code: int) -> Any:
        return self._distinct[code]

    def code_of(self, text: Any) -> int | None:
        return self._code_of.get(text)

    def values(self) -> Iterable[Any]:
        """In the order of their codes, from 1."""
        return self._distinct[1:]

    def put(self, slots: list[int], rows: Sequence[Row], before: Sequence[Row | None]) -> None:
        self._codes.put(slots, [self._code(row.get(self.source)) for row in rows])

    def _code(self, value: Any) -> int:
        if isinstance(value, list):
            value = tuple(value) or None
        code = self._code_of.get(value)
        if code is None:
            code = self._code_of[value] = len(self._distinct)
            self._distinct.append(value)
            self._prefixes.grow_to(code + 1)
            start = sort_key(self._type, value)[0][:7].encode()[:7]
            self._prefixes.values[code] = int.from_bytes(start.ljust(7, b"\0"))
            self._text_bytes += 160 + (len(value) if isinstance(value, str) else 100 * len(value))
        return code

    def having(self, codes: Sequence[int]) -> Mask:
        if len(codes) <= 1:
            return self.codes == (codes[0] if codes else -1)
        wanted = np.zeros(len(self.prefixes), np.bool_)
        wanted[list(codes)] = True
        return wanted.take(self.codes)

    def equal_to_any(self, texts: Iterable[Any]) -> Mask:
        return self.having([code for text in texts if (code := self.code_of(text))])

    def passing(self, test: Callable[[Any], object]) -> Mask:
        return self.having([code for code, value in enumerate(self.values(), 1) if test(value)])

    def rough_keys(self, slots: Slots) -> Keys:
        return self.prefixes[self.codes[slots]]

    def sort_keys(self, slots: Slots) -> tuple[list[tuple[Any, ...]], Slots]:
        """Those of the distinct values in those rows, and which of them each row has."""
        codes, places = np.unique(self.codes[slots], return_inverse=True)
        return [sort_key(self._type, self.value_of(code)) for code in codes.tolist()], places

    def _elements(self, value: Any) -> Sequence[Any]:
        """Dates are given in microseconds."""
        elements = value if isinstance(value, tuple) else (value,)
        return [to_micros(parse_time(each)) for each in elements] if self._type is DataType.DATE else elements

    def holding(self, element: Any) -> Mask:
        """The rows whose list has the element."""
        return self.passing(lambda value: element in self._elements(value))

    def occurrences(self, slots: Slots, once_a_row: bool = False) -> Counter[Any]:
        """How often each text, or each element of a list, occurs in those rows."""
        counts = np.bincount(self.codes.take(slots), minlength=1)
        totals: Counter[Any] = Counter()
        for code in (np.flatnonzero(counts[1:]) + 1).tolist():
            elements = self._elements(self.value_of(code))
            for element in set(elements) if once_a_row else elements:
                totals[element] += int(counts[code])
        return totals
