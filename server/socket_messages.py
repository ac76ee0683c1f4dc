"""JSON in and out of a WebSocket, held to its user's memory as HTTP is by `flow_control`."""

import asyncio
from contextlib import suppress

import orjson
from starlette.types import Message
from starlette.websockets import WebSocket, WebSocketDisconnect

from ..fairness.in_flight import SMALL_BODY_BYTES, InFlight, hold_answer
from ..gql.rules.max_body_values import check_values
from ..model.base import Json
from ..model.errors import LimitExceeded, RateLimited, RememberError
from ..model.limits import Limits
from . import flow_control
from .bodies import parse_json
from .http_protocol import LARGE_MESSAGES

MAX_REASON_LENGTH = 123


class Closing(Exception):
    """Ends the connection, with one of the protocol's codes."""

    def __init__(self, code: int, reason: str) -> None:
        self.code = code
        self.reason = reason.encode()[:MAX_REASON_LENGTH].decode(errors="ignore")


class Messages:
    """`connection` holds the memory of the last message that was received, until an operation takes it over."""

    def __init__(self, socket: WebSocket, connection: InFlight, limits: Limits) -> None:
        self._socket, self._connection, self._limits = socket, connection, limits
        self._sending = asyncio.Lock()

    async def receive(self) -> tuple[Json, int]:
        """The message and its size."""
        try:
            await self._connection.make_room_for_body(0)
            if LARGE_MESSAGES in (frame := await self._socket.receive()):
                frame = await self._receive_large()
            if frame["type"] == "websocket.disconnect":
                raise WebSocketDisconnect
            data = frame.get("bytes") or (frame.get("text") or "").encode()
            if len(data) > (maximum := self._limits.max_body_bytes):
                raise Closing(1009, f"A message may have {maximum:,} bytes.")
            await self._connection.make_room_for_body(len(data))
            check_values(data, self._limits)
            message = parse_json(data, "A message")
        except RememberError as error:
            code = 1013 if isinstance(error, RateLimited) else 1009 if isinstance(error, LimitExceeded) else 4400
            raise Closing(code, error.message) from None
        if not isinstance(message, dict):
            raise Closing(4400, "A message is a JSON object.")
        return message, len(data)

    async def _receive_large(self) -> Message:
        """A message does not give its length, so it is taken for the largest until it is all there."""
        if not self._connection.has_user:
            raise Closing(1009, f"Before `connection_ack`, a message may have {SMALL_BODY_BYTES:,} bytes.")
        await self._connection.make_room_for_body(self._limits.max_body_bytes)
        try:
            async with asyncio.timeout(flow_control.STALL_SECONDS):
                return await self._socket.receive()
        except TimeoutError:
            raise Closing(1008, f"A message must arrive within {flow_control.STALL_SECONDS} s.") from None

    async def send(self, type: str, **fields: object) -> None:
        """Raises `LimitExceeded` if there is no memory for a large answer to wait in."""
        text = orjson.dumps({"type": type, **fields})
        if type == "next":
            hold_answer(len(text))
        with suppress(WebSocketDisconnect, RuntimeError):  # It has closed, and every operation is being stopped.
            async with self._sending:
                if len(text) > flow_control.PIECE_BYTES and LARGE_MESSAGES in self._socket.scope.get("extensions", ()):
                    await self._socket.send({"type": "websocket.send", LARGE_MESSAGES: text})
                else:
                    await self._socket.send_text(text.decode())
