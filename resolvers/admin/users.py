"""The operator's view of users: who there is, and erasing one for good."""

import asyncio
import hashlib
from collections import Counter
from dataclasses import dataclass

from ...model.base import Json
from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.times import format_time
from ...policy.rewrite import everything_of
from ...stores.records import Path, Record, RecordWrite, user_trees
from ..access.audit import grant_uses_path
from ..access.hints import hinted_path
from ..access.keys import key_records, list_keys
from ..access.records import grants_path, preferences_path
from ..core.deferred import FLUSH_SECONDS
from ..core.services import Services
from ..sharing.escalation import refusals_path

# Long enough for other processes to finish the user's quick requests, and to store what those put off.
# A slow request checks its key again before it writes: see `rechecking`.
SETTLE_SECONDS = 2 * FLUSH_SECONDS
# The records that an owner has for each accessor, beside the grant.
KEPT_BY_ACCESSOR = (grant_uses_path, hinted_path, refusals_path)


@dataclass(frozen=True, slots=True)
class User:
    """The counts include deleted and expired rows."""

    id: str
    memories: int
    relationships: int
    keys: int


async def _user(services: Services, user_id: str, keys: int) -> User:
    memories, relationships = [
        await services.index.count(everything_of(user_id, collection, services.clock()))
        for collection in (MEMORY, RELATIONSHIP)
    ]
    return User(user_id, memories, relationships, keys)


async def list_users(services: Services) -> list[User]:
    """Nobody registers, so a user is whoever has rows, a key or preferences."""
    keys = Counter(key.user_id for key in await list_keys(services))
    with_preferences = [record.id for record in await services.records.children(("user_preferences",))]
    ids = {*await services.index.tenants(), *keys, *with_preferences}
    return [await _user(services, user_id, keys[user_id]) for user_id in sorted(ids)]


async def find_user(services: Services, user_id: str) -> User | None:
    """None if there is nothing to erase."""
    user = await _user(services, user_id, len(await list_keys(services, user_id)))
    if user.memories or user.relationships or user.keys or await _grants_and_requests(services, user_id):
        return user
    for tree in (_unfinished_path(user_id), *user_trees(user_id)):
        async for _ in services.records.walk(tree):
            return user
    return None


async def erase_user(services: Services, user_id: str) -> None:
    """Access ends first, in both directions. If this is cut short, running it again finishes the job."""
    records = services.records
    await records.put(_unfinished_path(user_id), {})
    await _remove_keys(services, user_id)
    # Sharing is switched off before the grants go, or whoever was revoked could be approved as a newcomer.
    await records.put(preferences_path(user_id), None)
    await records.delete_tree(grants_path(user_id))
    await asyncio.sleep(SETTLE_SECONDS)
    await services.flush()

    for record in await _grants_and_requests(services, user_id):
        tenant = record.path[1]
        await _end_what_they_passed_on(services, tenant, user_id)
        traces = [record.path, *(path_of(tenant, user_id) for path_of in KEPT_BY_ACCESSOR)]
        await records.commit([RecordWrite(path, None) for path in traces])
    await services.index.erase(user_id)
    for tree in user_trees(user_id):
        await records.delete_tree(tree)
    await _remove_keys(services, user_id)  # A sign-in link worked until now.
    await services.index.compact()
    await records.compact()
    await records.put(_unfinished_path(user_id), None)


async def _remove_keys(services: Services, user_id: str) -> None:
    for key in await key_records(services, user_id):
        await services.records.put(key.path, None)


def _unfinished_path(user_id: str) -> Path:
    return ("erasures", hashlib.sha256(user_id.encode()).hexdigest())


async def _grants_and_requests(services: Services, user_id: str) -> list[Record]:
    """The user's grants from others, and their requests for one."""
    return [
        *await services.records.find("allowed_accessors", "accessor_user_id", "==", user_id),
        *await services.records.find("access_requests", "accessor_user_id", "==", user_id),
    ]


async def _end_what_they_passed_on(services: Services, tenant: str, accessor: str) -> None:
    """Whoever takes the id next must bring no grant back to life."""

    def without_accessor(grant: Json | None) -> Json | None:
        if grant and grant["granted_by"] == accessor:
            # Revoked and not removed, so that it keeps its blocks and its holder is not approved as a newcomer.
            ending = {"revoked": True, "revoked_reason": "The user who passed this access on was erased."}
            grant = {"revoked_at": format_time(services.clock())} | grant | ending | {"granted_by": tenant}
        if grant and grant.get("revoked_by") == accessor:
            grant = {name: value for name, value in grant.items() if name != "revoked_by"}
        return grant

    for grant in await services.records.children(grants_path(tenant)):
        if accessor in (grant.data["granted_by"], grant.data.get("revoked_by")):
            await services.records.update(grant.path, without_accessor)
