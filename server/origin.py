"""Refuses a request that a foreign web page makes a browser send."""

from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Receive, Scope, Send

from ..model.errors import Forbidden
from .bodies import error_response
from .config import Settings

ANY = "*"


def _is_ours(host: str, allowed: list[str]) -> bool:
    """A page can point a name of its own at this machine, but never an address or `localhost`."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return ANY in allowed or name == "localhost" or name in allowed or bool(ip_address(name))
    except ValueError:
        return False


class OriginMiddleware:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._hosts = [host.lower() for host in settings.allowed_hosts]
        self._origins = list(settings.cors_origins)
        if settings.public_url:
            public = urlsplit(settings.public_url)
            self._hosts.append(public.hostname or "")
            self._origins.append(f"{public.scheme}://{public.netloc}")  # A proxy may send another Host.
        self._objection = lru_cache(256)(self._objection_to)

    def _objection_to(self, host: str, origin: str | None) -> str | None:
        if not _is_ours(host, self._hosts):
            return "This server does not answer to that Host. Its operator can add it to REMEMBER_ALLOWED_HOSTS."
        if origin is None or origin in (f"http://{host}", f"https://{host}") or {origin, ANY} & set(self._origins):
            return None
        return "Pages of that Origin may not call this server. Its operator can add it to REMEMBER_CORS_ORIGINS."

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers = dict(scope["headers"])
            origin = headers[b"origin"].decode("latin-1") if b"origin" in headers else None
            if objection := self._objection(headers.get(b"host", b"localhost").decode("latin-1"), origin):
                if scope["type"] == "websocket":
                    return await send({"type": "websocket.close"})
                return await error_response(Forbidden(objection))(scope, receive, send)
        return await self._app(scope, receive, send)
