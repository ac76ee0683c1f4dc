"""The one way in which the server downloads something for a user."""

import asyncio
import gzip
import io
import socket
import ssl
import zlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache

import httpx

from .. import __version__
from ..model.errors import BadInput, Forbidden, LimitExceeded, Unavailable
from .addresses import is_public, web_url

MAX_REDIRECTS = 5
CONNECT_SECONDS = 5
DAMAGED = (gzip.BadGzipFile, zlib.error, EOFError)


@dataclass(frozen=True, slots=True)
class Download:
    body: bytes
    content_type: str
    """The header as it was sent, such as `text/plain; charset=utf-8`, or empty."""
    url: str
    """Where the redirects ended, without any user name or password."""
    status: int = 200
    retry_after: int | None = None


async def _system_resolver(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _origin(url: httpx.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _request(url: httpx.URL, address: str) -> httpx.Request:
    """Goes to the address that was checked, so that a second look-up cannot give another. TLS checks the name."""
    headers = {"host": url.netloc.decode(), "user-agent": f"Remember/{__version__}"}
    headers |= {"accept": "*/*", "accept-encoding": "gzip"}
    extensions = {"sni_hostname": url.raw_host.decode(), "timeout": {"connect": CONNECT_SECONDS}}
    request = httpx.Request("GET", url.copy_with(host=address, userinfo=b""), headers=headers, extensions=extensions)
    return next(httpx.BasicAuth(url.username, url.password).auth_flow(request)) if url.userinfo else request


async def _body(response: httpx.Response, maximum: int) -> bytes:
    """Unpacks here, because httpx would unpack each chunk whole, however large it grows."""
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > maximum:
            break
    if len(body) <= maximum and "gzip" in response.headers.get("content-encoding", "").lower():
        body = await asyncio.to_thread(gzip.GzipFile(fileobj=io.BytesIO(body)).read, maximum + 1)
    if len(body) > maximum:
        raise LimitExceeded(f"A download may have {maximum:,} bytes, and this has more.", limit="sources.max_bytes")
    return bytes(body)


def _retry_after(response: httpx.Response) -> int | None:
    seconds = response.headers.get("retry-after", "")
    return int(seconds) if seconds.isdecimal() and len(seconds) < 7 else None


@dataclass(frozen=True)
class Web:
    """Uses a bare transport: a client would log each URL, keep cookies and obey the environment's proxies."""

    resolve: Callable[[str], Awaitable[list[str]]] = _system_resolver
    transport: Callable[[], httpx.AsyncBaseTransport] = lambda: httpx.AsyncHTTPTransport(verify=_tls())

    async def get(self, address: str, *, max_bytes: int, seconds: float, trusted: bool = False) -> Download:
        """A `trusted` address is the operator's, and may be private. Wherever else it redirects to may not."""
        url = web_url(address)
        exempt = _origin(url) if trusted else None
        try:
            async with asyncio.timeout(seconds):
                for _ in range(MAX_REDIRECTS + 1):
                    reply = await self._visit(url, await self._addresses(url, _origin(url) == exempt), max_bytes)
                    if isinstance(reply, Download):
                        return reply
                    url = reply
        except TimeoutError:
            raise Unavailable(f"{url.host} did not answer within {seconds:g} s. Try again later.") from None
        except (httpx.HTTPError, OSError, *DAMAGED) as error:
            # The error's own words may quote the URL.
            fault = "sent a damaged answer" if isinstance(error, DAMAGED) else "could not be reached"
            raise Unavailable(f"{url.host} {fault} ({type(error).__name__}). Try again later.") from None
        raise BadInput(f"The address redirects more than {MAX_REDIRECTS} times. Give the one where it ends.")

    async def _addresses(self, url: httpx.URL, exempt: bool) -> list[str]:
        try:
            addresses = await self.resolve(url.raw_host.decode())
        except (OSError, UnicodeError):
            addresses = []
        if addresses and (exempt or all(map(is_public, addresses))):
            return addresses
        if exempt:
            raise Unavailable(f"The name {url.host} could not be looked up. Try again later.")
        # One answer for both, so that nobody learns which names exist inside the server's network.
        raise Forbidden(f"{url.host} has no public address, and the server fetches only from those. Check the name.")

    async def _visit(self, url: httpx.URL, addresses: list[str], max_bytes: int) -> Download | httpx.URL:
        async with self.transport() as transport:
            try:
                response = await transport.handle_async_request(_request(url, addresses[0]))
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if not addresses[1:]:
                    raise
                return await self._visit(url, addresses[1:], max_bytes)
            try:
                if response.has_redirect_location:
                    return web_url(response.headers["location"], url)
                body, content_type = await _body(response, max_bytes), response.headers.get("content-type", "")
                ended_at = str(url.copy_with(userinfo=b""))
                return Download(body, content_type, ended_at, response.status_code, _retry_after(response))
            finally:
                await response.aclose()


def successful(download: Download) -> Download:
    if 200 <= download.status < 300:
        return download
    answered = f"{httpx.URL(download.url).host} answered with HTTP {download.status}."
    if download.status in (408, 429) or download.status >= 500:
        raise Unavailable(f"{answered} Try again later.")
    raise BadInput(f"{answered} Check the address, and that it needs no sign-in.")
