"""Removes the records whose `expires_at` has passed. Readers ignore them already, so this only frees them."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime

from ...model.times import format_time, parse_time
from ...stores.records import Record, RecordStore, RecordWrite, WriteConflict
from ..core.services import Services

PAGE = 32  # Firestore counts what a commit deletes toward its 10 MiB, and a record may have 256 KiB.

# Each is spelt out, so that a test can hold it to an entry in firestore.indexes.json.
EXPIRING: list[Callable[[RecordStore, str], Awaitable[list[Record]]]] = [
    lambda records, now: records.find("volatile", "expires_at", "<=", now, PAGE),
    lambda records, now: records.find("requests", "expires_at", "<=", now, PAGE),
    lambda records, now: records.find("api_keys", "expires_at", "<=", now, PAGE),
    lambda records, now: records.find("access_requests", "expires_at", "<=", now, PAGE),
    lambda records, now: records.find("mcp_questions", "expires_at", "<=", now, PAGE),
    lambda records, now: records.find("sign_in_links", "expires_at", "<=", now, PAGE),
    lambda records, now: records.find("audit", "expires_at", "<=", now, PAGE),
    lambda records, now: records.find("idempotency_keys", "expires_at", "<=", now, PAGE),
]


def through_second_of(now: datetime) -> str:
    """Times are compared as text, in which a whole second sorts after its fractions. So check what this finds."""
    return format_time(now.replace(microsecond=0))


async def sweep(services: Services) -> None:
    now, records = services.clock(), services.records
    for find in EXPIRING:
        # A record that was renewed meanwhile, or another process that is sweeping, ends this collection's turn.
        with suppress(WriteConflict):
            while found := await find(records, through_second_of(now)):
                over = [each for each in found if parse_time(each.data["expires_at"]) <= now]
                if over:
                    await records.commit([RecordWrite(each.path, None, each.revision) for each in over])
                if len(over) < PAGE:
                    break
