"""Brings a file in: all of it is checked, then compared with what is stored, then written at once."""

import asyncio
import copy
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO

from ...model.base import Json
from ...model.collection import Collection
from ...model.errors import Forbidden, LimitExceeded
from ...model.memory import Memory
from ...model.rows import embedded_text
from ...sources.imports.entry import Entry, Item, ReadOptions, Remark
from ...stores.embedder import Progress
from ...stores.records import RecordWrite, retrying
from ..access.class_tenants import require_active
from ..access.views import preferences_of
from ..commit.apply import ChangeSet, RowChange, apply
from ..core.class_vectors import uses_model, vectors_to_store
from ..core.context import RequestContext
from ..core.embedding import row_vectors
from .merging import ACTION, plan_records, row_changes
from .preview import with_preview
from .record_lines import Run
from .report import ImportOptions, ImportReport
from .staging import EarlierParts, Staging

Stage = Callable[[str, int | None], Progress]
"""Is told the name of each stage that begins, and its size if that is known. It gives what to tell of the progress."""

LINES_A_STEP = 1000


def unwatched(name: str, total: int | None) -> Progress:
    return lambda done: None


async def staged(
    ctx: RequestContext, items: Iterable[Item], options: ImportOptions, stage: Stage, earlier: EarlierParts
) -> Staging:
    default = (await preferences_of(ctx, ctx.tenant)).privacy.default_trust_level
    trust = min(default, Memory.model_fields["trust"].default) if options.trust is None else options.trust
    await ctx.services.current_catalog()
    staging = Staging(ctx, trust, options.with_grants, earlier)
    remaining, progress = iter(items), stage("Reading", None)
    while taken := await asyncio.to_thread(staging.take, islice(remaining, LINES_A_STEP)):
        progress(taken)
    await staging.find_stored_ids()
    await staging.check_vectors()
    await staging.check_references()
    return staging


async def _embedded(ctx: RequestContext, rows: list[RowChange], stage: Stage) -> list[RowChange]:
    own: dict[Collection, list[RowChange]] = defaultdict(list)  # Classes whose vectors are not the model's.
    for each in rows:
        if not uses_model(ctx.services, each.collection):
            own[each.collection].append(each)
    for collection, changes in own.items():
        await vectors_to_store(ctx.services, collection, [], [each.vector for each in changes])
    rows = [each for each in rows if each.collection not in own]
    given = [each.vector for each in rows]
    missing = sum(vector is None for vector in given) if ctx.services.embedder.reads_text else 0
    texts = [embedded_text(each.collection, each.after) if each.vector is None else "" for each in rows]
    vectors = await row_vectors(ctx.services, texts, given, stage("Embedding", missing) if missing else None)
    rows = [each if each.vector is new else replace(each, vector=new) for each, new in zip(rows, vectors, strict=True)]
    return [*rows, *chain.from_iterable(own.values())]


async def _store(ctx: RequestContext, rows: list[RowChange], records: list[RecordWrite], progress: Progress) -> None:
    """In parts if the engine needs that: members before relationships, and grants last. A second run finishes it."""
    total = len(rows) + len(records)
    size = ctx.services.index.max_write_size or total
    for start in range(0, total, size):
        part = rows[start : start + size], records[max(start - len(rows), 0) : max(start + size - len(rows), 0)]
        await apply(ctx, ChangeSet(ctx.tenant, ACTION, *part))
        progress(sum(map(len, part)))


def require_may_import(ctx: RequestContext) -> None:
    ctx.require_writable()
    if ctx.actor.is_agent:
        raise Forbidden("An import can replace memories and widen access, so it needs a key that is not an agent's.")


async def merged(ctx: RequestContext, staging: Staging, options: ImportOptions, stage: Stage) -> tuple[Run, ChangeSet]:
    """Fits the good lines to what is stored, and stores the change unless this is a dry run."""

    async def attempt() -> tuple[Run, ChangeSet]:
        run = Run(options, copy.deepcopy(staging.tally), set(staging.earlier.kept_rows))
        rows = [
            change
            for collection, lines in staging.rows.items()
            async for change in row_changes(ctx, collection, list(lines.values()), run)
        ]
        await plan_records(ctx, staging.records, run)
        records = list(run.writes.values())
        if not options.dry_run and (rows or records):
            for collection in {each.collection for each in rows}:
                await require_active(ctx, collection, ctx.tenant, is_named=False, to_write=True)
            rows = await _embedded(ctx, rows, stage) if rows else []
            await _store(ctx, rows, records, stage("Storing", len(rows) + len(records)))
        return run, ChangeSet(ctx.tenant, ACTION, rows, records)

    return await retrying(attempt)


async def import_items(
    ctx: RequestContext, items: Iterable[Item], options: ImportOptions, stage: Stage = unwatched
) -> ImportReport:
    """`items` is read in a thread. A dry run reports bad lines, where a real one is stopped by them."""
    require_may_import(ctx)
    staging = await staged(ctx, items, options, stage, EarlierParts())
    if staging.tally.bad and not (options.skip_bad or options.dry_run):
        raise staging.tally.refusal(good=sum(map(len, staging.rows.values())) + len(staging.records))
    run, change = await merged(ctx, staging, options, stage)
    report = run.tally.report(options.dry_run)
    return await with_preview(ctx, report, change) if options.dry_run else report


def _limited(ctx: RequestContext, items: Iterable[Item]) -> Iterator[Item]:
    limits, advice = ctx.services.limits, "Split the file, or use `remember import`."
    deadline = time.monotonic() + limits.max_document_seconds
    for item in items:
        ctx.rows_read += not isinstance(item, Remark)
        if ctx.rows_read > limits.max_rows:
            raise LimitExceeded(f"A request may import {limits.max_rows:,} lines. {advice}", limit="max_rows")
        if time.monotonic() > deadline:
            message = f"The file took over {limits.max_document_seconds} seconds to read. {advice}"
            raise LimitExceeded(message, limit="max_document_seconds")
        yield item


async def import_upload(
    ctx: RequestContext,
    file: IO[bytes],
    name: str,
    reading: ReadOptions,
    options: ImportOptions,
    stage: Stage = unwatched,
) -> ImportReport:
    """A file that came in a request, and so is held to a request's limits, however it is packed."""
    from ...sources.imports.reading import read_file

    limited = replace(reading, max_unpacked_bytes=reading.max_unpacked_bytes or ctx.services.limits.max_body_bytes)
    return await import_items(ctx, _limited(ctx, read_file(file, name, limited)), options, stage)


async def import_rows(ctx: RequestContext, lines: Iterable[Json]) -> ImportReport:
    """Imports lines of Remember's own format that have been parsed already."""
    entries = (Entry(f"line {number}", fields) for number, fields in enumerate(lines, 1))
    return await import_items(ctx, entries, ImportOptions())
