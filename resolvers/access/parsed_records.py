"""Keys, grants and preferences are read for every request, but each revision of one is validated only once."""

from collections.abc import Callable
from typing import Generic, TypeVar

import orjson

from ...stores.records import Path, Record

T = TypeVar("T")

KEPT_BYTES, BYTES_A_RECORD = 4 * 2**20, 2000


class ParsedRecords(Generic[T]):
    """Decorates a function of a record alone. Requests share its results, so nothing may change one."""

    def __init__(self, parse: Callable[[Record], T]) -> None:
        self._parse = parse
        self._known: dict[tuple[Path, str], T] = {}
        self._size = 0

    def __call__(self, record: Record) -> T:
        if (parsed := self._known.get(key := (record.path, record.revision))) is None:
            if self._size > KEPT_BYTES:
                self._known, self._size = {}, 0
            parsed = self._known[key] = self._parse(record)
            self._size += BYTES_A_RECORD + len(orjson.dumps(record.data))
        return parsed
