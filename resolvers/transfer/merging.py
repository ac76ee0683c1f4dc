"""Decides between a line and the stored row or record that has its id."""

import asyncio
from collections.abc import AsyncIterator
from datetime import datetime

import numpy as np

from ...model.base import GRAPHQL_INT_MAX
from ...model.built_in import MEMORY
from ...model.collection import Collection
from ...model.rows import ACCESS_KEYS, Row, Vector, embedded_text, make_row, own_fields
from ...model.times import parse_time
from ...policy.rewrite import everything_of
from ...stores import paths
from ...stores.index import PAGE
from ...stores.records import Path, RecordWrite, unchanged_since
from ..commit.change_set import RowChange
from ..core.context import RequestContext
from .record_lines import IncomingRecord, Kept, Run
from .row_lines import Incoming

ACTION = "import"
NOT_COMPARED = frozenset({"version", "updated_at", *ACCESS_KEYS})
VECTOR_TOLERANCE = 1e-3  # One model's vectors differ a little between machines.


def says_the_same(line: Incoming, row: Row, vector: Vector | None) -> bool:
    names = (line.row.keys() | row.keys()) - NOT_COMPARED - line.collection.derived_names - set(line.absent)
    if any(line.row.get(name) != row.get(name) for name in names):
        return False
    if line.vector is None or vector is None:
        return line.vector is None
    return len(vector) == len(line.vector) and np.abs(vector - line.vector).max() < VECTOR_TOLERANCE


def _last_change(row: Row) -> datetime:
    return max(parse_time(row[name]) for name in ("updated_at", "deleted_at") if name in row)


async def _is_as_imported(ctx: RequestContext, collection: Collection, stored: Row) -> bool:
    """Whether its last change was the import of a line that had no time of its own."""
    last = await ctx.services.records.children(
        paths.history_kind(collection)(ctx.tenant, stored["id"]), descending=True, limit=1
    )
    return any(each.data["action"] == ACTION and each.data["at"] == stored["updated_at"] for each in last)


def _only_tells_more(line: Incoming, stored: Row) -> bool:
    """Whether it gives the time of a row that has never changed, and that was dated by its import or its file."""
    is_untouched = stored["version"] == 1 and stored["updated_at"] == stored["created_at"]
    # A note's time may have been among its other properties.
    may_differ = NOT_COMPARED | {"created_at", "trust", "tags", *(["structured_content"] if line.known_ids else [])}
    has_the_rest = all(
        line.row.get(name) == stored[name] for name in own_fields(line.collection, stored).keys() - may_differ
    )
    return is_untouched and has_the_rest and "trust" in line.absent and set(stored["tags"]) <= set(line.row["tags"])


async def reason_to_keep(ctx: RequestContext, line: Incoming, stored: Row) -> str | None:
    """A line wins only if nothing suggests that the stored row has changed since the line was written."""
    has_time, has_version = "updated_at" not in line.absent, "version" not in line.absent
    is_later = has_time and _last_change(line.row) > _last_change(stored)
    if "deleted_at" in stored and "deleted_at" not in line.row:
        was_restored = is_later and line.row["version"] > stored["version"]
        return None if was_restored else f"was deleted at {stored['deleted_at']}"
    is_as_recent = has_time and _last_change(line.row) >= _last_change(stored)
    if not has_version and (is_as_recent or _only_tells_more(line, stored)):
        return None
    if not has_version and not has_time and await _is_as_imported(ctx, line.collection, stored):
        return None
    # Without a time, the line can only tell that the stored row was changed at all.
    is_earlier = (
        _last_change(line.row) < _last_change(stored) if has_time else stored["updated_at"] != stored["created_at"]
    )
    if line.row["version"] < stored["version"] or (
        is_earlier and (has_time or line.row["version"] == stored["version"])
    ):
        return f"has changed since: it is at version {stored['version']}, of {stored['updated_at']}"
    return None


def _replacement(ctx: RequestContext, line: Incoming, stored: Row, is_forced: bool) -> Row:
    fields = own_fields(line.collection, line.row) | {name: stored[name] for name in line.absent if name in stored}
    fields["version"] = min(max(line.row["version"], stored["version"] + 1), GRAPHQL_INT_MAX)
    is_current = not is_forced and "updated_at" not in line.absent
    fields["updated_at"] = line.row["updated_at"] if is_current else ctx.timestamp
    return make_row(line.collection, fields, stored["position"])


async def row_changes(
    ctx: RequestContext, collection: Collection, lines: list[Incoming], run: Run
) -> AsyncIterator[RowChange]:
    """What must be written. A change with no vector has yet to be embedded."""
    index, scope, name = ctx.services.index, everything_of(ctx.tenant, collection, ctx.now), collection.noun
    tally, overwrite = run.tally, run.options.overwrite
    has_rows = bool(lines) and bool(await index.select(scope, limit=1))
    for start in range(0, len(lines), PAGE):
        await asyncio.sleep(0)
        page = lines[start : start + PAGE]
        hits = await index.fetch(scope, (line.row["id"] for line in page), vectors=True) if has_rows else {}
        for line in page:
            hit = hits.get(line.row["id"])
            if hit and run.options.trust is not None and "trust" in line.absent and collection is MEMORY:
                tally.note("--trust is for new memories. Those that are stored already keep their trust.")
            if not hit:
                tally.count(name, "added")
                yield RowChange(collection, None, line.row, line.vector)
            elif says_the_same(line, stored := hit.row(), hit.vector):
                tally.count(name, "unchanged")
            elif (reason := await reason_to_keep(ctx, line, stored)) and not overwrite:
                run.kept_rows |= {(collection.name, hit.id), ("document", stored.get("document_id", ""))}
                tally.keep(name, line.place, f"the stored {name} {hit.id} {reason}")
            else:
                tally.count(name, "updated")
                is_same_text = embedded_text(collection, stored) == embedded_text(collection, line.row)
                vector = (
                    hit.vector
                    if line.vector is None and (is_same_text or not collection.has_vectorizer)
                    else line.vector
                )
                yield RowChange(collection, stored, _replacement(ctx, line, stored, bool(reason)), vector)


async def plan_records(ctx: RequestContext, records: dict[Path, IncomingRecord], run: Run) -> None:
    """Leaves what must be written in `run.writes`."""
    wanted = list(records)
    for start in range(0, len(wanted), PAGE):
        await asyncio.sleep(0)
        page = wanted[start : start + PAGE]
        for path, record in zip(page, await ctx.services.records.get_many(page), strict=True):
            each, kind = records[path], records[path].kind
            stored = kind.to_line(path, record.data) if record else None
            line = each.line if each.line == stored else await kind.merged(ctx, each.line, stored, run)
            if isinstance(line, Kept):
                run.tally.keep(kind.name, each.place, f"the stored {kind.name.replace('_', ' ')} {line.reason}")
            elif line == stored:
                run.tally.count(kind.name, "unchanged")
            else:
                run.tally.count(kind.name, "updated" if record else "added")
                run.writes[path] = RecordWrite(path, kind.to_data(line), unchanged_since(record))
