"""The operator's view of users: who there is, and erasing one for good."""

import asyncio
from collections import Counter
from dataclasses import dataclass

from ...model.base import Json, is_space_id
from ...model.built_in import MEMORY, RELATIONSHIP
from ...model.collection import Collection
from ...model.times import format_time
from ...policy.rewrite import everything_of
from ...stores import paths
from ...stores.records import Record, RecordWrite
from ..access import erasures
from ..access.class_tenants import forget_tenant
from ..access.keys import key_records, list_keys
from ..access.memberships import memberships_in, memberships_of
from ..core.deferred import FLUSH_SECONDS
from ..core.services import Services
from ..spaces.erasure import erase_from_spaces

# Long enough for other processes to finish the user's quick requests, and to store what those put off.
# A slow request checks its key and its user again before it writes: see `reauthorize`.
SETTLE_SECONDS = 2 * FLUSH_SECONDS
KEPT_BY_ACCESSOR = [kind for kind in paths.KINDS if kind.pattern[-1] == paths.ACCESSOR]


@dataclass(frozen=True, slots=True)
class User:
    """The counts include deleted and expired rows."""

    id: str
    memories: int
    relationships: int
    keys: int

    @property
    def holdings(self) -> str:
        return f"memories: {self.memories:,}, relationships: {self.relationships:,}, keys: {self.keys:,}"


async def rows_stored(services: Services, user_id: str, collection: Collection) -> int:
    return await services.index.count(everything_of(user_id, collection, services.clock()))


async def _user(services: Services, user_id: str, keys: int) -> User:
    memories, relationships = [await rows_stored(services, user_id, each) for each in (MEMORY, RELATIONSHIP)]
    return User(user_id, memories, relationships, keys)


async def user_ids(services: Services) -> list[str]:
    """Nobody registers, so a user is whoever has rows, preferences, a space, or a key that is not a backend's."""
    with_keys = [key.user_id for key in await list_keys(services) if not key.service]
    with_preferences = [record.id for record in await services.records.children(paths.PREFERENCES())]
    in_spaces = [
        each.accessor_user_id
        for space in await services.records.children(paths.SPACES())
        for each in await memberships_in(services.records, space.id)
        if each.has_been_member
    ]
    with_rows = [tenant for tenant in await services.index.tenants() if not is_space_id(tenant)]
    return sorted({*with_rows, *with_keys, *with_preferences, *in_spaces})


async def list_users(services: Services) -> list[User]:
    keys = Counter(key.user_id for key in await list_keys(services))
    return [await _user(services, user_id, keys[user_id]) for user_id in await user_ids(services)]


async def find_user(services: Services, user_id: str) -> User | None:
    """None if there is nothing to erase."""
    user = await _user(services, user_id, len(await list_keys(services, user_id)))
    if user.memories or user.relationships or user.keys or await _grants_and_requests(services, user_id):
        return user
    if await memberships_of(services.records, user_id):
        return user
    for tree in paths.tenant_trees(user_id):
        async for _ in services.records.walk(tree):
            return user
    return user if await erasures.is_unfinished(services, user_id) else None


async def erase_user(services: Services, user_id: str, abandoned: Record | None = None) -> None:
    """If this is cut short, the scheduler runs it again with its mark as `abandoned`."""
    async with erasures.erasing(services, user_id, abandoned):
        await _erase(services, user_id)
    await services.records.compact()  # The mark had the id until now.


async def _erase(services: Services, user_id: str) -> None:
    """Access ends first, in both directions. Each step can be repeated."""
    records = services.records
    await _remove_keys(services, user_id)
    # Sharing is switched off before the grants go, or whoever was revoked could be approved as a newcomer.
    await records.put(paths.PREFERENCES(user_id), None)
    await records.delete_tree(paths.GRANTS(user_id))
    await asyncio.sleep(SETTLE_SECONDS)
    await services.flush()

    await erase_from_spaces(services, user_id)
    for record in await _grants_and_requests(services, user_id):
        tenant = record.path[1]
        await _end_what_they_passed_on(services, tenant, user_id)
        await records.commit([RecordWrite(kind(tenant, user_id), None) for kind in KEPT_BY_ACCESSOR])
    await services.index.erase(user_id)
    await forget_tenant(services, user_id)
    for tree in paths.tenant_trees(user_id):
        await records.delete_tree(tree)
    await _remove_keys(services, user_id)  # A sign-in link worked until now.
    await services.index.compact()
    await records.compact()


async def _remove_keys(services: Services, user_id: str) -> None:
    for key in await key_records(services, user_id):
        await services.records.put(key.path, None)


async def _grants_and_requests(services: Services, user_id: str) -> list[Record]:
    """The user's grants from others, and their requests for one."""
    return [
        *await services.records.find(paths.GRANTS.name, "accessor_user_id", "==", user_id),
        *await services.records.find(paths.ACCESS_REQUESTS.name, "accessor_user_id", "==", user_id),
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

    for grant in await services.records.children(paths.GRANTS(tenant)):
        if accessor in (grant.data["granted_by"], grant.data.get("revoked_by")):
            await services.records.update(grant.path, without_accessor)
