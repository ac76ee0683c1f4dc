"""Volatile records. A ledger for each user lists their sizes and ends, and every write is conditional on it."""

import base64
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta

import numpy as np
import orjson

from ...model.base import Json
from ...model.errors import LimitExceeded, Unavailable
from ...model.rows import Vector
from ...model.terms import text_terms
from ...model.times import format_time, parse_time
from ...model.volatile import SOURCE_TTL, VolatileInput, VolatileRecord, canonical_key, namespace_prefix, volatile_id
from ...stores import paths
from ...stores.records import Path, RecordWrite, retrying, unchanged_since
from ..access.reauthorize import recheck_if_slow
from ..core.context import RequestContext
from .tasks import mark_task_read

MAX_RECORDS = 500
MAX_RECORD_BYTES = 64 * 2**10
MAX_TOTAL_BYTES = 2 * 2**20
EMBEDDED_CHARACTERS = 2000


def _is_live(ctx: RequestContext, data: Json) -> bool:
    return parse_time(data["expires_at"]) > ctx.now


async def _searchable(ctx: RequestContext, given: VolatileInput, about: str) -> Json:
    """Its terms and its vector. While the model is away, a record is stored all the same, and found by its words."""
    text, embedder = f"{given.namespace} {given.key} {about}\n{given.content}", ctx.services.embedder
    found = {"terms": " ".join(dict.fromkeys(text_terms(text)))}
    if embedder.reads_text:
        with suppress(Unavailable):
            [vector] = await embedder.embed_documents([given.content[:EMBEDDED_CHARACTERS]])
            found |= {"model": embedder.name, "vector": base64.b64encode(vector.astype("<f2").tobytes()).decode()}
    return found


def vector_of(ctx: RequestContext, data: Json) -> Vector | None:
    if data.get("model") != ctx.services.embedder.name:
        return None
    return np.frombuffer(base64.b64decode(data["vector"]), "<f2").astype(np.float32)


async def _write(ctx: RequestContext, id: str, data: Json | None, size: int = 0) -> bool:
    """Stores or removes one record, and removes the expired ones. Says whether there was a live one before."""
    records, ledger_path = ctx.services.records, paths.VOLATILE_LEDGER(ctx.tenant)

    async def attempt() -> bool:
        ledger = await records.get(ledger_path)
        listed: Json = ledger.data["records"] if ledger else {}
        live = {each: entry for each, entry in listed.items() if _is_live(ctx, entry)}
        existed = live.pop(id, None) is not None
        if data:
            live[id] = {"bytes": size, "expires_at": data["expires_at"]}
            if len(live) > MAX_RECORDS or sum(entry["bytes"] for entry in live.values()) > MAX_TOTAL_BYTES:
                raise LimitExceeded(
                    f"You may have {MAX_RECORDS} volatile records, with {MAX_TOTAL_BYTES:,} bytes in all. "
                    "Delete some, or wait for them to expire."
                )
        writes = dict.fromkeys(listed.keys() - live.keys()) | {id: data}
        await records.commit(
            [
                RecordWrite(ledger_path, {"records": live}, unchanged_since(ledger)),
                *(RecordWrite(paths.VOLATILE(ctx.tenant, each), value) for each, value in writes.items()),
            ]
        )
        return existed

    return await retrying(attempt)


async def store_volatile(
    ctx: RequestContext, given: VolatileInput, source: str = "caller", about: str = "", task: Path | None = None
) -> VolatileRecord:
    """The record is also found by the words of `about`. If it is for a `task`, that must still exist."""
    ctx.require_writable()
    if (size := len(given.content.encode()) + len(orjson.dumps(given.data or {}))) > MAX_RECORD_BYTES:
        message = f"`content` and `data` have {size:,} bytes, and may have {MAX_RECORD_BYTES:,}. Keep it as a memory."
        raise LimitExceeded(message)
    record = VolatileRecord(
        namespace=given.namespace,
        key=canonical_key(given.namespace, given.key),
        content=given.content,
        data=given.data,
        source=source,
        stored_at=ctx.timestamp,
        expires_at=format_time(ctx.now + timedelta(seconds=given.ttl_seconds)),
    )
    data = record.to_json() | await _searchable(ctx, given, about)
    await recheck_if_slow(ctx)
    if not task or await ctx.services.records.get(task):  # The scheduler has no key that an erasure would end.
        await _write(ctx, volatile_id(given.namespace, given.key), data, size)
    return record


async def delete_volatile(ctx: RequestContext, namespace: str, key: str) -> bool:
    ctx.require_writable()
    return await _write(ctx, volatile_id(namespace, key), None)


async def note_failure(ctx: RequestContext, namespace: str, key: str, message: str) -> VolatileRecord | None:
    """The last good value, if it still lives, which from now on says why it was not refreshed."""
    path = paths.VOLATILE(ctx.tenant, volatile_id(namespace, key))
    data = await ctx.services.records.update(path, lambda data: data and data | {"refresh_error": message})
    return VolatileRecord.model_validate(data, extra="ignore") if data and _is_live(ctx, data) else None


async def live_records(ctx: RequestContext, namespace: str | None = None) -> list[Json]:
    prefix = namespace_prefix(namespace) if namespace else ""
    stored = await ctx.services.records.children(paths.VOLATILE(ctx.tenant), prefix=prefix)
    return [record.data for record in stored if _is_live(ctx, record.data)]


def read_out(ctx: RequestContext, stored: Iterable[Json]) -> list[VolatileRecord]:
    records = [VolatileRecord.model_validate(data, extra="ignore") for data in stored]
    ctx.count_rows(len(records))
    for record in records:
        if record.namespace in SOURCE_TTL:
            mark_task_read(ctx, record.namespace, record.key)
    return records


async def find_volatile(ctx: RequestContext, namespace: str, key: str) -> VolatileRecord | None:
    record = await ctx.services.records.get(paths.VOLATILE(ctx.tenant, volatile_id(namespace, key)))
    return read_out(ctx, [record.data])[0] if record and _is_live(ctx, record.data) else None


async def list_volatile(
    ctx: RequestContext, namespace: str | None = None, limit: int = MAX_RECORDS
) -> list[VolatileRecord]:
    """Newest first."""
    stored = sorted(await live_records(ctx, namespace), key=lambda data: parse_time(data["stored_at"]), reverse=True)
    return read_out(ctx, stored[:limit])
