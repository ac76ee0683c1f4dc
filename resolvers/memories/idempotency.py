"""Idempotency keys: for a week, a key stands for the memory that it first made."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from ...model.errors import Conflict, quoted
from ...model.rows import Row
from ...model.times import format_time, parse_time
from ...stores import paths
from ...stores.records import Path, Record, RecordWrite, WriteConflict, unchanged_since
from ..commit.confirmations import is_open
from ..core.context import RequestContext
from ..query.lookup import own_memories

KEY_LIFE = timedelta(days=7)
# On Weaviate, a key is stored a moment before its memory. One that is older than this has lost it.
ARRIVES_WITHIN = timedelta(minutes=2)


def key_path(user_id: str, key: str) -> Path:
    return paths.IDEMPOTENCY_KEYS(user_id, hashlib.sha256(key.encode()).hexdigest())


@dataclass(frozen=True, slots=True)
class Keys:
    """The keys of one create, as they were read. `made` has the memory of each that is in use."""

    records: dict[str, Record | None]
    made: dict[str, Row]

    def claim(self, ctx: RequestContext, key: str, memory_id: str) -> RecordWrite:
        data = {"memory_id": memory_id, "created_at": ctx.timestamp, "expires_at": format_time(ctx.now + KEY_LIFE)}
        return RecordWrite(key_path(ctx.tenant, ctx.own_name(key)), data, unchanged_since(self.records[key]))


async def read_keys(ctx: RequestContext, keys: Sequence[str]) -> Keys:
    found = (
        await ctx.services.records.get_many([key_path(ctx.tenant, ctx.own_name(key)) for key in keys]) if keys else []
    )
    records = dict(zip(keys, found, strict=True))
    in_use = {key: record.data for key, record in records.items() if record and is_open(ctx, record)}
    rows, made = await own_memories(ctx, [data["memory_id"] for data in in_use.values()]), {}
    for key, data in in_use.items():
        id = data["memory_id"]
        if id in rows and "deleted_at" in rows[id]:
            raise Conflict(f"The key {quoted(key)} made memory {id}, which is deleted. Restore it, or use a new key.")
        if id in rows:
            made[key] = rows[id]
        elif ctx.actor.limits:
            raise Conflict(f"The key {quoted(key)} has made a memory that you cannot see, so nothing more was stored.")
        elif ctx.now < parse_time(data["created_at"]) + ARRIVES_WITHIN:
            raise WriteConflict
    return Keys(records, made)
