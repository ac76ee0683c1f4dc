"""The owner's trail of who read and changed what. Readings are counted and stored off the request's path."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field

from ...model.actor import Actor
from ...model.base import GRAPHQL_INT_MAX, Id, Json, Time, UserId
from ...model.times import format_time, ordered_id, parse_time
from ...policy.view import View
from ...stores import paths
from ...stores.records import Path, Record, RecordWrite, retrying, unchanged_since
from ..core.context import RequestContext
from ..core.log_pagination import newest
from ..core.services import Services
from .attribution import Attribution, attribution
from .changes import Change
from .records import parse_preferences

RETENTION = timedelta(days=365)
IDS_AN_ENTRY = 5000


class AuditEntry(Attribution):
    """Something that touched your sharing. Nobody can edit it, and it is kept for a year."""

    id: str
    """Its place in the trail. Pass it as `before` for the next page."""
    event: str
    """read, hinted, refused, blocked, no_access, request_access, or the name of a change such as grant_access.

    For an agent's change that needs the person: held, denied, withdrawn, cancelled or self_approval_refused.
    """
    action: str | None = None
    """For such a change, its name."""
    changes: list[Change] = Field(default_factory=list)
    """The terms of a grant and the preferences that changed, or that would have."""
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
class ReadEvent:
    """What one request read through one grant."""

    actor: Actor
    at: datetime
    ids: list[str]
    is_first: bool
    """The first reading of a request counts as its use of the grant, and the later ones only add ids."""


def _entry(tenant: str, at: str, **fields: Any) -> RecordWrite:
    id = ordered_id()
    data = {"id": id, "at": at, "expires_at": format_time(parse_time(at) + RETENTION), **fields}
    return RecordWrite(paths.AUDIT(tenant, id), data)


async def audit_entries(
    services: Services, tenant: str, event: str, by: Attribution, at: str, always: bool = False, **fields: Any
) -> list[RecordWrite]:
    """The entry to store along with an event, unless the owner has switched the trail off."""
    preferences = await services.records.get(paths.PREFERENCES(tenant))
    if not always and not parse_preferences(tenant, preferences and preferences.data).privacy.audit_logging:
        return []
    return [_entry(tenant, at, event=event, **by.to_json(), **fields)]


async def audited(
    ctx: RequestContext, tenant: str, event: str, always: bool = False, by: Attribution | None = None, **fields: Any
) -> list[RecordWrite]:
    """`audit_entries`, for what a request does."""
    by = by or attribution(ctx.actor, tenant)
    return await audit_entries(ctx.services, tenant, event, by, ctx.timestamp, always, **fields)


def audit_no_access(ctx: RequestContext, tenant: str) -> None:
    """For someone whose grant has ended. Strangers leave no entry, or anyone could fill the trail."""
    is_first = tenant not in ctx.tenants_read
    ctx.tenants_read.add(tenant)
    ctx.services.defer(_store_refusals, tenant, ReadEvent(ctx.actor, ctx.now, [], is_first))


async def _store_refusals(services: Services, tenant: str, attempts: list[ReadEvent]) -> None:
    preferences = await services.records.get(paths.PREFERENCES(tenant))
    if preferences and parse_preferences(tenant, preferences.data).privacy.audit_logging:
        await services.records.commit(list(_entries_of(tenant, attempts, "no_access")))


def audit_read(ctx: RequestContext, view: View, ids: list[str]) -> None:
    if not view.is_grantee or ctx.impersonated_view:
        return
    is_first = view.tenant not in ctx.tenants_read
    ctx.tenants_read.add(view.tenant)
    reading = ReadEvent(ctx.actor, ctx.now, ids, is_first)
    ctx.services.defer(_store_readings, view.tenant, reading)


async def _store_readings(services: Services, tenant: str, readings: list[ReadEvent]) -> None:
    """The counts and the entries are one write, so a failure cannot leave one without the other."""
    records = services.records
    by_accessor: dict[str, list[ReadEvent]] = defaultdict(list)
    for reading in readings:
        by_accessor[reading.actor.user_id].append(reading)
    use_paths = [paths.GRANT_USES(tenant, accessor) for accessor in by_accessor]
    grants = [paths.GRANTS(tenant, accessor) for accessor in by_accessor]

    async def attempt() -> list[RecordWrite]:
        preferences, *found = await records.get_many([paths.PREFERENCES(tenant), *use_paths, *grants])
        if not preferences:
            return []  # The owner is being erased.
        counts = map(_counted, use_paths, found, by_accessor.values())
        # An accessor who has been erased has no grant left, and gets no new trace.
        writes = [count for count, grant in zip(counts, found[len(use_paths) :], strict=True) if grant]
        if parse_preferences(tenant, preferences.data).privacy.audit_logging:
            writes += [entry for group in by_accessor.values() for entry in _entries_of(tenant, group)]
        await records.commit(writes)
        return writes

    written = await retrying(attempt)
    # An erasure removes these first. If one is gone, it may have passed before that commit arrived.
    preferences, *granted = await records.get_many([paths.PREFERENCES(tenant), *grants])
    of_erased = {path for path, grant in zip(use_paths, granted, strict=True) if not grant}
    if too_late := [each.path for each in written if not preferences or each.path in of_erased]:
        await records.commit([RecordWrite(path, None) for path in too_late])


def _counted(path: Path, uses: Record | None, readings: list[ReadEvent]) -> RecordWrite:
    count = (uses.data["access_count"] if uses else 0) + sum(each.is_first for each in readings)
    data = {"access_count": min(count, GRAPHQL_INT_MAX), "last_accessed": format_time(readings[-1].at)}
    return RecordWrite(path, data, unchanged_since(uses))


def _entries_of(tenant: str, readings: list[ReadEvent], event: str = "read") -> Iterator[RecordWrite]:
    """An entry for each credential."""
    by_actor: dict[Actor, list[ReadEvent]] = defaultdict(list)
    for reading in readings:
        by_actor[reading.actor].append(reading)
    for actor, group in by_actor.items():
        at = format_time(group[-1].at)
        ids = list(dict.fromkeys(id for each in group for id in each.ids))
        who = attribution(actor, tenant).to_json() | {"requests": sum(each.is_first for each in group)}
        for start in range(0, len(ids) or 1, IDS_AN_ENTRY):
            yield _entry(tenant, at, event=event, row_ids=ids[start : start + IDS_AN_ENTRY], **who)


async def audit_trail(
    ctx: RequestContext,
    limit: int,
    before: str | None = None,
    user: str | None = None,
    row_id: str | None = None,
    events: list[str] | None = None,
) -> list[AuditEntry]:
    """Newest first. `user` keeps the entries that they made or that are about them."""

    def wanted(data: Json) -> bool:
        is_of_row = row_id is None or row_id in data.get("row_ids", ())
        is_of_kind = not events or data["event"] in events
        return is_of_row and is_of_kind and user in (None, data["actor_id"], data.get("accessor_user_id"))

    await ctx.services.flush(ctx.tenant)
    found = await newest(ctx, paths.AUDIT(ctx.tenant), limit, before, wanted)
    return [AuditEntry.model_validate(data) for data in found]
