"""OAuth: discovery, registration, authorization, consent, tokens and revocation."""

import base64
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from fastapi import APIRouter
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.register import RegistrationHandler
from mcp.server.auth.handlers.revoke import RevocationHandler
from mcp.server.auth.handlers.token import TokenHandler
from mcp.server.auth.middleware.client_auth import ClientAuthenticator
from mcp.server.auth.provider import construct_redirect_uri
from mcp.server.auth.routes import build_metadata
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.server.transport_security import RequestBodyLimitMiddleware
from pydantic import AnyHttpUrl, AnyUrl
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route, request_response

from ...fairness.rate_limit import RateLimit
from ..auth import authenticator_of
from ..bodies import json_in, json_response
from ..oauth.addresses import LOOPBACK, RESOURCE_METADATA, issuer_of
from ..oauth.clients import SCOPE
from ..oauth.consent import Answer, answer_client
from ..oauth.provider import Provider

MAX_BODY_BYTES = 8192
REGISTRATION = ClientRegistrationOptions(enabled=True, default_scopes=[SCOPE])
Endpoint = Callable[[Request], Awaitable[Response]]

router = APIRouter()


class _Registrations(RateLimit):
    """By the client's address."""

    def __init__(self) -> None:
        super().__init__(0.2, burst=50)


def _for_strangers(path: str, *methods: str) -> Callable[[Endpoint], None]:
    def add(endpoint: Endpoint) -> None:
        bounded = RequestBodyLimitMiddleware(request_response(endpoint), MAX_BODY_BYTES)
        router.routes.append(Route(path, bounded, methods=list(methods), name=endpoint.__name__))

    return add


def _provider(request: Request) -> Provider:
    return Provider(authenticator_of(request).services, issuer_of(request))


async def _provider_for_form(request: Request) -> Provider:
    form = await request.form()
    secrets = [str(form.get("client_secret"))]
    with suppress(ValueError):
        pair = base64.b64decode(request.headers.get("authorization", "").removeprefix("Basic ")).decode()
        secrets.append(pair.partition(":")[2])
    resource = str(form["resource"]) if "resource" in form else None
    return replace(_provider(request), resource=resource, client_secrets=tuple(secrets))


# What follows the name is the path of the resource or the issuer, of which there is one each.
@router.get(RESOURCE_METADATA)
@router.get(RESOURCE_METADATA + "/{path:path}")
async def resource_metadata(request: Request) -> Response:
    issuer = issuer_of(request)
    about = {"resource_name": "Remember", "scopes_supported": [SCOPE], "bearer_methods_supported": ["header"]}
    return json_response({"resource": f"{issuer}/mcp", "authorization_servers": [issuer], **about})


@router.get("/.well-known/oauth-authorization-server")
@router.get("/.well-known/oauth-authorization-server/{path:path}")
async def server_metadata(request: Request) -> Response:
    issuer = issuer_of(request)
    metadata = build_metadata(AnyHttpUrl(issuer), None, REGISTRATION, RevocationOptions(enabled=True))
    own = {"issuer": issuer, "scopes_supported": [SCOPE], "authorization_response_iss_parameter_supported": True}
    return json_response(metadata.model_dump(mode="json", exclude_none=True) | own)


@_for_strangers("/register", "POST")
async def register(request: Request) -> Response:
    provider = _provider(request)
    provider.services.state.of(_Registrations).charge(request.client.host if request.client else "")
    return await RegistrationHandler(provider, REGISTRATION).handle(request)


@_for_strangers("/authorize", "GET", "POST")
async def authorize(request: Request) -> Response:
    """An error goes back only to loopback. Anyone can register, and this must not send people to their sites."""
    provider = _provider(request)
    response = await AuthorizationHandler(provider).handle(request)
    target = response.headers.get("location", "")
    if not (error := dict(parse_qsl(urlsplit(target).query))):
        return response
    if AnyUrl(target).host not in LOOPBACK:
        return json_response({name: error.get(name) for name in ("error", "error_description")}, 400)
    return RedirectResponse(construct_redirect_uri(target, iss=provider.issuer), 302, {"cache-control": "no-store"})


@router.post("/consent")
async def consent(request: Request) -> Response:
    ctx, body = await authenticator_of(request).admit_with_body(request)
    answer = Answer.parse(json_in(request, body, ctx.services.limits))
    return json_response(await answer_client(ctx, issuer_of(request), answer))


@_for_strangers("/token", "POST")
async def token(request: Request) -> Response:
    provider = await _provider_for_form(request)
    return await TokenHandler(provider, ClientAuthenticator(provider)).handle(request)


@_for_strangers("/revoke", "POST")
async def revoke(request: Request) -> Response:
    provider = await _provider_for_form(request)
    return await RevocationHandler(provider, ClientAuthenticator(provider)).handle(request)
