"""A folder, or a zip archive, as a list of files. Nothing is ever unpacked to the disk."""

import gzip
import io
import lzma
import stat
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ...model.errors import BadInput, LimitExceeded, quoted
from ..folders import files_in
from .entry import ReadOptions, Remark, stable_id
from .typed import epoch_time, typed_time

ZIP, GZIP = (b"PK\x03\x04", b"PK\x05\x06"), b"\x1f\x8b"
# Text shrinks some ten times. Where no limit is given, an archive may grow by this much, and a small one to the floor.
MAX_RATIO, FLOOR = 100, 64 * 2**20
MAX_PATH_LENGTH = 1024


@dataclass(frozen=True)
class Member:
    name: str
    """Its path in the bundle, with slashes."""
    read: Callable[[], bytes]
    saved_at: str | None = None


@dataclass(frozen=True)
class Bundle:
    names: tuple[str, ...]
    """What the folder is called. An archive has each name that unpacking it may have given."""
    members: list[Member]
    hidden: list[str]
    unread: list[str]
    """Links, and whatever else is no plain file inside it."""


def left_out(bundle: Bundle, read: Container[str]) -> Iterator[Remark]:
    if others := sorted([*(each.name for each in bundle.members if each.name not in read), *bundle.unread]):
        kinds = Counter(PurePosixPath(name).suffix.lower()[:12] or "other" for name in others).most_common(12)
        yield Remark(
            f"Other files and linked folders are left out: {len(others):,}, such as {quoted(others[0])}. "
            f"They are {', '.join(f'{number:,} {kind}' for kind, number in kinds)}."
        )
    yield from (Remark("Hidden files and folders are left out", name) for name in bundle.hidden)


def folder_bundle(folder: Path) -> Bundle:
    visible, hidden = ({path.relative_to(folder).as_posix(): path for path in paths} for paths in files_in(folder))
    files = {name: path for name, path in visible.items() if path.is_file()}
    members = [Member(name, path.read_bytes, epoch_time(int(path.stat().st_mtime))) for name, path in files.items()]
    return Bundle((folder.resolve().name,), members, list(hidden), [name for name in visible if name not in files])


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError):
        raise BadInput("The archive is damaged, or has a password. Download it again, or unpack it.") from None


class Unpacker:
    """Holds all that is unpacked from one file, archives in it included, to one limit."""

    def __init__(self, file: IO[bytes], options: ReadOptions) -> None:
        self._options = options
        self._maximum = options.max_unpacked_bytes or max(FLOOR, MAX_RATIO * file.seek(0, io.SEEK_END))
        self._unpacked = 0

    def _drain(self, packed: IO[bytes] | gzip.GzipFile) -> bytes:
        pieces = []
        while piece := packed.read(2**20):
            pieces.append(piece)
            self._unpacked += len(piece)
            if self._unpacked > self._maximum:
                message = f"The archive unpacks to more than {self._maximum:,} bytes. Nothing was stored."
                raise LimitExceeded(f"{message} Unpack it, and use `remember import`.", limit="max_body_bytes")
        return b"".join(pieces)

    def gunzip(self, file: IO[bytes]) -> bytes:
        file.seek(0)
        with _undamaged(), gzip.open(file) as packed:
            return self._drain(packed)

    def _read(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
        # Of the other methods, zipfile unpacks a whole block at once, which may be gigabytes. A server cannot risk it.
        if self._options.max_unpacked_bytes and info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadInput("The archive is not packed with Deflate. Unpack it, and import the folder.")
        with _undamaged(), archive.open(info) as packed:
            return self._drain(packed)

    def _listing(self, file: IO[bytes]) -> Bundle:
        with _undamaged():
            archive = zipfile.ZipFile(file)
        members, hidden, unread = [], {}, []
        for info in archive.infolist():
            if (name := _name_of(info)).endswith("/"):
                continue
            parts = name.split("/")
            if {"", ".."} & set(parts) or len(name) > MAX_PATH_LENGTH or stat.S_ISLNK(info.external_attr >> 16):
                unread.append(name)
            elif ends := [at for at, part in enumerate(parts, 1) if part.startswith(".") or part == "__MACOSX"]:
                hidden["/".join(parts[: ends[0]])] = None
            else:
                members.append(Member(name, partial(self._read, archive, info), _saved_at(info, self._options)))
        return Bundle((), members, list(hidden), unread)

    def unzip(self, file: IO[bytes], name: str) -> Bundle:
        parts = [outer := self._listing(file)]
        if outer.members and all(each.name.lower().endswith(".zip") for each in outer.members):  # As Notion's has.
            parts = [replace(outer, members=[]), *(self._listing(io.BytesIO(each.read())) for each in outer.members)]
        members = sorted((each for part in parts for each in part.members), key=lambda each: each.name.split("/"))
        hidden, unread = [n for part in parts for n in part.hidden], [n for part in parts for n in part.unread]
        stem = PurePosixPath(name).stem or stable_id(*(each.name for each in members))
        tops = {each.name[: each.name.find("/") + 1] for each in members}
        if len(tops) != 1 or not (top := tops.pop()):
            return Bundle((stem,), members, hidden, unread)
        inside = [replace(each, name=each.name.removeprefix(top)) for each in members]
        return Bundle((top[:-1], f"{stem}/{top[:-1]}"), inside, hidden, unread)


def _name_of(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & 0x800:  # macOS and Linux write UTF-8, and do not set this flag to say so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./") or "/"


def _saved_at(info: zipfile.ZipInfo, options: ReadOptions) -> str | None:
    """An archive that keeps no times has 1980 for all."""
    with suppress(ValueError):
        if info.date_time[0] > 1980:
            return typed_time("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}".format(*info.date_time), options)
    return None
