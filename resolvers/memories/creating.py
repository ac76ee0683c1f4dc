"""Creating memories."""

from collections.abc import Sequence

import orjson

from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.errors import BadInput, quoted
from ...model.memory import MemoryInput
from ...model.rows import Row, embedded_text, make_row, to_vector
from ...model.times import parse_time
from ...stores.records import RecordWrite, retrying
from ..access.location import apply_location_privacy, location_to_store, timezone_to_store
from ..access.views import preferences_of
from ..commit.apply import ChangeSet, RowChange, apply, require_batch_fits, require_text_fits
from ..commit.revisions import new_row_fields
from ..core.context import RequestContext
from ..core.embedding import row_vectors
from ..query.lookup import not_found, own_memories
from ..templates.suggesting import SKIP
from ..templates.validation import template_values
from .idempotency import read_keys

NOT_STORED = {"vector", "idempotency_key", "skip_template_suggestion"}


def require_texts_fit(ctx: RequestContext, fields: Json) -> None:
    require_text_fits(ctx, "content", fields.get("content") or "")
    if fields.get("structured_content"):
        require_text_fits(ctx, "structured_content", orjson.dumps(fields["structured_content"]))


async def require_undeleted(ctx: RequestContext, ids: Sequence[str], attempt: str) -> None:
    rows = await own_memories(ctx, ids)
    for id in ids:
        if id not in rows:
            raise not_found(MEMORY, id)
        if "deleted_at" in rows[id]:
            raise BadInput(f"Cannot {attempt}: memory {id} is deleted. Restore it first.")


async def _new_rows(ctx: RequestContext, inputs: Sequence[MemoryInput]) -> list[Row]:
    preferences = await preferences_of(ctx, ctx.tenant)
    place, timezone = location_to_store(ctx, preferences.location), timezone_to_store(ctx, preferences.location)
    rows = []
    for each in inputs:
        fields = each.model_dump(exclude_none=True, exclude=NOT_STORED)
        require_texts_fit(ctx, fields)
        fields = apply_location_privacy(ctx, fields, preferences.location)
        if "location" not in each.model_fields_set:
            fields["location"] = place
        if timezone:
            fields["context"] = {"timezone": timezone, **fields.get("context", {})}
        if each.expires_at and parse_time(each.expires_at) <= ctx.now:
            ctx.warn("`expires_at` has passed, so the memory is stored but is in no search or list.")
        fields = {"trust": preferences.privacy.default_trust_level, **fields, **new_row_fields(ctx, ctx.tenant)}
        fields |= await template_values(ctx, fields)
        rows.append(make_row(MEMORY, fields))
    return rows


async def create_memories(ctx: RequestContext, inputs: Sequence[MemoryInput]) -> list[Row]:
    """A row for each input, in order. An input whose key has been used gets the memory that was made then."""
    ctx.require_writable()
    require_batch_fits(ctx, len(inputs))
    given_keys = list({each.idempotency_key for each in inputs if each.idempotency_key})

    async def attempt() -> list[Row]:
        keys = await read_keys(ctx, given_keys)
        by_key = dict(keys.made)
        answer, new, claims = [], [], []
        for each, row in zip(inputs, await _new_rows(ctx, inputs), strict=True):
            key = each.idempotency_key
            answer.append(by_key.setdefault(key, row) if key else row)
            if answer[-1] is row:
                new.append((each, row))
                claims += [keys.claim(ctx, key, row["id"])] if key else []
            elif answer[-1]["content"] != row["content"]:
                ctx.warn(f"The key {quoted(key)} has made a memory with other text, so this text was not stored.")
        stored: dict[str, Row] = await _store(ctx, new, claims) if new else {}
        answer = [stored.get(row["id"]) or row for row in answer]
        return [
            row | {SKIP: True} if each.skip_template_suggestion else row
            for each, row in zip(inputs, answer, strict=True)
        ]

    return await retrying(attempt)


async def _store(ctx: RequestContext, new: list[tuple[MemoryInput, Row]], claims: list[RecordWrite]) -> dict[str, Row]:
    await require_undeleted(ctx, [each.supersedes for each, _ in new if each.supersedes], "supersede")
    brought = [None if each.vector is None else to_vector(each.vector) for each, _ in new]
    vectors = await row_vectors(ctx.services, [embedded_text(MEMORY, row) for _, row in new], brought)
    rows = [RowChange(MEMORY, None, row, vector) for (_, row), vector in zip(new, vectors, strict=True)]
    stored = await apply(ctx, ChangeSet(ctx.tenant, "create_memory", rows, claims))
    return {each.after["id"]: each.after for each in stored.rows}
