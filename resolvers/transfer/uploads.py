"""Imports an upload that waits on the disk. It may be far larger than the memory that a request may hold."""

import asyncio
import io
import tempfile
import zipfile
from dataclasses import replace
from datetime import datetime
from typing import IO, Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import Field

from ...fairness.in_flight import BODY_EXPANSION, in_flight
from ...model.base import Model
from ...model.errors import BadInput, LimitExceeded
from ...model.limits import Limits
from ...sources.imports.bundles import GZIP, MAX_PATH_LENGTH, ZIP
from ...sources.imports.entry import ReadOptions
from ..core.context import RequestContext
from .export_parts import import_in_parts, is_export
from .importing import Stage, import_upload
from .report import ImportOptions, ImportReport

PIECE_BYTES = 2**20
MAX_FILES = 50_000
ZIP_YEARS = range(1981, 2108)


class _Listed(Model):
    path: Annotated[str, Field(min_length=1, max_length=MAX_PATH_LENGTH)]
    size: Annotated[int, Field(ge=0)]
    saved_at: Annotated[float, Field(ge=0, lt=2**35)] = 0


class _Listing(Model):
    files: Annotated[list[_Listed], Field(max_length=MAX_FILES)]


def readable_bytes(limits: Limits) -> int:
    """The most text that one user's memory has room for at once."""
    return max(limits.max_body_bytes, limits.max_user_bytes // BODY_EXPANSION)


def _too_large(what: str, maximum: int) -> LimitExceeded:
    advice = "Only Remember's own export can be larger. Split it, or use `remember import`."
    return LimitExceeded(f"{what} has more than {maximum:,} bytes. {advice}", limit="max_user_bytes")


class _Bounded(io.BufferedReader):
    """zipfile reads an archive's list of files at once, however long that is."""

    def __init__(self, file: Any, maximum: int) -> None:
        file.flush()
        super().__init__(io.FileIO(file.fileno(), closefd=False))
        self._maximum = maximum

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > self._maximum:
            raise _too_large("The archive's list of files", self._maximum)
        return super().read(size)


def _pack(body: IO[bytes], packed: IO[bytes], reading: ReadOptions, limits: Limits) -> None:
    """A folder comes as a line of JSON that lists its files, and then their bytes. As a zip, it is read as any is."""
    body.seek(0)
    try:
        listing = _Listing.model_validate_json(body.readline(limits.max_body_bytes))
    except ValueError:
        raise BadInput("The folder's list of files is too long, or cannot be read. Import a zip of it.") from None
    with zipfile.ZipFile(packed, "w") as archive:
        for each in {each.path: each for each in listing.files}.values():
            saved = datetime.fromtimestamp(each.saved_at, ZoneInfo(reading.timezone))
            info = zipfile.ZipInfo(each.path, *[saved.timetuple()[:6]] * (saved.year in ZIP_YEARS))
            info.file_size = left = each.size
            with archive.open(info, "w") as member:
                while left and (piece := body.read(min(left, PIECE_BYTES))):
                    left -= member.write(piece)
            if left:
                raise BadInput("The folder's files are shorter than its list says. Choose it again.")
    if body.read(1):
        raise BadInput("The folder's files are longer than its list says. Choose it again.")


async def _hold(size: int) -> None:
    if request := in_flight.get():
        await request.make_room_for_body(size)


async def import_spooled(
    ctx: RequestContext, file: IO[bytes], name: str, reading: ReadOptions, options: ImportOptions, stage: Stage
) -> ImportReport:
    limits, size = ctx.services.limits, file.seek(0, io.SEEK_END)
    if size > limits.max_body_bytes // 4 and is_export(file):
        await _hold(limits.max_body_bytes)
        return await import_in_parts(ctx, file, options, stage)
    file.seek(0)
    maximum, is_packed = readable_bytes(limits), file.read(4).startswith((*ZIP, GZIP))
    if size > maximum and not is_packed:
        raise _too_large("The file", maximum)
    await _hold(maximum if is_packed else size)
    with _Bounded(file, max(maximum, PIECE_BYTES)) as bounded:
        return await import_upload(ctx, bounded, name, replace(reading, max_unpacked_bytes=maximum), options, stage)


async def import_folder(
    ctx: RequestContext, body: IO[bytes], name: str, reading: ReadOptions, options: ImportOptions, stage: Stage
) -> ImportReport:
    await _hold(readable_bytes(ctx.services.limits))
    with tempfile.TemporaryFile() as packed:
        await asyncio.to_thread(_pack, body, packed, reading, ctx.services.limits)
        return await import_spooled(ctx, packed, name, reading, options, stage)
