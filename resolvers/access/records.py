"""Where the two things that decide access are stored: an owner's preferences, and their grants."""

from ...model.base import Json
from ...model.grant import Grant
from ...model.preferences import Preferences
from ...stores.records import Path, RecordStore, RecordWrite


def preferences_path(user_id: str) -> Path:
    return ("user_preferences", user_id)


def grants_path(tenant: str) -> Path:
    return ("user_permissions", tenant, "allowed_accessors")


def parse_preferences(user_id: str, stored: Json | None) -> Preferences:
    """The record holds only what the user has set."""
    return Preferences.model_validate({**(stored or {}), "user_id": user_id})


async def all_grants(records: RecordStore, tenant: str) -> dict[str, Grant]:
    return {record.id: Grant.model_validate(record.data) for record in await records.children(grants_path(tenant))}


def written_grants(tenant: str, writes: list[RecordWrite]) -> dict[str, Grant]:
    """The grants among some writes, by accessor."""
    ours = (write for write in writes if write.path[:-1] == grants_path(tenant) and write.data)
    return {write.path[-1]: Grant.model_validate(write.data) for write in ours}


def changes_access(tenant: str, writes: list[RecordWrite]) -> bool:
    return any(write.path == preferences_path(tenant) or write.path[:-1] == grants_path(tenant) for write in writes)
