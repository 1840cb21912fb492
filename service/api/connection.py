"""What uvicorn's HTTP lacks: a bound on headers, and the body of a request to upgrade."""

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MOST_BYTES_WITHOUT_BODY = 1 << 20


class BoundedConnection(HttpToolsProtocol):
    _bytes_without_body = 0

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._bytes_without_body += len(data)
        try:
            while data:
                data = self._parse(data)
        except httptools.HttpParserError:
            self.send_400_response("Invalid HTTP request received.")
        if self._bytes_without_body > _MOST_BYTES_WITHOUT_BODY and not self.transport.is_closing():
            self.send_400_response("The request's headers are too large.")

    def _parse(self, data: bytes) -> bytes:
        """Returns what is still to be parsed.

        The parser takes all that follows an `Upgrade` request's headers for another protocol. We
        speak no other, so a new parser gets the request again without that header.
        """
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            if self._offers_upgrade():
                method, version = self.parser.get_method(), self.parser.get_http_version().encode()
                lines = [b"%s %s HTTP/%s" % (method, self.url, version)]
                lines += [b"%s: %s" % each for each in self.headers if each[0] != b"upgrade"]
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # As uvicorn.
                return b"\r\n".join([*lines, b"", data[upgrade.args[0] :]])
        return b""

    def _offers_upgrade(self) -> bool:
        return self.parser.should_upgrade() and self.parser.get_method() != b"CONNECT"

    def on_headers_complete(self) -> None:
        if not self._offers_upgrade():
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._bytes_without_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._bytes_without_body = 0
        if not self._offers_upgrade():
            super().on_message_complete()
