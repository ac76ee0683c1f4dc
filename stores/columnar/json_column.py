"""What every row has at one path into a JSON property. Only a path that a query uses gets such a column."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import orjson

from ...fairness.checkpoints import checkpoint
from ...model.collection import Property
from ...model.json_paths import TEXT, JsonPath, is_json_null, json_groups, json_sort_key, json_tokens, value_at
from ...model.rows import Row
from .columns import NULL_KEY, DictionaryColumn, Mask, Slots
from .growable_array import GrowableArray

BYTES_A_VALUE = 400
SOME_OBJECT = {"": None}  # What is inside an object belongs to other paths.


def _rough(token: str) -> int:
    """A number that never contradicts the order of tokens, though it may tie where they do not."""
    start = token[1:8].encode()[:7].hex() if token[0] == TEXT else token[1:15]
    return int(token[0].encode().hex() + start.ljust(14, "0"), 16)


class JsonColumn(DictionaryColumn):
    """A distinct value is the list of all that the path leads to in a row."""

    def __init__(self, property: Property, path: JsonPath) -> None:
        super().__init__(property)
        self._path = path
        self._codes_with: dict[str, list[int]] = {}
        self._is_null = GrowableArray(np.bool_)
        self._is_null.put([0], True)
        # One entry for each token of each distinct value.
        self._tokens: list[str] = []
        self._rough_tokens = GrowableArray(np.int64)
        self._token_codes = GrowableArray(np.intp)

    def put(self, slots: list[int], rows: Sequence[Row], before: Sequence[Row | None]) -> None:
        first_new, codes = len(self._distinct), []
        for row in rows:
            items = [SOME_OBJECT if item and isinstance(item, dict) else item for item in value_at(row, self._path)]
            codes.append(self._code_of.setdefault(orjson.dumps(items) if items else None, len(self._distinct)))
            if codes[-1] == len(self._distinct):
                self._distinct.append(items)
        self._codes.put(slots, codes)
        if new := list(range(first_new, len(self._distinct))):
            self._index(new)

    def _index(self, codes: list[int]) -> None:
        values = [self._distinct[code] for code in codes]
        self._is_null.put(codes, [is_json_null(items) for items in values])
        self._prefixes.put(codes, [_rough(key[0]) if key else NULL_KEY for key in map(json_sort_key, values)])
        entries = [(token, code) for code in codes for token in set(json_tokens(self._distinct[code]))]
        if places := list(range(len(self._tokens), len(self._tokens) + len(entries))):
            self._rough_tokens.put(places, [_rough(token) for token, _ in entries])
            self._token_codes.put(places, [code for _, code in entries])
        for token, code in entries:
            self._tokens.append(token)
            self._codes_with.setdefault(token, []).append(code)
            self._text_bytes += BYTES_A_VALUE + 3 * len(token)

    def _having_entries(self, entries: Mask) -> Mask:
        wanted = np.zeros(len(self._distinct), np.bool_)
        wanted[self._token_codes.values[entries]] = True
        return wanted.take(self.codes)

    def _entries_of_type(self, token: str) -> Mask:
        return self._rough_tokens.values >> 56 == ord(token[0])

    def null(self) -> Mask:
        return self._is_null.values.take(self.codes)

    def with_any(self, tokens: Iterable[str]) -> Mask:
        checkpoint()
        return self.having([code for token in tokens for code in self._codes_with.get(token, ())])

    def with_type_of(self, token: str) -> Mask:
        return self._having_entries(self._entries_of_type(token))

    def with_text(self, test: Callable[[str], object]) -> Mask:
        return self.with_any(token for token in self._codes_with if token[0] == TEXT and test(token[1:]))

    def beyond(self, compare: Callable[[Any, Any], Any], bound: str) -> Mask:
        rough = self._rough_tokens.values
        passing = compare(rough, _rough(bound)) & self._entries_of_type(bound)
        ties = np.flatnonzero(rough == _rough(bound))
        passing[ties] = [compare(self._tokens[entry], bound) for entry in ties.tolist()]
        return self._having_entries(passing)

    def group_sizes(self, slots: Slots) -> Counter[tuple[str, str]]:
        """How many of those rows each group has, by its token and label."""
        counts = np.bincount(self.codes.take(slots), minlength=1)
        sizes: Counter[tuple[str, str]] = Counter()
        for code in (np.flatnonzero(counts[1:]) + 1).tolist():
            checkpoint()
            for group in json_groups(self._distinct[code]).items():
                sizes[group] += int(counts[code])
        return sizes
