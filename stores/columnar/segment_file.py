"""The file of a segment: its arrays, then a directory of them in JSON, and then the directory's length and checksum.

It is written once and never changed. A column's checksums are verified when a process first uses that column.
"""

import mmap
import os
import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson
from numpy.typing import NDArray

from .columns import Arrays

FOOTER = struct.Struct("<QI")
ALIGNMENT = 64
VERIFIED_AT_ONCE = 2**22


@dataclass(frozen=True, slots=True)
class Label:
    """What a file says of itself."""

    name: str
    recipe: str
    """Tells apart the releases whose columns may differ for the same rows."""
    collection: str
    version: int


class DamagedSegment(Exception):
    def __init__(self, path: Path) -> None:
        super().__init__(path.name)
        self.path = path


def write_segment(file: BinaryIO, label: Label, columns: Iterable[tuple[str, Arrays]]) -> None:
    """An array of zeros takes no room, and most of those of a rare property are."""
    directory: dict[str, dict[str, object]] = {}
    for key, arrays in columns:
        directory[key] = {}
        for name, array in arrays.items():
            data, offset = np.ascontiguousarray(array).reshape(-1).view(np.uint8), None
            if data.any():
                file.write(bytes(-file.tell() % ALIGNMENT))
                offset = file.tell()
                file.write(data.data)
            directory[key][name] = (array.dtype.str, array.shape, offset, zlib.crc32(data.data))
    text = orjson.dumps({"label": label, "columns": directory})
    file.write(text + FOOTER.pack(len(text), zlib.crc32(text)))
    file.flush()
    os.fsync(file.fileno())


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


class SegmentFile:
    """It is unmapped once nothing refers to it or to one of its arrays."""

    def __init__(self, path: Path, recipe: str) -> None:
        """Raises `DamagedSegment` unless the file was made under this name and by this recipe."""
        self.path = path
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            self._stamp, self.size = _stamp(status), status.st_size
            if self.size < FOOTER.size:
                raise DamagedSegment(path)
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        end = self.size - FOOTER.size
        length, checksum = FOOTER.unpack(self._map[end:])
        if not 0 < length <= end or self._checksum(end - length, end) != checksum:
            raise DamagedSegment(path)
        directory = orjson.loads(self._map[end - length : end])
        if (directory["label"].get("name"), directory["label"].get("recipe")) != (path.name, recipe):
            raise DamagedSegment(path)
        self.label = Label(**directory["label"])
        self._columns: dict[str, dict[str, list[Any]]] = directory["columns"]
        self.keys = self._columns.keys()

    @property
    def is_unchanged(self) -> bool:
        try:
            return _stamp(self.path.stat()) == self._stamp
        except OSError:
            return False

    def _checksum(self, start: int, end: int) -> int:
        """The pages are let go as it goes, so that only those that searches touch count as this process's memory."""
        checksum = 0
        for first in range(start, end, VERIFIED_AT_ONCE):
            last, page = min(first + VERIFIED_AT_ONCE, end), first - first % mmap.PAGESIZE
            checksum = zlib.crc32(memoryview(self._map)[first:last], checksum)
            self._map.madvise(mmap.MADV_DONTNEED, page, last - page)
        return checksum

    def _array(self, dtype: str, shape: list[int], offset: int | None, checksum: int) -> NDArray[Any]:
        if offset is None:
            return np.zeros(shape, dtype)
        count = int(np.prod(shape))
        end = offset + count * np.dtype(dtype).itemsize
        if end > self.size or self._checksum(offset, end) != checksum:
            raise DamagedSegment(self.path)
        return np.frombuffer(self._map, dtype, count, offset).reshape(shape)

    def arrays(self, key: str) -> Arrays:
        """Raises `DamagedSegment` if one is not as it was written."""
        return {name: self._array(*entry) for name, entry in self._columns[key].items()}
