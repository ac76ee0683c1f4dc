"""The console's and the explorer's files, and signing in and out. The pages get all their data from /graphql."""

import hashlib
import mimetypes
from functools import cache
from pathlib import Path

import orjson
from fastapi import APIRouter
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles

from ...model.errors import BadInput
from ...resolvers.admin.sessions import end_session, session_from_key, session_from_link
from ..auth import authenticator_of
from ..bodies import json_in, json_response, read_body
from ..mcp.clients import BRIDGE, CLIENTS, configuration_with_key
from ..oauth.addresses import public_url

FOLDER = Path(__file__).parents[1] / "console"
FILES = StaticFiles(directory=FOLDER)
SIGN_IN_BYTES = 4096
KEY_PLACEHOLDER = "<key>"
FOR_GOOD = "max-age=31536000, immutable"

# Windows may have another type on record, and a browser runs a module only under this one.
mimetypes.add_type("text/javascript", ".js")


def _pinned(suffix: str) -> str:
    assets = orjson.loads((FOLDER / "explorer" / "graphiql.json").read_bytes())
    return " ".join(each["url"] for each in assets if each["url"].endswith(suffix))


COMMON_POLICY = "default-src 'none'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
CONSOLE_POLICY = (
    f"{COMMON_POLICY}; script-src 'self'; style-src 'self'; img-src 'self'; require-trusted-types-for 'script'"
)
# GraphiQL's dialogs add styles of their own, and its style sheet holds its fonts.
EXPLORER_POLICY = (
    f"{COMMON_POLICY}; script-src 'self' {_pinned('.js')}; style-src 'self' 'unsafe-inline' {_pinned('.css')}; "
    "img-src 'self' data:; font-src data:"
)

router = APIRouter()


@cache
def _edition() -> str:
    """A digest of all the files. It is part of their addresses, so a browser may keep them until one changes."""
    contents = (path.read_bytes() for path in sorted(FOLDER.rglob("*.*")))
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:12]


def _headers(policy: str, caching: str = "no-cache") -> dict[str, str]:
    return {
        "content-security-policy": policy,
        "x-content-type-options": "nosniff",
        "referrer-policy": "no-referrer",
        "cross-origin-opener-policy": "same-origin",
        "cache-control": caching,
    }


@cache
def _page(name: str) -> str:
    return (FOLDER / name).read_text("utf-8").replace("{edition}", _edition())


@router.api_route("/", methods=["GET", "HEAD"])
async def console() -> Response:
    return HTMLResponse(_page("index.html"), headers=_headers(CONSOLE_POLICY))


@router.api_route("/explorer", methods=["GET", "HEAD"])
async def explorer() -> Response:
    return HTMLResponse(_page("explorer.html"), headers=_headers(EXPLORER_POLICY))


@router.get("/console/{edition}/{name:path}")
async def asset(request: Request, edition: str, name: str) -> Response:
    """During an upgrade another edition may be asked for. It gets this one, which it must not keep."""
    response = await FILES.get_response(name, request.scope)
    response.headers.update(_headers(CONSOLE_POLICY, FOR_GOOD if edition == _edition() else "no-store"))
    return response


@router.post("/sign-in")
async def sign_in(request: Request) -> Response:
    """Not in GraphQL, which answers nobody who is not signed in."""
    authenticator = authenticator_of(request)
    match json_in(request, await read_body(request, SIGN_IN_BYTES), authenticator.services.limits):
        case {"token": str(token)}:
            secret, key = await session_from_link(authenticator.services, token)
        case {"key": str(pasted)}:
            secret, key = await session_from_key(authenticator.services, pasted.strip())
        case _:
            raise BadInput('Send {"token": …} from a sign-in link, or {"key": …}.')
    return json_response({"secret": secret, "user_id": key.user_id, "expires_at": key.expires_at})


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    """Not a mutation, which a read-only session could not send."""
    return json_response({"ended": await end_session(await authenticator_of(request).admit(request))})


@router.get("/clients")
async def clients(request: Request) -> Response:
    """How each MCP client connects with a key. Not in GraphQL, which does not know the address that it is served on."""
    await authenticator_of(request).admit(request)
    url = f"{public_url(request)}/mcp?tools=core"
    known = [
        {
            "title": each.title,
            "place": each.place,
            "bridge": None if each.connects_to_urls else BRIDGE,
            "configuration": configuration_with_key(each, url, KEY_PLACEHOLDER),
        }
        for each in CLIENTS.values()
    ]
    return json_response({"url": url, "placeholder": KEY_PLACEHOLDER, "clients": known})
