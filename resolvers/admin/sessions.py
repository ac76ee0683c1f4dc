"""Signing in to the console. A link that works once, or a key, is exchanged for a key that ends by itself."""

import secrets
from datetime import timedelta

from ...model.base import parse_user_id
from ...model.errors import BadInput, Unauthenticated
from ...model.key_limits import LimitTerms
from ...model.times import format_time, parse_time
from ...stores import paths
from ...stores.records import Path, RecordWrite, WriteConflict
from ..access.keys import ApiKey, create_key, key_of, key_records, revoke_key, working_record
from ..access.tokens import digest_of
from ..core.context import RequestContext
from ..core.services import Services

LINK_MINUTES = 15
SESSION_LIFE = timedelta(hours=12)
SESSIONS_A_KEY = 10


def _link_path(user_id: str, token: str) -> Path:
    return paths.SIGN_IN_LINKS(user_id, digest_of(token))


async def sign_in_link(services: Services, user_id: str, page: str) -> str:
    """The token is in the fragment, which a browser sends to no server. It names its user, to be found by."""
    token = f"{secrets.token_hex(20)}.{parse_user_id(user_id).encode().hex()}"
    expires_at = format_time(services.clock() + timedelta(minutes=LINK_MINUTES))
    await services.records.commit([RecordWrite(_link_path(user_id, token), {"expires_at": expires_at}, is_urgent=True)])
    return f"{page}#sign-in={token}"


async def session_from_link(services: Services, token: str) -> tuple[str, ApiKey]:
    spent = Unauthenticated("That link has been used or has expired. `remember console` prints a new one.")
    try:
        user_id = parse_user_id(bytes.fromhex(token.partition(".")[2]).decode())
        record = await services.records.get(_link_path(user_id, token))
        if not record or parse_time(record.data["expires_at"]) <= services.clock():
            raise spent
        await services.records.commit([RecordWrite(record.path, None, record.revision, is_urgent=True)])
    except (ValueError, BadInput, WriteConflict):
        raise spent from None
    return await create_key(services, user_id, session=True, expires_at=format_time(services.clock() + SESSION_LIFE))


async def session_from_key(services: Services, secret: str) -> tuple[str, ApiKey]:
    """The session has the key's limits and ends with it, so the key itself need not stay in the browser.

    A service key's session is an ordinary one of its own user.
    """
    parent = await working_record(services, digest_of(secret))
    key = key_of(parent)
    if key.session:
        raise BadInput("That is a session's key, which cannot start another. Use a key from `remember key create`.")
    others = [each for each in await key_records(services, key.user_id) if each.data.get("parent") == parent.id]
    others.sort(key=lambda each: parse_time(each.data["created_at"]), reverse=True)
    if oldest := others[SESSIONS_A_KEY - 1 :]:
        await services.records.commit([RecordWrite(each.path, None, is_urgent=True) for each in oldest])
    terms = key.model_dump(include={"read_only", "agent", "label", *LimitTerms.model_fields})
    expires_at = min(filter(None, [key.expires_at, format_time(services.clock() + SESSION_LIFE)]), key=parse_time)
    return await create_key(services, key.user_id, parent.id, session=True, expires_at=expires_at, **terms)


async def end_session(ctx: RequestContext) -> bool:
    """Any session may end itself, a read-only one too. Any other credential is left as it is."""
    if ctx.actor.channel != "ui" or not ctx.actor.key_id:
        return False
    await revoke_key(ctx.services, ctx.actor.key_id, ctx.actor.user_id)
    return True
