"""The person's answer to a client.

Nothing is stored for a stranger's request: it travels in the address of the console's page, and is checked against the
client's registration again when it comes back. Only a request with the person's bearer key can answer, and a browser
adds that to no other page's request.
"""

import base64
from typing import Annotated

from mcp.server.auth.provider import AuthorizationParams, construct_redirect_uri
from mcp.shared.auth import InvalidRedirectUriError
from pydantic import AnyUrl, Field, StringConstraints

from ...model.base import Json, Label, Model
from ...model.errors import BadInput
from ...resolvers.access.tokens import Authorization
from ...resolvers.admin.oauth_keys import consent
from ...resolvers.admin.own_keys import ApiKeyInput, require_in_charge
from ...resolvers.core.context import RequestContext
from .addresses import LOOPBACK
from .clients import Client, find_client, keep


class ClientRequest(Authorization):
    code_challenge: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{43}$")]
    scopes: Annotated[list[Label], Field(max_length=20)]
    state: Annotated[str, StringConstraints(max_length=4096)] | None = None


class Answer(Model):
    """Without `allow`, it only asks what the request is."""

    request: str
    allow: Annotated[bool, Field(strict=True)] | None = None
    terms: ApiKeyInput = Field(default_factory=ApiKeyInput)


def consent_page(issuer: str, client_id: str, params: AuthorizationParams) -> str:
    request = ClientRequest.parse(params.model_dump(mode="json", exclude={"resource"}) | {"client_id": client_id})
    return f"{issuer}/#/authorize/{base64.urlsafe_b64encode(request.model_dump_json().encode()).decode()}"


async def _checked(ctx: RequestContext, encoded: str) -> tuple[ClientRequest, Client, AnyUrl]:
    try:
        request = ClientRequest.model_validate_json(base64.urlsafe_b64decode(encoded))
        if client := await find_client(ctx.services, request.client_id):
            return request, client, client.validate_redirect_uri(AnyUrl(request.redirect_uri))
    except (ValueError, InvalidRedirectUriError):
        pass
    raise BadInput("This request is damaged or too old. Go back to the app, and connect again.")


async def answer_client(ctx: RequestContext, issuer: str, answer: Answer) -> Json:
    """Who asks and where the browser will go, or with `allow` the address to send it to."""
    require_in_charge(ctx)
    request, client, target = await _checked(ctx, answer.request)
    if answer.allow is None:
        where = {"redirect_uri": str(target), "host": target.host, "is_local": target.host in LOOPBACK}
        return {"client_name": client.name, **where}
    outcome = {"error": "access_denied"}
    if answer.allow:
        authorization = Authorization.parse(request.model_dump(exclude={"state"}) | {"redirect_uri": str(target)})
        terms = answer.terms.model_copy(update={"label": f"{client.name} ({target.host})"})
        outcome = {"code": await consent(ctx, authorization, terms)}
        await keep(ctx.services, client)
    address = construct_redirect_uri(str(target), **outcome, state=request.state, iss=issuer)
    return {"redirect_to": address, "warnings": ctx.warnings}
