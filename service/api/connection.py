"""Bounds a request's URL, headers and trailers, which uvicorn would buffer without end."""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MOST_BYTES_WITHOUT_BODY = 1 << 20


class BoundedConnection(HttpToolsProtocol):
    _bytes_without_body = 0

    def data_received(self, data: bytes) -> None:
        self._bytes_without_body += len(data)
        super().data_received(data)
        if self._bytes_without_body > _MOST_BYTES_WITHOUT_BODY and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")

    def on_body(self, body: bytes) -> None:
        self._bytes_without_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._bytes_without_body = 0
        super().on_message_complete()
