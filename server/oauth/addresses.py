"""The addresses in OAuth: this server's own, and those that a browser may be sent to."""

from pydantic import AnyUrl, ValidationError
from starlette.requests import HTTPConnection

from ...model.errors import NotFound

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
RESOURCE_METADATA = "/.well-known/oauth-protected-resource"


def is_secure(url: AnyUrl) -> bool:
    return url.scheme == "https" or (url.scheme == "http" and url.host in LOOPBACK)


def public_url(connection: HTTPConnection) -> str:
    """The Host header is believed, as `OriginMiddleware` has refused any that is not this server's."""
    return connection.app.state.settings.public_url or str(connection.base_url).rstrip("/")


def issuer_of(connection: HTTPConnection) -> str:
    issuer = public_url(connection)
    try:
        if is_secure(AnyUrl(issuer)):
            return issuer
    except ValidationError:
        pass
    raise NotFound("OAuth needs HTTPS, except on loopback. Set REMEMBER_PUBLIC_URL to this server's https:// address.")


def is_our_resource(issuer: str, resource: str | None) -> bool:
    """A client may name `/mcp` with its query, or the whole server. One that names nothing can mean no other."""

    def bare(url: str) -> str:
        return str(AnyUrl(url)).partition("?")[0].rstrip("/")

    try:
        return not resource or bare(resource) in (bare(issuer), bare(f"{issuer}/mcp"))
    except ValidationError:
        return False


def challenge(connection: HTTPConnection) -> str:
    """The `WWW-Authenticate` of a refusal, from which an MCP client learns where to sign in."""
    try:
        pointer = f'resource_metadata="{issuer_of(connection)}{RESOURCE_METADATA}/mcp"'
    except NotFound:
        return "Bearer"
    return f'Bearer error="invalid_token", {pointer}' if "authorization" in connection.headers else f"Bearer {pointer}"
