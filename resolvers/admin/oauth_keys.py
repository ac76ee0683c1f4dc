"""The life of a key that a client gets through OAuth: the person's consent, the code, and each refresh."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from ...model.errors import Unauthenticated
from ...model.times import format_time, parse_time
from ...stores.records import Record, retrying
from ..access.keys import create_key, revoke_key, working_record
from ..access.tokens import OAUTH_STATE, Authorization, OAuthState, digest_of, new_secret, parts_of, token_for
from ..core.context import RequestContext
from ..core.services import Services
from .own_keys import ApiKeyInput, terms_of_own_key

CODE_LIFE = timedelta(minutes=5)
ACCESS_LIFE = timedelta(hours=1)
IDLE_LIFE = timedelta(days=90)
SPENT_KEPT = 32
Kind = Literal["code", "refresh", "access"]


@dataclass(frozen=True, slots=True)
class Tokens:
    access: str
    refresh: str
    seconds: int


@dataclass(frozen=True, slots=True)
class Presented:
    """A code or token that was given out for a key which still works."""

    key: Record
    state: OAuthState
    is_spent: bool


def _earliest(*times: str | None) -> str:
    return min(filter(None, times), key=parse_time)


async def consent(ctx: RequestContext, authorization: Authorization, chosen: ApiKeyInput) -> str:
    """Makes an agent's key whose own secret nobody is told, and gives the code for it."""
    parent, terms = await terms_of_own_key(ctx, chosen.model_copy(update={"agent": True}))
    code = new_secret()
    state = OAuthState(authorization=authorization, code=digest_of(code), ends_at=terms["expires_at"])
    terms |= {"oauth": True, "expires_at": _earliest(state.ends_at, format_time(ctx.now + CODE_LIFE))}
    secret, _ = await create_key(ctx.services, ctx.actor.user_id, parent, state, **terms)
    return token_for(digest_of(secret), code)


async def presented(services: Services, kind: Kind, token: str) -> Presented | None:
    if not (parts := parts_of(token)):
        return None
    try:
        key = await working_record(services, parts[0])
    except Unauthenticated:
        return None
    if not (state := OAuthState.of(key)):
        return None
    known = {"code": [state.code], "refresh": [state.refresh, *state.spent], "access": state.access}[kind]
    is_spent = state.refresh is not None if kind == "code" else parts[1] in state.spent
    return Presented(key, state, is_spent) if parts[1] in known else None


async def end_key(services: Services, key: Record) -> None:
    await revoke_key(services, key.data["id"], key.data["user_id"])


async def _rotate(services: Services, key: Record, state: OAuthState) -> Tokens:
    now, access, refresh = services.clock(), new_secret(), new_secret()
    access_end = _earliest(state.ends_at, format_time(now + ACCESS_LIFE))
    # Requests may be on their way with the access token before this one.
    latest = sorted(state.access.items(), key=lambda each: parse_time(each[1]))[-1:]
    rotated = {
        "refresh": digest_of(refresh),
        "spent": [*state.spent, *filter(None, [state.refresh])][-SPENT_KEPT:],
        "access": dict(latest) | {digest_of(access): access_end},
    }
    renewed = {"expires_at": _earliest(state.ends_at, format_time(now + IDLE_LIFE))}
    await services.records.put(key.path, key.data | renewed | {OAUTH_STATE: state.to_json() | rotated}, key.revision)
    return Tokens(token_for(key.id, access), token_for(key.id, refresh), (parse_time(access_end) - now).seconds)


async def exchange(services: Services, kind: Kind, token: str) -> Tokens | None:
    """A code or a refresh token works once. If it comes again then two parties have it, so its key is revoked."""

    async def attempt() -> Tokens | None:
        found = await presented(services, kind, token)
        if found and found.is_spent:
            return await end_key(services, found.key)
        return found and await _rotate(services, found.key, found.state)

    return await retrying(attempt)
