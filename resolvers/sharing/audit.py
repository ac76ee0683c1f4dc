"""The owner's trail of who read and changed what. Readings are counted and stored off the request's path."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from pydantic import Field

from ...model.base import GRAPHQL_INT_MAX, Id, Json, Model, Time, UserId
from ...model.times import format_time, ordered_id, parse_time
from ...policy.view import View
from ...stores.records import Path, RecordWrite
from ..call import Call
from ..services import Services
from ..standing import parse_preferences, preferences_path

RETENTION = timedelta(days=365)
IDS_AN_ENTRY = 5000
PAGE = 200


class AuditEntry(Model):
    """Something that touched your sharing. Nobody can edit it, and it is kept for a year."""

    id: str
    """Its place in the trail. Pass it as `after` for the next page."""
    event: str
    """read, hinted, refused, blocked, request_access, or the name of a change such as grant_access."""
    actor_id: UserId
    """Who did it."""
    by_agent: bool = False
    """Whether they did it through an agent."""
    accessor_user_id: UserId | None = None
    """Whose access it was about, if not the actor's."""
    row_ids: list[Id] = Field(default_factory=list)
    """The memories and relationships that were read or changed."""
    requests: int = 1
    """How many requests it covers: the readings of one second share an entry."""
    reason: str | None = None
    """The reason that was given."""
    at: Time
    """When it happened."""
    expires_at: Time
    """When it is dropped."""


@dataclass(slots=True)
class Reading:
    """What one request read through one grant."""

    accessor: str
    by_agent: bool
    at: str
    ids: list[str]
    is_first: bool
    """The first reading of a request counts as its use of the grant, and the later ones only add ids."""


def audit_path(owner: str) -> Path:
    return ("users", owner, "audit")


def grant_uses_path(owner: str, accessor: str) -> Path:
    # Apart from the grant, so that being used never makes a change to its terms lose a race.
    return ("users", owner, "grant_uses", accessor)


def _entry(owner: str, at: str, **fields: Any) -> RecordWrite:
    id = ordered_id()
    data = {"id": id, "at": at, "expires_at": format_time(parse_time(at) + RETENTION), **fields}
    return RecordWrite((*audit_path(owner), id), data)


async def _is_audited(services: Services, owner: str) -> bool:
    record = await services.records.get(preferences_path(owner))
    return parse_preferences(owner, record and record.data).privacy.audit_logging


async def audited(call: Call, owner: str, event: str, always: bool = False, **fields: Any) -> list[RecordWrite]:
    """The entry to store along with an event, unless the owner has switched the trail off."""
    if not always and not await _is_audited(call.services, owner):
        return []
    return [_entry(owner, call.timestamp, event=event, actor_id=call.user_id, by_agent=call.caller.is_agent, **fields)]


def note_reading(call: Call, view: View, ids: list[str]) -> None:
    if view.is_owner or call.rehearsal:
        return
    is_first = ("reading", view.owner) not in call.memo
    call.memo["reading", view.owner] = True
    reading = Reading(call.user_id, call.caller.is_agent, call.timestamp, ids, is_first)
    call.services.later(_store_readings, view.owner, reading)


def _counted(uses: Json | None, requests: int, at: str) -> Json:
    return {"access_count": min((uses["access_count"] if uses else 0) + requests, GRAPHQL_INT_MAX), "last_accessed": at}


async def _store_readings(services: Services, owner: str, readings: list[Reading]) -> None:
    grouped: dict[tuple[str, bool], list[Reading]] = defaultdict(list)
    for reading in readings:
        grouped[reading.accessor, reading.by_agent].append(reading)
    for (accessor, by_agent), group in grouped.items():
        if not await services.records.get(preferences_path(owner)):
            continue  # The owner has just been erased.
        requests, at = sum(reading.is_first for reading in group), group[-1].at
        await services.records.update(grant_uses_path(owner, accessor), partial(_counted, requests=requests, at=at))
        if await _is_audited(services, owner):
            ids = list(dict.fromkeys(id for reading in group for id in reading.ids))
            who = {"event": "read", "actor_id": accessor, "by_agent": by_agent, "requests": requests}
            starts = range(0, len(ids) or 1, IDS_AN_ENTRY)
            await services.records.commit([_entry(owner, at, **who, row_ids=ids[i : i + IDS_AN_ENTRY]) for i in starts])


async def audit_trail(
    call: Call, limit: int, after: str | None = None, user: str | None = None, row_id: str | None = None
) -> list[AuditEntry]:
    """Newest first. `user` keeps the entries that they made or that are about them."""
    await call.services.flush(call.user_id)
    entries: list[AuditEntry] = []
    children = partial(call.services.records.children, audit_path(call.user_id), descending=True, limit=PAGE)
    while len(entries) < limit and (page := await children(after=after)):
        after = page[-1].id
        entries += [
            AuditEntry.model_construct(**record.data)
            for record in page
            if user in (None, record.data["actor_id"], record.data.get("accessor_user_id"))
            and (row_id is None or row_id in record.data.get("row_ids", ()))
        ]
    call.count_rows(len(entries[:limit]))
    return entries[:limit]
