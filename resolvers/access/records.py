"""Reads the two things that decide access: an owner's preferences, and their grants."""

from ...model.base import Json
from ...model.grant import Grant
from ...model.preferences import Preferences
from ...stores import paths
from ...stores.records import Record, RecordStore, RecordWrite
from .parsed_records import ParsedRecords


def parse_preferences(user_id: str, stored: Json | None) -> Preferences:
    """The record holds only what the user has set."""
    return Preferences.model_validate({**(stored or {}), "user_id": user_id})


@ParsedRecords
def preferences_in(record: Record) -> Preferences:
    return parse_preferences(record.id, record.data)


@ParsedRecords
def grant_in(record: Record) -> Grant:
    return Grant.model_validate(record.data)


async def all_grants(records: RecordStore, tenant: str) -> dict[str, Grant]:
    return {record.id: Grant.model_validate(record.data) for record in await records.children(paths.GRANTS(tenant))}


def written_grants(tenant: str, writes: list[RecordWrite]) -> dict[str, Grant]:
    """The grants among some writes, by accessor."""
    ours = (write for write in writes if write.path[:-1] == paths.GRANTS(tenant) and write.data)
    return {write.path[-1]: Grant.model_validate(write.data) for write in ours}


def changes_access(tenant: str, writes: list[RecordWrite]) -> bool:
    return any(write.path == paths.PREFERENCES(tenant) or write.path[:-1] == paths.GRANTS(tenant) for write in writes)
