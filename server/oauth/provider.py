"""What the SDK's handlers ask of a server. They check the client, the redirect address and PKCE themselves."""

import math
from contextlib import suppress
from dataclasses import dataclass

from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    TokenError,
)
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken

from ...model.errors import BadInput, NotFound
from ...resolvers.admin.oauth_keys import Kind, end_key, exchange, presented
from ...resolvers.core.services import Services
from . import clients
from .addresses import is_our_resource
from .consent import consent_page


@dataclass(frozen=True)
class Provider(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    """For one request. `resource` is the one that it names, which the SDK does not pass on for a token."""

    services: Services
    issuer: str
    resource: str | None = None
    client_secrets: tuple[str, ...] = ()
    """Those that it offers, in its form or its header."""

    async def get_client(self, client_id: str) -> clients.Client | None:
        return await clients.find_client(self.services, client_id, self.client_secrets)

    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        await clients.register(self.services, client_info)

    async def authorize(self, client: OAuthClientInformationFull, params: AuthorizationParams) -> str:
        if not is_our_resource(self.issuer, params.resource):
            raise AuthorizeError("invalid_target", self._only_ours)
        try:
            return consent_page(self.issuer, client.client_id, params)
        except BadInput as error:
            raise AuthorizeError("invalid_request", error.message) from None

    @property
    def _only_ours(self) -> str:
        return f"The only resource here is {self.issuer}/mcp."

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> AuthorizationCode | None:
        if not (found := await presented(self.services, "code", authorization_code)):
            return None
        # A code that is late has no key left to be found by.
        return AuthorizationCode(code=authorization_code, expires_at=math.inf, **found.state.authorization.to_json())

    async def load_refresh_token(self, client: OAuthClientInformationFull, refresh_token: str) -> RefreshToken | None:
        found = await presented(self.services, "refresh", refresh_token)
        return found and RefreshToken(token=refresh_token, **found.state.authorization.to_json())

    async def load_access_token(self, token: str) -> AccessToken | None:
        found = await presented(self.services, "access", token)
        return found and AccessToken(token=token, **found.state.authorization.to_json())

    async def _exchange(self, client: OAuthClientInformationFull, kind: Kind, token: str) -> OAuthToken:
        if not is_our_resource(self.issuer, self.resource):
            raise TokenError("invalid_target", self._only_ours)
        await clients.keep(self.services, client)
        with suppress(NotFound):  # Its key was revoked at this very moment.
            if new := await exchange(self.services, kind, token):
                secrets = {"access_token": new.access, "refresh_token": new.refresh}
                return OAuthToken.model_validate(secrets | {"expires_in": new.seconds, "scope": clients.SCOPE})
        raise TokenError("invalid_grant", "It has been used already, so its access has ended. Ask the person again.")

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: AuthorizationCode
    ) -> OAuthToken:
        return await self._exchange(client, "code", authorization_code.code)

    async def exchange_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        return await self._exchange(client, "refresh", refresh_token.token)

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        kind: Kind = "access" if isinstance(token, AccessToken) else "refresh"
        if found := await presented(self.services, kind, token.token):
            with suppress(NotFound):
                await end_key(self.services, found.key)
