"""Imports an export of any size in the memory of a small one, by taking it a part at a time."""

import asyncio
import codecs
import io
import re
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from typing import IO

import orjson

from ...fairness.in_flight import start_next_answer
from ...model.errors import LimitExceeded
from ...model.limits import Limits
from ...sources.imports.entry import Entry, Fault, Item
from ...stores.records import RecordWrite
from ..access.reauthorize import renew
from ..commit.change_set import ChangeSet
from ..core.context import RequestContext
from .importing import Stage, merged, staged, unwatched
from .preview import PREVIEWED, with_preview
from .report import ImportAudience, ImportOptions, ImportPreview, ImportReport, Tally
from .staging import EarlierParts

ROW_KINDS = ("memory", "relationship", "object")
LINES_A_PART = 2000
BYTES_AN_ID = 150
"""What it takes to remember a row of an earlier part."""
EXPORTED = re.compile(rb'(?:\xef\xbb\xbf)?\{"kind": ?"\w+", ?"format_version":')
# The lines after the rows and their history refer to each other in any order, so they stay in one part if they can.
STANDS_ALONE = re.compile(rb'\{"kind": ?"(?:memory|relationship|object|\w+_history)"')
DECIDES_ACCESS = re.compile(rb'\{"kind": ?"(?:grant|preferences)"')

Line = tuple[int, bytes]


def is_export(file: IO[bytes]) -> bool:
    file.seek(0)
    return bool(EXPORTED.match(file.read(100)))


def _lines(file: IO[bytes], maximum: int) -> Iterator[Line]:
    file.seek(0)
    for number, text in enumerate(iter(lambda: file.readline(maximum + 1), b""), 1):
        if len(text) > maximum:
            raise LimitExceeded(f"Line {number:,} has more than {maximum:,} bytes.", limit="max_body_bytes")
        yield number, text


def _parts(file: IO[bytes], limits: Limits) -> Iterator[list[Line]]:
    part: list[Line] = []
    size = 0
    for number, text in _lines(file, limits.max_body_bytes):
        is_enough = size >= limits.max_body_bytes // 4 or len(part) >= LINES_A_PART
        is_full = size + len(text) > limits.max_body_bytes or len(part) >= limits.max_rows
        if is_full or (is_enough and STANDS_ALONE.match(text)):
            yield part
            part, size = [], 0
        part.append((number, text))
        size += len(text)
    yield part


def _item(number: int, text: bytes) -> Item:
    place = f"line {number}"
    try:
        fields = orjson.loads(text.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError as error:
        return Fault(place, f"is not valid JSON: {error.msg}")
    if not isinstance(fields, dict):
        return Fault(place, "is not a JSON object, {…}")
    if not fields.get("id") and str(fields.get("kind") or "memory").strip().lower() in ROW_KINDS:
        # Two such lines that are alike would be taken for one if they were in different parts.
        return Fault(place, "has no `id`, as the lines of an export have. Import it from a file of its own")
    return Entry(place, fields)


def _items(part: list[Line]) -> Iterator[Item]:
    return (_item(number, text) for number, text in part if text.strip())


async def _take(
    ctx: RequestContext, file: IO[bytes], options: ImportOptions, stage: Stage
) -> AsyncIterator[tuple[ImportReport, ChangeSet]]:
    """For each part: the report so far, and that part's change."""
    limits, earlier = ctx.services.limits, EarlierParts()
    progress = stage("Checking" if options.dry_run else "Storing", file.seek(0, io.SEEK_END))
    parts = _parts(file, limits)
    while part := await asyncio.to_thread(next, parts, None):
        await renew(ctx)
        start_next_answer()
        staging = await staged(ctx, _items(part), options, unwatched, earlier)
        run, change = await merged(ctx, staging, options, unwatched)
        earlier.tally, earlier.kept_rows = run.tally, run.kept_rows
        for collection, lines in staging.rows.items() if options.dry_run else ():
            earlier.ids.setdefault(collection, set()).update(lines)
        if sum(map(len, earlier.ids.values())) > (most := limits.max_user_bytes // BYTES_AN_ID):
            raise LimitExceeded(f"An upload may have {most:,} rows. Use `remember import`.", limit="max_user_bytes")
        progress(sum(len(text) for _, text in part))
        yield run.tally.report(options.dry_run), change


async def _access_brought(ctx: RequestContext, file: IO[bytes], options: ImportOptions) -> list[RecordWrite]:
    """The grants are in the last part, and decide who sees the memories of every part."""

    def wanted() -> list[Line]:
        parts = _parts(file, ctx.services.limits)
        found = ([line for line in part if DECIDES_ACCESS.match(line[1])] for part in parts)
        return max(found, key=len)

    staging = await staged(ctx, _items(await asyncio.to_thread(wanted)), options, unwatched, EarlierParts())
    return (await merged(ctx, staging, options, unwatched))[1].records


async def _dry_run(ctx: RequestContext, file: IO[bytes], options: ImportOptions, stage: Stage) -> ImportReport:
    access = await _access_brought(ctx, file, options) if options.with_grants else []
    preview: list[ImportPreview] = []
    audience: Counter[str | None] = Counter()
    notes: dict[str, None] = {}
    report = Tally().report(dry_run=True)
    async for report, change in _take(ctx, file, options, stage):
        shown = await with_preview(ctx, report, replace(change, records=access))
        preview = [*preview, *shown.preview][:PREVIEWED]
        audience.update({each.accessor_user_id: each.memories for each in shown.audience})
        notes |= dict.fromkeys(shown.notes[len(report.notes) :])
    seen = [ImportAudience(accessor_user_id=user, memories=number) for user, number in audience.items()]
    return report.model_copy(update={"preview": preview, "audience": seen, "notes": [*report.notes, *notes]})


async def import_in_parts(ctx: RequestContext, file: IO[bytes], options: ImportOptions, stage: Stage) -> ImportReport:
    """All of it is checked before any is stored. If storing is cut short, a second run finishes it."""
    report = await _dry_run(ctx, file, replace(options, dry_run=True), stage)
    if options.dry_run:
        return report
    if report.bad and not options.skip_bad:
        good = sum(sum(each.model_dump(exclude={"kind"}).values()) for each in report.counts)
        raise Tally(bad=report.bad, problems=report.problems).refusal(good)
    async for so_far, _ in _take(ctx, file, options, stage):
        report = so_far
    return report
