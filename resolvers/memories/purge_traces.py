"""Removes the records that quote purged rows. Each step can be repeated."""

from collections.abc import AsyncIterator, Callable, Sequence

import orjson

from ...model.base import UUID, is_space_id
from ...model.collection import Collection
from ...stores import paths
from ...stores.records import Path, Record, RecordWrite
from ..access.memberships import memberships_in
from ..access.waiting import all_requests
from ..core.context import RequestContext
from ..core.log_pagination import newest_first

DELETES_A_COMMIT = 200
BYTES_A_COMMIT = 4 * 2**20  # Firestore counts what a commit deletes toward its 10 MiB.
ACTIONS_LOOKED_AT = 20
# The lease and the backlog empty themselves, and `purge_dependents.py` deals with documents.
_ELSEWHERE = (paths.LEASE, paths.BACKLOG_ROWS, paths.DOCUMENTS)
QUOTING = [
    kind for kind in paths.KINDS if kind.holds_row_text and "{row_id}" not in kind.pattern and kind not in _ELSEWHERE
]


async def _remove(ctx: RequestContext, records: AsyncIterator[Record]) -> None:
    batch: list[Path] = []
    size = 0
    async for record in records:
        batch.append(record.path)
        if (size := size + len(orjson.dumps(record.data))) > BYTES_A_COMMIT or len(batch) == DELETES_A_COMMIT:
            await ctx.services.records.commit([RecordWrite(path, None) for path in batch])
            batch, size = [], 0
    if batch:
        await ctx.services.records.commit([RecordWrite(path, None) for path in batch])


async def _forget_reason(ctx: RequestContext, entry: Record) -> None:
    """The log of actions stays, but a reason was also the row's own text. Its action was made just before the entry."""
    records = ctx.services.records
    for action in await records.children(
        paths.ACTIONS(ctx.tenant), after=entry.id, descending=True, limit=ACTIONS_LOOKED_AT
    ):
        if all(action.data.get(name) == entry.data[name] for name in ("at", "reason")):
            await records.update(action.path, lambda data: data and data | {"reason": None})


async def _histories(ctx: RequestContext, rows: Sequence[tuple[Collection, str]]) -> AsyncIterator[Record]:
    forgotten: set[tuple[str, str]] = set()
    for collection, id in rows:
        async for entry in newest_first(ctx, paths.history_kind(collection)(ctx.tenant, id)):
            if (reason := entry.data.get("reason")) and (entry.data["at"], reason) not in forgotten:
                await _forget_reason(ctx, entry)
                forgotten.add((entry.data["at"], reason))
            yield entry


async def _naming(ctx: RequestContext, is_named_in: Callable[[str], bool]) -> AsyncIterator[Record]:
    """An idempotency key would go on standing for its row. A space's rows are quoted in its members' records too."""
    members = await memberships_in(ctx.services.records, ctx.tenant) if is_space_id(ctx.tenant) else []
    parents = [kind(ctx.tenant) for kind in (*QUOTING, paths.IDEMPOTENCY_KEYS)]
    parents += [kind(each.accessor_user_id) for each in members for kind in QUOTING]
    for parent in parents:
        async for record in newest_first(ctx, parent):
            if is_named_in(orjson.dumps(record.data).decode()):
                yield record
    # A backend is an admin of every space, and no member of one.
    for record in await all_requests(ctx.services) if is_space_id(ctx.tenant) else ():
        text = orjson.dumps(record.data).decode()
        if ctx.tenant in text and is_named_in(text) and record.path[:-1] not in parents:
            yield record


async def remove_traces(
    ctx: RequestContext, rows: Sequence[tuple[Collection, str]], document_ids: Sequence[str]
) -> None:
    await _remove(ctx, _histories(ctx, rows))
    ids = {*(id for _, id in rows), *document_ids}  # A record that quotes a row also has its id.
    await _remove(ctx, _naming(ctx, lambda text: any(found[0] in ids for found in UUID.finditer(text))))


async def remove_traces_of_space(ctx: RequestContext) -> None:
    """For a space that is being deleted: whatever its members' records say of it."""
    await _remove(ctx, _naming(ctx, lambda text: ctx.tenant in text))
