"""Disk space that is held back, so that access can be taken away when the disk is full."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FILE_NAME = "reserve"
STEP = 256 * 1024
MAX_SIZE = 8 * 2**20
BLOCK = 4096


def _extend(path: Path, size: int) -> None:
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if hasattr(os, "posix_fallocate"):
            os.posix_fallocate(file.fileno(), file.tell(), size)
        else:
            file.write(os.urandom(size))  # Zeros might be compressed away.


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


class Reserve:
    """Its methods need the write lock, or one process could take the space that another has just released."""

    def __init__(self, log: Path) -> None:
        self._log = log
        self._path = log.with_name(FILE_NAME)

    def refill(self) -> None:
        """Takes what it can. It covers the log as well, since moving that into the store is what frees space again."""
        with suppress(OSError):
            wanted = min(STEP * (2 + _size(self._log) // STEP), MAX_SIZE)
            piece = wanted
            while piece >= BLOCK and (missing := wanted - _size(self._path)) > 0:
                try:
                    _extend(self._path, min(piece, missing))
                except OSError:
                    piece //= 2

    @contextmanager
    def released(self) -> Iterator[None]:
        """What is left over is taken back at once, so that ordinary writes never get it."""
        self._path.unlink(missing_ok=True)
        try:
            yield
        finally:
            self.refill()
