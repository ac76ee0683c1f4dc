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
from ...model.built_in import BUILT_IN
from ...model.collection import Collection
from ...model.errors import BadInput, Forbidden
from ...model.filters import And, Condition, Operator, Or
from ...model.query import Sort
from ...model.rows import own_fields
from ...policy.rewrite import everything_in
from ...stores import paths
from ...stores.index import PAGE
from ..access.views import open_view
from ..core.context import RequestContext
from ..memories.purge_steps import finish_purges
from . import FORMAT_VERSION
from .line_kinds import LINE_KINDS
from .record_lines import LineKind
from .row_lines import ROW_COLLECTIONS

KINDS = (*ROW_COLLECTIONS, *LINE_KINDS)
LINES_A_STEP = 100  # Then other requests get the event loop.


@dataclass(frozen=True, slots=True)
class Line:
    """`key` orders the lines of one kind: a row's position and id, or 0 and a record's path."""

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
    ctx: RequestContext, collection: Collection, vectors: bool, after: Line | None
) -> AsyncIterator[Line]:
    everything, model = everything_in(await open_view(ctx), collection), await _vector_model(ctx) if vectors else None
    while True:
        scope = everything
        if after:
            position, id = after.key[0], after.key[1][0]
            tied = And((Condition("position", Operator.EQUAL, position), Condition("id", Operator.GREATER_THAN, id)))
            scope = everything.narrowed(Or((Condition("position", Operator.GREATER_THAN, position), tied)))
        order = [Sort("position"), Sort("id")]
        hits = await ctx.services.index.select(scope, limit=PAGE, sort=order, vectors=bool(model))
        if model and model != await _vector_model(ctx):
            model = None  # A reindex has come between.
        for hit in hits:
            fields = own_fields(collection, row := hit.row())
            if fields.get("created_by") == ctx.tenant:
                del fields["created_by"]
            if model and hit.vector is not None:
                fields |= {"embedding_model": model, "vector": np.ascontiguousarray(hit.vector)}
            yield (after := Line(collection.noun, (row["position"], (hit.id,)), _text(collection.noun, fields)))
        if len(hits) < PAGE:
            return


async def _record_lines(ctx: RequestContext, kind: LineKind, after: Line | None) -> AsyncIterator[Line]:
    if not (await open_view(ctx)).sees_every_row:
        return  # Records tell of rows, grants and users beyond its view.
    records, last = ctx.services.records, after.key[1] if after else ()
    wanted = sorted([each.path async for each in records.walk(kind.record(ctx.tenant)) if each.path > last])
    wanted = list(filter(kind.record.has, wanted))
    for start in range(0, len(wanted), LINES_A_STEP):
        for record in filter(None, await records.get_many(wanted[start : start + LINES_A_STEP])):
            yield Line(kind.name, (0, record.path), _text(kind.name, kind.to_line(record.path, record.data)))


def _lines_of(ctx: RequestContext, kind: str, vectors: bool, after: Line | None) -> AsyncIterator[Line]:
    if kind in ROW_COLLECTIONS:
        return _row_lines(ctx, ROW_COLLECTIONS[kind], vectors, after)
    return _record_lines(ctx, LINE_KINDS[kind], after)


async def export_lines(
    ctx: RequestContext, vectors: bool = True, after: Line | None = None
) -> AsyncGenerator[Line, None]:
    """The caller's own rows, deleted and expired ones too, in the order of insertion, and then their records."""
    if ctx.impersonated_view:
        raise Forbidden("An export is for the owner alone, so it cannot be tried as someone else.")
    await finish_purges(ctx.services, ctx.tenant)  # One that was killed may have left history behind.
    last = {after.kind: after} if after else {}
    # A row that is made meanwhile may be named by a later line, so a whole export looks for such rows at its end.
    for kind in KINDS[KINDS.index(after.kind) :] if after else (*KINDS, *reversed(ROW_COLLECTIONS)):
        async for line in _lines_of(ctx, kind, vectors, last.get(kind)):
            last[kind] = line
            yield line


async def count_rows(ctx: RequestContext) -> int:
    return sum(
        [await ctx.services.index.count(everything_in(await open_view(ctx), collection)) for collection in BUILT_IN]
    )


def _from_cursor(cursor: str) -> Line:
    try:
        kind, key = TypeAdapter(tuple[str, tuple[int, tuple[str, ...]]]).validate_json(base64.urlsafe_b64decode(cursor))
        if kind in LINE_KINDS or (
            kind in ROW_COLLECTIONS and 0 <= key[0] < 2**62 and key[1] and UUID.fullmatch(key[1][0])
        ):
            return Line(kind, key, b"")
    except ValueError:
        pass
    raise BadInput("`after` is not the `next` of an export. Pass that as it came, or leave it out to start again.")


async def export_page(ctx: RequestContext, limit: int, vectors: bool, after: str | None) -> ExportPage:
    """A page also ends at a quarter of the body limit, so that it can be sent back as an import."""
    page: list[Line] = []
    room, cursor = ctx.services.limits.max_body_bytes // 4, None
    start = _from_cursor(after) if after else Line(KINDS[0], (0, ("",)), b"")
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
