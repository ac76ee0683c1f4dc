"""Creating memories."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import compress

import orjson

from ...fairness.scheduling import give_way
from ...model.base import Json
from ...model.built_in import MEMORY
from ...model.errors import BadInput, quoted
from ...model.memory import MemoryInput, OnDuplicate
from ...model.rows import Row, embedded_text, make_row, to_vector
from ...model.times import parse_time
from ...policy.editing import authorship, require_writer
from ...policy.limited_keys import with_key_tag
from ...policy.matches import matches
from ...policy.rewrite import everything_in
from ...stores.records import RecordWrite, retrying
from ..access.location import apply_location_privacy, location_to_store, timezone_to_store
from ..access.views import open_view, preferences_of
from ..commit.apply import ChangeSet, RowChange, apply, require_batch_fits, require_text_fits
from ..commit.revisions import new_row_fields
from ..core.context import RequestContext
from ..core.embedding import row_vectors
from ..core.locks import version_guard
from ..query.lookup import not_found, own_memories
from ..templates.suggesting import SKIP
from ..templates.validation import template_values
from .duplicates import originals_of
from .idempotency import read_keys

NOT_STORED = {"vector", "idempotency_key", "skip_template_suggestion", "on_duplicate"}

Completion = Callable[[ChangeSet], Awaitable[ChangeSet]]
"""Has the last word on a create's change, just before each attempt to store it."""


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


async def warn_if_hidden(ctx: RequestContext, change: ChangeSet) -> None:
    if ctx.actor.limits:
        visible = everything_in(await open_view(ctx), MEMORY).filter
        if not all(matches(visible, each.after, {}) for each in change.rows):
            ctx.warn("It is stored, but this key will not find it: its trust or its tags are outside the key's limits.")


async def _new_rows(ctx: RequestContext, inputs: Sequence[MemoryInput]) -> list[Row]:
    require_writer(view := await open_view(ctx))
    trust = (await preferences_of(ctx, ctx.tenant)).privacy.default_trust_level
    whereabouts = (await preferences_of(ctx, ctx.actor.user_id)).location
    place = timezone = None
    if view.is_owner:  # A team is not told where its member is, unless they say so.
        place, timezone = location_to_store(ctx, whereabouts), timezone_to_store(ctx, whereabouts)
    rows = []
    for each in inputs:
        await give_way()
        fields = with_key_tag(ctx.actor, each.model_dump(exclude_none=True, exclude=NOT_STORED))
        require_texts_fit(ctx, fields)
        fields = apply_location_privacy(ctx, fields, whereabouts)
        if "location" not in each.model_fields_set:
            fields["location"] = place
        if timezone:
            fields["context"] = {"timezone": timezone, **fields.get("context", {})}
        if each.expires_at and parse_time(each.expires_at) <= ctx.now:
            ctx.warn("`expires_at` has passed, so the memory is stored but is in no search or list.")
        fields = {"trust": trust, **fields, **new_row_fields(ctx, ctx.tenant), **authorship(view)}
        fields |= await template_values(ctx, fields)
        rows.append(make_row(MEMORY, fields))
    return rows


async def create_memories(
    ctx: RequestContext, inputs: Sequence[MemoryInput], complete: Completion | None = None
) -> list[Row]:
    """A row for each input, in order. One whose key has been used, or that is skipped, gets the earlier memory."""
    ctx.require_writable()
    require_batch_fits(ctx, len(inputs))
    given_keys = list({each.idempotency_key for each in inputs if each.idempotency_key})
    skips = [each.on_duplicate is OnDuplicate.skip for each in inputs]

    async def attempt() -> list[Row]:
        keys = await read_keys(ctx, given_keys)
        by_key, rows = dict(keys.made), await _new_rows(ctx, inputs)
        records = [await version_guard(ctx.services.records, ctx.tenant, "duplicates")] if any(skips) else []
        originals = await originals_of(ctx, list(compress(rows, skips)))
        answer, new = [], []
        for each, row, skip in zip(inputs, rows, skips, strict=True):
            key = each.idempotency_key
            if key and key in by_key:
                answer.append(by_key[key])
                if by_key[key]["content"] != row["content"]:
                    ctx.warn(f"The key {quoted(key)} has made a memory with other text, so this text was not stored.")
            elif skip and (original := originals.repeated_by(row)):
                answer.append(original)
            else:
                answer.append(row)
                new.append((each, row))
                originals.add(row)
                if key:
                    by_key[key] = row
                    records.append(keys.claim(ctx, key, row["id"]))
        stored: dict[str, Row] = await _store(ctx, new, records, complete) if new else {}
        answer = [stored.get(row["id"]) or row for row in answer]
        return [
            row | {SKIP: True} if each.skip_template_suggestion else row
            for each, row in zip(inputs, answer, strict=True)
        ]

    return await retrying(attempt)


async def _store(
    ctx: RequestContext, new: list[tuple[MemoryInput, Row]], records: list[RecordWrite], complete: Completion | None
) -> dict[str, Row]:
    await require_undeleted(ctx, [each.supersedes for each, _ in new if each.supersedes], "supersede")
    brought = [None if each.vector is None else to_vector(each.vector) for each, _ in new]
    vectors = await row_vectors(ctx.services, [embedded_text(MEMORY, row) for _, row in new], brought)
    rows = [RowChange(MEMORY, None, row, vector) for (_, row), vector in zip(new, vectors, strict=True)]
    change = ChangeSet(ctx.tenant, "create_memory", rows, records)
    stored = await apply(ctx, await complete(change) if complete else change)
    await warn_if_hidden(ctx, stored)
    return {each.after["id"]: each.after for each in stored.rows}
