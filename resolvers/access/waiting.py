"""What becomes of a request that waits for the person: its entries in the audit trail, and its end with its key."""

from ...model.base import Json, is_space_id
from ...model.times import format_time
from ...stores import paths
from ...stores.records import Record, RecordWrite
from ..core.services import Services
from .attribution import Attribution
from .audit import IDS_AN_ENTRY, audit_entries

END_OF_TIME = "9999"
FREE_TEXT = ("trust_summary", "trust_reason")


def _subject(request: Json) -> Json:
    """The trail is kept for a year, so it names rows and never quotes them. An agent's reason may quote any."""
    preview = request["preview"]
    changes = preview.get("changes", [])
    of_access = [each for each in changes if each["subject"] in ("grant", "preferences")]
    ids = [id for each in changes if each not in of_access for id in each["ids"]]
    users = {each.get("accessor_user_id") for each in preview["widens"]}
    row_ids = list(dict.fromkeys(filter(None, [preview.get("memory_id"), *ids])))[:IDS_AN_ENTRY]
    return {
        "action": request["payload"].get("action", request["action"]),
        "accessor_user_id": users.pop() if len(users) == 1 else None,
        "row_ids": row_ids,
        "changes": [each for each in of_access if each["field"] not in FREE_TEXT],
    }


async def request_entries(services: Services, user_id: str, request: Json, event: str) -> list[RecordWrite]:
    """The audit entry for what happened to a change that was held. It names the key that asked."""
    if not (request["needs_person"] and (request.get("by_agent", True) or request["preview"].get("widens"))):
        return []
    tenant = request["payload"].get("owner", user_id)
    if request.get("of_backend") and request["payload"].get("owner") != user_id:
        return []  # It is none of the business of the user who has the backend's name.
    tenant = user_id if is_space_id(tenant) else tenant  # A space has no trail.
    is_named = tenant == user_id or request.get("is_service")
    key = {name: request.get(name) for name in ("key_id", "key_label") if is_named}
    by = Attribution(actor_id=user_id, by_agent=request.get("by_agent", True), **key)
    return await audit_entries(services, tenant, event, by, format_time(services.clock()), **_subject(request))


async def all_requests(services: Services) -> list[Record]:
    """Every user's. A request is kept with whoever asked, and that need not be the tenant that it is about."""
    return await services.records.find(paths.CONFIRMATIONS.name, "expires_at", "<=", END_OF_TIME)


async def cancel_requests_of(services: Services, key_ids: set[str], user_id: str | None) -> None:
    """For keys that were just revoked. Without `user_id` they are a backend's, which may have asked for any user."""
    found = await (services.records.children(paths.CONFIRMATIONS(user_id)) if user_id else all_requests(services))
    for record in found:
        if record.data.get("key_id") in key_ids:
            entries = await request_entries(services, record.path[1], record.data, "cancelled")
            await services.records.commit([RecordWrite(record.path, None, is_urgent=True), *entries])
