"""API keys. Only a key's hash is stored; it has 256 random bits, so a plain hash is enough."""

import secrets
from dataclasses import replace

from ...model.actor import Actor
from ...model.base import Label, Time, UserId
from ...model.errors import BadInput, NotFound, Unauthenticated, quoted
from ...model.key_limits import KeyLimits, LimitTerms
from ...model.times import format_time, parse_time
from ...stores import paths
from ...stores.records import Record, RecordWrite
from ..core.services import Services
from .parsed_records import ParsedRecords
from .tokens import OAUTH_STATE, OAuthState, digest_of, parts_of
from .waiting import cancel_requests_of

KEY_PREFIX = "rem_"
ID_LENGTH = 12


class ApiKey(LimitTerms):
    """A key, without its secret."""

    id: str
    """What to revoke it by."""
    user_id: UserId
    """Whose it is."""
    label: Label | None = None
    """What it is for."""
    read_only: bool = False
    """Whether it can change nothing."""
    agent: bool = False
    """Whether it is an agent's, and so cannot widen anyone's access without the person."""
    service: bool = False
    """Whether it is a backend's, which acts for any user."""
    created_at: Time
    """When it was made."""
    expires_at: Time | None = None
    """When it stops working by itself."""
    session: bool = False
    """Whether it was made by signing in to the console or the explorer."""
    oauth: bool = False
    """Whether an app got it through OAuth. Its tokens end with it."""


async def create_key(
    services: Services, user_id: str, parent: str | None = None, state: OAuthState | None = None, **terms: object
) -> tuple[str, ApiKey]:
    """The secret, which is shown this once, and the key.

    `terms` are fields of `ApiKey`. It ends with the key whose digest is `parent`.
    """
    secret = KEY_PREFIX + secrets.token_urlsafe(32)
    digest = digest_of(secret)
    fields = {"id": digest[:ID_LENGTH], "user_id": user_id, "created_at": format_time(services.clock())}
    key = ApiKey.parse(terms | fields)
    if key.service and KeyLimits.of(key):
        raise BadInput("A service key cannot be limited. Have it make a limited key for each user with createApiKey.")
    data = key.to_json() | ({"parent": parent} if parent else {}) | ({OAUTH_STATE: state.to_json()} if state else {})
    await services.records.commit([RecordWrite(paths.API_KEYS(digest), data, is_urgent=key.session)])
    return secret, key


async def key_records(services: Services, user_id: str | None) -> list[Record]:
    if user_id is None:
        return await services.records.children(paths.API_KEYS())
    return await services.records.find(paths.API_KEYS.name, "user_id", "==", user_id)


async def _works(services: Services, record: Record | None) -> bool:
    if not record or ("expires_at" in record.data and parse_time(record.data["expires_at"]) <= services.clock()):
        return False
    parent = record.data.get("parent")
    return not parent or await _works(services, await services.records.get(paths.API_KEYS(parent)))


def key_of(record: Record) -> ApiKey:
    return ApiKey.model_validate(record.data, extra="ignore")


async def list_keys(services: Services, user_id: str | None = None) -> list[ApiKey]:
    """Those that still work."""
    keys = [key_of(each) for each in await key_records(services, user_id) if await _works(services, each)]
    return sorted(keys, key=lambda key: (key.user_id, parse_time(key.created_at)))


def _with_descendants(key: Record, keys: list[Record]) -> set[str]:
    """The ids of the keys that end with it."""
    children = (each for each in keys if each.data.get("parent") == key.id)
    return {key.data["id"]}.union(*(_with_descendants(each, keys) for each in children))


async def revoke_key(services: Services, id_or_secret: str, user_id: str | None = None, service: bool = True) -> ApiKey:
    """With `user_id`, only a key of that user is found. Without `service`, a service key is not."""
    id = digest_of(id_or_secret)[:ID_LENGTH] if id_or_secret.startswith(KEY_PREFIX) else id_or_secret
    for record in await key_records(services, user_id):
        if record.data["id"] == id and (service or not record.data.get("service")):
            await services.records.commit([RecordWrite(record.path, None, is_urgent=True)])
            user = None if record.data.get("service") else record.data["user_id"]
            await cancel_requests_of(services, _with_descendants(record, await key_records(services, user)), user)
            return key_of(record)
    raise NotFound(f"There is no key {quoted(id)}. `remember key list` shows the ids.")


async def working_record(services: Services, digest: str) -> Record:
    record = await services.records.get(paths.API_KEYS(digest))
    if not record or not await _works(services, record):
        raise Unauthenticated("That key is unknown, revoked or expired. Make one with `remember key create USER`.")
    return record


async def _record_of(services: Services, secret: str) -> Record:
    """`secret` is a key's own, or an access token."""
    if not (parts := parts_of(secret)):
        return await working_record(services, digest_of(secret))
    record = await services.records.get(paths.API_KEYS(parts[0]))
    state = record and OAuthState.of(record)
    if not (record and state and state.admits(parts[1], services.clock()) and await _works(services, record)):
        raise Unauthenticated("That token is unknown, revoked or expired. Refresh it, or connect again.")
    return record


async def actor_of_key(services: Services, secret: str) -> Actor:
    return actor_in(await _record_of(services, secret))


@ParsedRecords
def actor_in(record: Record) -> Actor:
    key = record.data
    channel = "ui" if key.get("session") else "api"
    is_service = key.get("service", False)
    return Actor(
        key["user_id"],
        is_agent=key["agent"],
        read_only=key["read_only"],
        channel=channel,
        key_id=key["id"],
        # In another user's history, nothing else would say whose key it was.
        key_label=key.get("label") or (key["user_id"] if is_service else None),
        is_service=is_service,
        owns_every_tenant=is_service,
        is_oauth=key.get("oauth", False),
        limits=KeyLimits.of(LimitTerms.model_validate(key, extra="ignore")),
    )


async def working_record_of(services: Services, key_id: str) -> Record:
    found = await services.records.children(paths.API_KEYS(), prefix=key_id, limit=1)
    return await working_record(services, found[0].id if found else key_id)


async def with_current_limits(services: Services, actor: Actor) -> Actor:
    """For an actor whose key was read a while ago: a deleted class narrows a key. Raises unless it still works."""
    if not actor.key_id:
        return actor
    return replace(actor, limits=actor_in(await working_record_of(services, actor.key_id)).limits)


async def require_key_still_works(services: Services, actor: Actor) -> None:
    if actor.key_id:
        await working_record_of(services, actor.key_id)
