"""Writes all that a user has as JSON Lines.

Every line says its format version, and every vector its model. A header would be lost to `grep`, `head` or `split`,
and would be the one line that a simple reader cannot treat like the rest.
"""

import asyncio
import base64
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass

import numpy as np
import orjson
from pydantic import TypeAdapter

from ...model.base import UUID, Json, Model
from ...model.built_in import MEMORY
from ...model.classes.declared import DeclaredClass, declared_in
from ...model.collection import Collection
from ...model.errors import BadInput, Forbidden
from ...model.filters import And, Condition, Operator, Or
from ...model.query import Sort
from ...model.rows import own_fields
from ...policy.rewrite import everything_in
from ...stores import paths
from ...stores.index import PAGE
from ..access.views import open_view
from ..core.class_vectors import uses_model
from ..core.context import RequestContext
from ..memories.purge_steps import finish_purges
from ..query.references import with_visible_references
from . import FORMAT_VERSION
from .line_kinds import LINE_KINDS, History
from .object_lines import object_line
from .record_lines import LineKind
from .row_lines import ROW_COLLECTIONS

NO_CURSOR = "`after` is not the `next` of an export. Pass that as it came, or leave it out to start again."
LINES_A_STEP = 100  # Then other requests get the event loop.


@dataclass(frozen=True, slots=True)
class Line:
    """`key` orders the lines of one `kind` of part: a row's position and id, or 0 and a record's path."""

    kind: str
    key: tuple[int, tuple[str, ...]]
    text: bytes


class ExportPage(Model):
    """A part of an export. The parts' texts, joined in order, are the file."""

    text: str
    """Whole lines of JSON, each ending in a line feed."""
    lines: int
    """How many."""
    next: str | None = None
    """Pass it as `after` for the next part. It is null after the last."""


def _text(kind: str, fields: Json) -> bytes:
    line = {"kind": kind, "format_version": FORMAT_VERSION} | fields
    return orjson.dumps(line, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)


async def _vector_model(ctx: RequestContext) -> str | None:
    """The model that made the stored vectors, whichever is set now. Half-way through a reindex nobody can say."""
    record = await ctx.services.records.get(paths.EMBEDDING_MODEL())
    return record.data["model"] if record and not record.data.get("reindexing") else None


async def _row_lines(
    ctx: RequestContext, part: str, collection: Collection, vectors: bool, after: Line | None
) -> AsyncIterator[Line]:
    everything, is_brought = everything_in(await open_view(ctx), collection), not uses_model(ctx.services, collection)
    model = await _vector_model(ctx) if vectors and not is_brought else None
    while True:
        scope = everything
        if after:
            position, id = after.key[0], after.key[1][0]
            tied = And((Condition("position", Operator.EQUAL, position), Condition("id", Operator.GREATER_THAN, id)))
            scope = everything.narrowed(Or((Condition("position", Operator.GREATER_THAN, position), tied)))
        order = [Sort("position"), Sort("id")]
        hits = await ctx.services.index.select(
            scope, limit=PAGE, sort=order, vectors=vectors if is_brought else bool(model)
        )
        if model and model != await _vector_model(ctx):
            model = None  # A reindex has come between.
        rows = await with_visible_references(ctx, everything.view, collection, [hit.row() for hit in hits])
        for hit, row in zip(hits, rows, strict=True):
            fields = (
                object_line(collection, row) if isinstance(collection, DeclaredClass) else own_fields(collection, row)
            )
            if fields.get("created_by") == ctx.tenant:
                del fields["created_by"]
            if (model or is_brought) and hit.vector is not None:
                fields |= ({"embedding_model": model} if model else {}) | {"vector": np.ascontiguousarray(hit.vector)}
            yield (after := Line(part, (row["position"], (hit.id,)), _text(collection.noun, fields)))
        if len(hits) < PAGE:
            return


async def _record_lines(ctx: RequestContext, part: str, kind: LineKind, after: Line | None) -> AsyncIterator[Line]:
    if not (await open_view(ctx)).sees_every_row:
        return  # Records tell of rows, grants and users beyond its view.
    records, last = ctx.services.records, after.key[1] if after else ()
    named = {"class": kind.collection.class_name} if isinstance(kind, History) and kind.collection.is_declared else {}
    wanted = sorted([each.path async for each in records.walk(kind.record(ctx.tenant)) if each.path > last])
    wanted = list(filter(kind.record.has, wanted))
    for start in range(0, len(wanted), LINES_A_STEP):
        for record in filter(None, await records.get_many(wanted[start : start + LINES_A_STEP])):
            yield Line(part, (0, record.path), _text(kind.name, named | kind.to_line(record.path, record.data)))


async def _parts(ctx: RequestContext) -> dict[str, Collection | LineKind]:
    """What an export has, in order. Each declared class is a part, and so is its history."""
    declared = declared_in(await ctx.services.current_catalog())
    histories = {f"{each.name}_history": History.of(each) for each in declared}
    return {**ROW_COLLECTIONS, **{each.name: each for each in declared}, **LINE_KINDS, **histories}


async def export_lines(
    ctx: RequestContext, vectors: bool = True, after: Line | None = None
) -> AsyncGenerator[Line, None]:
    """The caller's own rows, deleted and expired ones too, in the order of insertion, and then their records."""
    if ctx.impersonated_view:
        raise Forbidden("An export is for the owner alone, so it cannot be tried as someone else.")
    await finish_purges(ctx.services, ctx.tenant)  # One that was killed may have left history behind.
    parts, last = await _parts(ctx), {after.kind: after} if after else {}
    names, of_rows = list(parts), [name for name, part in parts.items() if isinstance(part, Collection)]
    if after and after.kind not in parts:
        raise BadInput(NO_CURSOR)
    # A row that is made meanwhile may be named by a later line, so a whole export looks for such rows at its end.
    for name in names[names.index(after.kind) :] if after else (*names, *reversed(of_rows)):
        if isinstance(part := parts[name], Collection):
            lines = _row_lines(ctx, name, part, vectors, last.get(name))
        else:
            lines = _record_lines(ctx, name, part, last.get(name))
        async for line in lines:
            last[name] = line
            yield line


async def count_rows(ctx: RequestContext) -> int:
    view, catalog = await open_view(ctx), await ctx.services.current_catalog()
    return sum([await ctx.services.index.count(everything_in(view, collection)) for collection in catalog])


def _from_cursor(cursor: str) -> Line:
    try:
        kind, key = TypeAdapter(tuple[str, tuple[int, tuple[str, ...]]]).validate_json(base64.urlsafe_b64decode(cursor))
        is_of_records = kind in LINE_KINDS or kind.endswith("_history")
        if is_of_records or (0 <= key[0] < 2**62 and key[1] and UUID.fullmatch(key[1][0])):
            return Line(kind, key, b"")
    except ValueError:
        pass
    raise BadInput(NO_CURSOR)


async def export_page(ctx: RequestContext, limit: int, vectors: bool, after: str | None) -> ExportPage:
    """A page also ends at a quarter of the body limit, so that it can be sent back as an import."""
    page: list[Line] = []
    room, cursor = ctx.services.limits.max_body_bytes // 4, None
    start = _from_cursor(after) if after else Line(MEMORY.noun, (0, ("",)), b"")
    async with aclosing(export_lines(ctx, vectors, start)) as lines:
        async for line in lines:
            if page and (len(page) == limit or len(line.text) > room):
                cursor = base64.urlsafe_b64encode(orjson.dumps([page[-1].kind, page[-1].key])).decode()
                break
            ctx.count_rows(1)
            page.append(line)
            room -= len(line.text)
            if len(page) % LINES_A_STEP == 0:
                await asyncio.sleep(0)
    return ExportPage(text=b"".join(line.text for line in page).decode(), lines=len(page), next=cursor)
