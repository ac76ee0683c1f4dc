"""The columns that look values up by their text, over a file's arrays, so that nothing is loaded to use them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from ...fairness.checkpoints import checkpoint
from ...model.collection import Property
from .columns import Arrays, DictionaryColumn, Mask
from .postings import Entries, Postings, token_bytes

ITEMS_A_CHECKPOINT = 1024
HEAD = 8  # So many bytes of each item are kept as a number too, which is far quicker to search by.


class Lexicon:
    """Distinct byte strings in rising order, end to end."""

    def __init__(self, arrays: Arrays) -> None:
        self._text, self._bounds = arrays["text"].data, arrays["bounds"].data
        self._heads = arrays["heads"].data

    @staticmethod
    def arrays(items: Sequence[bytes]) -> Arrays:
        bounds = np.cumsum([0, *map(len, items)], dtype=np.int64)
        heads = np.array([item[:HEAD] for item in items], f"S{HEAD}").view(">u8").astype(np.uint64)
        return {"text": np.frombuffer(b"".join(items), np.uint8), "bounds": bounds, "heads": heads}

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, number: int) -> bytes:
        return self._text[self._bounds[number] : self._bounds[number + 1]].tobytes()

    def __iter__(self) -> Iterator[bytes]:
        for first in range(0, len(self), ITEMS_A_CHECKPOINT):
            checkpoint()
            for start, end in pairwise(self._bounds[first : first + ITEMS_A_CHECKPOINT + 1]):
                yield self._text[start:end].tobytes()

    def that_may_hold(self, part: bytes) -> Iterator[tuple[int, bytes]]:
        """The items in which those bytes begin, with their numbers."""
        search, start = re.compile(re.escape(part)).search, 0
        while found := search(self._text, start):
            checkpoint()
            number = bisect_right(self._bounds, found.start()) - 1
            yield number, self[number]
            start = self._bounds[number + 1]

    def find(self, item: bytes) -> int | None:
        head = int.from_bytes(item[:HEAD].ljust(HEAD, b"\0"))
        end = bisect_right(self._heads, head)
        number = bisect_left(self, item, bisect_left(self._heads, head, 0, end), end)
        return number if number < end and self[number] == item else None


def _decoded(item: bytes) -> Any:
    value = orjson.loads(item)
    return tuple(value) if isinstance(value, list) else value


class MappedDictionaryColumn(DictionaryColumn):
    """The lexicon has the JSON of each value, from code 1."""

    def __init__(self, property: Property, arrays: Arrays) -> None:
        super().__init__(property)
        self._codes.adopt(arrays["codes"])
        self._prefixes.adopt(arrays["prefixes"])
        self._lexicon = Lexicon(arrays)
        self._text_bytes = arrays["text"].nbytes + 16 * len(self._lexicon)

    def value_of(self, code: int) -> Any:
        checkpoint()
        return _decoded(self._lexicon[code - 1]) if code else None

    def code_of(self, text: Any) -> int | None:
        with suppress(orjson.JSONEncodeError):  # What JSON cannot hold is in no row.
            number = self._lexicon.find(orjson.dumps(text))
            return None if number is None else number + 1

    def values(self) -> Iterable[Any]:
        return map(_decoded, self._lexicon)


class MappedPostings(Postings):
    def __init__(self, property: Property, arrays: Arrays) -> None:
        super().__init__(property)
        self._lengths.adopt(arrays["lengths"])
        self._lexicon = Lexicon(arrays)
        self._starts, self._slots, self._counts = arrays["starts"], arrays["slots"], arrays["counts"]
        self._size = sum(each.nbytes for each in arrays.values())

    @property
    def nbytes(self) -> int:
        return self._size

    def _of(self, token: str) -> tuple[NDArray[Any], NDArray[Any]] | None:
        if (number := self._lexicon.find(token_bytes(token))) is None:
            return None
        start, end = self._starts[number : number + 2].tolist()
        return self._slots[start:end], self._counts[start:end]

    def having(self, tokens: Iterable[str]) -> Mask:
        mask = np.zeros(len(self.lengths), np.bool_)
        for token in tokens:
            if found := self._of(token):
                mask[found[0]] = True
        return mask

    def passing(self, test: Callable[[str], object], holding: str) -> Mask:
        lexicon, passed = self._lexicon, np.zeros(len(self._lexicon), np.bool_)
        tokens = lexicon.that_may_hold(token_bytes(holding)) if holding else enumerate(lexicon)
        passed[[number for number, token in tokens if test(token.decode())]] = True
        mask = np.zeros(len(self.lengths), np.bool_)
        mask[self._slots[passed.repeat(np.diff(self._starts))]] = True
        return mask

    def entries(self) -> Entries:
        return Entries(list(self._lexicon), np.diff(self._starts), self._slots, self._counts)
