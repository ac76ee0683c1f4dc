"""OAuth's code and tokens. They are changing secrets of one key, so its terms, listing and revocation are theirs."""

import hashlib
import re
import secrets
from datetime import datetime
from typing import Self

from pydantic import Field

from ...model.base import Model, Time
from ...model.times import parse_time
from ...stores.records import Record

TOKEN = re.compile(r"rem_([0-9a-f]{64})\.([\w-]{43})", re.ASCII)
OAUTH_STATE = "oauth_state"


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Authorization(Model):
    """What a client asked for, and the person agreed to."""

    client_id: str
    redirect_uri: str
    redirect_uri_provided_explicitly: bool
    code_challenge: str
    scopes: list[str]


class OAuthState(Model):
    """Stored in the key's record. Each secret is there as its digest."""

    authorization: Authorization
    code: str
    refresh: str | None = None
    """None until the code has been exchanged."""
    spent: list[str] = Field(default_factory=list)
    """The latest refresh tokens before it."""
    access: dict[str, Time] = Field(default_factory=dict)
    """When each access token ends."""
    ends_at: Time | None = None
    """No refresh takes the key past this."""

    @classmethod
    def of(cls, key: Record) -> Self | None:
        return cls.model_validate(key.data[OAUTH_STATE]) if OAUTH_STATE in key.data else None

    def admits(self, digest: str, now: datetime) -> bool:
        return digest in self.access and parse_time(self.access[digest]) > now


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def token_for(key_digest: str, secret: str) -> str:
    """It names its key's record, to be found by."""
    return f"rem_{key_digest}.{secret}"


def parts_of(token: str) -> tuple[str, str] | None:
    """The digests of its key and of its own secret, unless it is no token."""
    return (match[1], digest_of(match[2])) if (match := TOKEN.fullmatch(token)) else None
