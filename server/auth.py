"""From a request's credential to its context: authentication, the rate limit, and what the client sent beside it."""

from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import unquote

from starlette.requests import HTTPConnection, Request

from ..fairness.in_flight import count_for
from ..fairness.rate_limit import RateLimit
from ..fairness.share import Shares
from ..model.actor import Actor
from ..model.errors import BadInput, Unauthenticated
from ..policy.limited_keys import require_open_to
from ..resolvers.access.acting import acting_for
from ..resolvers.access.keys import KEY_PREFIX, actor_of_key
from ..resolvers.access.reauthorize import require_user_not_erased
from ..resolvers.core.context import RequestContext
from ..resolvers.core.services import Services
from .bodies import read_body
from .config import Settings

FRESH = timedelta(milliseconds=100)
USER_HEADER = "x-remember-user"
CLIENT_CONTEXT_NAMES = ("location", "locale")
CLIENT_CONTEXT_HEADERS = {b"cookie", *(f"x-user-{name}".encode() for name in CLIENT_CONTEXT_NAMES)}


@dataclass(frozen=True, slots=True)
class Credential:
    """The headers that say who is asking. `user` is the one that a service key acts for."""

    authorization: str | None
    user: str | None = None


def credential_of(connection: HTTPConnection) -> Credential:
    """A user's id that is in any doubt is refused, since a guess could reach another user."""
    users = set(connection.headers.getlist(USER_HEADER))
    if len(users) > 1:
        raise BadInput("X-Remember-User was sent more than once, for different users. Send one.")
    try:
        user = users.pop().encode("latin-1").decode() if users else None  # Starlette reads the bytes as Latin-1.
    except UnicodeError:
        raise BadInput("X-Remember-User must be encoded as UTF-8.") from None
    return Credential(connection.headers.get("authorization"), user)


class Authenticator:
    def __init__(self, services: Services, settings: Settings) -> None:
        self.services = services
        self._rate_limit = services.rate_limit = RateLimit(settings.rate_limit)
        self._firebase = None
        if settings.firebase_project:
            from .firebase import FirebaseTokens

            self._firebase = FirebaseTokens(settings.firebase_project, settings.development)

    async def authenticate(self, credential: Credential) -> Actor:
        scheme, _, token = (credential.authorization or "").partition(" ")
        if scheme.lower() != "bearer" or not (token := token.strip()):
            raise Unauthenticated("Send a key as `Authorization: Bearer KEY`. `remember key create USER` makes one.")
        if self._firebase and not token.startswith(KEY_PREFIX):
            actor = Actor(await self._firebase.user_of(token))
        else:
            actor = await actor_of_key(self.services, token)
        if credential.user is not None:
            actor = await acting_for(self.services, actor, credential.user)
        await count_for(self.services.state.of(Shares), self.services.limits, actor)
        return actor

    def charge(self, actor: Actor, requests: int = 1) -> None:
        self._rate_limit.charge(actor.user_id, requests)

    async def admit(self, connection: HTTPConnection) -> RequestContext:
        actor = await self.authenticate(credential_of(connection))
        self.charge(actor)
        require_open_to(actor, getattr(connection.scope.get("route"), "path", connection.scope["path"]))
        return RequestContext(self.services, actor, client_context_of(connection))

    async def admit_with_body(self, request: Request) -> tuple[RequestContext, bytes]:
        """No stranger's body is read, and a client that holds one back keeps no key or moment that has passed."""
        ctx = await self.admit(request)
        body = await read_body(request, self.services.limits.max_body_bytes)
        if self.services.clock() - ctx.now >= FRESH:
            ctx = await self.admit_again(request, ctx)
        return ctx, body

    async def admit_again(self, request: Request, earlier: RequestContext) -> RequestContext:
        """For a later part of a request: it has the key and the grants of its own moment, and shares the limits."""
        ctx = RequestContext(self.services, await self.authenticate(credential_of(request)), earlier.client_context)
        ctx.take_over_usage(earlier)
        ctx.started_at = earlier.started_at
        await require_user_not_erased(ctx)
        return ctx


def client_context_of(connection: HTTPConnection) -> dict[str, object]:
    """The headers X-User-Location and X-User-Locale, or else the cookies user_location and user_locale."""
    if CLIENT_CONTEXT_HEADERS.isdisjoint(dict(connection.scope["headers"])):
        return {}
    found = {
        name: connection.headers.get(f"x-user-{name}") or connection.cookies.get(f"user_{name}")
        for name in CLIENT_CONTEXT_NAMES
    }
    # Starlette reads a header's bytes as Latin-1, and a browser's cookie is percent-encoded.
    texts = {name: text.encode("latin-1", "replace").decode(errors="replace") for name, text in found.items() if text}
    return {name: unquote(text) if text.startswith("%") else text for name, text in texts.items()}


def authenticator_of(connection: HTTPConnection) -> Authenticator:
    return connection.app.state.authenticator
