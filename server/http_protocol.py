"""HTTP and WebSockets as uvicorn speaks them, with the bounds on memory and time that it lacks."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.utils import ClientDisconnected
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.exceptions import InvalidState
from websockets.frames import Frame

from ..fairness.in_flight import SMALL_BODY_BYTES
from . import flow_control
from .flow_control import PIECE_BYTES

MAX_HEAD_BYTES = 128 * 2**10
DISCARD_PAUSE_SECONDS = 0.02
LARGE_MESSAGES = "remember.large_messages"
"""The ASGI extension that `BoundedWebSocket` adds, and the key of its two events."""


class _Bounded(asyncio.Protocol):
    transport: Any
    _stalled: asyncio.TimerHandle | None = None

    def pause_writing(self) -> None:
        """A client that reads no more would keep its answer in memory for ever."""
        super().pause_writing()
        self._stalled = asyncio.get_running_loop().call_later(flow_control.STALL_SECONDS, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._stalled:
            self._stalled.cancel()

    def _discard_slowly(self, reader: Any) -> None:
        """Of each refused body, the event loop would otherwise read megabytes before it did anything else."""
        reader.pause_reading()
        loop = asyncio.get_running_loop()
        loop.call_later(DISCARD_PAUSE_SECONDS, lambda: self.transport.is_closing() or reader.resume_reading())


class BoundedHttp(_Bounded, HttpToolsProtocol):
    """Headers and trailers are gathered before any credential is checked, so anyone could fill the memory with them."""

    _outside_body = 0

    def data_received(self, data: bytes) -> None:
        self._outside_body += len(data)
        super().data_received(data)
        if self._outside_body > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"A request's address and headers may have {MAX_HEAD_BYTES:,} bytes.")

    def on_body(self, body: bytes) -> None:
        self._outside_body = 0
        if len(body) >= SMALL_BODY_BYTES and self.cycle and self.cycle.response_complete:
            self._discard_slowly(self.flow)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._outside_body = 0
        super().on_message_complete()


class BoundedWebSocket(_Bounded, WebSocketsSansIOProtocol):
    """ASGI knows only whole messages. Here the application hears of a large one before it is read, as an event with
    `LARGE_MESSAGES`, and nothing more is read until it asks again. UTF-8 that it sends under that key leaves in pieces.
    """

    _is_large = False

    def handle_connect(self, event: Any) -> None:
        super().handle_connect(event)
        if not self.close_sent:
            self.scope.setdefault("extensions", {})[LARGE_MESSAGES] = {}

    def data_received(self, data: bytes) -> None:
        if self._is_large and self.close_sent:  # uvicorn would gather it all, to reach the reply to its close frame.
            self.transport.write_eof()
            self._discard_slowly(self.transport)
            return
        super().data_received(data)
        if self._is_large or not self.handshake_initiated:
            return
        self._is_large = len(self.conn.reader.buffer) + len(self.frames) + sum(map(len, self.frames)) > SMALL_BODY_BYTES
        if self._is_large and not self.close_sent:
            event: Any = {"type": "websocket.receive", LARGE_MESSAGES: True}
            self.queue.put_nowait(event)
            self.read_paused = True
            self.transport.pause_reading()

    def handle_events(self) -> None:
        events = list(self.conn.events)
        super().handle_events()
        for event in events:
            if isinstance(event, Frame):
                event.data = b""  # The parser keeps its last frame for as long as the connection is idle.

    def send_receive_event_to_app(self) -> None:
        self._is_large = False
        super().send_receive_event_to_app()

    async def receive(self) -> Any:
        if self.read_paused and self.queue.empty():
            self.read_paused = False
            self.transport.resume_reading()
        return await self.queue.get()

    async def send(self, message: Any) -> None:
        if (text := message.get(LARGE_MESSAGES)) is None:
            return await super().send(message)
        for start in range(0, len(text), PIECE_BYTES):
            await self.writable.wait()
            if self.disconnected or self.transport.is_closing():
                raise ClientDisconnected
            write = self.conn.send_continuation if start else self.conn.send_text
            try:
                write(text[start : start + PIECE_BYTES], fin=start + PIECE_BYTES >= len(text))
            except InvalidState:
                raise ClientDisconnected from None
            self.transport.write(b"".join(self.conn.data_to_send()))
            await asyncio.sleep(0)
        return None


PROTOCOLS: dict[str, Any] = {
    "http": f"{__name__}:BoundedHttp",
    "ws": f"{__name__}:BoundedWebSocket",
    "ws_per_message_deflate": False,  # It compresses on the event loop, and hides how large a message is.
}
"""For `uvicorn.Config`."""
