"""Registered clients. Anyone may register, so those that no person has agreed to are few and last a day."""

from collections.abc import Iterable
from datetime import timedelta

from mcp.server.auth.provider import RegistrationError
from mcp.shared.auth import OAuthClientInformationFull
from pydantic import AnyUrl

from ...model.base import UUID
from ...model.times import format_time, parse_time
from ...resolvers.access.tokens import digest_of, new_secret
from ...resolvers.core.services import Services
from ...stores import paths
from ...stores.records import RecordWrite
from .addresses import is_secure

SCOPE = "memory"
MAX_UNAPPROVED = 500
MAX_REDIRECT_URIS = 10
MAX_NAME_LENGTH = 80
UNAPPROVED_LIFE = timedelta(days=1)
APPROVED_LIFE = timedelta(days=365)
STORED = {"client_id", "secret_digest", "client_name", "token_endpoint_auth_method", "grant_types"}


class Client(OAuthClientInformationFull):
    secret_digest: str | None = None

    @property
    def name(self) -> str:
        """Without the characters that could hide or reorder the words around it."""
        shown = "".join(each for each in " ".join((self.client_name or "").split()) if each.isprintable())
        return shown[:MAX_NAME_LENGTH].strip() or "An unnamed app"

    def validate_scope(self, requested_scope: str | None) -> list[str]:
        """The person chooses the limits, so a scope decides nothing, and a client's habitual ones do no harm."""
        return list(dict.fromkeys([SCOPE, *(requested_scope or "").split()]))


async def find_client(services: Services, client_id: str, offered: Iterable[str] = ()) -> Client | None:
    """The SDK compares plain secrets. It gets the `offered` one that has the stored digest, or else one to fail by."""
    record = await services.records.get(paths.OAUTH_CLIENTS(client_id)) if UUID.fullmatch(client_id) else None
    if not record or parse_time(record.data["expires_at"]) <= services.clock():
        return None
    client = Client.model_validate(record.data)
    if client.secret_digest:
        client.client_secret = next((each for each in offered if digest_of(each) == client.secret_digest), new_secret())
    return client


def _write(services: Services, client: OAuthClientInformationFull, life: timedelta) -> RecordWrite:
    # In the form in which a request's `redirect_uri` is compared, where an empty path is a slash.
    uris = [str(AnyUrl(str(each))) for each in client.redirect_uris or ()]
    data = client.model_dump(include=STORED, exclude_none=True)
    data |= {"redirect_uris": uris, "expires_at": format_time(services.clock() + life)}
    return RecordWrite(paths.OAUTH_CLIENTS(client.client_id), data)


async def register(services: Services, client: OAuthClientInformationFull) -> None:
    """The oldest unapproved client makes room: to refuse new ones would let a stranger lock everyone out for a day."""
    uris = client.redirect_uris or []
    if len(uris) > MAX_REDIRECT_URIS:
        raise RegistrationError("invalid_redirect_uri", f"A client may have {MAX_REDIRECT_URIS} redirect addresses.")
    if not all(is_secure(each) and each.fragment is None and not (each.username or each.password) for each in uris):
        rule = "A redirect address is https, or http on loopback, and has no fragment, user or password."
        raise RegistrationError("invalid_redirect_uri", rule)
    digest = client.client_secret and digest_of(client.client_secret)
    new = _write(services, Client.model_validate(client.model_dump() | {"secret_digest": digest}), UNAPPROVED_LIFE)
    soon = format_time(services.clock() + UNAPPROVED_LIFE + timedelta(minutes=1))
    unapproved = await services.records.find(paths.OAUTH_CLIENTS.name, "expires_at", "<=", soon)
    oldest = unapproved[: max(len(unapproved) + 1 - MAX_UNAPPROVED, 0)]
    await services.records.commit([new, *(RecordWrite(each.path, None) for each in oldest)])


async def keep(services: Services, client: OAuthClientInformationFull) -> None:
    """For a client that a person has agreed to, each time that it is used."""
    await services.records.commit([_write(services, client, APPROVED_LIFE)])
