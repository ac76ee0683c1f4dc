"""A service key outlives the users that it acts for, so its requests must be told that one was erased.

The mark holds a hash of the id. It stays for a day after the erasure, which is longer than any request runs.
"""

import hashlib
from datetime import datetime, timedelta

from ...model.errors import Conflict
from ...model.times import format_time, parse_time
from ...stores import paths
from ...stores.records import Path
from ..core.services import Services

KEPT_FOR = timedelta(days=1)


def _path(user_id: str) -> Path:
    return paths.ERASURES(hashlib.sha256(user_id.encode()).hexdigest())


async def mark_begun(services: Services, user_id: str) -> None:
    await services.records.put(_path(user_id), {})


async def mark_finished(services: Services, user_id: str) -> None:
    now = services.clock()
    times = {"finished_at": format_time(now), "expires_at": format_time(now + KEPT_FOR)}
    await services.records.put(_path(user_id), times)


async def is_unfinished(services: Services, user_id: str) -> bool:
    mark = await services.records.get(_path(user_id))
    return mark is not None and "finished_at" not in mark.data


async def require_not_erased(services: Services, user_id: str, since: datetime) -> None:
    if not (mark := await services.records.get(_path(user_id))):
        return
    if "finished_at" not in mark.data:
        raise Conflict("That user is being erased. If the erasure was cut short, erase them again to finish it.")
    if parse_time(mark.data["finished_at"]) > since:
        raise Conflict("That user was erased while this request ran, so it was stopped.")
