"""HTTP as uvicorn speaks it through httptools, with the bound on headers that neither of them has."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 128 * 2**10


class BoundedHttp(HttpToolsProtocol):
    """Headers and trailers are gathered before any credential is checked, so anyone could fill the memory with them."""

    _outside_body = 0

    def data_received(self, data: bytes) -> None:
        self._outside_body += len(data)
        super().data_received(data)
        if self._outside_body > MAX_HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"A request's address and headers may have {MAX_HEAD_BYTES:,} bytes.")

    def on_body(self, body: bytes) -> None:
        self._outside_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._outside_body = 0
        super().on_message_complete()
