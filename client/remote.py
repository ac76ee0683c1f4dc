"""Requests over HTTP."""

import os

import httpx

from .. import __version__
from ..model.errors import BadInput, Unauthenticated, Unavailable, quoted
from .errors import NotSent
from .transport import Json


def _endpoint(url: str) -> httpx.URL:
    try:
        endpoint = httpx.URL(url.strip().rstrip("/").removesuffix("/graphql") + "/graphql")
    except httpx.InvalidURL:
        endpoint = httpx.URL()
    if endpoint.scheme not in ("http", "https") or not endpoint.host:
        raise BadInput("`url` must be a server's address, such as http://127.0.0.1:8000.")
    return endpoint


def _fits_a_header(text: str) -> bool:
    """HTTP drops the spaces around a value, which would make it another user's id."""
    return bool(text) and text == text.strip() and text.isprintable()


class RemoteTransport:
    def __init__(self, url: str, key: str | None, timeout: float) -> None:
        self._endpoint, self._timeout = _endpoint(url), timeout
        if not _fits_a_header(key := (key or "").strip()):
            raise Unauthenticated("Give a key with the address. `remember key create NAME --service` makes one.")
        self._headers = {
            b"authorization": f"Bearer {key}".encode(),
            b"content-type": b"application/json",
            b"user-agent": f"remember/{__version__}".encode(),
        }
        self._by_process: dict[int, httpx.AsyncClient] = {}  # A forked worker must not use its parent's sockets.

    async def send(self, body: bytes, user_id: str | None) -> Json:
        if user_id is not None and not _fits_a_header(user_id):
            raise BadInput(f"{quoted(user_id)} cannot be used: a user id is printable, with no space at either end.")
        if (http := self._by_process.get(os.getpid())) is None:
            http = self._by_process[os.getpid()] = httpx.AsyncClient(headers=self._headers, timeout=self._timeout)
        named = {} if user_id is None else {b"x-remember-user": user_id.encode()}
        server = self._endpoint.netloc.decode()
        try:
            reply = await http.post(self._endpoint, content=body, headers=named)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
            raise NotSent(f"Remember cannot be reached at {server}: {error or 'it timed out'}.") from error
        except httpx.RequestError as error:
            raise Unavailable(f"No answer came from {server} ({type(error).__name__}).") from error
        try:
            match reply.json():
                case {"data": dict()} | {"errors": [{"message": str()}, *_]} as answer:
                    return answer
        except ValueError:
            pass
        failure = Unavailable if reply.is_server_error or reply.status_code == 429 else BadInput
        raise failure(f"{server} answered {reply.status_code} {reply.reason_phrase}, and not as Remember does.")

    async def close(self) -> None:
        if http := self._by_process.pop(os.getpid(), None):
            await http.aclose()
