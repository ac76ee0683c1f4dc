"""Removes the records whose `expires_at` has passed. Readers ignore them already, so this only frees them."""

from contextlib import suppress
from datetime import datetime

from ...model.times import format_time, parse_time
from ...stores import paths
from ...stores.records import RecordWrite, WriteConflict
from ..core.services import Services

PAGE = 32  # Firestore counts what a commit deletes toward its 10 MiB, and a record may have 256 KiB.
EXPIRING_KINDS = [kind for kind in paths.KINDS if "expires_at" in kind.found_by]


def through_second_of(now: datetime) -> str:
    """Times are compared as text, in which a whole second sorts after its fractions. So check what this finds."""
    return format_time(now.replace(microsecond=0))


async def sweep(services: Services) -> None:
    now, records = services.clock(), services.records
    for kind in EXPIRING_KINDS:
        # A record that was renewed meanwhile, or another process that is sweeping, ends the sweep of this kind.
        with suppress(WriteConflict):
            while found := await records.find(kind.name, "expires_at", "<=", through_second_of(now), PAGE):
                over = [each for each in found if parse_time(each.data["expires_at"]) <= now]
                if over:
                    await records.commit([RecordWrite(each.path, None, each.revision) for each in over])
                if len(over) < PAGE:
                    break
