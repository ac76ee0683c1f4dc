"""Holds every HTTP request to its user's memory: no body is read before there is room, and no answer piles up."""

import asyncio
from collections.abc import Iterable

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..fairness.in_flight import SMALL_BODY_BYTES, InFlight
from ..model.errors import BadInput, LimitExceeded
from .bodies import error_response

PIECE_BYTES = 2**18
STALL_SECONDS = 60
"""How long a client may take to send or to read one piece."""
SPOOLED = "remember.spooled"
"""A route sets this in its scope before it reads a body that goes to the disk piece by piece, and so needs no room."""


class TooSlow(BadInput):
    status = 408


def _declared_length(headers: Iterable[tuple[bytes, bytes]]) -> int:
    return int(dict(headers).get(b"content-length") or 0)


class _Body:
    def __init__(self, request: InFlight, scope: Scope, receive: Receive, maximum: int) -> None:
        self._request, self._scope, self._receive, self._maximum = request, scope, receive, maximum
        self._size = self._piece_ends = 0
        self._due: float | None = None
        self._is_complete = False

    async def receive(self) -> Message:
        if self._is_complete:
            return await self._receive()
        if self._due is None:
            await self._make_room()
        if self._due is None:
            message = await self._receive()
        else:
            message = await self._receive_in_time()
        self._size += len(message.get("body", b""))
        self._is_complete = not message.get("more_body")
        if self._is_complete and self._size > SMALL_BODY_BYTES:
            await self._hold(self._size)
        return message

    async def _make_room(self) -> None:
        """A body that does not give its length is taken for the largest, once it has proved not to be small."""
        declared = _declared_length(self._scope["headers"])
        if max(declared, self._size) > SMALL_BODY_BYTES:
            await self._hold(declared or self._maximum)
            self._due = 0

    async def _hold(self, size: int) -> None:
        if not self._scope.get(SPOOLED):
            await self._request.make_room_for_body(size)

    async def _receive_in_time(self) -> Message:
        if self._size >= self._piece_ends:
            self._piece_ends, self._due = self._size + PIECE_BYTES, asyncio.get_running_loop().time() + STALL_SECONDS
        try:
            async with asyncio.timeout_at(self._due):
                return await self._receive()
        except TimeoutError:
            raise TooSlow(f"Less than {PIECE_BYTES:,} bytes of the body came in {STALL_SECONDS} s.") from None


class _Answer:
    def __init__(self, request: InFlight, scope: Scope, receive: Receive, send: Send) -> None:
        self._request, self._scope, self._receive, self._send = request, scope, receive, send
        self._was_refused = False

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            try:
                self._request.hold_answer(_declared_length(message.get("headers", ())))
            except LimitExceeded as error:
                self._was_refused = True
                await error_response(error)(self._scope, self._receive, self._send)
        if self._was_refused:
            return None
        if len(body := message.get("body", b"")) <= PIECE_BYTES:
            return await self._send(message)
        # The server takes any amount at once, but makes the next call wait until that has left.
        for start in range(0, len(body), PIECE_BYTES):
            is_last = start + PIECE_BYTES >= len(body)
            piece = {
                "body": body[start : start + PIECE_BYTES],
                "more_body": not is_last or message.get("more_body", False),
            }
            await self._send({**message, **piece})
            await asyncio.sleep(0)
        return None


class FlowControlMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        with InFlight() as request:
            if scope["type"] == "http":
                maximum = scope["app"].state.authenticator.services.limits.max_body_bytes
                send = _Answer(request, scope, receive, send).send
                receive = _Body(request, scope, receive, maximum).receive
            return await self._app(scope, receive, send)
