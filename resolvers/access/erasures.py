"""The mark of an erasure. It stops the user's requests, and lets any process finish an erasure that was cut short.

Once that is finished, the mark holds only a hash of the id. It stays for a day, which is longer than any request runs.
"""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta

from ...model.base import Json
from ...model.errors import Conflict, Unavailable
from ...model.times import format_time, ordered_id, parse_time
from ...stores import paths
from ...stores.records import Expect, Path, Record
from ..core.services import Services

KEPT_FOR = timedelta(days=1)
LEASE = timedelta(minutes=1)


def _path(user_id: str) -> Path:
    return paths.ERASURES(hashlib.sha256(user_id.encode()).hexdigest())


@asynccontextmanager
async def erasing(services: Services, user_id: str, abandoned: Record | None = None) -> AsyncIterator[None]:
    """The mark falls due unless this renews it. Raises `WriteConflict` if another process took `abandoned` first.

    Only the latest run may finish, or it could go on to erase whoever has the id next.
    """
    path, run = _path(user_id), ordered_id()

    def leased() -> Json:
        return {"user_id": user_id, "run": run, "due_at": format_time(services.clock() + LEASE)}

    async def replace_own(mark: Json) -> None:
        await services.records.update(path, lambda stored: mark if stored and stored.get("run") == run else stored)

    async def renew() -> None:
        while True:
            await asyncio.sleep(LEASE.total_seconds() / 4)
            with suppress(Unavailable):
                await replace_own(leased())

    await services.records.put(path, leased(), abandoned.revision if abandoned else Expect.ANYTHING)
    renewing = asyncio.create_task(renew())
    try:
        yield
    finally:
        renewing.cancel()
    now = services.clock()
    await replace_own({"finished_at": format_time(now), "expires_at": format_time(now + KEPT_FOR)})


async def is_unfinished(services: Services, user_id: str) -> bool:
    mark = await services.records.get(_path(user_id))
    return mark is not None and "finished_at" not in mark.data


async def require_not_erased(services: Services, user_id: str, since: datetime) -> None:
    if not (mark := await services.records.get(_path(user_id))):
        return
    if "finished_at" not in mark.data:
        raise Conflict("That user is being erased. If that was cut short, a server finishes it, or erase them again.")
    if parse_time(mark.data["finished_at"]) > since:
        raise Conflict("That user was erased while this request ran, so it was stopped.")
